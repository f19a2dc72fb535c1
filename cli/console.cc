#include "cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/messages.h"
#include "cli/signals.h"
#include "converters/base/escape.h"
#include "converters/base/path.h"
#include "converters/common/writing/table.h"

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

size_t ColumnsOfTerminal(int descriptor, size_t otherwise) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : otherwise;
}

}  // namespace

size_t WidthOfStandardOutput() {
  const char* variable = std::getenv("COLUMNS");
  uint32_t columns = 0;
  const bool set = variable != nullptr && absl::SimpleAtoi(variable, &columns) && columns > 0;
  return ColumnsOfTerminal(STDOUT_FILENO, set ? columns : tables::kDefaultWidth);
}

Console::Console(Verbosity verbosity, bool shares_terminal)
    : verbosity_(verbosity),
      shows_progress_(verbosity != Verbosity::kErrors && !shares_terminal &&
                      isatty(STDERR_FILENO) != 0) {}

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

void Console::Download(absl::string_view name, int64_t done, int64_t total) {
  const std::lock_guard lock(mutex_);
  if (!shows_progress_ || Clock::now() < next_refresh_) return;
  next_refresh_ = Clock::now() + kRefreshInterval;
  Show(absl::StrCat("profconv: asking debuginfod for ", Printable(BaseName(name)), ", ",
                    SizeText(static_cast<double>(done)),
                    total > 0 ? " of " + SizeText(static_cast<double>(total)) : ""));
}

void Console::Conclude(const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  if (outcome.section <= 1) ++files_done_;
  if (!outcome.status.ok() || !outcome.conversion.diagnostics.all().empty()) Show("");
  if (!outcome.status.ok()) {
    Fail(outcome.status);
  } else {
    Report(InputName(outcome.input), outcome.conversion.diagnostics);
  }
  if (shows_progress_) Refresh();
}

void Console::BeginWriting(const std::string& output) {
  NameWorkOfThread(OutputName(output));
  const std::lock_guard lock(mutex_);
  // The program that reads standard output may print to this terminal, so the line is cleared.
  Show(line_shown_ && output != "-" ? "profconv: writing" : "");
}

void Console::EndProgress() {
  const std::lock_guard lock(mutex_);
  Show("");
}

void Console::Report(absl::string_view file, const Diagnostics& diagnostics) {
  if (verbosity_ == Verbosity::kErrors) return;
  std::vector<Diagnostic> printed = diagnostics.all();
  const auto is_note = [](const Diagnostic& d) { return SeverityOf(d.code) == Severity::kNote; };
  if (verbosity_ == Verbosity::kUsual) {
    for (const Diagnostic& note : printed) {
      // Repairs and the text around a profile do not change how to read the result.
      if (!is_note(note) || note.code == Code::kOtherText || note.code == Code::kRepaired) continue;
      file_of_notes_ = file_of_notes_.value_or(std::string(file)) == file ? std::string(file) : "";
      notes_.Report(note.code, note.code == Code::kLeftOut || note.code == Code::kRepeatedInput
                                   ? note.Describe()
                                   : note.message);
    }
    std::erase_if(printed, is_note);
  }
  std::stable_sort(printed.begin(), printed.end(), [&](const Diagnostic& a, const Diagnostic& b) {
    return std::pair(is_note(a), a.line) < std::pair(is_note(b), b.line);
  });
  for (const Diagnostic& diagnostic : printed) Say(DiagnosticLine(file, diagnostic));
}

void Console::PrintNotes() const {
  if (!file_of_notes_.has_value()) return;
  constexpr size_t kRoomForNotes = 100;  // The first note is always given whole.
  std::string phrases;
  std::string codes;
  size_t left_out = 0;
  for (const Diagnostic& note : notes_.all()) {
    if (phrases.empty() || phrases.size() + note.message.size() <= kRoomForNotes) {
      absl::StrAppend(&phrases, phrases.empty() ? "" : "; ", note.message);
    } else {
      ++left_out;
    }
    if (const std::string code = absl::StrCat(" [", NameOf(note.code), "]");
        !absl::StrContains(codes, code))
      codes += code;
  }
  if (left_out > 0) absl::StrAppend(&phrases, "; ", left_out, " more with --verbose");
  Say(absl::StrCat(Printable(*file_of_notes_), file_of_notes_->empty() ? "" : ": ",
                   "note: ", phrases, codes));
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
  // A line that wrapped could not be drawn over.
  const size_t room = ColumnsOfTerminal(STDERR_FILENO, 80) - 1;
  std::fputs(absl::StrCat("\r", text.substr(0, room), "\x1b[K").c_str(), stderr);
  line_shown_ = !text.empty();
}

}  // namespace profconv::cli
