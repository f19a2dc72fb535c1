// The rows of one run of `perf stat`, and the profile that they make.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "converters/formats/perf_stat/row.h"
#include "converters/model/builder.h"
#include "converters/plugin/format.h"

namespace profconv::perf_stat {

class Counters {
 public:
  explicit Counters(const ReadContext& context)
      : diagnostics_(context.diagnostics),
        claims_(context.claims),
        builder_(context.NewBuilder()) {}

  ProfileBuilder& builder() { return builder_; }
  int64_t rows() const { return rows_; }
  void Add(const Row& row, int64_t line);
  // A row of --summary, which says what the intervals add up to.
  void AddSummary(const Row& row, int64_t line);
  void MarkLastAsScaled(int64_t line);
  // `target` names the one frame.
  absl::StatusOr<Profile> Finish(absl::string_view target);

 private:
  struct Counter {
    std::string name, unit;
    bool scaled = false;
    uint32_t decimals = 0;  // That its values need.
    bool is_zero = true;
    int64_t cells = 0;
    double summary = 0;
    int64_t summary_line = 0;  // 0 if there is no summary.
    int type = 0;
    int64_t factor = 1;  // From a printed value to a stored one.
  };
  struct Cell {
    size_t counter;
    LabelSetId labels;
    Decimal value;
    int64_t line;
  };

  std::string NameOf(const Row& row);
  void AddType(Counter& counter);

  Diagnostics& diagnostics_;
  Claims& claims_;
  ProfileBuilder builder_;
  std::vector<Counter> counters_;
  std::vector<Cell> cells_;
  absl::flat_hash_map<std::string, size_t> by_name_;
  absl::flat_hash_map<std::string, int64_t> repeats_;  // Of an event at a place, in this interval.
  std::string interval_;
  bool last_row_has_value_ = false;
  int64_t rows_ = 0;
  int64_t first_line_ = 0;
  absl::Status status_;
};

}  // namespace profconv::perf_stat
