// The dictionary of a message that is being written. A row is added when it is first used, and
// once.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/base/escape.h"
#include "converters/common/writing/location_ids.h"
#include "converters/formats/otlp/message.h"
#include "converters/formats/otlp/schema.h"

namespace profconv::otlp {

class TableWriter {
 public:
  // Where the labels of a sample go.
  struct Placement {
    Draft resource;
    std::vector<uint64_t> attributes;
    uint64_t link = 0;
  };

  explicit TableWriter(const Profile& source);

  // Each gives the index of a row.
  uint64_t StringIndex(absl::string_view text) {
    return IndexOf(dictionary::kStrings, ValidUtf8(text));
  }
  uint64_t AttributeIndex(absl::string_view key, const Draft& value, absl::string_view unit = "");
  uint64_t StackIndex(StackId id);

  Placement Place(LabelSetId id);
  Draft Finish() const;

 private:
  struct Table {
    Draft rows;
    absl::flat_hash_map<std::string, uint64_t> indexes;
  };

  uint64_t IndexOf(int table, const std::string& row);
  uint64_t MappingIndex(MappingId id);
  uint64_t LocationIndex(StackId run);

  const Profile& source_;
  const LocationIds runs_;
  std::array<Table, dictionary::kStacks + 1> tables_;
  std::vector<uint64_t> locations_,
      stacks_;  // By the ids of runs and of stacks. 0 if not yet known.
};

Draft TextValue(absl::string_view text);
Draft KeyValue(absl::string_view key, const Draft& value);

}  // namespace profconv::otlp
