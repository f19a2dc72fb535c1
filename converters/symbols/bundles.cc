#include "converters/symbols/bundles.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/path.h"
#include "converters/base/status.h"
#include "converters/symbols/source_map.h"

namespace profconv::symbols {
namespace {

using Segment = SourceMap::Segment;

// V8 places a function at its parameters, and this much may stand between those and its name:
// nothing, "=", "=function" or "=async function".
constexpr int64_t kGapsAfterName[] = {0, 1, 9, 15};

struct BundledFunction {
  FunctionId id;
  int64_t line, column;  // From 0.
};

// The lines of a script, with one byte for each unit of UTF-16, so that columns are indexes.
std::vector<std::string> LinesOfScript(absl::string_view text) {
  std::vector<std::string> lines(text.empty() ? 0 : 1);
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (c == '\n') {
      lines.emplace_back();
    } else if (byte < 0x80 || byte >= 0xc0) {
      lines.back().append(byte >= 0xf0 ? 2 : 1, c);
    }
  }
  return lines;
}

// Whether a function can start at each place in the script, as it seldom could in another build.
bool FitsScript(absl::Span<const BundledFunction> functions,
                const std::vector<std::string>& lines) {
  const size_t fitting = absl::c_count_if(functions, [&](const BundledFunction& function) {
    if (function.line >= std::ssize(lines)) return false;
    const absl::string_view text = absl::ClippedSubstr(lines[function.line], function.column);
    const absl::string_view after_word =
        absl::ClippedSubstr(text, text.find_first_of(" ,.;:(){}[]=\"'"));
    return (function.line == 0 && function.column == 0) || absl::StartsWith(text, "(") ||
           absl::StartsWith(text, "async") || absl::StartsWith(text, "class") ||
           absl::StartsWith(absl::StripLeadingAsciiWhitespace(after_word), "=>");
  });
  return fitting * 10 >= functions.size() * 9;
}

// The segment of the function's name, or else that of its start. Null if the map has neither.
const Segment* SegmentOf(const BundledFunction& function, absl::string_view name,
                         const SourceMap& map, bool& is_name) {
  const absl::Span<const Segment> before = map.UpTo(function.line, function.column);
  for (const int64_t gap : kGapsAfterName) {
    const int64_t column = function.column - gap - std::ssize(name);
    const absl::Span<const Segment> found = map.UpTo(function.line, column);
    if (found.empty() || found.back().column != column || found.back().name < 0) continue;
    const auto is_other_name = [&](const Segment& segment) {
      return segment.name >= 0 && segment.column < function.column;
    };
    is_name = std::none_of(found.end(), before.end(), is_other_name);
    if (is_name) return &found.back();
  }
  return before.empty() || before.back().source < 0 ? nullptr : &before.back();
}

void RestoreFunction(const BundledFunction& bundled, const SourceMap& map, Profile& profile) {
  Function function = profile.function(bundled.id);
  const absl::string_view name = profile.string(function.name);
  bool is_name = false;
  const Segment* segment = SegmentOf(bundled, name, map, is_name);
  if (segment == nullptr) return;
  const std::string& file = map.sources()[segment->source];
  if (absl::StartsWith(name, "(anonymous")) {
    function.name = profile.AddString(
        absl::StrCat("(anonymous ", BaseName(file), ":", segment->source_line + 1, ")"));
  } else if (is_name) {
    function.name = profile.AddString(map.names()[segment->name]);
  }
  profile.SetFunction(bundled.id, {function.name, 0, profile.AddString(file),
                                   segment->source_line + 1, segment->source_column + 1});
}

// By the bundle's URL. pprof keeps a function's column only in its frames.
std::map<std::string, std::vector<BundledFunction>> FunctionsByBundle(const Profile& profile) {
  std::vector<int64_t> columns(profile.function_count());
  for (LocationId id = 1; id < profile.location_count(); ++id) {
    const Location frame = profile.location(id);
    const Function function = profile.function(frame.function);
    if (function.start_column > 0 || (frame.line == function.start_line && frame.column > 0))
      columns[frame.function] = function.start_column > 0 ? function.start_column : frame.column;
  }
  std::map<std::string, std::vector<BundledFunction>> bundles;
  for (FunctionId id = 1; id < columns.size(); ++id) {
    const Function function = profile.function(id);
    const absl::string_view url = profile.string(function.file);
    if (columns[id] > 0 && function.start_line > 0 && !url.empty())
      bundles[std::string(url.substr(0, url.find_first_of("?#")))].push_back(
          {id, function.start_line - 1, columns[id] - 1});
  }
  return bundles;
}

struct OfferedBundle {
  std::string path;  // Of the file that holds the map. Empty if none is offered.
  std::string map, script;
};

// The map is in a file of its own, or in a comment at the end of the bundle.
OfferedBundle FindBundle(const Host& host, const std::string& url) {
  if (const std::string path = host.OfferedFor(url + ".map"); !path.empty())
    return {path, host.ReadWhole(path),
            host.ReadWhole(std::string(absl::StripSuffix(path, ".map")))};
  OfferedBundle bundle{.path = host.OfferedFor(url)};
  if (!bundle.path.empty()) bundle.script = host.ReadWhole(bundle.path);
  absl::string_view link =
      absl::ClippedSubstr(bundle.script, bundle.script.rfind("\n//# sourceMappingURL=data:"));
  link = absl::ClippedSubstr(link, link.find(";base64,"));
  const bool has_map = absl::ConsumePrefix(&link, ";base64,") &&
                       absl::Base64Unescape(link.substr(0, link.find('\n')), &bundle.map);
  return has_map ? bundle : OfferedBundle();
}

}  // namespace

absl::Status ApplySourceMaps(const Host& host, Profile& profile, Diagnostics& diagnostics) {
  const StringId first_new = profile.string_count();
  for (const auto& [url, functions] : FunctionsByBundle(profile)) {
    const auto [path, text, script_text] = FindBundle(host, url);
    if (path.empty()) continue;
    Input input(MemorySource(text));
    MemoryBudget memory;
    memory.Grant(text.size());
    const absl::StatusOr<SourceMap> map = SourceMap::Read(input, memory);
    if (!map.ok())
      return InputError(absl::StrCat("the source map ", InFile(path, map.status()).message()));
    const std::vector<std::string> script = LinesOfScript(script_text);
    if (script.empty()) {
      diagnostics.Report(
          Code::kUnverifiedSymbols,
          "names may be another build's, since the bundle is not beside its source map", 0, path);
    } else if (!FitsScript(functions, script)) {
      diagnostics.Report(Code::kMissingSymbols,
                         "left out a source map whose bundle is not the one that was profiled", 0,
                         path);
      continue;
    }
    for (const BundledFunction& function : functions) RestoreFunction(function, *map, profile);
  }
  for (LocationId id = 1; id < profile.location_count(); ++id) {
    Location frame = profile.location(id);
    const Function function = profile.function(frame.function);
    if (function.file < first_new || frame.line == 0) continue;
    frame.line = function.start_line;
    frame.column = function.start_column;
    profile.SetLocation(id, frame);
  }
  return absl::OkStatus();
}

}  // namespace profconv::symbols
