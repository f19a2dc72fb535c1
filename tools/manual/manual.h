// The command line as plain data, and the files that are made from it.

#pragma once

#include <string>
#include <vector>

namespace profconv::manual {

struct Flag {
  std::vector<std::string> names;  // "-o", "--output"
  std::string value;               // "FILE", "a|b|c", or empty if it takes none.
  std::vector<std::string> words;  // The values that it takes, if they can be listed.
  std::string help;
  std::string group;
};

struct Page {
  std::string command;   // "diff", or empty for the main command.
  std::string operands;  // "[INPUT...]"
  std::string description;
  std::string footer;
  std::vector<Flag> flags;
};

// The main command is the first.
std::vector<Page> DescribePages();

std::string ManPage(const std::vector<Page>& pages);
std::string BashCompletion(const std::vector<Page>& pages);
std::string ZshCompletion(const std::vector<Page>& pages);

}  // namespace profconv::manual
