// Tells the user about work as it goes: what became of each input, and a line of progress.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "converters/commands/job.h"

namespace profconv::cli {

// Progress is shown only on a terminal, and only once the work has taken a second. It is drawn by
// the threads that read, so quick work pays nothing for it.
class Console final : public Observer {
 public:
  // With `quiet`, errors only. `shares_terminal` says that output may appear at any time.
  Console(bool quiet, bool shares_terminal);
  ~Console() override { EndProgress(); }

  void Begin(size_t files, uint64_t bytes) override;
  void BeginReading(const std::string& input) override;
  void Advance(uint64_t bytes) override;
  void Conclude(const Outcome& outcome) override;
  void BeginWriting(const std::string& output) override;

  // Clears the line, for what is printed next.
  void EndProgress();

 private:
  using Clock = std::chrono::steady_clock;

  void Refresh();
  std::string ProgressText(double seconds) const;
  void Show(const std::string& text);

  const bool quiet_;
  const bool shows_progress_;
  std::mutex mutex_;
  Clock::time_point start_;
  Clock::time_point next_refresh_;
  bool line_shown_ = false;
  size_t files_ = 0;
  size_t files_done_ = 0;
  uint64_t bytes_ = 0;
  uint64_t bytes_done_ = 0;
};

}  // namespace profconv::cli
