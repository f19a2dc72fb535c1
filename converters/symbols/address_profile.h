// A profile whose stacks are addresses, with a memory map after them. The stacks are kept until the
// map has been read, and then named from the binaries on this machine.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/base/memory_budget.h"
#include "converters/model/builder.h"
#include "converters/plugin/reader.h"
#include "converters/symbols/memory_map.h"
#include "converters/text/line_reader.h"

namespace profconv::symbols {

// Which addresses of a stack are return addresses. Each of those is made 1 less, as pprof does, so
// that it lies in the call.
enum class Returns { kAll, kAllButLeaf, kNone };

class AddressProfile {
 public:
  explicit AddressProfile(const ReadContext& context);

  // For sample types and labels, and for samples whose frames the text names.
  ProfileBuilder& builder() { return builder_; }
  MemoryMap& map() { return map_; }

  // `addresses` are leaf first, and there is a value for each sample type.
  absl::Status Add(absl::Span<const uint64_t> addresses, Returns returns,
                   absl::Span<const int64_t> values, LabelSetId labels = 0);
  // Gives an address, as Add() has adjusted it, the frame that the text names for it.
  void Name(uint64_t address, const Frame& frame);
  // Reads the map whose heading is the current line.
  void ReadMap(LineReader& lines);

  // With `of_heap`, innermost frames in the allocator's own shared library are left out.
  absl::StatusOr<Profile> Finish(bool of_heap) &&;

 private:
  struct Site {
    bool is_return = false;
    bool in_allocator = false;
    std::vector<LocationId> frames;  // Outermost first.
  };
  using Sites = std::pmr::map<uint64_t, Site>;
  struct Row {
    std::pmr::vector<const Site*> sites;
    std::pmr::vector<int64_t> values;
    LabelSetId labels;
  };

  void NameSitesIn(const MappedCode& code, Sites::iterator first, Sites::iterator end);
  LocationId Intern(const Frame& frame, MappingId mapping);

  const ReadContext& context_;
  ProfileBuilder builder_;

  MemoryMap map_;
  Sites sites_{&context_.memory};
  std::pmr::vector<Row> rows_{&context_.memory};
};

// Takes the current line, and the further lines of addresses that mail has wrapped off it.
std::string TakeLineOfAddresses(LineReader& lines);

// The addresses of "0x4012f0 0x401377", or nothing if a word is no address.
std::optional<std::vector<uint64_t>> ParseAddresses(absl::string_view text);

}  // namespace profconv::symbols
