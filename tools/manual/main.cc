// Usage: make_manual MAN-PAGE BASH-COMPLETION ZSH-COMPLETION

#include <cstdio>
#include <fstream>

#include "tools/manual/manual.h"

namespace {

bool Save(const char* path, const std::string& text) {
  if ((std::ofstream(path) << text).flush()) return true;
  std::perror(path);
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  namespace manual = profconv::manual;
  if (argc != 4) {
    std::fputs("usage: make_manual MAN-PAGE BASH-COMPLETION ZSH-COMPLETION\n", stderr);
    return 2;
  }
  const std::vector<manual::Page> pages = manual::DescribePages();
  const bool saved = Save(argv[1], manual::ManPage(pages)) &&
                     Save(argv[2], manual::BashCompletion(pages)) &&
                     Save(argv[3], manual::ZshCompletion(pages));
  return saved ? 0 : 1;
}
