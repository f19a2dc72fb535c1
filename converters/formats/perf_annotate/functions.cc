#include "converters/formats/perf_annotate/functions.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/model/profile.h"

namespace profconv::perf_annotate {
namespace {

// No function is this long, so a row this far from the previous one is in another function.
constexpr uint64_t kFarBytes = uint64_t{1} << 20;

class Splitter {
 public:
  explicit Splitter(Listing& listing) : listing_(listing) {
    for (const Row& row : listing.rows) {
      const std::optional<Target> target = ParseTarget(row.instruction);
      if (!target.has_value()) continue;
      Extent& extent = starts_[target->symbol.address];
      if (extent.name.empty()) extent.name = std::string(target->symbol.name);
      extent.reach = std::max(extent.reach, target->address);
    }
  }

  std::vector<Annotated> Run() && {
    for (size_t i = 0; i < listing_.rows.size(); ++i) {
      Row& row = listing_.rows[i];
      const auto symbol = listing_.symbols.find(i);
      const bool headed = symbol != listing_.symbols.end();
      if (IsRepeat(row)) continue;
      if (functions_.empty() || (!listing_.bare && StartsFunction(row, headed))) {
        Start(row, headed ? &symbol->second : nullptr);
      }
      Add(std::move(row));
    }
    if (!listing_.summary.empty() && listing_.title.column == Column::kPercent) AddRestOfSummary();
    return std::move(functions_);
  }

 private:
  struct Extent {
    std::string name;
    uint64_t reach = 0;  // The highest address that is known to be in the symbol.
  };

  // The summary repeats the weight of the rows. Where a paste omits rows, it has their weight.
  void AddRestOfSummary() {
    const size_t events = listing_.summary.front().values.size();
    if (functions_.empty()) {
      Annotated& function = functions_.emplace_back(
          Annotated{.title = listing_.title, .sums = std::vector<double>(events)});
      std::string& name = function.title.function;
      if (name.empty() && !listing_.symbols.empty()) name = listing_.symbols.begin()->second.second;
      if (name.empty()) name = std::string(kUnknown);
    }
    Annotated& function = functions_.front();
    if (functions_.size() > 1 || function.sums.size() != events) return;
    Row missing{.values = std::vector<double>(events), .line = listing_.summary.front().line};
    for (const Row& row : listing_.summary) {
      for (size_t event = 0; event < events; ++event) missing.values[event] += row.values[event];
    }
    if (missing.values[0] - function.sums[0] <=
        SlackOf(function.rows.size() + listing_.summary.size())) {
      return;
    }
    // Rows seldom name their source line, so beside rows the missing weight has no line.
    const bool has_rows = !function.rows.empty();
    for (size_t event = 0; event < events; ++event) {
      missing.values[event] = std::max(missing.values[event] - function.sums[event], 0.0);
      function.sums[event] += missing.values[event];
    }
    if (has_rows) {
      function.rows.push_back(std::move(missing));
    } else {
      function.rows = std::move(listing_.summary);
    }
  }

  bool IsRepeat(const Row& row) const {
    const auto known = seen_.find(row.address.value_or(0));
    return known != seen_.end() && known->second == row.values;
  }

  bool StartsFunction(const Row& row, bool headed) const {
    const Annotated& current = functions_.back();
    const uint64_t address = *row.address;
    const double slack = SlackOf(current.rows.size() + 1);
    for (size_t event = 0; event < row.values.size() && row.in_percent; ++event) {
      if (current.sums[event] + row.values[event] > 100 + slack) return true;
    }
    if (seen_.contains(address) || std::max(address, last_) - std::min(address, last_) > kFarBytes)
      return true;
    // Under a title, a further symbol is a label in code that was written in assembly.
    const bool titled = !listing_.title.binary.empty() && functions_.size() == 1;
    if (headed) return !titled || address < last_;
    if (start_.has_value() && address < *start_) return true;
    const auto next = starts_.upper_bound(highest_);
    return next != starts_.end() && next->first <= address &&
           next->second.name != current.title.function;
  }

  void Start(const Row& row, const std::pair<uint64_t, std::string>* symbol) {
    const bool first = functions_.empty();
    const bool again = seen_.contains(row.address.value_or(0));
    Annotated next{.title = {.column = listing_.title.column, .events = listing_.title.events},
                   .sums = std::vector<double>(row.values.size()),
                   .guessed = !first && symbol == nullptr};
    if (first) next.title = listing_.title;
    seen_.clear();
    highest_ = row.address.value_or(0);
    start_.reset();
    std::string& name = next.title.function;
    if (symbol != nullptr) {
      start_ = symbol->first;
      if (name.empty()) name = symbol->second;
    } else if (again) {
      name = functions_.back().title.function.substr(0, kMaxRepeatedBytes);
    } else if (listing_.bare) {
      if (name.empty()) name = std::string(kUnknown);
    } else {
      name = NameAt(*row.address);
    }
    functions_.push_back(std::move(next));
  }

  // The jumps inside a function name it, as "<name+0x1f>".
  std::string NameAt(uint64_t address) {
    auto start = starts_.upper_bound(address);
    if (start != starts_.begin() && (--start)->second.reach >= address) {
      start_ = start->first;
      return start->second.name.substr(0, kMaxRepeatedBytes);
    }
    return absl::StrCat("0x", absl::Hex(address));
  }

  void Add(Row row) {
    Annotated& current = functions_.back();
    if (!listing_.bare) {
      seen_[*row.address] = row.values;
      last_ = *row.address;
      highest_ = std::max(highest_, last_);
    } else if (row.address.has_value() && *row.address < start_.value_or(0)) {
      *row.address += *start_;
    }
    if (std::all_of(row.values.begin(), row.values.end(), [](double v) { return v == 0; })) return;
    for (size_t event = 0; event < row.values.size(); ++event)
      current.sums[event] += row.values[event];
    current.rows.push_back(std::move(row));
  }

  Listing& listing_;
  std::map<uint64_t, Extent> starts_;  // Of the symbols that operands name.
  std::vector<Annotated> functions_;
  // Of the current function.
  absl::flat_hash_map<uint64_t, std::vector<double>> seen_;
  std::optional<uint64_t> start_;
  uint64_t last_ = 0;
  uint64_t highest_ = 0;
};

}  // namespace

std::vector<Annotated> SplitIntoFunctions(Listing listing) { return Splitter(listing).Run(); }

}  // namespace profconv::perf_annotate
