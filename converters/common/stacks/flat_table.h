// Reads a printed table that has a row for each function, with its self weight and perhaps its
// total.

#pragma once
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/common/lines/damage.h"
#include "converters/plugin/text_reader.h"

namespace profconv {

struct FlatRow {
  Frame frame;
  double self = 0;  // In the table's unit.
  std::optional<double> total;
};

// Certain if the titles of the columns follow within a few lines.
Match DetectByTitles(LineReader& lines, bool (*is_titles)(absl::string_view line));

// A format gives the lines their meaning. What the stated whole has beyond the rows is [not shown].
class FlatTableReader : public SectionReader {
 public:
  absl::Status Read(LineReader& lines, const Gap& gap) final;
  bool Continues(LineReader& lines, const Gap& gap) final;
  absl::StatusOr<Profile> Finish(const Gap& gap) final;

 protected:
  explicit FlatTableReader(const ReadContext& context)
      : context_(context), damage_(context.diagnostics), builder_(context.NewBuilder()) {}

  // Each gets a line without its indentation. The first says whether it is one of the header's.
  virtual bool ReadHeader(absl::string_view line) = 0;
  virtual std::optional<FlatRow> ParseRow(absl::string_view line) = 0;

  std::string type_name_ = "time";
  std::string unit_ = "nanoseconds";
  std::optional<double> whole_;

 private:
  struct KeptRow {
    StackId stack = 0;
    double self = 0;
    std::optional<double> total;
  };

  const ReadContext& context_;
  DamageLog damage_;
  ProfileBuilder builder_;
  std::vector<KeptRow> rows_;
};

}  // namespace profconv
