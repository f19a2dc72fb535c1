#include "converters/formats/jfr/stacks.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/symbols/demangle.h"

namespace profconv::jfr {
namespace {

// async-profiler records frames that are not Java's as methods with these descriptors, whose class
// is the library.
constexpr absl::string_view kNativeDescriptor = "()L;";
constexpr absl::string_view kKernelDescriptor = "(Lk;)L;";

}  // namespace

std::string ChunkStacks::NameOfClass(const Constant& java_class) const {
  std::string name = chunk_.Text(chunk_.Member(java_class, "name"));
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

LocationId ChunkStacks::InternMethod(const Constant& method, int64_t line) {
  const std::string name = chunk_.Text(chunk_.Member(method, "name"));
  if (name.empty()) return builder_.InternFrame({.name = kUnknown});
  const Constant owner = chunk_.Member(method, "type");
  const std::string descriptor = chunk_.Text(chunk_.Member(method, "descriptor"));
  if (descriptor == kNativeDescriptor || descriptor == kKernelDescriptor) {
    const uint32_t marks = descriptor == kKernelDescriptor ? ir::KERNEL : ir::NO_MARK;
    return builder_.InternFrame(
        {.name = name, .binary = chunk_.Text(chunk_.Member(owner, "name")), .marks = marks});
  }
  const std::string java_class = NameOfClass(owner);
  const std::string symbol =
      java_class.empty()
          ? ""
          : symbols::DemangleJava(absl::StrCat("L", java_class, ";", name, descriptor));
  return builder_.InternFrame(
      {.name = absl::StrCat(java_class, java_class.empty() ? "" : ".", name),
       .line = line,
       .symbol = symbol});
}

void ChunkStacks::ReadFrames(Constant frames) {
  frames_.clear();
  const int method_field = frames.type != nullptr ? frames.type->Find("method") : -1;
  if (method_field < 0) return;
  const std::vector<Field>& fields = frames.type->fields;
  const int line_field = builder_.detail().sources ? frames.type->Find("lineNumber") : -1;
  // One frame past the limit is enough for the profile to be refused.
  size_t count = std::min(frames.bytes.Count(), kMaxStackFrames + 1);
  for (; count > 0 && frames.bytes.ok() && builder_.status().ok(); --count) {
    uint64_t method = 0;
    int64_t line = 0;
    for (int i = 0; i < std::ssize(fields); ++i) {
      if (!fields[i].is_varint()) {
        SkipField(fields[i], frames.bytes);
        continue;
      }
      const uint64_t value = frames.bytes.Varint();
      if (i == method_field) method = value;
      if (i == line_field) line = std::max(static_cast<int32_t>(value), 0);
    }
    LocationId& location = locations_[{method, line}];
    if (location == 0)
      location = InternMethod(chunk_.Lookup(fields[method_field].type, method), line);
    frames_.push_back(location);
  }
}

std::optional<StackId> ChunkStacks::ReadStack(const Type* type, uint64_t key) {
  const Constant trace = chunk_.Lookup(type, key);
  if (trace.type == nullptr) return std::nullopt;
  ReadFrames(chunk_.Member(trace, "frames"));
  StackId stack = 0;
  if (chunk_.Member(trace, "truncated").bytes.Byte() != 0)
    stack = builder_.Push(stack, builder_.InternFrame({.name = kNotShown}));
  for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame)
    stack = builder_.Push(stack, *frame);
  return stacks_[key] = stack;
}

LabelSetId ChunkStacks::LabelsOf(const Constant& thread, const Constant& state,
                                 const Constant& java_class) {
  std::string name = chunk_.Text(chunk_.Member(thread, "javaName"));
  if (name.empty()) name = chunk_.Text(chunk_.Member(thread, "osName"));
  // A virtual thread has no id in the system.
  const uint64_t tid = chunk_.Member(thread, "osThreadId").bytes.Varint();
  // The JDK samples only running threads, so their state would say nothing.
  std::string state_name = chunk_.Text(state);
  if (state_name == "STATE_RUNNABLE" || state_name == "STATE_DEFAULT") state_name.clear();
  return builder_.InternTextLabels({{kCommLabel, name},
                                    {kTidLabel, tid != 0 ? absl::StrCat(tid) : ""},
                                    {"state", state_name},
                                    {"class", NameOfClass(java_class)}});
}

}  // namespace profconv::jfr
