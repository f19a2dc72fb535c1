#include "converters/formats/pprof/writer.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/protobuf/encoder.h"
#include "converters/common/protobuf/wire.h"
#include "converters/common/writing/location_ids.h"
#include "converters/formats/pprof/table_writer.h"

namespace profconv::pprof {
namespace {

constexpr size_t kSamplesInRun = 4096;

// Each label set as the fields of a sample.
std::vector<std::string> EncodeLabelSets(const Profile& profile, TableWriter& tables) {
  std::vector<std::string> encoded(profile.label_set_count());
  pprof_wire::Label message;
  for (const LabelSetId id : profile.data().samples().labels()) {
    if (id == 0 || !encoded[id].empty()) continue;
    for (const Label& label : profile.labels(id)) {
      message.set_key(tables.String(label.key));
      message.set_str(tables.String(label.text));
      message.set_num(label.number);
      message.set_num_unit(tables.String(label.unit));
      protobuf::AppendBytesField(pprof_wire::Sample::kLabelFieldNumber, message.SerializeAsString(),
                                 encoded[id]);
    }
  }
  return encoded;
}

// The location ids of a stack as varints, innermost first. They are written from the end of a
// buffer backwards, so the outer ones that a stack shares with the one before stay where they are.
class PackedIds {
 public:
  explicit PackedIds(const LocationIds& locations) : locations_(locations) {}

  absl::string_view Of(StackId stack) {
    // A caller has a lower number than its callee, so the paths can be merged like sorted lists.
    while (stack != path_.back().stack) {
      if (stack < path_.back().stack) {
        path_.pop_back();
      } else {
        missing_.emplace_back(stack, locations_.id(stack));
        stack = locations_.rest(stack);
      }
    }
    size_t size = path_.back().bytes;
    if (const size_t needed = size + 8 * (missing_.size() + 1); needed > bytes_.size())
      bytes_.insert(0, needed, '\0');
    char* const end = bytes_.data() + bytes_.size();
    for (; !missing_.empty(); missing_.pop_back()) {
      size = end - protobuf::PutIdBefore(missing_.back().second, end - size);
      path_.push_back({missing_.back().first, static_cast<uint32_t>(size)});
    }
    return {end - size, size};
  }

 private:
  struct Step {
    StackId stack;
    uint32_t bytes;
  };

  const LocationIds& locations_;
  std::vector<Step> path_{{0, 0}};
  std::vector<std::pair<StackId, uint32_t>> missing_;  // Each with its id.
  std::string bytes_;
};

// Appends a sample as a field of the profile.
class SampleEncoder {
 public:
  SampleEncoder(const Profile& profile, const LocationIds& locations,
                const std::vector<std::string>& labels)
      : profile_(profile), locations_(locations), ids_(locations), labels_(labels) {}

  void operator()(size_t sample, std::string& bytes) {
    constexpr size_t kAhead = 8;
    locations_.Prefetch(
        profile_.stack_of(std::min<size_t>(sample + kAhead, profile_.sample_count() - 1)));
    const size_t start = message_.Open(pprof_wire::Profile::kSampleFieldNumber);
    if (const StackId stack = profile_.stack_of(sample); stack != 0)
      message_.AddBytes(pprof_wire::Sample::kLocationIdFieldNumber, ids_.Of(stack));
    const size_t values = message_.Open(pprof_wire::Sample::kValueFieldNumber);
    for (int type = 0; type < profile_.type_count(); ++type)
      message_.AddVarint(profile_.value(sample, type));
    message_.Close(values);
    message_.AddRaw(labels_[profile_.labels_of(sample)]);
    message_.Close(start);
    message_.MoveTo(bytes);
  }

 private:
  const Profile& profile_;
  const LocationIds& locations_;
  PackedIds ids_;
  const std::vector<std::string>& labels_;
  protobuf::Encoder message_;
};

absl::Status WriteWith(const LocationIds& locations, const Profile& profile, Output& out) {
  TableWriter tables(profile, locations);
  const std::vector<std::string> labels = EncodeLabelSets(profile, tables);

  out.LimitSize(kMaxMessageBytes,
                InputError("the profile needs more than the 2 GiB that a pprof file can hold"));
  tables.WriteTables(out);
  out.WriteInParallel(profile.sample_count(), kSamplesInRun,
                      SampleEncoder(profile, locations, labels));
  tables.WriteStrings(out);
  return absl::OkStatus();
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& /*context*/, Output& out) {
  return WriteWith(LocationIds(profile, ir::JOINED), profile, out);
}

absl::Status WriteForCompiler(const Profile& profile, const WriteContext& /*context*/,
                              Output& out) {
  return WriteWith(LocationIds(profile, ir::JOINED | ir::INLINED), profile, out);
}

}  // namespace profconv::pprof
