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
      : diagnostics_(context.diagnostics), builder_(context.NewBuilder()) {}

  ProfileBuilder& builder() { return builder_; }
  int64_t rows() const { return rows_; }
  void Add(const Row& row, int64_t line);
  // `target` names the one frame.
  absl::StatusOr<Profile> Finish(absl::string_view target);

 private:
  struct Counter {
    std::string name, unit;
    bool scaled = false;
    bool has_fraction = false;
  };
  struct Cell {
    size_t counter;
    LabelSetId labels;
    Decimal value;
    int64_t line;
  };

  Diagnostics& diagnostics_;
  ProfileBuilder builder_;
  std::vector<Counter> counters_;
  std::vector<Cell> cells_;
  absl::flat_hash_map<std::string, size_t> by_name_;
  absl::flat_hash_map<std::string, int64_t> repeats_;  // Of an event at a place, in this interval.
  std::string interval_;
  int64_t rows_ = 0;
  int64_t first_line_ = 0;
};

}  // namespace profconv::perf_stat
