#include "converters/formats/speedscope/reader.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/json/document.h"
#include "converters/common/json/saved_type.h"
#include "converters/formats/speedscope/timeline.h"
#include "converters/formats/speedscope/writer.h"
#include "converters/model/builder.h"
#include "converters/text/json_outline.h"

namespace profconv::speedscope {
namespace {

// A unit of the file, and the sample type that it becomes.
struct Measure {
  absl::string_view in_file, type, unit;
};

constexpr Measure kMeasures[] = {{"none", "samples", "count"},
                                 {"bytes", "space", "bytes"},
                                 {"nanoseconds", "time", "nanoseconds"},
                                 {"microseconds", "time", "microseconds"},
                                 {"milliseconds", "time", "milliseconds"},
                                 {"seconds", "time", "seconds"}};

// One of the file's profiles.
struct Part {
  const Measure* measure = nullptr;
  Timeline timeline;
  std::string type;  // Parts that share this are added up.
  LabelSetId labels = 0;
};

// All of a file, whose members may come in any order.
class File {
 public:
  File(Input& input, MemoryBudget& memory, ProfileBuilder& builder)
      : parts(&memory),
        stream_(input, memory),
        memory_(memory),
        builder_(builder),
        stacks_(memory),
        frames_(&memory) {}

  absl::Status Read() {
    RETURN_IF_ERROR(stream_.ForEachMember([&](absl::string_view key) { return ReadMember(key); }));
    RETURN_IF_ERROR(stream_.ExpectEnd());
    if (!has_shared_ || !has_profiles_)
      return InputError("the JSON is not speedscope's: it needs both shared and profiles");
    ASSIGN_OR_RETURN(const std::vector<StackId> stacks, stacks_.AddTo(builder_, InternFrames()));
    for (Part& part : parts) {
      for (Timeline::Span& span : part.timeline.spans) span.stack = stacks[span.stack];
    }
    return absl::OkStatus();
  }

  bool is_from(absl::string_view tool) const {
    return absl::StartsWith(exporter.root().String().value_or(""), tool);
  }
  bool is_own() const { return exporter.root().String() == "profconv"; }

  std::pmr::deque<Part> parts;  // After Read(), their stacks are the builder's.
  json::Document name, exporter, active_index, caveats;

 private:
  absl::Status ReadMember(absl::string_view key) {
    if (key == "name") return stream_.Take(name);
    if (key == "exporter") return stream_.Take(exporter);
    if (key == json::kCaveatsKey) return stream_.Take(caveats);
    if (key == "activeProfileIndex") return stream_.Take(active_index);
    has_profiles_ |= key == "profiles";
    if (key == "profiles") return stream_.ForEachLargeItem(key, [&] { return ReadPart(); });
    if (key != "shared" || !stream_.At('{')) return absl::OkStatus();
    has_shared_ = true;
    return stream_.ForEachMember([&](absl::string_view inner) {
      if (inner != "frames") return absl::OkStatus();
      return stream_.ForEachItem("shared.frames",
                                 [&](const json::Value& frame) { return AddFrame(frame); });
    });
  }

  absl::Status AddFrame(const json::Value& frame) {
    const auto [function_name, file, line, column] = frame.Members("name", "file", "line", "col");
    const std::optional<absl::string_view> text = function_name.String();
    if (!text.has_value()) return InputError(" has no name");
    frames_.push_back({.name = builder_.InternString(text->empty() ? kUnknown : *text),
                       .file = builder_.InternString(file.String().value_or("")),
                       .start_line = line.Integer().value_or(0),
                       .start_column = column.Integer().value_or(0)});
    return absl::OkStatus();
  }

  std::vector<LocationId> InternFrames() {
    // Other exporters, such as py-spy, have a frame for each line that was running.
    const bool lines_are_starts = is_own() || is_from("pyinstrument") || is_from("speedscope");
    std::vector<LocationId> locations;
    for (Function function : frames_) {
      Location location;
      if (builder_.detail().sources)
        location = {.line = function.start_line, .column = function.start_column};
      if (!lines_are_starts) function.start_line = function.start_column = 0;
      location.function = builder_.InternFunction(function);
      locations.push_back(builder_.InternLocation(location));
    }
    return locations;
  }

  absl::Status ReadPart() {
    ASSIGN_OR_RETURN(Timeline timeline, ReadTimeline(stream_, stacks_, memory_));
    const Measure* measure = absl::c_find_if(
        kMeasures, [&](const Measure& known) { return known.in_file == timeline.unit; });
    // speedscope shows plain numbers for a unit that it does not know.
    if (measure == std::end(kMeasures)) measure = kMeasures;
    parts.push_back({measure, std::move(timeline)});
    return absl::OkStatus();
  }

  json::Stream stream_;
  MemoryBudget& memory_;
  ProfileBuilder& builder_;
  FileStacks stacks_;
  std::pmr::vector<Function> frames_;
  bool has_shared_ = false;
  bool has_profiles_ = false;
};

// Undoes the writer's "comm (pid/tid)" and "thread (tid)".
LabelSetId InternThread(absl::string_view name, ProfileBuilder& builder) {
  const size_t open = name.rfind(" (");
  absl::string_view tid = open != name.npos ? name.substr(open + 2) : "";
  if (!absl::ConsumeSuffix(&tid, ")") || tid.empty() ||
      tid.find_first_not_of("0123456789-/") != tid.npos) {
    return builder.InternTextLabels({{kCommLabel, name}});
  }
  const absl::string_view comm = name.substr(0, open);
  const size_t slash = tid.find('/');
  return builder.InternTextLabels({{kCommLabel, comm == "thread" ? "" : comm},
                                   {kPidLabel, slash != tid.npos ? tid.substr(0, slash) : ""},
                                   {kTidLabel, tid.substr(slash + 1)}});
}

// In profconv's own files, the file's name is the sample type, and a profile's name a thread or a
// side of a comparison.
void NameOwnParts(absl::string_view type, std::pmr::deque<Part>& parts, ProfileBuilder& builder) {
  const bool comparison = parts.size() == 2 && parts[0].timeline.name == kBeforeType &&
                          parts[1].timeline.name == kAfterType;
  for (Part& part : parts) {
    part.type = std::string(comparison ? part.timeline.name : type);
    if (part.timeline.name != part.type) part.labels = InternThread(part.timeline.name, builder);
  }
}

// In other files, the unit is all that is known of a weight. A profile's name becomes a label only
// if the file has several profiles.
void NameOtherParts(std::pmr::deque<Part>& parts, ProfileBuilder& builder) {
  const Measure* first_time = nullptr;
  for (Part& part : parts) {
    part.type = std::string(part.measure->type);
    if (part.type == "time") {
      if (first_time == nullptr) first_time = part.measure;
      if (first_time != part.measure) absl::StrAppend(&part.type, "-", part.measure->unit);
    }
    if (parts.size() > 1)
      part.labels = builder.InternTextLabels({{kCommLabel, part.timeline.name}});
  }
}

// Returns the name of the default sample type.
std::string NameParts(File& file, ProfileBuilder& builder) {
  std::pmr::deque<Part>& parts = file.parts;
  const absl::string_view name = file.name.root().String().value_or("");
  const bool one_unit = std::all_of(parts.begin(), parts.end(), [&](const Part& part) {
    return part.measure == parts.front().measure;
  });
  if (file.is_own() && !name.empty() && one_unit) {
    NameOwnParts(name, parts, builder);
    return parts.back().type;
  }
  NameOtherParts(parts, builder);
  const int64_t active = file.active_index.root().Integer().value_or(0);
  return parts[active >= 0 && active < std::ssize(parts) ? active : 0].type;
}

// How the weights of one sample type are stored.
struct Column {
  __int128_t Stored(__int128_t billionths) const { return (billionths + step / 2) / step; }

  std::string type;
  absl::string_view unit;
  int decimals = 0;
  int64_t step = kBillion;  // The billionths in a stored 1.
};

// Gives a column the fewest decimals that keep its weights exact. False if it got fewer, since its
// sum would not fit in 64 bits.
bool ChooseDecimals(const std::pmr::deque<Part>& parts, Column& column) {
  __int128_t sum = 0;
  int64_t count = 0;
  for (const Part& part : parts) {
    if (part.type != column.type) continue;
    for (const Timeline::Span& span : part.timeline.spans) {
      for (; span.billionths % column.step != 0; column.step /= 10) ++column.decimals;
      sum += span.billionths;
      ++count;
    }
  }
  const int exact = column.decimals;
  // Rounding may add up to 1 for each weight.
  for (; column.decimals > 0 && sum / column.step + count > INT64_MAX; column.step *= 10) {
    --column.decimals;
  }
  return column.decimals == exact;
}

// The default type comes last.
std::vector<Column> ColumnsOf(const std::pmr::deque<Part>& parts, const std::string& default_type) {
  std::vector<Column> columns;
  for (const Part& part : parts) {
    const auto same = [&](const Column& column) { return column.type == part.type; };
    if (std::none_of(columns.begin(), columns.end(), same)) {
      columns.push_back({part.type, part.measure->unit});
    }
  }
  std::stable_partition(columns.begin(), columns.end(),
                        [&](const Column& column) { return column.type != default_type; });
  return columns;
}

absl::Status AddColumn(const std::pmr::deque<Part>& parts, Column column, ProfileBuilder& builder,
                       Diagnostics& diagnostics) {
  bool rounded = !ChooseDecimals(parts, column);
  __int128_t sum = 0;
  __int128_t most_error = 0;
  const int type = builder.AddSampleType(column.type, column.unit);
  builder.sample_type(type).set_decimals(column.decimals);
  for (const Part& part : parts) {
    if (part.type != column.type) continue;
    rounded |= part.timeline.rounded;
    if (part.timeline.rounded) most_error += std::ssize(part.timeline.spans);
    for (const Timeline::Span& span : part.timeline.spans) {
      const __int128_t value = column.Stored(span.billionths);
      if (value > INT64_MAX) return InputError("a weight does not fit in 64 bits");
      sum += span.billionths;
      const __int128_t error = value * column.step - span.billionths;
      most_error += error < 0 ? -error : error;
      if (value == 0) continue;
      builder.Add(builder.Event(span.stack, part.labels, std::nullopt), type,
                  static_cast<int64_t>(value));
    }
  }
  // Times that are plain doubles are rounded to a nanosecond, which changes no share.
  if (rounded && most_error > sum / 10'000) {
    diagnostics.Report(Code::kRounded, "weights have more decimals than fit, and were rounded");
  }

  return builder.status();
}

// profconv writes a profile's total as its endValue. Other exporters give it other meanings.
void ClaimEndValues(const std::pmr::deque<Part>& parts, const Profile& profile, Claims& claims) {
  for (int type = 0; type < profile.type_count(); ++type) {
    Claim claim{.type = std::string(profile.type_name(type)), .source = "endValue"};
    const double scale = std::pow(10.0, profile.type(type).decimals());
    for (const Part& part : parts) {
      if (part.type != claim.type) continue;
      if (!part.timeline.end_value.has_value()) return;
      claim.value += part.timeline.end_value->ToDouble() * scale;
      if (part.timeline.rounded) claim.tolerance += static_cast<double>(part.timeline.spans.size());
    }
    claims.push_back(std::move(claim));
  }
}

}  // namespace

Match Detect(const json::Outline& outline) {
  if ((outline.Has("$schema") && absl::StrContains(outline.text, "speedscope.app")) ||
      (outline.Has("shared") && outline.Has("profiles"))) {
    return Match::kCertain;
  }
  // In a long file, whichever of the two comes first fills the outline.
  const bool unfinished = outline.shape == json::Outline::Shape::kOpen ||
                          outline.shape == json::Outline::Shape::kTooDeep;
  return unfinished && (outline.Has("shared") || outline.Has("profiles")) ? Match::kLikely
                                                                          : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  ProfileBuilder builder = context.NewBuilder();
  File file(input, context.memory, builder);
  RETURN_IF_ERROR(file.Read());
  const std::pmr::deque<Part>& parts = file.parts;
  if (parts.empty()) return NoSamplesError(0, "the speedscope file has no profiles");
  const std::string default_type = NameParts(file, builder);
  for (const Column& column : ColumnsOf(parts, default_type)) {
    RETURN_IF_ERROR(AddColumn(parts, column, builder, context.diagnostics));
  }
  for (int type = 0; file.is_from("py-spy") && type < builder.profile().type_count(); ++type)
    builder.sample_type(type).set_measure(ir::SampleType::CPU_TIME);
  json::AddCaveats(file.caveats.root(), builder);
  if (file.is_own()) ClaimEndValues(parts, builder.profile(), context.claims);
  builder.metadata().set_default_sample_type(builder.InternString(default_type));
  return std::move(builder).Finish();
}

}  // namespace profconv::speedscope

namespace profconv {

Format SpeedscopeFormat() {
  return {.name = "speedscope",
          .description = "speedscope's JSON, with a timeline for each thread",
          .input_extensions = {".json"},
          .output_extensions = {".json"},
          .reader = JsonReader{speedscope::Detect, speedscope::Read},
          .writer = Writer{.needs = {.order = true, .sources = true, .threads = true},
                           .keeps = {.callers = true,
                                     .functions = Keeps::Functions::kNamesAndFiles,
                                     .types = Keeps::Types::kBothSides,
                                     .negative_weights = Keeps::Negatives::kCancelled,
                                     .fractions = true},
                           .for_viewer = true,
                           .write = speedscope::Write,
                           .most_for_viewer = 100 << 20}};
}

}  // namespace profconv
