// Reads the Firefox Profiler's files, in two layouts. Gecko's is what Firefox itself writes. The
// processed one is what the viewer saves, and what samply writes.
//
// clang-format off
//   gecko     = {"meta": {...}, "libs": [...], "threads": [thread...], "processes": [gecko...]}
//   thread    = {"name": text, "pid": id, "tid": id, "stringTable": [text...],
//                "samples": table of stack, time;  "stackTable": table of prefix, frame;
//                "frameTable": table of location}
//   table     = {"schema": {column: index...}, "data": [[cell...]...]}      a row may end early
//
//   processed = {"meta": {...}, "shared": {...}, "threads": [thread...]}
//   table     = {column: [cell...]...}      and a frame has a `func` in funcTable, with a `name`
//
//   {"meta": {"interval": 1, "startTime": 0, "stackwalk": 1}, "threads": [{"name": "main",
//     "samples": {"schema": {"stack": 0, "time": 1}, "data": [[0, 1.5], [null, 2.5]]},
//     "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[null, 0]]},
//     "frameTable": {"schema": {"location": 0}, "data": [[0]]}, "stringTable": ["work"]}]}
// clang-format on
//
// The processed layout changes often: tables have moved from the threads to `shared`, and columns
// have been replaced. So the reader goes by the keys that are there, and never by the version.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/json/saved_type.h"
#include "converters/formats/firefox/parts.h"
#include "converters/formats/firefox/stacks.h"
#include "converters/formats/firefox/writer.h"
#include "converters/plugin/format.h"

namespace profconv::firefox {
namespace {

std::optional<int64_t> TimeOf(const json::Value& milliseconds) {
  return milliseconds.Nanoseconds(json::kMillisecond);
}

// The sum, or the nearest time that is in range.
int64_t AddTimes(int64_t a, int64_t b) {
  return std::clamp(a + b, -json::kMaxNanoseconds, json::kMaxNanoseconds);
}

// samply writes "12879.1" for the second process or thread with that id, as after an exec.
std::string SystemId(const json::Value& id) {
  const std::string text = id.Text();
  const std::string number = text.substr(0, text.find('.'));
  return ParseCount(number).has_value() ? number : text;
}

class SampleReader {
 public:
  SampleReader(const json::Value& meta, const ReadContext& context)
      : context_(context),
        builder_(context.NewBuilder()),
        start_(TimeOf(meta["startTime"]).value_or(0)),
        saved_(json::AddSavedType(
            meta["preprocessedProfileVersion"].present() ? meta["profconv"] : json::Value(),
            builder_, context.claims)) {
    if (saved_.has_value()) return;
    ir::Metadata& metadata = builder_.metadata();
    metadata.set_time_nanos(std::max<int64_t>(start_, 0));
    if (start_ > 0) metadata.set_clock_origin(start_);
    if (const int64_t interval = TimeOf(meta["interval"]).value_or(0); interval > 0) {
      builder_.SetPeriod("wall", "nanoseconds", interval);
    }
  }

  absl::Status AddProcess(const Process& process) {
    // Each process counts time from its own start.
    const int64_t own_start = TimeOf(process.members["meta"]["startTime"]).value_or(start_);
    StackReader stacks(process, builder_);
    for (const Members& thread : process.threads) {
      const absl::Status status =
          AddThread(thread, stacks,
                    saved_.has_value() ? saved_->start.value_or(0) : AddTimes(own_start, -start_));
      if (!status.ok()) {
        return InputError(
            absl::StrCat("in the thread ", Quoted(thread["name"].Text()), ", ", status.message()));
      }
    }
    unnamed_frames_ += stacks.unnamed_frames();
    return absl::OkStatus();
  }

  absl::StatusOr<Profile> Finish() && {
    if (builder_.profile().type_count() == 0)
      return NoSamplesError(0, "the Firefox profile has no thread with samples");
    if (unnamed_frames_ > 0 && !saved_.has_value()) {
      context_.diagnostics.Report(
          Code::kMissingSymbols,
          "a frame has only an address; for names, open the profile in the Firefox Profiler on the "
          "machine that recorded it, and save it from there",
          0, {}, unnamed_frames_);
    }
    const int last_type = builder_.profile().type_count() - 1;
    builder_.metadata().set_default_sample_type(builder_.sample_type(last_type).name());
    return std::move(builder_).Finish();
  }

 private:
  absl::StatusOr<int> TypeOf(absl::string_view weight_type) {
    if (saved_.has_value()) return saved_->index;
    const auto type = [&](absl::string_view name, absl::string_view unit) {
      const int known = builder_.profile().FindType(name);
      return known >= 0 ? known : builder_.AddSampleType(name, unit);
    };
    if (weight_type == "samples") return type("samples", "count");
    if (weight_type == "tracing-ms") return type("time", "nanoseconds");
    if (weight_type == "bytes") return type("space", "bytes");
    return InputError("samples.weightType is not one of samples, tracing-ms and bytes");
  }

  std::optional<int64_t> WeightOf(const json::Value& weight, bool is_time) {
    if (!weight.present()) return is_time ? json::kMillisecond : 1;
    if (is_time) {
      // In profconv's own files, the scale is the nanoseconds of a stored 1.
      const std::optional<int64_t> time = TimeOf(weight);
      return time.has_value() && saved_.has_value() ? *time / saved_->scale : time;
    }
    if (const std::optional<int64_t> whole = weight.Integer()) return whole;
    context_.diagnostics.Report(Code::kRounded, "rounded a sample's weight to a whole number");
    return weight.Nanoseconds(/*nanoseconds_per_unit=*/1);
  }

  absl::Status AddThread(const Members& thread, StackReader& stack_reader, int64_t process_start) {
    const json::Value samples = thread["samples"];
    const Table table(samples);
    if (!table.Has("stack")) return InputError("there is no table of samples with a stack column");
    const std::vector<json::Value> leaves = table.Column("stack");
    if (leaves.empty()) return absl::OkStatus();
    const bool has_deltas = !table.Has("time");
    const std::vector<json::Value> times = table.Column(has_deltas ? "timeDeltas" : "time");
    const std::vector<json::Value> weights = table.Column("weight");
    if (samples["length"].Integer().value_or(std::ssize(leaves)) != std::ssize(leaves) ||
        (!weights.empty() && weights.size() != leaves.size()))
      return InputError("the columns of samples differ in length");

    const absl::string_view weight_type = samples["weightType"].String().value_or("samples");
    ASSIGN_OR_RETURN(const int type, TypeOf(weight_type));
    ASSIGN_OR_RETURN(const std::vector<StackId>* stacks, stack_reader.StacksOf(thread));
    const LabelSetId labels = builder_.InternTextLabels({{kCommLabel, thread["name"].Text()},
                                                         {kPidLabel, SystemId(thread["pid"])},
                                                         {kTidLabel, SystemId(thread["tid"])}});
    int64_t time = process_start;
    for (size_t row = 0; row < leaves.size(); ++row) {
      const auto leaf = static_cast<size_t>(leaves[row].Integer().value_or(-1));
      if (leaves[row].present() && leaf >= stacks->size())
        return InputError(absl::StrCat("sample ", row, " names no stack"));
      const std::optional<int64_t> weight =
          WeightOf(ItemAt(weights, row), weight_type == "tracing-ms");
      if (!weight.has_value())
        return InputError(
            absl::StrCat("the weight of sample ", row, " is no number, or is too large"));
      const std::optional<int64_t> given = saved_.has_value() && !saved_->start.has_value()
                                               ? std::nullopt
                                               : TimeOf(ItemAt(times, row));
      if (given.has_value()) time = AddTimes(has_deltas ? time : process_start, *given);
      const StackId stack = leaves[row].present() ? (*stacks)[leaf] : 0;
      builder_.Add(
          builder_.Event(stack, labels, given.has_value() ? std::optional(time) : std::nullopt),
          type, *weight);
    }
    return builder_.status();
  }

  const ReadContext& context_;
  ProfileBuilder builder_;
  const int64_t start_;
  const std::optional<json::SavedType> saved_;
  int64_t unnamed_frames_ = 0;
};

Match Detect(const json::Outline& outline) {
  const auto mentions = [&](absl::string_view key) { return absl::StrContains(outline.text, key); };
  const bool has_meta =
      outline.Has("meta") && (mentions("\"preprocessedProfileVersion\"") ||
                              (mentions("\"stackwalk\"") && mentions("\"interval\"")));
  const bool has_tables = (outline.Has("threads") || outline.Has("shared")) &&
                          (mentions("\"stackTable\"") || mentions("\"frameTable\""));
  if (has_meta || has_tables) return Match::kCertain;
  // A recording of the former developer tools, whose markers may fill the outline.
  if (outline.Has("label") && outline.Has("duration") && outline.Has("markers"))
    return Match::kLikely;
  // The list of libraries may come first, and fill the outline.
  const bool has_libraries = outline.Has("libs") && mentions("\"breakpadId\"");
  return has_libraries && outline.shape == json::Outline::Shape::kOpen ? Match::kLikely
                                                                       : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  json::Stream stream(input, context.memory, context.threads);
  ASSIGN_OR_RETURN(const std::pmr::deque<Process> processes, ReadProcesses(stream, context.memory));
  SampleReader reader(processes.front().members["meta"], context);
  for (const Process& process : processes) RETURN_IF_ERROR(reader.AddProcess(process));
  return std::move(reader).Finish();
}

}  // namespace
}  // namespace profconv::firefox

namespace profconv {

Format FirefoxFormat() {
  return {
      .name = "firefox",
      .description = "the Firefox Profiler's JSON, from Firefox and samply",
      .input_extensions = {".json"},
      .reader = JsonReader{firefox::Detect, firefox::Read},
      .writer = Writer{.needs = {.order = true, .binaries = true, .sources = true, .threads = true},
                       .keeps = {.callers = true,
                                 .functions = Keeps::Functions::kNamesAndFiles,
                                 .labels = {std::string(kPidLabel), std::string(kTidLabel)},
                                 .times = true,
                                 .binaries = true},
                       .for_viewer = true,
                       .write = firefox::Write,
                       .most_for_viewer = 512 << 20},
      .leaves_addresses = true};
}

}  // namespace profconv
