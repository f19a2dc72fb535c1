#include "converters/formats/html/payload.h"

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/protobuf/wire.h"
#include "converters/common/writing/function_files.h"
#include "converters/common/writing/thread_tracks.h"
#include "converters/io/compression.h"
#include "converters/model/copier.h"
#include "converters/model/preorder.h"
#include "converters/model/threads.h"

namespace profconv::html {
namespace {

// Adds a location for each of the tree's names, in their order.
void AddFunctions(const Profile& profile, const NameTree& tree, Copier& copy,
                  ProfileBuilder& builder) {
  const std::vector<StringId> files = FilesOfFunctions(profile);
  // Of a function's frames, the one that says most stands for it, and then the one on the first
  // line.
  const auto rank = [&](LocationId id) {
    const Location frame = profile.location(id);
    return std::tuple(id != 0, (frame.marks & ir::GROUP) == 0,
                      profile.function(frame.function).file == files[id] && frame.line > 0,
                      -frame.line);
  };
  std::vector<LocationId> examples(tree.names().size());
  std::vector<bool> seen(profile.location_count());
  for (StackId stack = 1; stack < profile.stack_count(); ++stack) {
    const LocationId id = profile.leaf(stack);
    if (seen[id]) continue;
    seen[id] = true;
    if (LocationId& example = examples[tree.name(tree.node_of(stack))]; rank(id) > rank(example))
      example = id;
  }
  for (size_t name = 0; name < examples.size(); ++name) {
    const Location frame = profile.location(examples[name]);
    const int64_t start_line = profile.function(frame.function).start_line;
    ir::Mapping binary;
    binary.set_file(copy.CopyString(profile.mapping(frame.mapping).file()));
    binary.set_has_functions(true);
    const FunctionId function =
        builder.InternFunction({.name = builder.InternString(tree.names()[name]),
                                .file = copy.CopyString(files[examples[name]]),
                                .start_line = start_line});
    builder.InternLocation({.function = function,
                            .mapping = binary.file() != 0 ? builder.InternMapping(binary) : 0,
                            .line = start_line > 0 ? start_line : frame.line,
                            .marks = frame.marks & (ir::KERNEL | ir::GROUP)});
  }
}

// Wraps around, as adding the differences up again does.
int64_t Minus(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
}

class Base64Sink final : public Sink {
 public:
  explicit Base64Sink(Output& out) : out_(out) {}

  absl::Status Write(absl::string_view bytes) override {
    absl::StrAppend(&held_, bytes);
    const size_t whole = held_.size() - held_.size() % 3;
    out_.Write(absl::Base64Escape({held_.data(), whole}));
    held_.erase(0, whole);
    return absl::OkStatus();
  }
  absl::Status Close() override {
    out_.Write(absl::Base64Escape(held_));
    return absl::OkStatus();
  }

 private:
  Output& out_;
  std::string held_;
};

// Encodes the table of samples straight from the profile, since a copy would double its memory.
class SampleTable {
 public:
  // Each vector gives the page's number for an id of the profile.
  SampleTable(const Profile& profile, std::vector<uint32_t> stacks, std::vector<LabelSetId> labels)
      : profile_(profile),
        order_(SamplesInTimeOrder(profile)),
        stacks_(std::move(stacks)),
        labels_(std::move(labels)) {}

  void Write(Output& out) const {
    const auto put = [&](uint64_t number) {
      char bytes[protobuf::kMaxVarintBytes];
      out.Write(absl::string_view(bytes, protobuf::PutVarint(number, bytes) - bytes));
    };
    const auto size_of = [](uint64_t number) { return (std::bit_width(number | 1) + 6) / 7; };
    std::array<uint64_t, ir::Samples::kTimeFieldNumber + 1> sizes{};
    uint64_t total = 2;  // For the field `ordered`.
    for (int column = 1; column < std::ssize(sizes); ++column) {
      ForEachNumber(column, [&](uint64_t number) { sizes[column] += size_of(number); });
      total += 1 + size_of(sizes[column]) + sizes[column];
    }
    put(ir::Profile::kSamplesFieldNumber << 3 | protobuf::kBytes);
    put(total);
    for (int column = 1; column < std::ssize(sizes); ++column) {
      put(column << 3 | protobuf::kBytes);
      put(sizes[column]);
      ForEachNumber(column, put);
    }
    put(ir::Samples::kOrderedFieldNumber << 3 | protobuf::kVarint);
    put(profile_.has_times() ? 1 : 0);
  }

 private:
  template <typename Visit>
  void ForEachNumber(int column, const Visit& visit) const {
    int64_t time = 0;
    for (const SampleId id : order_) {
      if (column == ir::Samples::kStackFieldNumber) visit(stacks_[profile_.stack_of(id)]);
      if (column == ir::Samples::kLabelsFieldNumber) visit(labels_[profile_.labels_of(id)]);
      for (int type = 0; column == ir::Samples::kValuesFieldNumber && type < profile_.type_count();
           ++type) {
        const int64_t value = profile_.value(id, type);
        visit(static_cast<uint64_t>(value) << 1 ^
              static_cast<uint64_t>(value >> 63));  // As sint64.
      }
      if (column == ir::Samples::kTimeFieldNumber && profile_.has_times())
        visit(Minus(profile_.time_of(id), std::exchange(time, profile_.time_of(id))));
    }
  }

  const Profile& profile_;
  const std::vector<SampleId> order_;
  const std::vector<uint32_t> stacks_;
  const std::vector<LabelSetId> labels_;
};

}  // namespace

absl::Status PackProfile(const Profile& profile, const NameTree& tree, Output& out) {
  ProfileBuilder builder;
  Copier copy(profile, builder);
  copy.CopySampleTypes();
  copy.CopyMetadata();
  AddFunctions(profile, tree, copy, builder);

  const std::vector<uint32_t> places = PlacesInFlameGraph(tree);
  ir::Stacks stacks;
  for (const uint32_t node : Inverted(places)) {
    stacks.add_parent(node != 0 ? places[node] - places[tree.parent(node)] : 0);
    stacks.add_location(node != 0 ? tree.name(node) + 1 : 0);
  }
  std::vector<uint32_t> place_of_stack(profile.stack_count());
  for (StackId stack = 0; stack < place_of_stack.size(); ++stack)
    place_of_stack[stack] = places[tree.node_of(stack)];
  std::vector<LabelSetId> labels(profile.label_set_count());
  for (const LabelSetId id : profile.data().samples().labels()) labels[id] = copy.CopyLabels(id);
  ASSIGN_OR_RETURN(Profile tables, std::move(builder).Finish());
  tables.ReplaceStacks(std::move(stacks));
  ir::Profile head = tables.data();
  head.clear_samples();

  const std::unique_ptr<Sink> sink =
      Compressing(Compression::kGzip, std::make_unique<Base64Sink>(out));
  Output message(*sink);
  message.LimitSize(
      kMaxMessageBytes / 8,
      InputError("the profile is too large for a browser; choose a part with --time"));
  message.Write(head.SerializeAsString());
  SampleTable(profile, std::move(place_of_stack), std::move(labels)).Write(message);
  RETURN_IF_ERROR(message.Flush());
  return sink->Close();
}

absl::StatusOr<Profile> UnpackProfile(absl::string_view base64, MemoryBudget& memory) {
  const auto damaged = [] { return InputError("the report's profile is cut short or damaged"); };
  std::string packed;
  if (!absl::Base64Unescape(base64, &packed)) return damaged();
  MemoryCharge charge(&memory);
  ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Decompressed(MemorySource(packed)));
  ASSIGN_OR_RETURN(const std::string bytes,
                   input->ReadAll(kMaxMessageBytes / 8, "the report's profile", charge));
  RETURN_IF_ERROR(
      charge.Add(protobuf::ParsedSizeBound(bytes, ir::Profile::kStringsFieldNumber) / 4));
  ir::Profile data;
  if (!data.ParseFromString(bytes)) return damaged();
  uint32_t row = 0;
  for (uint32_t& parent : *data.mutable_stacks()->mutable_parent()) parent = row++ - parent;
  int64_t time = 0;
  for (int64_t& step : *data.mutable_samples()->mutable_time())
    step = time = Minus(time, Minus(0, step));
  return Profile(std::move(data));
}

}  // namespace profconv::html
