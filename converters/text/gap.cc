#include "converters/text/gap.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

constexpr size_t kKeptBytes = 4096;
// Of a longer header, such as that of a machine with hundreds of cores, the middle is dropped.
constexpr ptrdiff_t kCommentsKeptAtEachEnd = 256;

// Of Markdown, Trac, Jira and forums.
bool IsFence(absl::string_view line) {
  return absl::StartsWith(line, "```") || absl::StartsWith(line, "~~~") || line == "{{{" ||
         line == "}}}" || absl::StartsWith(line, "{code") || line == "{noformat}" ||
         line == "[code]" || line == "[/code]";
}

// "$ make", "root@box:~# make", "[root@box ~]# make", "~/src> make", "# perf report".
bool IsPrompt(absl::string_view line) {
  // Every prompt has one of these signs. Most lines of a log do not, and a folded stack is one long
  // word, of which only the first frame needs a look.
  if (line.empty() || (line[0] != '$' && line[0] != '#' && line[0] != '~' &&
                       !absl::StrContains(line.substr(0, line.find(';')), '@')))
    return false;
  absl::string_view prompt = TakeWord(line);
  if (prompt == "$") return true;
  if (prompt == "#") {
    const absl::string_view command = TakeWord(line);
    const bool is_header = absl::StartsWith(TrimLeft(line), "version");
    return (command == "perf" && !is_header) || command == "sudo" ||
           absl::StartsWith(command, "./");
  }
  if (absl::StrContains(prompt, ';')) return false;
  if (absl::StartsWith(prompt, "~/") || (prompt.size() == 2 && prompt[0] == '~'))
    return prompt.back() == '>' || prompt.back() == '$';
  const bool starts_with_user = IsLetter(prompt[0]) || prompt[0] == '[' || prompt[0] == '(';
  if (!starts_with_user || !absl::StrContains(prompt, '@')) return false;
  if (prompt[0] == '[' && !absl::StrContains(prompt, ']')) prompt = TakeWord(line);
  return absl::EndsWith(prompt, "$") || absl::EndsWith(prompt, "#");
}

}  // namespace

bool IsBoundary(absl::string_view line) {
  line = TrimLeft(line);
  return IsFence(line) || IsPrompt(line);
}

void Gap::Add(const Line& line) {
  const absl::string_view text = TrimLeft(line.text).substr(0, kKeptBytes);
  if (text.empty()) {
    has_blank = true;
  } else if (IsBoundary(text)) {
    has_boundary = ends_at_boundary = true;
    if (!IsFence(text)) ++prompts;
    comments.clear();
  } else if (text[0] == '#') {
    if (std::ssize(comments) == 3 * kCommentsKeptAtEachEnd)
      comments.erase(comments.begin() + kCommentsKeptAtEachEnd,
                     comments.end() - kCommentsKeptAtEachEnd);
    comments.emplace_back(text);
  } else {
    ends_at_boundary = false;
    last.assign(text.data(), text.size());
    last_number = line.number;
    if (other_lines++ == 0) {
      first = last;
      first_number = last_number;
    }
  }
}

}  // namespace profconv
