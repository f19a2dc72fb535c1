// One table of a report, as the stages of the reader hand it on:
//
//   lines -> table_parser -> Table -> names -> style -> weights -> stacks
//
// Nothing here refers to the text any more.

#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "converters/formats/perf_report/header.h"
#include "converters/formats/perf_report/row.h"

namespace profconv::perf_report {

// perf prints two decimals, so each percentage is off by up to this.
inline constexpr double kRounding = 0.005;

// Where perf prunes, it drops branches below 0.5%. One function may be in a few of them.
inline constexpr double kPrunedShare = 0.01;

// perf cuts a longer name in a tree, but not in a row.
inline constexpr size_t kLongestTreeName = 1023;

using NameId = uint32_t;
inline constexpr NameId kNoName = 0;
inline constexpr NameId kHidden = 1;  // "[not shown]", which perf's "[...]" becomes.

// The names of frames.
class Names {
 public:
  struct Name {
    std::string text;
    uint32_t marks = 0;    // Bits of ir::Mark.
    uint64_t address = 0;  // If it is unresolved.
    std::string binary;    // If its rows agree on one.
    bool has_row = false;
  };

  Names();
  // Takes a name as it is printed, and drops the leading zeros of an address. A function that is
  // marked "(inlined)" is another name with the same text.
  NameId Intern(absl::string_view printed);

  bool IsInlined(NameId id) const;

  size_t size() const { return names_.size(); }
  Name& operator[](NameId id) { return names_[id]; }
  const Name& operator[](NameId id) const { return names_[id]; }

  // Whether a frame of a tree is the symbol of a row. An unresolved row has an offset in its file
  // where its tree has an address in memory, and the two agree only within a page.
  bool Same(NameId row, NameId frame) const;

 private:
  std::deque<Name> names_;
  absl::flat_hash_map<absl::string_view, NameId> ids_[2];  // The second for inlined ones.
};

// One frame of a tree. Node 0 stands for the row itself, and a parent comes before its children.
struct Node {
  enum Kind : uint8_t {
    kValued,  // Has a value of its own.
    kRun,     // Has just the weight of its parent.
    kSole,    // Has all the weight that goes on below its parent, which may be less.
  };

  uint32_t parent = 0;
  NameId name = kNoName;
  // As printed. The weights stage makes it the node's weight with all below it.
  double value = 0;
  Kind kind = kRun;
  bool folded = false;  // The interactive view hides what is below it.
};
using Tree = std::vector<Node>;

struct Entry {
  int64_t line = 0;
  absl::InlinedVector<Figures, 1> figures;
  NameId symbol = kNoName;  // With no Symbol column, the key that stands in for it.
  bool kernel = false;
  std::string binary;
  std::vector<std::pair<std::string, std::string>> labels;
  bool folded = false;
  Tree tree;  // Empty if there is none.

  // The first event's weights, in the unit of its sample type.
  double self = 0;
  double children = 0;
};

enum class Layout { kNone, kGraph, kInteractive, kChains };

struct Table {
  bool has_children() const { return header.Has(Role::kChildren); }

  int64_t line = 0;
  Header header;
  Names names;
  std::vector<Entry> entries;
  bool has_symbols = false;
  bool rowless = false;  // A tree was pasted without its row. One entry stands in for that.
  Layout layout = Layout::kNone;
  bool flat = false;           // The chains are not folded to a line each.
  bool percent_values = true;  // In the trees. Else they are counts or periods.
};

// For each node of a row's tree, whether a chain from the caller that stops there ends in the row's
// function: at its symbol, or in code that is inlined into it, whose Self is the function's.
std::vector<bool> EndsInSymbol(const Names& names, const Entry& entry);

// For each node, its value less its children's: the weight that ends there or is not shown.
std::vector<double> Remainders(const Tree& tree);

}  // namespace profconv::perf_report
