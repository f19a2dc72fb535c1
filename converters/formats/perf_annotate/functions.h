// Tells the functions of a listing apart. perf heads each with a title and a symbol, but logs and
// excerpts drop these, and quote some rows twice.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "converters/formats/perf_annotate/grammar.h"

namespace profconv::perf_annotate {

// The text from one title to the next.
struct Listing {
  Title title;
  bool bare = false;         // In the layout of --stdio2 or the browser.
  std::vector<Row> summary;  // The hottest source lines, from -l.
  std::vector<Row> rows;
  // The symbols that have a line of their own, by the index of the row that follows.
  std::map<size_t, std::pair<uint64_t, std::string>> symbols;
};

struct Annotated {
  Title title;  // It has the function's name. Only a listing's first function has a count.
  std::vector<Row> rows;     // Without repeats, and without those that are all zero.
  std::vector<double> sums;  // For each event.
  bool guessed = false;      // No title or symbol says where the function starts.
};

// How far a sum of this many rounded percentages may be from the truth.
constexpr double SlackOf(size_t rows) { return 0.005 * static_cast<double>(rows) + 0.01; }

// All rows of `listing` have the same number of values.
std::vector<Annotated> SplitIntoFunctions(Listing listing);

}  // namespace profconv::perf_annotate
