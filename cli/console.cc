#include "cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/messages.h"
#include "cli/signals.h"

namespace profconv::cli {
namespace {

constexpr std::chrono::seconds kSilence{1};
constexpr std::chrono::milliseconds kRefreshInterval{100};

std::string SizeText(double bytes) {
  if (bytes >= 1e9) return absl::StrFormat("%.2f GB", bytes / 1e9);
  return bytes >= 1e6 ? absl::StrFormat("%.1f MB", bytes / 1e6)
                      : absl::StrFormat("%.1f kB", bytes / 1e3);
}

std::string DurationText(double seconds) {
  if (seconds >= 7200) return absl::StrFormat("%.1f h", seconds / 3600);
  return seconds >= 120 ? absl::StrFormat("%.0f min", seconds / 60)
                        : absl::StrFormat("%.0f s", std::ceil(seconds));
}

// A line that wrapped could not be drawn over.
size_t UsableColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

Console::Console(bool quiet, bool shares_terminal)
    : quiet_(quiet), shows_progress_(!quiet && !shares_terminal && isatty(STDERR_FILENO) != 0) {}

void Console::Begin(size_t files, uint64_t bytes) {
  files_ = files;
  bytes_ = bytes;
  start_ = Clock::now();
  next_refresh_ = start_ + kSilence;
}

void Console::BeginReading(const std::string& input) { NameWorkOfThread(InputName(input)); }

void Console::Advance(uint64_t bytes) {
  if (!shows_progress_) return;
  const std::lock_guard lock(mutex_);
  bytes_done_ += bytes;
  Refresh();
}

void Console::Conclude(const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  ++files_done_;
  if (!outcome.status.ok()) {
    Show("");
    Fail(outcome.status);
  } else if (!quiet_ && !outcome.conversion.diagnostics.all().empty()) {
    Show("");
    PrintDiagnostics(InputName(outcome.input), outcome.conversion.diagnostics);
  }
  if (shows_progress_) Refresh();
}

void Console::BeginWriting(const std::string& output) {
  NameWorkOfThread(OutputName(output));
  const std::lock_guard lock(mutex_);
  // What reads standard output may well print to this terminal.
  Show(line_shown_ && output != "-" ? "profconv: writing" : "");
}

void Console::EndProgress() {
  const std::lock_guard lock(mutex_);
  Show("");
}

void Console::Refresh() {
  const Clock::time_point now = Clock::now();
  if (now < next_refresh_) return;
  next_refresh_ = now + kRefreshInterval;
  Show(ProgressText(std::chrono::duration<double>(now - start_).count()));
}

std::string Console::ProgressText(double seconds) const {
  const auto done = static_cast<double>(bytes_done_);
  const auto all = static_cast<double>(bytes_);
  std::string text = "profconv: ";
  if (files_ > 1) absl::StrAppend(&text, files_done_, " of ", files_, " files, ");
  absl::StrAppend(&text, SizeText(done), all >= done && all > 0 ? " of " + SizeText(all) : "", ", ",
                  SizeText(done / seconds), "/s");
  if (done > 0 && all > done)
    absl::StrAppend(&text, ", ", DurationText(seconds * (all - done) / done), " left");
  return text;
}

void Console::Show(const std::string& text) {
  if (text.empty() && !line_shown_) return;
  std::fputs(absl::StrCat("\r", text.substr(0, UsableColumns()), "\x1b[K").c_str(), stderr);
  line_shown_ = !text.empty();
}

}  // namespace profconv::cli
