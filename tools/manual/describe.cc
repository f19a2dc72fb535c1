#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/flags.h"
#include "converters/commands/built_in_formats.h"
#include "tools/manual/manual.h"

namespace profconv::manual {
namespace {

Flag DescribeFlag(const CLI::Option& option) {
  Flag flag{.help = option.get_description(), .group = option.get_group()};
  for (const std::string& name : option.get_snames()) flag.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) flag.names.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return flag;
  flag.value = option.get_option_text().empty() ? "VALUE" : option.get_option_text();
  if (absl::StrContains(flag.value, '|')) flag.words = absl::StrSplit(flag.value, '|');
  if (flag.value == "FORMAT") {
    for (const Format& format : BuiltInFormats().formats()) {
      if (option.check_lname("from") ? format.can_read() : format.can_write()) {
        flag.words.push_back(format.name);
      }
    }
  }
  return flag;
}

std::string DescribeOperand(const CLI::Option& option) {
  const std::string name =
      absl::StrCat(option.get_name(true), option.get_items_expected_max() > 1 ? "..." : "");
  return option.get_required() ? name : absl::StrCat("[", name, "]");
}

}  // namespace

std::vector<Page> DescribePages() {
  cli::Request request;
  std::vector<Page> pages;
  for (const std::unique_ptr<CLI::App>& app : cli::DescribeCommands(request)) {
    Page page{.description = app->get_description(), .footer = app->get_footer()};
    if (!pages.empty()) page.command = app->get_name().substr(app->get_name().find(' ') + 1);
    for (const CLI::Option* option : app->get_options()) {
      // CLI11 hides an option that has no group.
      if (option->get_group().empty()) continue;
      if (option->nonpositional()) {
        page.flags.push_back(DescribeFlag(*option));
      } else {
        absl::StrAppend(&page.operands, " ", DescribeOperand(*option));
      }
    }
    pages.push_back(std::move(page));
  }
  return pages;
}

}  // namespace profconv::manual
