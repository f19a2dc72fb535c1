// A row for each sample, or for each stack where the source has only sums.
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/formats/csv/cell.h"
#include "converters/model/threads.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::csv {
namespace {

// No two columns get one name. `more` is added to a name that is taken.
class Headings {
 public:
  std::string Unique(absl::string_view name, absl::string_view more) {
    std::string heading(name);
    while (!taken_.insert(absl::AsciiStrToLower(heading)).second)
      absl::StrAppend(&heading, "_", more);
    return TextCell(heading);
  }

 private:
  absl::flat_hash_set<std::string> taken_{"",     "time",   "function", "file",
                                          "line", "binary", "stack"};
};

// The cells of each label set, each followed by a comma.
std::vector<std::string> CellsOfLabels(const Profile& profile,
                                       const std::set<absl::string_view>& keys) {
  std::vector<std::string> cells(profile.label_set_count());
  for (LabelSetId id = 0; id < cells.size(); ++id) {
    for (const absl::string_view key : keys) {
      const std::string text = profile.LabelText(id, key);
      absl::StrAppend(&cells[id], IsDigits(absl::StripPrefix(text, "-")) ? text : TextCell(text),
                      ",");
    }
  }
  return cells;
}

absl::Status WriteSamples(const Profile& profile, const WriteContext& /*context*/, Output& out) {
  constexpr size_t kRowsInRun = 512;
  std::set<absl::string_view> keys;
  for (const StringId key : profile.data().label_sets().key()) keys.insert(profile.string(key));
  if (keys.size() > kMaxLabels)
    return InputError(absl::StrCat("the samples have more than ", kMaxLabels, " kinds of label"));
  Headings headings;
  out.Write("time,");
  for (const absl::string_view key : keys) out.Write(headings.Unique(key, "label"), ",");
  for (int type = 0; type < profile.type_count(); ++type)
    out.Write(headings.Unique(profile.type_name(type), profile.type_unit(type)), ",");
  out.Write("function,file,line,binary,stack\n");

  const std::vector<std::string> labels = CellsOfLabels(profile, keys);
  std::vector<std::string> names(profile.location_count());
  for (LocationId id = 1; id < names.size(); ++id)
    names[id] = absl::StrReplaceAll(profile.FrameName(id), {{";", "\\x3b"}});
  const std::vector<SampleId> samples = SamplesInTimeOrder(profile);
  out.WriteInParallel(
      samples.size(), kRowsInRun,
      [&, frames = std::vector<LocationId>()](size_t row, std::string& bytes) mutable {
        const SampleId sample = samples[row];
        absl::StrAppend(
            &bytes, profile.has_times() ? FormatValue(profile.time_of(sample), /*decimals=*/9) : "",
            ",", labels[profile.labels_of(sample)]);
        for (int type = 0; type < profile.type_count(); ++type)
          absl::StrAppend(
              &bytes, FormatValue(profile.value(sample, type), profile.type(type).decimals()), ",");
        profile.Unwind(profile.stack_of(sample), frames);
        if (frames.empty()) {
          bytes += ",,,,\n";
          return;
        }
        const Location leaf = profile.location(frames[0]);
        const std::string stack =
            absl::StrJoin(frames.rbegin(), frames.rend(), ";",
                          [&](std::string* text, LocationId id) { *text += names[id]; });
        absl::StrAppend(&bytes, TextCell(profile.FrameName(frames[0])), ",",
                        TextCell(profile.string(profile.function(leaf.function).file)), ",",
                        leaf.line > 0 ? absl::StrCat(leaf.line) : "", ",",
                        TextCell(profile.BinaryOf(frames[0])), ",", TextCell(stack), "\n");
      });
  return absl::OkStatus();
}

}  // namespace

}  // namespace profconv::csv

namespace profconv {

Format SamplesCsvFormat() {
  return {.name = "samples-csv",
          .description = "a row for each sample, for DuckDB, pandas and Spark",
          .writer = Writer{
              .needs =
                  {.order = true, .binaries = true, .sources = true, .threads = true, .cpus = true},
              .keeps = {.callers = true,
                        .functions = Keeps::Functions::kNamesAndFiles,
                        .types = Keeps::Types::kAll,
                        .all_labels = true,
                        .times = true,
                        .binaries = true,
                        .negative_weights = Keeps::Negatives::kAll,
                        .fractions = true},
              .write = csv::WriteSamples}};
}

}  // namespace profconv
