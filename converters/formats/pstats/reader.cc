// Reads the files of Python's cProfile and profile modules: one dictionary, in marshal's encoding.
//
// clang-format off
//   file     = {function: (primitive calls, calls, own time, cumulative time, callers)...}
//   function = (file, line, name)
//   callers  = {function: (calls, primitive calls, own time, cumulative time)...}    from cProfile
//            | {function: calls...}                                                  from profile
//
//   {("a.py", 1, "main"): (1, 1, 0.5, 2.0, {}),
//    ("a.py", 7, "work"): (3, 3, 1.5, 1.5, {("a.py", 1, "main"): (3, 3, 1.5, 1.5)})}
// clang-format on
//
// Times are seconds. There are no stacks, so they are estimated from the callers.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/stacks/call_edges.h"
#include "converters/formats/pstats/fit_edges.h"
#include "converters/formats/pstats/marshal.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"

namespace profconv::pstats {
namespace {

using Kind = Object::Kind;

// The places in a function's figures. A caller's figures have their times in the same places.
enum Figure { kCalls = 1, kOwnTime, kCumulativeTime, kCallers, kFigures };

bool IsFunction(const Object& key) {
  return key.IsTupleOf(3) && key.items[0]->kind == Kind::kString &&
         key.items[1]->kind == Kind::kNumber && key.items[2]->kind == Kind::kString;
}

// Nothing for what is no number, or does not fit.
std::optional<int64_t> Rounded(const Object& object, double scale = 1) {
  const double value = object.number * scale;
  if (object.kind != Kind::kNumber || !(std::abs(value) < 0x1p62)) return std::nullopt;
  return std::llround(value);
}

class GraphReader {
 public:
  GraphReader(const ReadContext& context, MemoryCharge& charge)
      : context_(context), builder_(context.NewBuilder()), charge_(charge) {
    const int calls = builder_.AddSampleType("calls", "count");

    const int time = builder_.AddSampleType("time", "nanoseconds", ir::SampleType::WALL_TIME);
    builder_.metadata().set_default_sample_type(builder_.sample_type(time).name());
    // The time comes first, so that the calls are shared among stacks as the time is.
    graph_.types = {time, calls};
  }

  absl::Status AddFunction(const Object& key, const Object& figures) {
    // The sampling profiler of Python 3.15 marks its files so.
    if (key.IsTupleOf(1) && key.items[0]->text == "__sampled__") return absl::OkStatus();
    if (!IsFunction(key))
      return InputError("the file is no pstats file: a key is not (file, line, name)");
    const auto damaged = [&] {
      return InputError(
          absl::StrCat("the figures of ", Quoted(key.items[2]->text), " are damaged"));
    };
    if (!figures.IsTupleOf(kFigures) || figures.items[kCallers]->kind != Kind::kDictionary)
      return damaged();
    const std::optional<int64_t> calls = Rounded(*figures.items[kCalls]);
    const std::optional<int64_t> own = Rounded(*figures.items[kOwnTime], kBillion);
    const std::optional<int64_t> cumulative = Rounded(*figures.items[kCumulativeTime], kBillion);
    if (!calls.has_value() || !own.has_value() || !cumulative.has_value()) return damaged();
    if (*own < 0) {
      context_.diagnostics.Report(Code::kRounded,
                                  "took a negative own time, which calibration can leave, for 0", 0,
                                  key.items[2]->text);
    }
    const uint32_t callee = IndexOf(key);
    graph_.functions[callee].self = {std::max<int64_t>(*own, 0),
                                     std::max<int64_t>(*calls, 0)};  // pyinstrument counts -1.
    graph_.functions[callee].inclusive = static_cast<double>(*cumulative);

    const auto& callers = figures.items[kCallers]->items;
    RETURN_IF_ERROR(charge_.Add(callers.size() * sizeof(CallEdges::Edge)));
    for (size_t i = 0; i < callers.size(); i += 2) {
      const Object& edge = *callers[i + 1];
      const std::optional<int64_t> cost = edge.IsTupleOf(kCallers)
                                              ? Rounded(*edge.items[kCumulativeTime], kBillion)
                                              : Rounded(edge);
      edges_are_counts_ |= edge.kind == Kind::kNumber;
      if (!IsFunction(*callers[i]) || !cost.has_value()) return damaged();
      graph_.edges.push_back(
          {IndexOf(*callers[i]), callee, {static_cast<double>(std::max<int64_t>(*cost, 0)), 0}});
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Profile> Finish() && {
    if (edges_are_counts_) FitEdgesToTimes(graph_);
    AddEstimatedStacks(graph_, 0, builder_, context_);
    return std::move(builder_).Finish();
  }

 private:
  // Marshal may give one long string to any number of functions, so each string is hashed once.
  uint32_t NumberOf(const Object& string) {
    const auto [known, added] = number_of_object_.try_emplace(&string);
    if (added)
      known->second =
          number_of_text_.try_emplace(string.text, number_of_text_.size()).first->second;
    return known->second;
  }

  uint32_t IndexOf(const Object& key) {
    const Object& file = *key.items[0];
    const Object& name = *key.items[2];
    const int64_t line = Rounded(*key.items[1]).value_or(0);
    const uint32_t file_number = NumberOf(file);
    const auto [entry, added] =
        index_of_.try_emplace({file_number, line, NumberOf(name)}, graph_.functions.size());
    if (added) {
      // Built-in functions have "~" for a file.
      const LocationId frame =
          builder_.InternFrame({.name = name.text.empty() ? kUnknown : name.text,
                                .file = file.text == "~" ? "" : file.text,
                                .line = line,
                                .start_line = line});
      graph_.functions.push_back({frame, {0, 0}});
    }
    return entry->second;
  }

  const ReadContext& context_;
  ProfileBuilder builder_;
  MemoryCharge& charge_;
  CallEdges graph_;
  bool edges_are_counts_ = false;

  absl::flat_hash_map<const Object*, uint32_t> number_of_object_;
  absl::flat_hash_map<absl::string_view, uint32_t> number_of_text_;
  absl::flat_hash_map<std::tuple<uint32_t, int64_t, uint32_t>, uint32_t> index_of_;
};

// A dictionary whose first key is a tuple of three, which starts with a string.
Match Detect(absl::string_view head) {
  const auto code = [&](size_t at) {
    return at < head.size() ? static_cast<char>(head[at] & ~kReferable) : '\0';
  };
  const absl::string_view three("\3\0\0\0", code(1) == '(' ? 4 : 1);
  if (code(0) != '{' || (code(1) != '(' && code(1) != ')') || head.substr(2, three.size()) != three)
    return Match::kNo;
  const bool has_string = absl::string_view("zZaAust").find(code(2 + three.size())) != head.npos;
  return has_string ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  MemoryCharge charge(&context.memory);
  ASSIGN_OR_RETURN(const std::string bytes,
                   input.ReadAll(kMaxMessageBytes, "the pstats file", charge));
  ASSIGN_OR_RETURN(const std::pmr::deque<Object> objects, Unmarshal(bytes, context.memory));
  const Object& functions = objects.front();
  if (functions.kind != Kind::kDictionary)
    return InputError("the file is no pstats file: it holds no dictionary");
  GraphReader reader(context, charge);
  for (size_t i = 0; i < functions.items.size(); i += 2)
    RETURN_IF_ERROR(reader.AddFunction(*functions.items[i], *functions.items[i + 1]));
  return std::move(reader).Finish();
}

}  // namespace
}  // namespace profconv::pstats

namespace profconv {

Format PstatsFormat() {
  return {.name = "pstats",
          .description = "the output of Python's cProfile and profile modules",
          .input_extensions = {".prof", ".pstats"},
          .reader = BinaryReader{pstats::Detect, pstats::Read}};
}

}  // namespace profconv
