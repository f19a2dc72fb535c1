// Adds up the messages of a file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "converters/formats/otlp/layout.h"
#include "converters/plugin/reader.h"

namespace profconv::otlp {

class Importer {
 public:
  explicit Importer(const ReadContext& context)
      : builder_(Detail{context.detail.order, true, true, true, context.detail.threads,
                        context.detail.cpus},
                 &context.memory),
        memory_(context.memory) {}

  // `bytes` is a ProfilesData. With no layout, it is found from the samples.
  absl::Status Add(absl::string_view bytes, std::optional<SampleLayout> layout);
  absl::StatusOr<Profile> Finish() &&;

 private:
  struct Event {
    int64_t time;
    StackId stack;
    LabelSetId labels;
    int type;
    int64_t value;
  };

  void ReadScope(const Message& message, const Dictionary& tables);
  int ReadHead(const Message& message, const Dictionary& tables);
  void AddSample(const Message& row, const SampleLayout& layout, Event event);
  void AddEventsInOrder();

  ProfileBuilder builder_;
  MemoryBudget& memory_;

  bool damaged_ = false;
  absl::flat_hash_map<std::pair<std::string, std::string>, int> types_;
  std::pmr::vector<Event> events_{&memory_};  // Only if their order is wanted.
  bool has_untimed_ = false;
  absl::flat_hash_set<StringId> comments_;
  std::optional<int64_t> origin_;  // What the writer has added to the times.
  bool is_origin_guessed_ = false;
  uint64_t start_ = UINT64_MAX, end_ = 0;
};

}  // namespace profconv::otlp
