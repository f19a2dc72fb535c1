#include "converters/formats/perf_report/table/row_keys.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "converters/common/perf/names.h"
#include "converters/model/profile.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

void SetLabel(absl::string_view key, absl::string_view text, PrintedEntry& entry) {
  const auto has_key = [&](const auto& label) { return label.first == key; };
  std::erase_if(entry.keys.labels, has_key);
  if (!text.empty()) entry.keys.labels.emplace_back(key, text);
}

// "12:my worker", or before 3.15 "my worker: 12".
void SetThread(absl::string_view cell, const Column& column, PrintedEntry& entry) {
  const bool id_first = column.title != "Command: Pid";
  const size_t colon = id_first ? cell.find(':') : cell.rfind(':');
  if (colon == cell.npos) return SetLabel(kCommLabel, cell, entry);
  const absl::string_view before = Trim(cell.substr(0, colon));
  const absl::string_view after = Trim(cell.substr(colon + 1));
  SetLabel(kCommLabel, id_first ? after : before, entry);
  SetLabel(column.title == "Tgid:Command" ? kPidLabel : kTidLabel, id_first ? before : after,
           entry);
}

void SetKey(absl::string_view cell, const Column& column, PrintedEntry& entry) {
  if (cell.empty() || cell == "-") return;
  if (column.role == Role::kComm) {
    SetLabel(kCommLabel, cell, entry);
  } else if (column.role == Role::kThread) {
    SetThread(cell, column, entry);
  } else if (column.role == Role::kCpu) {
    if (const std::optional<int64_t> cpu = ParseCount(cell))
      SetLabel(kCpuLabel, absl::StrCat(*cpu), entry);
  } else if (column.role == Role::kBinary) {
    entry.keys.binary = std::string(cell);
  } else if (!IsNumber(column.role)) {
    const std::string key = absl::StrReplaceAll(absl::AsciiStrToLower(column.title),
                                                {{" ", "_"}, {":", "_"}, {"[", ""}, {"]", ""}});
    SetLabel(key, column.role == Role::kOtherSymbol ? ParseSymbol(cell).name : cell, entry);
  }
}

}  // namespace

size_t FrameColumn(const Header& header) {
  const auto merit = [](const Column& column) {
    if (column.role == Role::kSymbol) return 5;
    if (column.title == "Source:Line" || column.title == "Trace output") return 4;
    if (column.title == "Source File") return 3;
    return column.role == Role::kBinary ? 2 : IsNumber(column.role) ? 0 : 1;
  };
  size_t best = 0;
  for (size_t i = 1; i < header.columns.size(); ++i) {
    const int gain = merit(header.columns[i]) - merit(header.columns[best]);
    if (gain > 0 || (gain == 0 && header.columns[i].role != Role::kSymbol)) best = i;
  }
  return best;
}

void SetKeys(const Row& row, size_t frame_column, bool clipped, PrintedTable& table,
             PrintedEntry& entry) {
  const Header& header = table.header;
  SetLabel(kCommLabel, header.comm, entry);
  for (size_t i = 0; i < row.cells.size(); ++i) {
    if (header.columns[i].role != Role::kSymbol) SetKey(row.cells[i], header.columns[i], entry);
  }
  const absl::string_view cell = row.cells[frame_column];
  if (!header.Has(Role::kSymbol)) {
    entry.symbol = table.names.Intern(header.symbol.empty() ? cell : header.symbol);
    return;
  }
  Symbol symbol = ParseSymbol(cell);
  if (header.columns[frame_column].title == "Symbol Offset")
    symbol.name = perf::WithoutOffset(symbol.name);
  // Before 3.4 an address had no "0x", and was padded instead.
  const bool bare_address = IsHex(symbol.name) &&
                            (IsDigit(symbol.name[0]) || absl::StrContains(cell, "  ")) &&
                            !header.written_by_profconv;
  entry.symbol = cell.empty() ? kHidden
                              : table.names.Intern(bare_address && symbol.name != "0"
                                                       ? absl::StrCat("0x", symbol.name)
                                                       : symbol.name);
  entry.keys.kernel = symbol.kernel;
  if (clipped && frame_column + 1 == row.cells.size())
    table.names[entry.symbol].marks |= ir::CLIPPED;
}

void MoveCommandsFromBinaries(PrintedTable& table) {
  if (!table.header.inferred || table.header.Has(Role::kComm)) return;
  const auto is_no_binary = [](const PrintedEntry& entry) {
    return entry.keys.kernel && !entry.keys.binary.empty() && entry.keys.binary[0] != '[' &&
           !absl::StrContains(entry.keys.binary, "vmlinux") &&
           !absl::StrContains(entry.keys.binary, ".ko");
  };
  if (std::none_of(table.entries.begin(), table.entries.end(), is_no_binary)) return;
  for (PrintedEntry& entry : table.entries)
    SetLabel(kCommLabel, std::exchange(entry.keys.binary, ""), entry);
}

}  // namespace profconv::perf_report
