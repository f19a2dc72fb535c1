#include "cli/notes.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/common/writing/table.h"

namespace profconv::cli {
namespace {

// The notes of a line beyond this length are only counted. The first note is always given whole.
constexpr size_t kRoomForNotes = 100;

// The same code also stands for events, threads and records that were left out.
bool CountsLines(const Diagnostic& note) {
  return note.code == Code::kOtherText && (absl::StartsWith(note.message, "passed over a line") ||
                                           absl::StartsWith(note.message, "passed over a comment"));
}

// Counts and examples are for --verbose, except where a note says little without them. All notes on
// lines get the empty message, so that their counts add up.
std::string MessageOf(const Diagnostic& note) {
  if (CountsLines(note)) return "";
  return note.code == Code::kOtherText || note.code == Code::kRepeatedInput ? note.Describe()
                                                                            : note.message;
}

std::string PhraseOf(const Diagnostic& note) {
  if (!note.message.empty()) return note.message;
  return absl::StrCat("passed over ", tables::CountOf(note.count, "line"), " of other text");
}

}  // namespace

void Notes::Add(absl::string_view file, const Diagnostics& diagnostics) {
  for (const Diagnostic& note : diagnostics.all()) {
    if (SeverityOf(note.code) != Severity::kNote) continue;
    const bool on_text = note.code == Code::kRepaired || CountsLines(note);
    Group& group = on_text ? on_text_ : on_result_;
    if (group.notes.all().empty()) group.file = std::string(file);
    if (group.file != file) group.file.clear();
    group.notes.Report(note.code, MessageOf(note), 0, {}, note.count);
  }
}

std::vector<std::string> Notes::Lines() const {
  std::vector<std::string> lines;
  for (const Group* group : {&on_text_, &on_result_}) {
    if (!group->notes.all().empty()) lines.push_back(group->Line());
  }
  return lines;
}

std::string Notes::Group::Line() const {
  std::string phrases;
  std::string codes;
  size_t left_out = 0;
  for (const Diagnostic& note : notes.all()) {
    const std::string phrase = PhraseOf(note);
    if (phrases.empty() || phrases.size() + phrase.size() <= kRoomForNotes) {
      absl::StrAppend(&phrases, phrases.empty() ? "" : "; ", phrase);
    } else {
      ++left_out;
    }
    const std::string code = absl::StrCat(" [", NameOf(note.code), "]");
    if (codes.find(code) == codes.npos) codes += code;
  }
  if (left_out > 0) absl::StrAppend(&phrases, "; ", left_out, " more with --verbose");
  return absl::StrCat(Printable(file), file.empty() ? "" : ": ", "note: ", phrases, codes);
}

}  // namespace profconv::cli
