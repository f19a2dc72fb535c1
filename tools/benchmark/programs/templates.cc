// Work for a C++ compiler: this file is compiled under perf, and never run.

#include <algorithm>
#include <future>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

template <typename Count>
std::string CountWords(const std::string& text) {
  const std::regex word("[a-z]+");
  std::map<std::string, Count> counts;
  for (std::sregex_iterator it(text.begin(), text.end(), word), end; it != end; ++it) {
    counts[it->str()] += 1;
  }
  std::vector<std::pair<std::string, Count>> rows(counts.begin(), counts.end());
  std::stable_sort(rows.begin(), rows.end(), [](auto& a, auto& b) { return a.second > b.second; });
  std::ostringstream out;
  for (const auto& [name, count] : rows) out << name << ' ' << count << '\n';
  return out.str();
}

std::string CountInParallel(const std::string& text) {
  return std::async(CountWords<int>, text).get() + std::async(CountWords<double>, text).get();
}
