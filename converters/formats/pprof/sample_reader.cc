#include "converters/formats/pprof/sample_reader.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/in_order.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/blocks/stack_batch.h"

namespace profconv::pprof {
namespace {

// The samples of one block, from when any thread decodes them until it is their turn to be added.
class SampleBlock {
 public:
  SampleBlock(TableReader& tables, SharedStacks& stacks, size_t types)
      : tables_(tables), types_(types), stacks_(stacks) {}

  void Decode(absl::string_view block) {
    // A few bytes can stand for a whole stack, so a block may need several rounds.
    constexpr size_t kFramesInRound = size_t{1} << 20;
    rest_ = block;
    frames_.clear();
    values_.clear();
    labels_.clear();
    label_ends_.clear();
    previous_.clear();
    stacks_.Truncate(0);
    for (protobuf::Field field;
         status_.ok() && frames_.size() < kFramesInRound && TakeField(rest_, field);) {
      if (IsSample(field)) status_ = DecodeSample(field.bytes);
    }
    stacks_.Intern(absl::MakeSpan(frames_));
  }

  absl::Status AddTo(ProfileBuilder& builder) {
    for (;; Decode(rest_)) {
      RETURN_IF_ERROR(status_);
      for (size_t sample = 0; sample < label_ends_.size(); ++sample)
        AddSample(sample, stacks_.Number(sample, std::identity()), builder);
      if (rest_.empty() || !builder.status().ok()) return builder.status();
    }
  }

 private:
  using LabelFields = protobuf::Numbers<pprof_wire::Label::kNumUnitFieldNumber>;

  absl::Status DecodeSample(absl::string_view message) {
    const size_t first_value = values_.size();
    const auto take_value = [&](uint64_t value) {
      values_.push_back(static_cast<int64_t>(value));
      return values_.size() - first_value <= kMaxSampleTypes;
    };
    current_.clear();
    for (protobuf::Field field; !message.empty();) {
      if (!TakeField(message, field)) return Invalid("a sample is damaged");
      if (field.number == pprof_wire::Sample::kLocationIdFieldNumber) {
        if (!ForEachNumber(field, [&](uint64_t id) { return AppendFrames(id); })) {
          return Invalid(current_.size() > kMaxStackFrames
                             ? absl::StrCat("a stack has more than ", kMaxStackFrames, " frames")
                             : "a sample refers to a location that does not exist");
        }
      } else if (field.number == pprof_wire::Sample::kValueFieldNumber) {
        if (!ForEachNumber(field, take_value)) return Invalid("a sample's values are damaged");
      } else if (field.number == pprof_wire::Sample::kLabelFieldNumber) {
        if (!labels_.emplace_back().Read(field.bytes)) return Invalid("a label is damaged");
      }
    }
    if (const size_t count = values_.size() - first_value; count != types_)
      return Invalid(absl::StrCat("a sample has ", count, " values for ", types_, " sample types"));
    label_ends_.push_back(labels_.size());
    AddStack();
    return absl::OkStatus();
  }

  bool AppendFrames(uint64_t location_id) {
    const LocationId* frame = tables_.FramesOf(location_id);
    if (frame == nullptr) return false;
    for (; *frame != 0; ++frame) current_.push_back(*frame);
    return current_.size() <= kMaxStackFrames;
  }

  // Samples in a row mostly share their outer frames.
  void AddStack() {
    const auto [own, dropped] =
        std::mismatch(current_.rbegin(), current_.rend(), previous_.rbegin(), previous_.rend());
    StackBatch::Stack stack{.first = static_cast<uint32_t>(frames_.size())};
    if (own != current_.rbegin()) {
      stack.base = label_ends_.size() - 2;
      stack.dropped = previous_.rend() - dropped;
    }
    frames_.insert(frames_.end(), own, current_.rend());
    stack.end = frames_.size();
    stacks_.Add(stack);
    current_.swap(previous_);
  }

  void AddSample(size_t sample, StackId stack, ProfileBuilder& builder) {
    using Wire = pprof_wire::Label;
    label_set_.clear();
    for (size_t i = sample > 0 ? label_ends_[sample - 1] : 0; i < label_ends_[sample]; ++i) {
      const LabelFields& label = labels_[i];
      label_set_.push_back({tables_.String(label[Wire::kKeyFieldNumber]),
                            tables_.String(label[Wire::kStrFieldNumber]),
                            static_cast<int64_t>(label[Wire::kNumFieldNumber]),
                            tables_.String(label[Wire::kNumUnitFieldNumber])});
    }
    const SampleId row = builder.NewSample(stack, builder.InternLabels(label_set_));
    for (size_t type = 0; type < types_; ++type)
      builder.Add(row, static_cast<int>(type), values_[sample * types_ + type]);
  }

  TableReader& tables_;
  const size_t types_;
  absl::string_view rest_;  // Of the block, for the next round.
  absl::Status status_;

  // Of all samples of the round.
  StackBatch stacks_;
  std::vector<LocationId> frames_;
  std::vector<int64_t> values_;
  std::vector<LabelFields> labels_;
  std::vector<size_t> label_ends_;

  std::vector<LocationId> current_, previous_;  // The frames of two samples, innermost first.
  std::vector<Label> label_set_;
};

}  // namespace

absl::Status ReadSamples(absl::Span<const absl::string_view> blocks, TableReader& tables,
                         ProfileBuilder& builder, int threads) {
  SharedStacks stacks(builder);
  const size_t types = builder.profile().type_count();
  std::vector<std::unique_ptr<SampleBlock>> ring(2 * static_cast<size_t>(threads));
  absl::Status status;
  RunInOrder(blocks.size(), threads, ring.size(), [&](size_t i) -> CommitStep {
    std::unique_ptr<SampleBlock>& block = ring[i % ring.size()];
    if (block == nullptr) block = std::make_unique<SampleBlock>(tables, stacks, types);
    block->Decode(blocks[i]);
    return [&status, &builder, &block] { return (status = block->AddTo(builder)).ok(); };
  });
  return status;
}

}  // namespace profconv::pprof
