#include "converters/formats/pprof/sample_reader.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/in_order.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/blocks/stack_batch.h"
#include "converters/text/scan.h"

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
    path_.clear();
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
      stacks_.Number(0, label_ends_.size(), std::identity());
      for (size_t sample = 0; sample < label_ends_.size(); ++sample)
        AddSample(sample, stacks_.id(sample), builder);
      if (rest_.empty() || !builder.status().ok()) return builder.status();
    }
  }

 private:
  using LabelFields = protobuf::Numbers<pprof_wire::Label::kNumUnitFieldNumber>;

  static constexpr size_t kLongestSeries = 4 * StackBatch::kLongestSeries;

  // A location of the latest sample, together with its callers: the bytes of their ids, and their
  // frames.
  struct Step {
    uint32_t bytes = 0;
    uint32_t depth = 0;
  };

  absl::Status DecodeSample(absl::string_view message) {
    const size_t first_value = values_.size();
    const auto take_value = [&](uint64_t value) {
      values_.push_back(static_cast<int64_t>(value));
      return values_.size() - first_value <= kMaxSampleTypes;
    };
    absl::string_view ids;
    joined_ids_[label_ends_.size() % 2].clear();
    for (protobuf::Field field; !message.empty();) {
      if (!TakeField(message, field)) return Invalid("a sample is damaged");
      if (field.number == pprof_wire::Sample::kLocationIdFieldNumber) {
        if (!TakeIds(field, ids)) return NoSuchLocation();
      } else if (field.number == pprof_wire::Sample::kValueFieldNumber) {
        if (!ForEachNumber(field, take_value)) return Invalid("a sample's values are damaged");
      } else if (field.number == pprof_wire::Sample::kLabelFieldNumber) {
        if (!labels_.emplace_back().Read(field.bytes)) return Invalid("a label is damaged");
      }
    }
    if (const size_t count = values_.size() - first_value; count != types_)
      return Invalid(absl::StrCat("a sample has ", count, " values for ", types_, " sample types"));
    RETURN_IF_ERROR(AddStack(ids));
    label_ends_.push_back(labels_.size());
    return absl::OkStatus();
  }

  static absl::Status NoSuchLocation() {
    return Invalid("a sample refers to a location that does not exist");
  }

  // Adds to the packed ids of a sample. They nearly always come as one packed field.
  bool TakeIds(const protobuf::Field& field, absl::string_view& ids) {
    if (field.type == protobuf::kBytes && ids.empty()) {
      ids = field.bytes;
      return ids.empty() || static_cast<uint8_t>(ids.back()) < 0x80;
    }
    std::string& joined = joined_ids_[label_ends_.size() % 2];
    if (joined.empty()) joined = std::string(ids);
    const bool valid = ForEachNumber(field, [&](uint64_t id) {
      char bytes[protobuf::kMaxVarintBytes];
      joined.append(bytes, protobuf::PutVarint(id, bytes));
      return true;
    });
    ids = joined;
    return valid;
  }

  // Samples in a row mostly share their outer frames, whose ids come last. Only the others are
  // decoded.
  absl::Status AddStack(absl::string_view ids) {
    if (label_ends_.size() % kLongestSeries == 0) path_.clear();
    const uint32_t previous_depth = path_.empty() ? 0 : path_.back().depth;
    // An id is shared if the byte before it is too, which shows where the id starts.
    const size_t common = path_.empty() ? 0 : CommonSuffixLength(ids, previous_ids_);
    while (!path_.empty() && path_.back().bytes >= common) path_.pop_back();
    const Step shared = path_.empty() ? Step() : path_.back();
    StackBatch::Stack stack{.first = static_cast<uint32_t>(frames_.size())};
    if (!path_.empty())
      stack = {static_cast<uint32_t>(label_ends_.size() - 1), previous_depth - shared.depth, 0,
               stack.first};

    const size_t first_step = path_.size();
    for (absl::string_view rest = previous_ids_ = ids; rest.size() > shared.bytes;) {
      // For now, its depth is the number of frames inside it.
      path_.push_back({static_cast<uint32_t>(rest.size()),
                       static_cast<uint32_t>(frames_.size() - stack.first)});
      uint64_t id = 0;
      const LocationId* frame = protobuf::TakeVarint(rest, id) ? tables_.FramesOf(id) : nullptr;
      if (frame == nullptr) return NoSuchLocation();
      for (; *frame != 0; ++frame) frames_.push_back(*frame);
      if (shared.depth + frames_.size() - stack.first > kMaxStackFrames)
        return Invalid(absl::StrCat("a stack has more than ", kMaxStackFrames, " frames"));
    }
    stack.end = frames_.size();
    std::reverse(frames_.begin() + stack.first, frames_.end());
    std::reverse(path_.begin() + static_cast<ptrdiff_t>(first_step), path_.end());
    for (Step& step : absl::MakeSpan(path_).subspan(first_step))
      step.depth = shared.depth + stack.end - stack.first - step.depth;
    stacks_.Add(stack);
    return absl::OkStatus();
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

  std::vector<Step> path_;  // Outermost first.
  absl::string_view previous_ids_;
  std::array<std::string, 2> joined_ids_;  // Of two samples in a row, if they are not in one field.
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
