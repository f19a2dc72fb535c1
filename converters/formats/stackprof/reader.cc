// Reads the JSON of Ruby's stackprof.
//
// clang-format off
//   file  = {"mode": "cpu" | "wall" | "object" | "custom", "interval": n, "samples": n,
//            "missed_samples": n, "frames": {id: frame...}, "raw": [run...]}
//   frame = {"name": text, "file": text, "line": n, "samples": n, "edges": {callee's id: n...}}
//   run   = depth, id..., count          the ids start at the root
//
//   {"mode": "cpu", "interval": 1000, "samples": 5, "raw": [2, 71, 72, 5],
//    "frames": {"71": {"name": "<main>", "samples": 0}, "72": {"name": "Hive#buzz", "samples": 5}}}
// clang-format on
//
// `raw` is there only after a run with raw: true. Without it, stacks are estimated from the edges.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/json/stream.h"
#include "converters/common/stacks/call_edges.h"
#include "converters/plugin/format.h"

namespace profconv::stackprof {
namespace {

class DumpReader {
 public:
  explicit DumpReader(const ReadContext& context)
      : context_(context),
        builder_(context.NewBuilder()),
        type_(builder_.AddSampleType("samples", "count")) {}

  absl::StatusOr<Profile> Read(Input& input) && {
    json::Stream stream(input, context_.memory);
    RETURN_IF_ERROR(stream.ForEachMember([&](absl::string_view key) {
      if (key == "raw")
        return stream.ForEachItem(key, [&](const json::Value& item) { return KeepRaw(item); });
      for (const auto& [name, document] : {std::pair{"frames", &frames_},
                                           {"mode", &mode_},
                                           {"interval", &interval_},
                                           {"samples", &samples_},
                                           {"missed_samples", &missed_}}) {
        if (key == name) return stream.Take(*document);
      }
      return absl::OkStatus();
    }));
    RETURN_IF_ERROR(stream.ExpectEnd());
    RETURN_IF_ERROR(frames_.root().ForEachMember(
        "frames",
        [&](absl::string_view id, const json::Value& frame) { return AddFrame(id, frame); }));
    RETURN_IF_ERROR(raw_.empty() ? AddEdges() : AddRuns());
    AddDeclaredFigures();
    return std::move(builder_).Finish();
  }

 private:
  absl::Status KeepRaw(const json::Value& item) {
    const int64_t number = item.Integer().value_or(-1);
    if (number < 0) return InputError(" is no id and no count");
    raw_.push_back(number);
    return absl::OkStatus();
  }

  absl::Status AddFrame(absl::string_view key, const json::Value& frame) {
    const std::optional<int64_t> id = ParseCount(key);
    if (!id.has_value()) return InputError(" has an id that is no number");
    if (!index_of_.emplace(*id, graph_.functions.size()).second)
      return InputError(" is there twice");
    const auto [name_value, file, line, samples] = frame.Members("name", "file", "line", "samples");
    const int64_t own = samples.present() ? samples.Integer().value_or(-1) : 0;
    if (own < 0) return InputError(".samples is not a count");
    absl::string_view name = name_value.String().value_or("");
    if (name.empty()) name = kUnknown;
    if (samples.present()) declared_self_[std::string(name)] += static_cast<double>(own);
    const LocationId location = builder_.InternFrame({.name = name,
                                                      .file = file.String().value_or(""),
                                                      .line = line.Integer().value_or(0),
                                                      .start_line = line.Integer().value_or(0)});
    graph_.functions.push_back({location, {own}});
    return absl::OkStatus();
  }

  absl::Status AddRuns() {
    for (size_t at = 0; at < raw_.size();) {
      const auto depth = static_cast<size_t>(raw_[at++]);
      if (depth >= raw_.size() - at) return InputError("raw ends inside a stack");
      StackId stack = 0;
      for (const size_t end = at + depth; at < end; ++at) {
        const auto frame = index_of_.find(raw_[at]);
        if (frame == index_of_.end())
          return InputError(
              absl::StrCat("raw[", at, "] names frame ", raw_[at], ", which is missing"));
        stack = builder_.Push(stack, graph_.functions[frame->second].frame);
      }
      builder_.Add(builder_.Event(stack, 0, std::nullopt), type_, raw_[at++]);
    }
    return absl::OkStatus();
  }

  absl::Status AddEdges() {
    uint32_t caller = 0;
    const auto add_edge = [&](absl::string_view id, const json::Value& count) {
      const auto callee = index_of_.find(ParseCount(id).value_or(-1));
      if (callee == index_of_.end()) return InputError(" names a frame that is missing");
      const int64_t samples = count.Integer().value_or(-1);
      if (samples < 0) return InputError(" is not a count");
      graph_.edges.push_back({caller, callee->second, {static_cast<double>(samples)}});
      return absl::OkStatus();
    };
    const auto add_edges = [&](absl::string_view, const json::Value& frame) {
      if (frame["edges"].present())
        RETURN_IF_ERROR(frame["edges"].ForEachMember(".edges", add_edge));
      ++caller;
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(frames_.root().ForEachMember("frames", add_edges));
    graph_.types = {type_};
    AddEstimatedStacks(graph_, 0, builder_, context_);
    return absl::OkStatus();
  }

  void AddDeclaredFigures() {
    const std::string mode = mode_.root().Text();
    const bool timed = mode == "cpu" || mode == "wall";
    // In object mode, missed_samples counts the allocations between samples, which are no loss.
    const int64_t missed = timed ? std::max<int64_t>(missed_.root().Integer().value_or(0), 0) : 0;
    builder_.Declare("missed", missed);
    if (missed > 0)
      context_.diagnostics.Report(Code::kLostSamples,
                                  absl::StrCat("stackprof missed ", missed, " of its samples"));
    if (const std::optional<int64_t> total = samples_.root().Integer()) {
      // stackprof may count a sample whose stack it then misses.
      context_.claims.push_back({.type = "samples",
                                 .value = static_cast<double>(*total),
                                 .tolerance = static_cast<double>(missed),
                                 .source = "the header"});
    }
    for (const auto& [name, self] : declared_self_) {
      context_.claims.push_back({.of = Claim::Of::kSelf,
                                 .function = name,
                                 .type = "samples",
                                 .value = self,
                                 .source = "the table of frames"});
    }
    ir::Metadata& metadata = builder_.metadata();
    metadata.set_default_sample_type(builder_.sample_type(type_).name());
    const int64_t interval =
        interval_.root().Nanoseconds(timed ? json::kMicrosecond : 1).value_or(0);
    if (mode == "object") builder_.sample_type(type_).set_measure(ir::SampleType::MEMORY);
    if (interval <= 0) return;
    builder_.SetPeriod(mode, timed ? "nanoseconds" : "count", interval);
  }

  const ReadContext& context_;
  ProfileBuilder builder_;
  const int type_;

  json::Document frames_, mode_, interval_, samples_, missed_;
  std::pmr::vector<int64_t> raw_{&context_.memory};
  CallEdges graph_;
  absl::flat_hash_map<int64_t, uint32_t> index_of_;  // From a frame's id to its place in the graph.
  std::map<std::string, double> declared_self_;      // By name.
};

Match Detect(const json::Outline& outline) {
  const bool has_header = outline.Has("mode") && outline.Has("interval") && outline.Has("samples");
  return has_header && (outline.Has("frames") || outline.Has("missed_samples")) ? Match::kCertain
                                                                                : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  return DumpReader(context).Read(input);
}

}  // namespace
}  // namespace profconv::stackprof

namespace profconv {

Format StackprofFormat() {
  return {.name = "stackprof",
          .description = "the JSON of Ruby's stackprof",
          .input_extensions = {".json"},
          .reader = JsonReader{stackprof::Detect, stackprof::Read}};
}

}  // namespace profconv
