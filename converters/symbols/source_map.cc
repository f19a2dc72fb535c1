#include "converters/symbols/source_map.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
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
  RETURN_IF_ERROR(map.ReadObject(stream, /*may_have_sections=*/true));
  std::stable_sort(map.segments_.begin(), map.segments_.end(), IsEarlierSegment);
  return map;
}

// NOLINTBEGIN(misc-no-recursion): a section has no sections.
absl::Status SourceMap::ReadObject(json::Stream& stream, bool may_have_sections) {
  json::Document mappings;
  SourceMap own;
  bool has_sections = false;
  RETURN_IF_ERROR(stream.ForEachMember([&](absl::string_view key) {
    if (key == "mappings") return stream.Take(mappings);
    if (key == "sections" && may_have_sections) {
      has_sections = true;
      return stream.ForEachLargeItem(key, [&] { return ReadSection(stream); });
    }
    if (key != "sources" && key != "names") return absl::OkStatus();
    return stream.ForEachItem(key, [&](const json::Value& item) {
      key == "names" ? own.names_.push_back(item.Text())
                     : own.sources_.push_back(PlainSourcePath(item.Text()));
      return absl::OkStatus();
    });
  }));
  if (has_sections) return absl::OkStatus();
  const std::optional<absl::string_view> text = mappings.root().String();
  if (!text.has_value()) return InputError("it has no mappings");
  RETURN_IF_ERROR(own.Decode(*text));
  *this = std::move(own);
  return absl::OkStatus();
}

// A section is the map of a part of the bundle, and says where that part starts.
absl::Status SourceMap::ReadSection(json::Stream& stream) {
  json::Document offset;
  SourceMap part;
  RETURN_IF_ERROR(stream.ForEachMember([&](absl::string_view key) {
    if (key == "offset") return stream.Take(offset);
    return key == "map" ? part.ReadObject(stream, /*may_have_sections=*/false) : absl::OkStatus();
  }));
  const int64_t line = offset.root()["line"].Integer().value_or(-1);
  const int64_t column = offset.root()["column"].Integer().value_or(-1);
  if (std::min(line, column) < 0 || std::max(line, column) > INT32_MAX)
    return InputError(".offset is no place");
  for (Segment segment : part.segments_) {
    segment.column += segment.line == 0 ? column : 0;
    segment.line += line;
    segment.source += segment.source >= 0 ? std::ssize(sources_) : 0;
    segment.name += segment.name >= 0 ? std::ssize(names_) : 0;
    segments_.push_back(segment);
  }
  sources_.insert(sources_.end(), part.sources_.begin(), part.sources_.end());
  names_.insert(names_.end(), part.names_.begin(), part.names_.end());
  return absl::OkStatus();
}
// NOLINTEND(misc-no-recursion)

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
