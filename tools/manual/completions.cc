#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/manual/manual.h"

namespace profconv::manual {
namespace {

constexpr absl::string_view kBash = R"sh(# bash completion for profconv
_profconv() {
  local current=$2 previous=$3 flags commands='' words='' kind=''
  # bash splits --to=json at the equals sign.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=''
  case $( ((COMP_CWORD > 1)) && echo "${COMP_WORDS[1]}") in
@CASES@  esac
  if [[ -z $kind && $current == -* ]]; then
    kind=words words=$flags
  elif [[ -z $kind ]]; then
    kind=files
    ((COMP_CWORD == 1)) && words=$commands
  fi
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$current"
    [[ $kind == files ]] && compgen -f -- "$current"
    [[ $kind == folders ]] && compgen -d -- "$current"
  )
}
complete -o filenames -F _profconv profconv
)sh";

constexpr absl::string_view kZsh = R"sh(#compdef profconv
local command=
(( CURRENT > 2 )) && command=$words[2]
case $command in
@CASES@esac
)sh";

std::vector<std::string> CommandNames(const std::vector<Page>& pages) {
  std::vector<std::string> names;
  for (size_t i = 1; i < pages.size(); ++i) names.push_back(pages[i].command);
  return names;
}

std::string BashCase(const Page& page, const std::vector<Page>& pages) {
  std::string flags, values;
  for (const Flag& flag : page.flags) {
    absl::StrAppend(&flags, flags.empty() ? "" : " ", absl::StrJoin(flag.names, " "));
    if (flag.value.empty()) continue;
    const char* kind = flag.value == "FILE" ? "files" : flag.value == "DIR" ? "folders" : "words";
    absl::StrAppend(&values, "        ", absl::StrJoin(flag.names, "|"), ") kind=", kind,
                    " words='", absl::StrJoin(flag.words, " "), "' ;;\n");
  }
  if (page.command.empty()) {
    absl::StrAppend(&flags, "' commands='", absl::StrJoin(CommandNames(pages), " "));
  }
  return absl::StrCat("    ", page.command.empty() ? "*" : page.command, ")\n      flags='", flags,
                      "'\n      case $previous in\n", values, "      esac ;;\n");
}

std::string ZshAction(const Flag& flag) {
  if (!flag.words.empty()) return absl::StrCat("(", absl::StrJoin(flag.words, " "), ")");
  return flag.value == "FILE" ? "_files" : flag.value == "DIR" ? "_files -/" : " ";
}

std::string ZshCase(const Page& page, const std::vector<Page>& pages) {
  const bool main = page.command.empty();
  std::string text =
      main ? absl::StrCat("  *)\n    (( CURRENT == 2 )) && compadd -- ",
                          absl::StrJoin(CommandNames(pages), " "), "\n")
           : absl::StrCat("  ", page.command, ")\n    shift words; (( CURRENT-- ))\n");
  text += "    _arguments -s -S";
  for (const Flag& flag : page.flags) {
    const std::string help = absl::StrReplaceAll(
        flag.help, {{"'", "'\\''"}, {"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"\n", " "}});
    for (const std::string& name : flag.names) {
      const char* joined = flag.value.empty() ? "" : name.size() == 2 ? "+" : "=";
      absl::StrAppend(&text, " \\\n      '*", name, joined, "[", help, "]",
                      flag.value.empty() ? "" : ":value:" + ZshAction(flag), "'");
    }
  }
  return absl::StrCat(text, page.operands.empty() ? "" : " \\\n      '*:input:_files'", " ;;\n");
}

// The main command's case matches anything, so it comes last.
std::string Fill(absl::string_view script, const std::vector<Page>& pages,
                 std::string (*make_case)(const Page&, const std::vector<Page>&)) {
  std::string cases;
  for (size_t i = 1; i <= pages.size(); ++i) cases += make_case(pages[i % pages.size()], pages);
  return absl::StrReplaceAll(script, {{"@CASES@", cases}});
}

}  // namespace

std::string BashCompletion(const std::vector<Page>& pages) { return Fill(kBash, pages, BashCase); }
std::string ZshCompletion(const std::vector<Page>& pages) { return Fill(kZsh, pages, ZshCase); }

}  // namespace profconv::manual
