// The line of a header that names the columns.

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/formats/perf_report/syntax/header.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

constexpr size_t kMaxTitlesBytes = 8192;

struct KnownTitle {
  absl::string_view words;
  Role role;
};

// "Symbol size" must come before "Symbol", since the first match wins. Titles of several words are
// listed so that they can be found when a paste has collapsed the blanks between columns.
constexpr KnownTitle kKnownTitles[] = {
    {"Children", Role::kChildren},
    {"Self", Role::kSelf},
    {"Overhead", Role::kSelf},
    {"pcnt", Role::kSelf},
    {"Samples", Role::kSamples},
    {"Period", Role::kPeriod},
    {"samples", Role::kOtherNumber},
    {"Latency", Role::kOtherNumber},
    {"sys", Role::kOtherNumber},
    {"usr", Role::kOtherNumber},
    {"us", Role::kOtherNumber},
    {"guest us", Role::kOtherNumber},
    {"weight", Role::kOtherNumber},
    {"Weight1", Role::kOtherNumber},
    {"Weight2", Role::kOtherNumber},
    {"Weight3", Role::kOtherNumber},

    {"guest sys", Role::kOtherNumber},
    {"guest usr", Role::kOtherNumber},
    {"Command: Pid", Role::kThread},
    {"Pid:Command", Role::kThread},
    {"Tgid:Command", Role::kThread},
    {"Command", Role::kComm},
    {"CPU", Role::kCpu},
    {"Shared Object", Role::kBinary},
    {"Source Shared Object", Role::kBinary},
    {"DSO size", Role::kOtherKey},
    {"DSO", Role::kBinary},
    {"Symbol size", Role::kOtherKey},
    {"Symbol Offset", Role::kOtherSymbol},
    {"Symbol", Role::kSymbol},
    {"Source Symbol", Role::kSymbol},
    {"function", Role::kSymbol},
    {"kernel function", Role::kSymbol},
    {"Code Symbol", Role::kOtherSymbol},
    {"Target Symbol", Role::kOtherSymbol},
    {"Data Symbol", Role::kOtherSymbol},
    {"Data Physical Address", Role::kOtherSymbol},
    {"Data Cacheline", Role::kOtherSymbol},
    {"Target Shared Object", Role::kOtherKey},
    {"Data Object", Role::kOtherKey},
    {"Source File", Role::kOtherKey},
    {"Trace output", Role::kOtherKey},
    {"Local Weight", Role::kOtherKey},
    {"Memory access", Role::kOtherKey},
    {"TLB access", Role::kOtherKey},
    {"Local INSTR Latency", Role::kOtherKey},
    {"Basic Block Cycles", Role::kOtherKey},
    {"Parent symbol", Role::kOtherKey},
    {"From Source:Line", Role::kOtherKey},
    {"To Source:Line", Role::kOtherKey},
    {"Source Address", Role::kOtherKey},
    {"Target Address", Role::kOtherKey},
    {"Branch Mispredicted", Role::kOtherKey},
    {"Branch in transaction", Role::kOtherKey},
    {"Transaction abort", Role::kOtherKey},
    {"INSTR Latency", Role::kOtherKey},
    {"Local Pipeline Stage Cycle", Role::kOtherKey},
    {"Pipeline Stage Cycle", Role::kOtherKey},
    {"Data Page Size", Role::kOtherKey},
    {"Code Page Size", Role::kOtherKey},
    {"Data Type Offset", Role::kOtherKey},
    {"Data Type Cacheline", Role::kOtherKey},
    {"Data Type", Role::kOtherKey},
    {"cgroup id (dev/inode)", Role::kOtherKey},

    {"IPC", Role::kOtherKey},
    {"[IPC Coverage]", Role::kOtherKey},
};

// For each letter, a bit for each letter that stands second in a known title that it starts, and
// the same for those that stand third.
constexpr std::array<std::array<uint64_t, 2>, 256> kTitleStarts = [] {
  std::array<std::array<uint64_t, 2>, 256> starts{};
  for (const KnownTitle& known : kKnownTitles) {
    auto& [seconds, thirds] = starts[static_cast<uint8_t>(known.words[0])];
    seconds |= uint64_t{1} << (known.words[1] & 63);
    thirds |= known.words.size() > 2 ? uint64_t{1} << (known.words[2] & 63) : UINT64_MAX;
  }
  return starts;
}();

const KnownTitle* TakeKnownTitle(absl::string_view& text) {
  for (const KnownTitle& known : kKnownTitles) {
    absl::string_view rest = text;
    absl::string_view words = known.words;
    while (!words.empty() && FirstWord(rest) == FirstWord(words)) {
      TakeWord(rest);
      TakeWord(words);
    }
    if (!words.empty()) continue;
    text = rest;
    return &known;
  }
  return nullptr;
}

// If `padded`, columns are two blanks apart, so a single blank is inside a title.
void AddTitles(absl::string_view text, bool padded, Header& header) {
  bool after_unknown = false;
  while (!TrimLeft(text).empty()) {
    const bool adjoins = padded && after_unknown && !absl::StartsWith(text, "  ");
    if (const KnownTitle* known = adjoins ? nullptr : TakeKnownTitle(text)) {
      header.columns.push_back({known->role, std::string(known->words)});
      after_unknown = false;
    } else if (const absl::string_view word = TakeWord(text); word == "/") {
      header.hierarchy = true;
      after_unknown = false;
    } else if (adjoins) {
      absl::StrAppend(&header.columns.back().title, " ", word);
    } else {
      header.columns.push_back({Role::kOtherKey, std::string(word)});
      after_unknown = true;
    }
  }
}

// With -t, the first title is followed by the separator.
char SeparatorOf(absl::string_view titles) {
  for (const char c : titles) {
    if (absl::ascii_ispunct(c) && !absl::StrContains(":/[]_()", c)) return c;
  }
  return 0;
}

size_t CountOf(Role role, const Header& header) {
  return std::count_if(header.columns.begin(), header.columns.end(),
                       [&](const Column& column) { return column.role == role; });
}

// Some columns stand in for Overhead or Symbol where a table lacks those.
void ChooseStandIns(Header& header) {
  std::vector<Column>& columns = header.columns;
  for (auto column = columns.rbegin(); column != columns.rend(); ++column) {
    if (column->title == "Symbol Offset" && !header.Has(Role::kSymbol))
      column->role = Role::kSymbol;
    if (column->title != "Latency" || header.Has(Role::kPeriod) || header.Has(Role::kChildren))
      continue;
    // Both Latency columns have the same title. The one for Children comes first.
    if (!header.Has(Role::kSelf) || header.wall_clock) {
      column->role = header.wall_clock ? Role::kChildren : Role::kSelf;
      header.wall_clock = true;
    }
  }
  for (Column& column : columns) header.bare_symbols |= absl::EndsWith(column.title, "function");
  // In a hierarchy, "IPC [IPC Coverage]" is one level.
  if (header.hierarchy)
    std::erase_if(columns, [](const Column& column) { return column.title == "[IPC Coverage]"; });
}

}  // namespace

bool Header::Has(Role role) const { return CountOf(role, *this) > 0; }

void ParseTitles(absl::string_view text, Header& header) {
  header.columns.clear();
  header.wall_clock = header.bare_symbols = false;
  // A hierarchy joins the keys of one level with "+".
  header.separator = absl::StrContains(text, " / ") ? '\0' : SeparatorOf(text);
  if (header.separator == 0) {
    AddTitles(text, absl::StrContains(text, "  "), header);
  } else {
    for (const absl::string_view title : absl::StrSplit(text, header.separator))
      AddTitles(Trim(title), true, header);
  }
  ChooseStandIns(header);
  if (absl::StrContains(text, "Baseline")) {
    header.unsupported = "this is the output of perf diff; give both reports to `profconv diff`";
  } else if (CountOf(Role::kSelf, header) > 1 && CountOf(Role::kSymbol, header) > 1) {
    header.unsupported = "two tables stand side by side; cut them apart";
  } else if (header.Has(Role::kChildren) && !header.Has(Role::kSelf)) {
    header.unsupported = "the table has a Children column but no Self, so its rows overlap";
  }
}

bool MayBeTitles(absl::string_view line) {
  // "Baseline" passes for "Basic Block Cycles".
  if (line.size() < 3) return false;
  const auto& [seconds, thirds] = kTitleStarts[static_cast<uint8_t>(line[0])];
  return IsLetter(line[0]) && (seconds >> (line[1] & 63) & thirds >> (line[2] & 63) & 1) != 0;
}

bool ContinuesTitles(absl::string_view titles, absl::string_view rest) {
  const auto count_unknown = [](absl::string_view text) {
    int unknown = 0;
    for (text = WithoutHash(text); !TrimLeft(text).empty();) {
      if (TakeKnownTitle(text) == nullptr && TakeWord(text) != "/") ++unknown;
    }
    return unknown;
  };
  return count_unknown(absl::StrCat(titles, " ", rest)) <= count_unknown(titles);
}

bool IsTitles(absl::string_view line) {
  line = WithoutHash(line);
  if (!MayBeTitles(line) || line.size() > kMaxTitlesBytes) return false;
  const auto starts = [&](const KnownTitle& known) {
    return known.words[0] == line[0] && absl::StartsWith(line, known.words);
  };
  if (!absl::StartsWith(line, "Baseline") &&
      std::none_of(std::begin(kKnownTitles), std::end(kKnownTitles), starts))
    return false;
  Header header;
  ParseTitles(line, header);
  const auto is_known_key = [](const Column& column) {
    return (!IsNumber(column.role) && column.role != Role::kOtherKey) ||
           absl::StartsWith(column.title, "Source") || column.title == "Trace output";
  };
  const bool has_key = std::any_of(header.columns.begin(), header.columns.end(), is_known_key);
  const bool has_share =
      header.Has(Role::kSelf) || header.Has(Role::kChildren) || absl::StartsWith(line, "Baseline");
  // A sentence may start with "Overhead" too, but its other words are in lower case.
  const auto in_lower_case = [](const Column& column) {
    return column.role == Role::kOtherKey && absl::ascii_islower(column.title[0]);
  };
  const bool wordy = std::any_of(header.columns.begin(), header.columns.end(), in_lower_case);
  if (has_share)
    return header.columns.size() > 1 && (has_key || !wordy || absl::StrContains(line, "  "));
  return has_key && !wordy && (header.Has(Role::kSamples) || header.Has(Role::kPeriod));
}

}  // namespace profconv::perf_report
