#include "converters/formats/pprof/writer.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/protobuf/wire.h"
#include "converters/formats/pprof/tables.h"

namespace profconv::pprof {
namespace {

using protobuf::AppendBytesField;
using protobuf::kMaxVarintBytes;
using protobuf::PutVarint;

// Each label set as the fields of a sample.
std::vector<std::string> EncodeLabelSets(const Profile& profile, Tables& tables) {
  std::vector<std::string> encoded(profile.label_set_count());
  pprof_wire::Label message;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const LabelSetId id = profile.labels_of(sample);
    if (!encoded[id].empty()) continue;
    for (const Label& label : profile.labels(id)) {
      message.set_key(tables.String(label.key));
      message.set_str(tables.String(label.text));
      message.set_num(label.number);
      message.set_num_unit(tables.String(label.unit));
      AppendBytesField(pprof_wire::Sample::kLabelFieldNumber, message.SerializeAsString(),
                       encoded[id]);
    }
  }
  return encoded;
}

class SampleEncoder {
 public:
  SampleEncoder(const Profile& profile, const LocationIds& locations, Tables& tables)
      : profile_(profile), locations_(locations), labels_(EncodeLabelSets(profile, tables)) {}

  // As a field of the profile.
  absl::string_view Encode(SampleId sample) {
    body_.clear();
    char* end = numbers_.get();
    for (StackId stack = profile_.stack_of(sample); stack != 0;
         stack = locations_.step(stack).rest) {
      end = PutVarint(locations_.step(stack).id, end);
    }
    AppendNumbers(pprof_wire::Sample::kLocationIdFieldNumber, end);
    end = numbers_.get();
    for (int type = 0; type < profile_.type_count(); ++type)
      end = PutVarint(profile_.value(sample, type), end);
    AppendNumbers(pprof_wire::Sample::kValueFieldNumber, end);
    body_ += labels_[profile_.labels_of(sample)];
    field_.clear();
    AppendBytesField(pprof_wire::Profile::kSampleFieldNumber, body_, field_);
    return field_;
  }

 private:
  void AppendNumbers(int field, const char* end) {
    if (end != numbers_.get())
      AppendBytesField(field, absl::string_view(numbers_.get(), end - numbers_.get()), body_);
  }

  const Profile& profile_;
  const LocationIds& locations_;
  const std::vector<std::string> labels_;
  const std::unique_ptr<char[]> numbers_{
      new char[std::max(kMaxStackFrames, kMaxSampleTypes) * kMaxVarintBytes]};
  std::string body_;
  std::string field_;
};

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& /*context*/, Output& out) {
  const LocationIds locations(profile);
  Tables tables(profile, locations);
  SampleEncoder encoder(profile, locations, tables);

  size_t size = tables.message().ByteSizeLong();
  for (const std::string& text : tables.strings()) size += text.size();
  if (size <= kMaxMessageBytes) out.Write(tables.message().SerializeAsString());
  for (SampleId sample = 0; sample < profile.sample_count() && size <= kMaxMessageBytes && out.ok();
       ++sample) {
    const absl::string_view field = encoder.Encode(sample);
    size += field.size();
    out.Write(field);
  }
  if (size > kMaxMessageBytes)
    return InputError("the profile needs more than the 2 GiB that a pprof file can hold");
  std::string field;
  for (const std::string& text : tables.strings()) {
    field.clear();
    AppendBytesField(pprof_wire::Profile::kStringTableFieldNumber, text, field);
    out.Write(field);
  }
  return absl::OkStatus();
}

}  // namespace profconv::pprof
