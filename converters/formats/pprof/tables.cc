#include "converters/formats/pprof/tables.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/formats/pprof/units.h"
#include "converters/model/pair_index.h"

namespace profconv::pprof {
namespace {

// pprof heads its output with the first mapping. Text does not say which is the program, so it is
// the binary with the most frames, libraries and the kernel aside.
MappingId MainMapping(const Profile& profile) {
  std::vector<uint32_t> frames(profile.mapping_count());
  for (const MappingId id : profile.data().locations().mapping()) ++frames[id];
  const auto merit = [&](MappingId id) {
    const absl::string_view file = profile.string(profile.mapping(id).file());
    const bool is_program = absl::StartsWith(file, "/") && !absl::StrContains(file, ".so") &&
                            !absl::EndsWith(file, ".map") && !absl::StrContains(file, "vmlinux");
    return std::tuple(profile.mapping(id).main(), is_program,
                      !absl::StartsWith(file, "[") && !absl::StrContains(file, ".so"), frames[id]);
  };
  MappingId best = 0;
  for (MappingId id = 1; id < profile.mapping_count(); ++id) {
    if (best == 0 || merit(id) > merit(best)) best = id;
  }
  return best;
}

}  // namespace

LocationIds::LocationIds(const Profile& profile) : steps_(profile.stack_count()) {
  // A run is named by its one frame, or else by a number past all frames.
  const auto& marks = profile.data().locations().marks();
  PairIndex longer_runs;
  uint32_t run_count = profile.location_count();
  for (StackId stack = 1; stack < steps_.size(); ++stack) {
    const StackId parent = profile.parent(stack);
    const LocationId leaf = profile.leaf(stack);
    steps_[stack] = {leaf, parent};
    if (parent == 0 || (marks[static_cast<int>(leaf)] & ir::JOINED) == 0) continue;
    steps_[stack] = {longer_runs.FindOrInsert(steps_[parent].id, leaf, run_count),
                     steps_[parent].rest};
    if (steps_[stack].id == run_count) ++run_count;
  }

  std::vector<bool> used(steps_.size());
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    used[profile.stack_of(sample)] = true;
  std::vector<StackId> example_of(run_count);
  for (StackId stack = steps_.size() - 1; stack > 0; --stack) {
    if (!used[stack]) continue;
    used[steps_[stack].rest] = true;
    example_of[steps_[stack].id] = stack;
  }
  std::copy_if(example_of.begin(), example_of.end(), std::back_inserter(examples_),
               [](StackId stack) { return stack != 0; });
  if (run_count > profile.location_count()) {
    std::stable_sort(examples_.begin(), examples_.end(),
                     [&](StackId a, StackId b) { return profile.leaf(a) < profile.leaf(b); });
  }
  std::vector<uint32_t> id_of_run(run_count);
  for (size_t i = 0; i < examples_.size(); ++i) id_of_run[steps_[examples_[i]].id] = i + 1;
  for (Step& step : steps_) step.id = id_of_run[step.id];
}

Tables::Tables(const Profile& profile, const LocationIds& locations)
    : profile_(profile),
      message_(google::protobuf::Arena::CreateMessage<pprof_wire::Profile>(&arena_)),
      string_indices_(profile.string_count()),
      mapping_ids_(profile.mapping_count()),
      function_ids_(profile.function_count()) {
  AddMetadata();
  AddMappings();
  for (const StackId stack : locations.examples()) AddLocation(stack, locations.step(stack).rest);
}

int64_t Tables::String(StringId id) {
  if (string_indices_[id] == 0) string_indices_[id] = NewString(profile_.string(id));
  return string_indices_[id];
}

int64_t Tables::NewString(absl::string_view text) {
  if (text.empty()) return 0;
  strings_.push_back(ValidUtf8(text));
  return static_cast<int64_t>(strings_.size()) - 1;
}

void Tables::AddMetadata() {
  for (const ir::SampleType& type : profile_.data().sample_types()) {
    pprof_wire::ValueType& added = *message_->add_sample_type();
    added.set_type(String(type.name()));
    added.set_unit(type.decimals() == 0 ? String(type.unit())
                                        : NewString(UnitWithDecimals(profile_.string(type.unit()),
                                                                     type.decimals())));
  }
  const ir::Metadata& metadata = profile_.metadata();
  message_->set_default_sample_type(String(metadata.default_sample_type()));
  message_->set_time_nanos(metadata.time_nanos());
  message_->set_duration_nanos(metadata.duration_nanos());
  message_->set_period(metadata.period());
  if (metadata.period_type() != 0 || metadata.period_unit() != 0) {
    message_->mutable_period_type()->set_type(String(metadata.period_type()));
    message_->mutable_period_type()->set_unit(String(metadata.period_unit()));
  }
  for (const StringId comment : metadata.comments()) message_->add_comment(String(comment));
  // pprof shows a comment that starts with "#" only on request, with -comments.
  for (const StringId line : metadata.source_header()) {
    const absl::string_view text = profile_.string(line);
    message_->add_comment(NewString(absl::StrCat(absl::StartsWith(text, "#") ? "" : "# ", text)));
  }
  for (const ir::DeclaredCount& count : metadata.declared()) {
    message_->add_comment(
        NewString(absl::StrCat("# ", profile_.string(count.name()), ": ", count.count())));
  }
  message_->set_drop_frames(String(metadata.drop_frames()));
  message_->set_keep_frames(String(metadata.keep_frames()));
  message_->set_doc_url(String(metadata.doc_url()));
}

void Tables::AddMappings() {
  const MappingId main = MainMapping(profile_);
  if (main != 0) MappingIdOf(main);
  for (MappingId id = 1; id < profile_.mapping_count(); ++id) MappingIdOf(id);
}

uint64_t Tables::MappingIdOf(MappingId id) {
  if (mapping_ids_[id] != 0) return mapping_ids_[id];
  const ir::Mapping& from = profile_.mapping(id);
  pprof_wire::Mapping& mapping = *message_->add_mapping();
  mapping.set_id(mapping_ids_[id] = message_->mapping_size());
  mapping.set_filename(String(from.file()));
  mapping.set_build_id(String(from.build_id()));
  mapping.set_memory_start(from.memory_start());
  mapping.set_memory_limit(from.memory_limit());
  mapping.set_file_offset(from.file_offset());
  mapping.set_has_functions(from.has_functions() || id == 0);
  mapping.set_has_filenames(from.has_files());
  mapping.set_has_line_numbers(from.has_lines());
  mapping.set_has_inline_frames(from.has_inline_frames());
  return mapping.id();
}

uint64_t Tables::FunctionIdOf(FunctionId id) {
  if (function_ids_[id] != 0) return function_ids_[id];
  const Function from = profile_.function(id);
  pprof_wire::Function& function = *message_->add_function();
  function.set_id(function_ids_[id] = message_->function_size());
  function.set_name(String(from.name));
  function.set_system_name(String(from.system_name));
  function.set_filename(String(from.file));
  function.set_start_line(from.start_line);
  return function.id();
}

void Tables::AddLocation(StackId stack, StackId rest) {
  const Location innermost = profile_.location(profile_.leaf(stack));
  pprof_wire::Location& location = *message_->add_location();
  location.set_id(message_->location_size());
  // Without any mapping pprof warns, so frames from text get a nameless one. A pprof file that had
  // none stays as it was.
  if (innermost.mapping != 0 || profile_.string(profile_.metadata().source_format()) != "pprof") {
    location.set_mapping_id(MappingIdOf(innermost.mapping));
  }
  location.set_address(innermost.address);
  location.set_is_folded((innermost.marks & ir::FOLDED) != 0);
  for (; stack != rest; stack = profile_.parent(stack)) {
    const Location frame = profile_.location(profile_.leaf(stack));
    if (frame.function == 0) continue;
    pprof_wire::Line& line = *location.add_line();
    line.set_function_id(FunctionIdOf(frame.function));
    line.set_line(frame.line);
    line.set_column(frame.column);
  }
}

}  // namespace profconv::pprof
