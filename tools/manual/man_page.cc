#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "converters/commands/built_in_formats.h"
#include "tools/manual/manual.h"

namespace profconv::manual {
namespace {

// \& keeps a line that starts with a dot from being a request.
std::string Roff(absl::string_view text) {
  return "\\&" +
         absl::StrReplaceAll(
             absl::StripTrailingAsciiWhitespace(text),
             {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\n", "\n\\&"}});
}

std::string Usage(const Page& page) {
  return absl::StrCat("\\fBprofconv", page.command.empty() ? "" : " ", Roff(page.command),
                      "\\fR [OPTION...]", page.operands, "\n");
}

std::string FlagNames(const Flag& flag) {
  return absl::StrCat("\\fB", Roff(absl::StrJoin(flag.names, ", ")), "\\fR");
}

std::string FlagEntry(const Flag& flag) {
  const std::string value = flag.value.empty() ? "" : " \\fI" + Roff(flag.value) + "\\fR";
  return absl::StrCat(".TP\n", FlagNames(flag), value, "\n", Roff(flag.help), "\n");
}

// A paragraph with indented lines is a table, and keeps its layout.
std::string Paragraphs(absl::string_view text) {
  std::string roff;
  for (const absl::string_view paragraph : absl::StrSplit(text, "\n\n", absl::SkipWhitespace())) {
    const bool table = paragraph.find("\n ") != paragraph.npos;
    absl::StrAppend(&roff, ".PP\n", table ? ".nf\n" : "", Roff(paragraph),
                    table ? "\n.fi\n" : "\n");
  }
  return roff;
}

std::string MainFlags(const Page& page) {
  std::vector<std::string> groups;
  std::string roff;
  for (const Flag& first : page.flags) {
    if (std::find(groups.begin(), groups.end(), first.group) != groups.end()) continue;
    if (!groups.empty()) absl::StrAppend(&roff, ".SS ", Roff(first.group), "\n");
    groups.push_back(first.group);
    for (const Flag& flag : page.flags) {
      if (flag.group == first.group) roff += FlagEntry(flag);
    }
  }
  return roff;
}

// Flags that the main command has too are only named.
std::string Subcommand(const Page& page, const Page& main) {
  std::string roff =
      absl::StrCat(".SS profconv ", Roff(page.command), "\n", Paragraphs(page.description));
  std::vector<std::string> shared;
  for (const Flag& flag : page.flags) {
    const auto same = [&](const Flag& other) {
      return other.names == flag.names && other.help == flag.help;
    };
    if (std::any_of(main.flags.begin(), main.flags.end(), same)) {
      shared.push_back("\\fB\\%" + Roff(flag.names.back()) + "\\fR");
    } else {
      roff += FlagEntry(flag);
    }
  }
  if (!shared.empty())
    absl::StrAppend(&roff, ".PP\nAs above: ", absl::StrJoin(shared, ", "), ".\n");
  return roff + Paragraphs(page.footer);
}

std::string FormatEntries() {
  std::string roff;
  for (const Format& format : BuiltInFormats().formats()) {
    if (!format.can_read() && !format.can_write()) continue;
    const char* use = !format.can_write() ? "read" : format.can_read() ? "read, write" : "write";
    absl::StrAppend(&roff, ".TP\n\\fB", Roff(format.name), "\\fR (", use, ")",
                    format.output_extensions.empty() ? "" : " ",
                    Roff(absl::StrJoin(format.output_extensions, " ")), "\n",
                    Roff(format.description), "\n");
  }
  return roff;
}

}  // namespace

std::string ManPage(const std::vector<Page>& pages) {
  const Page& main = pages.front();
  std::string roff = ".TH PROFCONV 1 \"\" \"profconv " PROFCONV_VERSION
                     "\"\n.nh\n.ad l\n.SH NAME\nprofconv \\- convert profiles between formats\n"
                     ".SH SYNOPSIS\n.nf\n";
  for (const Page& page : pages) roff += Usage(page);
  absl::StrAppend(&roff, ".fi\n.SH DESCRIPTION\n", Paragraphs(main.description),
                  Paragraphs(main.footer), ".SH OPTIONS\n", MainFlags(main), ".SH COMMANDS\n");
  for (size_t i = 1; i < pages.size(); ++i) roff += Subcommand(pages[i], main);
  absl::StrAppend(
      &roff, ".SH FORMATS\n", FormatEntries(),
      ".SH SEE ALSO\n.BR perf (1).\nThe whole manual is in share/doc/profconv, and the "
      "schema of .pcir files in share/profconv, below the prefix of the installation.\n");
  return roff;
}

}  // namespace profconv::manual
