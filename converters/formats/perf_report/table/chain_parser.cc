#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "converters/formats/perf_report/table/layout_parsers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {

bool ChainParser::IsMarked(absl::string_view line) const {
  const std::optional<Value> value = TakeValue(line);
  if (!value.has_value() ||
      (draft_.layout != Layout::kChains && draft_.table.layout != Layout::kChains))
    return false;
  return line.empty() ? draft_.table.flat
                      : absl::StrContains(line, ';') || (value->percent && IsFrameLike(line));
}

bool ChainParser::Add(const TableLine& line) {
  TreeLine parsed{.kind = TreeLine::kFrame,
                  .column = static_cast<uint32_t>(IndentOf(line.text)),
                  .name = TrimLeft(line.text)};
  const bool is_zero_frame =
      parsed.name == "0" && (in_flat_chain_ || chain_value_) && !line.after_blank;
  const std::optional<Value> value = is_zero_frame ? std::nullopt : TakeValue(parsed.name);
  if (value.has_value() && parsed.name.empty()) {  // Flat.
    chain_value_ = value;
    draft_.table.flat = true;
    in_flat_chain_ = false;
  } else if (value.has_value()) {  // Folded.
    const char separator = draft_.table.header.separator != 0 ? draft_.table.header.separator : ';';
    if (parsed.column > draft_.indent || FindLevel(parsed.name) != parsed.name.npos ||
        !IsFrameLike(parsed.name.substr(0, parsed.name.find(separator)))) {
      return false;
    }
    parsed.value = value;
    for (const absl::string_view name : absl::StrSplit(parsed.name, separator)) {
      parsed.name = name;
      draft_.AddNode(line, parsed, parsed.value.has_value() ? 0 : draft_.tree.size() - 1);
      parsed.value.reset();
    }
  } else {
    const bool placed = parsed.column >= draft_.indent + kTreeIndent || IsFrameLike(parsed.name);
    if (!placed || !(chain_value_.has_value() ||
                     (in_flat_chain_ && (!line.after_blank || draft_.double_spaced))))
      return false;
    draft_.double_spaced |= line.after_blank;
    parsed.value = std::exchange(chain_value_, std::nullopt);
    draft_.AddNode(line, parsed, parsed.value.has_value() ? 0 : draft_.tree.size() - 1);
    in_flat_chain_ = true;
  }
  draft_.layout = Layout::kChains;
  return true;
}

}  // namespace profconv::perf_report
