// Reads the lines below a heading into a Listing.

#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "converters/base/diagnostics.h"
#include "converters/common/lines/damage.h"
#include "converters/formats/perf_annotate/functions.h"
#include "converters/formats/perf_annotate/heading.h"
#include "converters/text/line_reader.h"

namespace profconv::perf_annotate {

class ListingParser {
 public:
  ListingParser(Heading heading, DamageLog& damage, Diagnostics& diagnostics);

  // Reads from the current line on, as far as the lines belong to the listing.
  void Read(LineReader& lines);
  // Whether the listing goes on at the current line, after other text. It only peeks.
  bool ResumesAt(LineReader& lines) const;

  const Listing& listing() const { return listing_; }
  Listing Finish() && { return std::move(listing_); }

 private:
  size_t ReadStdioLine(LineReader& lines);
  std::optional<size_t> FindStdio2Line(LineReader& lines);
  bool StartsAnotherExcerpt(LineReader& lines, size_t ahead) const;
  bool IsStray(absl::string_view text) const;
  void PassSourceLine(LineReader& lines);
  void ReadBareLine(const Line& line);
  void ReadRemark(absl::string_view line);
  void AddRow(Row row, const Line& line);

  DamageLog& damage_;
  Diagnostics& diagnostics_;
  Listing listing_;
  Source source_;  // Of the instructions that follow.
  // Of a bare listing.
  BareColumns columns_;
  bool has_bars_ = false;
  bool lost_indent_ = false;
  double percent_ = 0;  // Of the rows so far.
  std::optional<uint64_t> last_offset_;
};

}  // namespace profconv::perf_annotate
