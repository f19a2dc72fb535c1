// Fills a Profile. Everything is interned, and rows are numbered in the order of their first use.
//
//   ProfileBuilder builder;
//   const int samples = builder.AddSampleType("samples", "count");
//   StackId stack = builder.Push(0, builder.InternFrame({.name = "main"}));
//   stack = builder.Push(stack, builder.InternFrame({.name = "work"}));
//   builder.Add(builder.Sample(stack), samples, 12);
//   absl::StatusOr<Profile> profile = std::move(builder).Finish();

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/base/limits.h"
#include "converters/base/memory_budget.h"
#include "converters/model/detail.h"
#include "converters/model/intern/sample_index.h"
#include "converters/model/intern/stack_index.h"
#include "converters/model/profile.h"
#include "converters/model/rows.h"

namespace profconv {

// A frame as text gives it.
struct Frame {
  absl::string_view name;
  absl::string_view binary;
  uint64_t address = 0;
  absl::string_view file;
  int64_t line = 0;
  uint32_t marks = 0;        // Bits of ir::Mark.
  int64_t start_line = 0;    // Of the function.
  absl::string_view symbol;  // Only where it says more than the name.
  int64_t start_column = 0;

  // Without the source and the binary, unless `detail` asks for them.
  Frame Reduced(const Detail& detail) const;
  bool operator==(const Frame&) const = default;
};

struct TextLabel {
  absl::string_view key;
  absl::string_view text;
};

class ProfileBuilder {
 public:
  // InternFrame(), InternTextLabels() and Event() leave out what `detail` does not ask for.
  // The tables are charged to `budget`, if there is one, until Finish().
  explicit ProfileBuilder(Detail detail = Detail::All(), MemoryBudget* budget = nullptr);
  ProfileBuilder(ProfileBuilder&&) noexcept;
  ProfileBuilder& operator=(ProfileBuilder&&) noexcept;
  ~ProfileBuilder();

  const Detail& detail() const { return detail_; }
  // What has been built so far.
  const Profile& profile() const { return profile_; }

  StringId InternString(absl::string_view text);
  void ReserveStrings(size_t count);
  MappingId InternMapping(const ir::Mapping& mapping);
  FunctionId InternFunction(const Function& function);
  LocationId InternLocation(const Location& location);

  LocationId InternFrame(const Frame& frame) { return InternLocation(LocationOf(frame)); }
  // Interns all that a frame refers to, but not the frame.
  Location LocationOf(const Frame& whole);
  LabelSetId InternLabels(absl::Span<const Label> labels);
  // Labels with no text are left out.
  LabelSetId InternTextLabels(absl::Span<const TextLabel> labels);

  // The stack in which `caller` calls `frame`. The empty stack is 0.
  StackId Push(StackId caller, LocationId frame) {
    const StackId stack = stacks_.Intern(caller, frame, *stack_table_);
    ChargeAtRow(stack);
    return stack;
  }

  void PrefetchPush(StackId caller, LocationId frame) const {
    stacks_.Prefetch(caller, frame, *stack_table_);
  }

  // Returns the index of the new type. Samples that exist already get a zero for it.
  int AddSampleType(absl::string_view name, absl::string_view unit,
                    ir::SampleType::Accuracy accuracy = ir::SampleType::EXACT);
  // The same for a type that has all else from `model`, whose strings are not used.
  int AddSampleTypeLike(const ir::SampleType& model, absl::string_view name,
                        absl::string_view unit);
  // The same for a type whose name does not say what it measures.
  int AddSampleType(absl::string_view name, absl::string_view unit,
                    ir::SampleType::Measure measure);
  ir::SampleType& sample_type(int index) { return profile_.mutable_type(index); }

  // The row that sums all samples with this stack and these labels.
  SampleId Sample(StackId stack, LabelSetId labels = 0) {
    const SampleId found = samples_.FindOrInsert(stack, labels, *sample_table_);
    return found == static_cast<SampleId>(sample_table_->stack_size()) ? NewSample(stack, labels)
                                                                       : found;
  }
  // For a later Sample(): call the first, and the second a little later.
  void PrefetchSample(StackId stack) const { samples_.Prefetch(stack); }
  void PrefetchSampleRow(StackId stack, LabelSetId labels) const {
    samples_.PrefetchRow(stack, labels, *sample_table_, magnitudes_.size());
  }
  // A row of its own, where the source lists equal samples apart.
  SampleId NewSample(StackId stack, LabelSetId labels);
  // The row for the next event of a sequence: its own if order is wanted, else as Sample().
  SampleId Event(StackId stack, LabelSetId labels, std::optional<int64_t> time) {
    return detail_.order ? NextInOrder(stack, labels, time) : Sample(stack, labels);
  }
  // Adds to one value of a row. False if the profile has passed a limit: see status().
  bool Add(SampleId sample, int type, int64_t value) {
    // After a failure, neither the row nor the type may have been added.
    if (!status_.ok()) return false;
    if (!AddMagnitude(value, magnitudes_[type])) {
      FailSum(type);
      return false;
    }
    sample_table_->mutable_values()->mutable_data()[sample * magnitudes_.size() + type] += value;
    return true;
  }

  ir::Metadata& metadata() { return profile_.mutable_metadata(); }
  // States the distance between samples, as pprof does: "cpu", "nanoseconds", 10'000'000.
  void SetPeriod(absl::string_view type, absl::string_view unit, int64_t period);
  void AddHeaderLine(absl::string_view line);
  // Adds to a count that the source declares, such as "lost".
  void Declare(absl::string_view name, int64_t count);

  // The first limit that was passed. Finish() returns it too, but a reader can add the line.
  const absl::Status& status() const { return status_; }

  absl::StatusOr<Profile> Finish() &&;

 private:
  friend class SharedFrames;
  friend class SharedStacks;
  struct Indexes;

  // For a row that is known to be new. InternLocation() will not find it.
  LocationId AppendLocation(const Location& location);

  SampleId NextInOrder(StackId stack, LabelSetId labels, std::optional<int64_t> time);
  // Counts a use of a huge name against the memory limit. False if it is not to be looked up.
  bool Admits(absl::string_view name) { return name.size() < kHugeNameBytes || AdmitsHuge(name); }
  bool AdmitsHuge(absl::string_view name);
  void Fail(absl::string_view cause);
  void FailSum(int type);
  void ChargeTables(size_t more_values = 0);
  // Charges the tables now and then. One of them has grown by so many rows, up to `row`.
  void ChargeAtRow(uint32_t row, size_t added = 1) {
    constexpr uint32_t kRowsBetweenCharges = 256;
    if (row % kRowsBetweenCharges < added) ChargeTables();
  }

  Detail detail_;
  Profile profile_;
  ir::Stacks* stack_table_;
  ir::Samples* sample_table_;
  std::unique_ptr<Indexes> indexes_;
  StackIndex stacks_;
  SampleIndex samples_;
  std::vector<uint64_t> magnitudes_;  // For each type, the sum of all that was added.
  MemoryCharge charge_;
  size_t string_bytes_ = 0;
  uint64_t huge_name_bytes_ = 0;  // Added up over all uses.
  absl::Status status_;
};

}  // namespace profconv
