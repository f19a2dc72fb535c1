// Tells the user about work as it goes: the outcome of each input, and a line of progress.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "converters/commands/job.h"

namespace profconv::cli {

enum class Verbosity { kErrors, kUsual, kEveryNote };

// The columns of the terminal that standard output is, or else $COLUMNS, or else a default.
size_t WidthOfStandardOutput();

// Progress is shown only on a terminal, and only once the work has taken a second. The threads that
// read draw it, so quick work pays nothing for it.
class Console final : public Observer {
 public:
  // `shares_terminal` says that output may appear at any time, so progress must not be shown.
  Console(Verbosity verbosity, bool shares_terminal);
  ~Console() override { EndProgress(); }

  void Begin(size_t files, uint64_t bytes) override;
  void BeginReading(const std::string& input) override;
  void Advance(uint64_t bytes) override;
  void Download(absl::string_view name, int64_t done, int64_t total) override;
  void Conclude(const Outcome& outcome) override;
  void BeginWriting(const std::string& output) override;

  // Clears the line of progress, so that something else can be printed.
  void EndProgress();
  // Prints the warnings about a file, in the order of their lines. Notes wait for PrintNotes().
  void Report(absl::string_view file, const Diagnostics& diagnostics);
  void PrintNotes() const;

 private:
  using Clock = std::chrono::steady_clock;

  void Refresh();
  std::string ProgressText(double seconds) const;
  void Show(const std::string& text);

  const Verbosity verbosity_;
  const bool shows_progress_;
  std::mutex mutex_;
  Diagnostics notes_;  // Of the whole run. They get one line, so that warnings stand out.
  std::optional<std::string> file_of_notes_;  // Empty if they concern several files.
  Clock::time_point start_;
  Clock::time_point next_refresh_;
  bool line_shown_ = false;
  size_t files_ = 0;
  size_t files_done_ = 0;
  uint64_t bytes_ = 0;
  uint64_t bytes_done_ = 0;
};

}  // namespace profconv::cli
