#include "converters/symbols/source_map.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/json/stream.h"

namespace profconv::symbols {
namespace {

// A number in base64, five bits at a time from the lowest. Its lowest bit is the sign.
std::optional<int64_t> TakeVlq(absl::string_view& text) {
  constexpr absl::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  int64_t bits = 0;
  for (int shift = 0; shift <= 30 && !text.empty(); shift += 5) {
    const size_t digit = kDigits.find(text[0]);
    if (digit == kDigits.npos) break;
    text.remove_prefix(1);
    bits |= static_cast<int64_t>(digit & 31) << shift;
    if (digit < 32) return (bits & 1) != 0 ? -(bits >> 1) : bits >> 1;
  }
  return std::nullopt;
}

// "src/a.ts" for "../src/a.ts" and for "webpack://shop/./src/a.ts".
std::string PlainSourcePath(absl::string_view path) {
  if (absl::ConsumePrefix(&path, "webpack://")) path.remove_prefix(path.find('/') + 1);
  while (absl::ConsumePrefix(&path, "./") || absl::ConsumePrefix(&path, "../")) {
  }
  return std::string(path);
}

bool IsEarlierSegment(const SourceMap::Segment& a, const SourceMap::Segment& b) {
  return std::tie(a.line, a.column) < std::tie(b.line, b.column);
}

}  // namespace

absl::StatusOr<SourceMap> SourceMap::Read(Input& input, MemoryBudget& memory) {
  json::Stream stream(input, memory);
  SourceMap map;
  json::Document mappings;
  RETURN_IF_ERROR(stream.ForEachMember([&](absl::string_view key) {
    if (key == "mappings") return stream.Take(mappings);
    if (key != "sources" && key != "names") return absl::OkStatus();
    std::vector<std::string>& list = key == "names" ? map.names_ : map.sources_;
    return stream.ForEachItem(key, [&](const json::Value& item) {
      list.push_back(item.Text());
      return absl::OkStatus();
    });
  }));
  for (std::string& path : map.sources_) path = PlainSourcePath(path);
  const std::optional<absl::string_view> text = mappings.root().String();
  if (!text.has_value()) return InputError("it has no mappings");
  RETURN_IF_ERROR(map.Decode(*text));
  return map;
}

// Each number is the difference from that of the segment before.
absl::Status SourceMap::Decode(absl::string_view mappings) {
  Segment last{.source = 0, .name = 0};
  for (const absl::string_view line : absl::StrSplit(mappings, ';')) {
    last.column = 0;
    for (absl::string_view text : absl::StrSplit(line, ',', absl::SkipEmpty())) {
      int fields = 0;
      for (int64_t* field :
           {&last.column, &last.source, &last.source_line, &last.source_column, &last.name}) {
        if (text.empty()) break;
        const std::optional<int64_t> step = TakeVlq(text);
        if (!step.has_value() || (*field += *step) < 0 || *field > INT32_MAX)
          return InputError("its mappings are damaged");
        ++fields;
      }
      Segment& segment = segments_.emplace_back(last);
      if (fields < 4) segment.source = -1;
      if (fields < 5) segment.name = -1;
      if (segment.source >= std::ssize(sources_) || segment.name >= std::ssize(names_))
        return InputError("its mappings refer to a source or a name that it lacks");
    }
    ++last.line;
  }
  std::stable_sort(segments_.begin(), segments_.end(), IsEarlierSegment);
  return absl::OkStatus();
}

absl::Span<const SourceMap::Segment> SourceMap::UpTo(int64_t line, int64_t column) const {
  const auto first =
      std::lower_bound(segments_.begin(), segments_.end(), Segment{line, 0}, IsEarlierSegment);
  const auto end =
      std::upper_bound(first, segments_.end(), Segment{line, column}, IsEarlierSegment);
  return absl::MakeSpan(segments_).subspan(first - segments_.begin(), end - first);
}

}  // namespace profconv::symbols
