// Every function with its raw weights, as comma-separated values (RFC 4180, with Unix line ends).

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/writing/change_table.h"
#include "converters/common/writing/function_files.h"
#include "converters/common/writing/table_writer.h"
#include "converters/formats/csv/cell.h"
#include "converters/report/changes.h"
#include "converters/report/function_table.h"

namespace profconv::csv {
namespace {

// A mean need not be whole. It is written without an exponent.
std::string NumberCell(double number, int decimals) {
  std::string text = absl::StrFormat("%.*f", decimals, number);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text == "-0" ? "0" : text;
}

void WriteChanges(const Changes& changes, uint32_t type_decimals, const OptionValues& options,
                  Output& out) {
  const int decimals = static_cast<int>(type_decimals) + 3;
  const auto cells = [&](const Change& change) {
    const auto percent = [&](double amount) {
      return change.before == 0 ? "" : NumberCell(100 * amount / std::abs(change.before), 2);
    };
    return absl::StrCat(NumberCell(change.before, decimals), ",",
                        NumberCell(change.after, decimals), ",", percent(change.difference()), ",",
                        change.noise.has_value() ? percent(*change.noise) : "", ",",
                        tables::WordFor(change.verdict));
  };
  const auto write_row = [&](const FunctionChange& function) {
    out.Write(TextCell(function.name), ",", cells(function.self), ",", TextCell(changes.type_name),
              ",", TextCell(changes.unit), ",", cells(function.total), "\n");
  };
  out.Write("function,before,after,change_percent,noise_percent,verdict,type,unit,",
            "total_before,total_after,total_change_percent,total_noise_percent,total_verdict\n");
  const bool by_total = options.Text(tables::kSort) == "total";
  for (const FunctionChange* function :
       tables::RankChanges(changes, by_total ? &FunctionChange::total : &FunctionChange::self))
    write_row(*function);
  if (const Change& hidden = changes.not_shown; hidden.before != 0 || hidden.after != 0)
    write_row({std::string(kNotShown), hidden, hidden});
}

// The cells `file` and `binary`, by the function's name.
absl::flat_hash_map<std::string, std::string> PlacesOfFunctions(const Profile& profile) {
  const std::vector<StringId> files = FilesOfFunctions(profile);
  absl::flat_hash_map<std::string, std::string> places;
  for (LocationId id = 1; id < files.size(); ++id) {
    std::string cells =
        absl::StrCat(TextCell(profile.string(files[id])), ",", TextCell(profile.BinaryOf(id)));
    // Where frames of one function differ, the one that says most is taken.
    std::string& known = places[profile.FrameName(id)];
    if (std::pair(cells.size(), cells) > std::pair(known.size(), known)) known = std::move(cells);
  }
  places[""] = ",";
  places.try_emplace(kNotShown, ",");
  return places;
}

void WriteFunctions(const Profile& profile, const OptionValues& options, Output& out) {
  const FunctionTable table = FunctionTable::Of(profile);
  const int index = profile.default_type();
  const uint32_t decimals = profile.type(index).decimals();
  const bool inclusive = profile.type(index).accuracy() == ir::SampleType::INCLUSIVE;
  const std::string type =
      absl::StrCat(TextCell(profile.type_name(index)), ",", TextCell(profile.type_unit(index)));
  const absl::flat_hash_map<std::string, std::string> places = PlacesOfFunctions(profile);
  const auto write_row = [&](const FunctionWeight& function) {
    out.Write(TextCell(function.name), ",", inclusive ? "" : FormatValue(function.self, decimals),
              ",", FormatValue(function.total, decimals), ",", type, ",", places.at(function.name),
              "\n");
  };
  out.Write("function,self,total,type,unit,file,binary\n");
  for (const FunctionWeight& function :
       table.Heaviest(tables::WeightToRankBy(table, options), table.functions.size()))
    write_row(function);
  // These rows come last, whatever their weight. With them, the column `self` adds up to the whole.
  if (table.without_frames != 0) write_row({"", table.without_frames, table.without_frames});
  if (table.not_shown.self != 0) write_row(table.not_shown);
}

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  if (profile.changes() != nullptr) {
    WriteChanges(*profile.changes(), profile.type(profile.default_type()).decimals(),
                 context.options, out);
  } else {
    WriteFunctions(profile, context.options, out);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace profconv::csv

namespace profconv {

Format CsvFormat() {
  Writer writer = tables::TableWriter(csv::Write);
  writer.needs.sources = true;
  return {.name = "csv",
          .description = "every function's weights, for a spreadsheet",
          .output_extensions = {".csv"},
          .options = {tables::SortOption()},
          .writer = writer};
}

}  // namespace profconv
