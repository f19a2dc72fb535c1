// clang-format off
// Reads the XML that `xctrace export` writes for the table time-profile or cpu-profile.
//
//   <trace-query-result><node><schema name="time-profile">...</schema>
//     <row><sample-time id="1">51000000</sample-time><thread id="2" fmt="Main Thread 0x1b59 ...">
//       <tid id="3">7001</tid></thread><weight id="4">1000000</weight><backtrace id="5">
//       <frame id="6" name="squeeze" addr="0x100004af0"><binary id="7" path="/srv/Cider"/></frame>
//       <frame id="8" name="main" addr="0x100004a50"><binary ref="7"/></frame></backtrace></row>
//     <row><sample-time id="9">52000000</sample-time><thread ref="2"/><weight ref="4"/>
//       <backtrace ref="5"/></row>
//
// A row is a sample, and its frames are leaf first. Any element may refer to an earlier one.
// clang-format on

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/xml/parser.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::xctrace {
namespace {

constexpr absl::string_view kAdvice =
    "export it with --xpath '/trace-toc/run[1]/data/table[@schema=\"time-profile\"]'";

enum class Kind : uint8_t {
  kOther,
  kRow,
  kTime,
  kThread,
  kTid,
  kProcess,
  kPid,
  kCore,
  kState,
  kWeight,
  kBacktrace,
  kAddresses,
  kFrame,
  kBinary,
  kSource,
  kPath,
};

Kind KindOf(absl::string_view name) {
  constexpr std::pair<absl::string_view, Kind> kKinds[] = {{"frame", Kind::kFrame},
                                                           {"row", Kind::kRow},
                                                           {"sample-time", Kind::kTime},
                                                           {"thread", Kind::kThread},
                                                           {"process", Kind::kProcess},
                                                           {"core", Kind::kCore},
                                                           {"thread-state", Kind::kState},
                                                           {"weight", Kind::kWeight},
                                                           {"backtrace", Kind::kBacktrace},
                                                           {"tagged-backtrace", Kind::kBacktrace},
                                                           {"binary", Kind::kBinary},
                                                           {"source", Kind::kSource},
                                                           {"path", Kind::kPath},
                                                           {"tid", Kind::kTid},
                                                           {"pid", Kind::kPid},
                                                           {"cycle-weight", Kind::kWeight},
                                                           {"text-addresses", Kind::kAddresses}};
  for (const auto& [known, kind] : kKinds) {
    if (name == known) return kind;
  }
  return Kind::kOther;
}

// What an element stands for. The text is a name or a path. The number is a time, an id, a line, a
// weight, or the id of a frame or a stack.
struct Value {
  int64_t number = 0;
  StringId text = 0;
  Kind kind = Kind::kOther;
};

// An element that has not ended.
struct Element {
  const Value* Child(Kind kind) const {
    const auto found = std::find_if(children.begin(), children.end(),
                                    [&](const Value& child) { return child.kind == kind; });
    return found != children.end() ? &*found : nullptr;
  }
  Value ChildOrNone(Kind kind) const { return Child(kind) != nullptr ? *Child(kind) : Value(); }

  Value value;
  std::optional<int64_t> id;
  bool is_reference = false;
  std::vector<Value> children;
};

class TableReader final : public xml::Handler {
 public:
  explicit TableReader(const ReadContext& context)
      : diagnostics_(context.diagnostics),
        builder_(context.NewBuilder()),
        values_(&context.memory) {}

  absl::Status Start(const xml::Tag& tag) override {
    if (tag.name == "trace-toc")
      return InputError(absl::StrCat("this is a trace's table of contents; ", kAdvice));
    if (tag.name == "schema") RETURN_IF_ERROR(StartTable(tag["name"]));
    Element& element = open_.emplace_back();
    element.value.kind = KindOf(tag.name);
    if (element.value.kind == Kind::kOther) return absl::OkStatus();
    if (const absl::string_view reference = tag["ref"]; !reference.empty()) {
      const auto found = values_.find(ParseCount(reference).value_or(-1));
      if (found == values_.end() || found->second.kind != element.value.kind)
        return InputError(absl::StrCat("no earlier ", tag.name, " has the id ", Quoted(reference)));
      element.value = found->second;
      element.is_reference = true;
    } else {
      element.id = ParseCount(tag["id"]);
      ReadAttributes(tag, element.value);
    }
    return absl::OkStatus();
  }

  absl::Status End(absl::string_view name, absl::string_view text) override {
    Element element = std::move(open_.back());
    open_.pop_back();
    if (element.value.kind == Kind::kOther || open_.empty()) return absl::OkStatus();
    if (element.value.kind == Kind::kRow) return AddRow(element);
    if (!element.is_reference) RETURN_IF_ERROR(Complete(element, name, Trim(text)));
    if (open_.back().children.size() > kMaxStackFrames) return TooDeepError(0);
    open_.back().children.push_back(element.value);
    if (element.id.has_value()) values_[*element.id] = element.value;
    return builder_.status();
  }

  absl::StatusOr<Profile> Finish() && {
    if (schema_.empty())
      return NoSamplesError(0, absl::StrCat("the export has no table; ", kAdvice));
    if (has_waiting_ && schema_ == "time-profile")
      builder_.sample_type(1).set_name(builder_.InternString("wall"));
    return std::move(builder_).Finish();
  }

 private:
  absl::Status StartTable(absl::string_view schema) {
    if (schema != "time-profile" && schema != "cpu-profile")
      return InputError(absl::StrCat("the table ", Quoted(schema), " is not read; ", kAdvice));
    if (schema == schema_) return absl::OkStatus();
    if (!schema_.empty()) return InputError("the export has tables of two kinds; export only one");
    schema_ = std::string(schema);
    builder_.AddSampleType("samples", "count");
    if (schema == "time-profile") {
      builder_.AddSampleType("cpu", "nanoseconds");
    } else {
      builder_.AddSampleType("cycles", "count");
    }
    return absl::OkStatus();
  }

  void ReadAttributes(const xml::Tag& tag, Value& value) {
    absl::string_view text;
    if (value.kind == Kind::kFrame) {
      text = tag["name"];
      value.number = static_cast<int64_t>(ParseAddress(tag["addr"]).value_or(0));
    } else if (value.kind == Kind::kBinary) {
      text = tag["path"].empty() ? tag["name"] : tag["path"];
    } else if (value.kind == Kind::kSource) {
      value.number = ParseCount(tag["line"]).value_or(0);
    } else if (value.kind == Kind::kProcess) {  // "Cider (812)"
      text = tag["fmt"].substr(0, tag["fmt"].rfind(" ("));
    } else if (value.kind == Kind::kThread) {  // "Main Thread 0x1b59 (Cider, pid: 812)"
      text = tag["fmt"].substr(0, tag["fmt"].find("0x"));
      text = TrimRight(text.substr(0, text.find_last_not_of('(') + 1));
    }
    value.text = builder_.InternString(text);
  }

  // Works out the value of an element from its content.
  absl::Status Complete(Element& element, absl::string_view name, absl::string_view text) {
    Value& value = element.value;
    switch (value.kind) {
      case Kind::kThread:
        value.number = element.ChildOrNone(Kind::kTid).number;
        break;
      case Kind::kProcess:
        value.number = element.ChildOrNone(Kind::kPid).number;
        break;
      case Kind::kSource:
        value.text = element.ChildOrNone(Kind::kPath).text;
        break;
      case Kind::kState:
      case Kind::kPath:
      case Kind::kAddresses:
        value.text = builder_.InternString(text);
        break;
      case Kind::kFrame:
        value.number = FrameOf(element);
        break;
      case Kind::kBacktrace: {
        ASSIGN_OR_RETURN(value.number, StackOf(element));
        break;
      }
      case Kind::kBinary:
        break;
      default:
        value.number = ParseCount(text).value_or(-1);
        if (value.number < 0)
          return InputError(absl::StrCat("the ", name, " is ", Quoted(text), ", not a number"));
    }
    return absl::OkStatus();
  }

  LocationId FrameOf(const Element& element) {
    const Value source = element.ChildOrNone(Kind::kSource);
    const absl::string_view name = Text(element.value);
    return InternNamedOrAddress(builder_, {.name = name,
                                           .binary = Text(element.ChildOrNone(Kind::kBinary)),
                                           .address = static_cast<uint64_t>(element.value.number),
                                           .file = Text(source),
                                           .line = source.number,
                                           .marks = ir::FILE_OF_LINE});
  }

  // Before Xcode 14.3, a backtrace has only addresses, in decimal.
  absl::StatusOr<StackId> StackOf(const Element& element) {
    if (const Value* inner = element.Child(Kind::kBacktrace)) return inner->number;
    std::vector<LocationId> frames;
    for (const Value& child : element.children) {
      if (child.kind == Kind::kFrame) frames.push_back(child.number);
      if (child.kind != Kind::kAddresses) continue;
      for (const absl::string_view word : absl::StrSplit(Text(child), ' ', absl::SkipEmpty())) {
        uint64_t address = 0;
        if (!absl::SimpleAtoi(word, &address))
          return InputError(absl::StrCat(Quoted(word), " is no address"));
        if (address != 0) frames.push_back(InternNamedOrAddress(builder_, {.address = address}));
        if (frames.size() > kMaxStackFrames) return TooDeepError(0);
      }
    }
    StackId stack = 0;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
      stack = builder_.Push(stack, *frame);
    return stack;
  }

  absl::Status AddRow(const Element& row) {
    if (schema_.empty()) return InputError("a row comes before the table's schema");
    const Value* weight = row.Child(Kind::kWeight);
    if (weight == nullptr) return InputError("the row has no weight");
    const absl::string_view state = Text(row.ChildOrNone(Kind::kState));
    has_waiting_ |= !state.empty() && state != "Running";
    const auto number = [&](Kind kind) {
      return row.Child(kind) != nullptr ? absl::StrCat(row.Child(kind)->number) : std::string();
    };
    const LabelSetId labels =
        builder_.InternTextLabels({{kCommLabel, Text(row.ChildOrNone(Kind::kProcess))},
                                   {kPidLabel, number(Kind::kProcess)},
                                   {kTidLabel, number(Kind::kThread)},
                                   {kCpuLabel, number(Kind::kCore)},
                                   {"thread", Text(row.ChildOrNone(Kind::kThread))},
                                   {kThreadStateLabel, state}});
    const Value* time = row.Child(Kind::kTime);
    const SampleId sample = builder_.Event(
        StackOfRow(row), labels, time != nullptr ? std::optional(time->number) : std::nullopt);
    builder_.Add(sample, 0, 1);
    builder_.Add(sample, 1, weight->number);
    return builder_.status();
  }

  StackId StackOfRow(const Element& row) {
    if (const Value* backtrace = row.Child(Kind::kBacktrace)) return backtrace->number;
    diagnostics_.Report(Code::kHiddenWeight, "samples with no backtrace are [not shown]");
    return builder_.Push(0, builder_.InternFrame({.name = kNotShown}));
  }

  absl::string_view Text(const Value& value) const { return builder_.profile().string(value.text); }

  Diagnostics& diagnostics_;
  ProfileBuilder builder_;

  std::vector<Element> open_;
  ChargedMap<int64_t, Value> values_;  // By id.

  std::string schema_;
  bool has_waiting_ = false;
};

Match Detect(absl::string_view head) {
  const std::string root = xml::RootElement(head);
  return root == "trace-query-result" || root == "trace-toc" ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  TableReader reader(context);
  RETURN_IF_ERROR(xml::Parse(input, reader, context.memory));
  return std::move(reader).Finish();
}

}  // namespace
}  // namespace profconv::xctrace

namespace profconv {

Format XctraceFormat() {
  return {.name = "xctrace",
          .description = "the XML that xctrace exports from a trace of Instruments",
          .input_extensions = {".xml"},
          .reader = DocumentReader{.detect = xctrace::Detect, .read = xctrace::Read}};
}

}  // namespace profconv
