#include "converters/formats/html/payload.h"

#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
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

}  // namespace

absl::StatusOr<std::string> PackProfile(const Profile& profile, const NameTree& tree) {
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
  ir::Samples samples;
  samples.set_ordered(profile.has_times());
  int64_t time = 0;
  for (const SampleId id : SamplesInTimeOrder(profile)) {
    samples.add_stack(places[tree.node_of(profile.stack_of(id))]);
    samples.add_labels(copy.CopyLabels(profile.labels_of(id)));
    for (int type = 0; type < profile.type_count(); ++type)
      samples.add_values(profile.value(id, type));
    if (!profile.has_times()) continue;
    samples.add_time(Minus(profile.time_of(id), time));
    time = profile.time_of(id);
  }
  ASSIGN_OR_RETURN(Profile result, std::move(builder).Finish());
  result.ReplaceStacks(std::move(stacks));
  result.ReplaceSamples(std::move(samples));
  if (result.data().ByteSizeLong() > kMaxMessageBytes / 8)
    return InputError("the profile is too large for a browser; choose a part with --time");

  std::string packed;
  const std::unique_ptr<Sink> sink = Compressing(Compression::kGzip, StringSink(packed));
  RETURN_IF_ERROR(sink->Write(result.data().SerializeAsString()));
  RETURN_IF_ERROR(sink->Close());
  return absl::Base64Escape(packed);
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
