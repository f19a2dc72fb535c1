#include "converters/common/stacks/flat_table.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/text/words.h"

namespace profconv {

Match DetectByTitles(LineReader& lines, bool (*is_titles)(absl::string_view line)) {
  const auto role_of = [&](absl::string_view line) {
    return is_titles(line) ? LineRole::kResumes : LineRole::kStray;
  };
  return FindResumption(lines, 0, role_of).has_value() ? Match::kCertain : Match::kNo;
}

absl::Status FlatTableReader::Read(LineReader& lines, const Gap& gap) {
  const Line& line = *lines.Peek();
  if (!rows_.empty()) damage_.SkipLines(gap);
  if (const std::optional<FlatRow> row = ParseRow(TrimLeft(line.text))) {
    rows_.push_back({builder_.Push(0, builder_.InternFrame(row->frame)), row->self, row->total});
  } else {
    ReadHeader(TrimLeft(line.text));
  }
  lines.Advance();
  return absl::OkStatus();
}

bool FlatTableReader::Continues(LineReader& lines, const Gap& gap) {
  if (std::cmp_greater(gap.other_lines, kMaxStrayLines)) return false;
  const absl::string_view line = TrimLeft(lines.Text());
  return rows_.empty() ? ParseRow(line).has_value() || ReadHeader(line)
                       : !gap.has_boundary && ParseRow(line).has_value();
}

absl::StatusOr<Profile> FlatTableReader::Finish(const Gap& /*gap*/) {
  if (rows_.empty()) return Profile();
  const auto stored = [](double weight) {
    return std::llround(std::clamp(weight, -0x1p62, 0x1p62));
  };
  const int total = rows_[0].total.has_value()
                        ? builder_.AddSampleType(kTotalColumnType, unit_, ir::SampleType::INCLUSIVE)
                        : -1;
  const int self = builder_.AddSampleType(type_name_, unit_);
  double sum = 0;
  for (const KeptRow& row : rows_) {
    builder_.Add(builder_.Sample(row.stack), self, stored(row.self));
    if (total >= 0) builder_.Add(builder_.Sample(row.stack), total, stored(row.total.value_or(0)));
    sum += row.self;
  }
  // The figures are rounded, so a small excess says nothing.
  if (const double rest = whole_.value_or(sum) - sum; stored(rest) > 0) {
    context_.diagnostics.Report(Code::kHiddenWeight,
                                "functions that the table leaves out are [not shown]");
    builder_.Add(builder_.Sample(builder_.Push(0, builder_.InternFrame({.name = kNotShown}))), self,
                 stored(rest));
  } else if (-rest > sum / 20) {
    context_.diagnostics.Report(Code::kSumMismatch,
                                "the rows add up to more than the table's total");
  }
  return std::move(builder_).Finish();
}

}  // namespace profconv
