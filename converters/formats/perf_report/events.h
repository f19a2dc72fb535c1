// Adds the tables of a report to a profile, with sample types for their events.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/formats/perf_report/infer/weights.h"
#include "converters/formats/perf_report/stacks/stack_sink.h"
#include "converters/formats/perf_report/table/printed_table.h"
#include "converters/model/builder.h"
#include "converters/plugin/format.h"

namespace profconv::perf_report {

class Events {
 public:
  explicit Events(const ReadContext& context) : context_(context), builder_(context.NewBuilder()) {}

  ProfileBuilder& builder() { return builder_; }
  bool Has(absl::string_view name) const;

  // Takes the table through the stages infer/ and stacks/.
  absl::Status Add(PrintedTable table);
  absl::StatusOr<Profile> Finish();

 private:
  // The sample types of one event, or -1 for a type that the event lacks.
  struct Event {
    std::string name;
    int samples = -1;
    int self = -1;
    int weight = -1;
  };

  Event AddTypes(const PrintedTable& table, const Scale& scale, size_t member);

  absl::Status AddEvent(const PrintedTable& table, const Style& style, size_t member);
  // Makes the event's types up to 100%, or warns that they exceed it. Returns false in that case.
  bool Balance(const PrintedTable& table, const Scale& scale, const Event& event, StackSink& sink);
  std::string NameOf(int type) const;

  const ReadContext& context_;
  ProfileBuilder builder_;
  std::vector<Event> events_;
  bool has_weight_ = false;  // Some row has given weight to a function.
};

}  // namespace profconv::perf_report
