#include "converters/common/v8/call_frame.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::v8 {
namespace {

// A line or column, counted from 1, or 0 for none. `first` is the number that the file starts at.
int64_t FromOne(const json::Value& position, int64_t first) {
  const int64_t number = position.Integer().value_or(-1);
  return number >= first && number < INT64_MAX ? number - first + 1 : 0;
}

// Viewers that go by name would take all anonymous functions for one, so each gets its place.
std::string AnonymousName(absl::string_view url, int64_t line) {
  if (url.empty()) return "(anonymous)";
  return absl::StrCat("(anonymous ", url.substr(url.rfind('/') + 1), ":", line, ")");
}

}  // namespace

absl::StatusOr<LocationId> InternFrameOf(const json::Value& node, ProfileBuilder& builder) {
  const json::Value call_frame = node["callFrame"];
  const auto [function_name, script, line_number, column_number] =
      (call_frame.present() ? call_frame : node)
          .Members("functionName", "url", "lineNumber", "columnNumber");
  const std::optional<absl::string_view> name = function_name.String();
  if (!name.has_value()) return InputError(" has no callFrame.functionName");
  const absl::string_view url = script.String().value_or("");
  if (*name == "(root)" && url.empty()) return 0;

  // Lines and columns count from 0 in a callFrame, and from 1 in the older nodes.
  const int64_t first = call_frame.present() ? 0 : 1;
  const int64_t line = FromOne(line_number, first);
  Function function{.name = name->empty() ? builder.InternString(AnonymousName(url, line))
                                          : builder.InternString(*name)};
  function.file = builder.InternString(url);
  function.start_line = line;
  function.start_column = FromOne(column_number, first);
  Location location;
  if (builder.detail().sources) location = {.line = line, .column = function.start_column};
  location.function = builder.InternFunction(function);
  return builder.InternLocation(location);
}

absl::Status WalkTree(const json::Value& head,
                      absl::FunctionRef<absl::StatusOr<int64_t>(const json::Value& node,
                                                                std::optional<int64_t> parent)>
                          visit) {
  std::vector<std::pair<json::Value, std::optional<int64_t>>> waiting = {{head, std::nullopt}};
  for (int64_t count = 1; !waiting.empty(); ++count) {
    const auto [node, parent] = waiting.back();
    waiting.pop_back();
    const absl::StatusOr<int64_t> number = visit(node, parent);
    if (!number.ok())
      return InputError(absl::StrCat("head: node number ", count, number.status().message()));
    const std::vector<json::Value> children = node["children"].Items();
    for (auto child = children.rbegin(); child != children.rend(); ++child)
      waiting.emplace_back(*child, *number);
  }
  return absl::OkStatus();
}

}  // namespace profconv::v8
