// The names that a runtime gives to the code that it makes, in either of two files:
//
//   /tmp/perf-PID.map   lines of "START SIZE name", in hexadecimal
//   jit-PID.dump        "JiTD", then records that say when code was loaded or moved. The lines
//                       and the unwind table of a function come before it.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/formats/perf_data/cursor.h"
#include "converters/io/regular_file.h"
#include "converters/symbols/unwind_rules.h"

namespace profconv::perf_data {

class JitCode {
 public:
  struct Answer {
    absl::string_view name;       // Empty if no code was there.
    uint64_t until = UINT64_MAX;  // When other code took the address.
    bool ambiguous = false;       // Several functions had the address, at times that are not known.
    absl::string_view file;
    int64_t line = 0;
  };

  static JitCode FromMap(absl::string_view text);
  // `same_clock` says that the samples' times can be compared with the dump's.
  static JitCode FromDump(const RegularFile& file, bool same_clock);

  bool empty() const { return functions_.empty(); }
  Answer Find(uint64_t address, uint64_t time) const;
  std::optional<symbols::UnwindRule> RuleAt(uint64_t address, uint64_t time) const;

 private:
  struct Line {
    uint64_t offset;  // From the start of the function.
    uint32_t number;
    uint32_t file;
  };
  // What a dump says about a function beyond its name.
  struct Tables {
    std::vector<Line> lines;
    std::vector<std::string> files;
    std::string eh_frame;
  };

  struct Function {
    uint64_t start, end;
    uint64_t time;  // 0 if it is not known.
    size_t position;
    std::string name;
    std::shared_ptr<const Tables> tables;
    uint64_t furthest_end = 0;  // Of those below it, when the sorted list is taken as a tree.
  };

  static void ReadLines(Cursor record, uint64_t shift, Tables& tables);
  void Add(uint64_t start, uint64_t size, uint64_t time, std::string name,
           std::shared_ptr<const Tables> tables = nullptr);
  const Function* FunctionAt(uint64_t address, uint64_t time, Answer& answer) const;
  void Index();
  uint64_t SetFurthestEnds(size_t first, size_t end);
  void Collect(size_t first, size_t end, uint64_t address, std::vector<const Function*>& out) const;

  std::vector<Function> functions_;
  uint16_t machine_ = 0;
};

}  // namespace profconv::perf_data
