// A report in one page: page.html, with its style, its modules and the profile inside it.
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/json/writer.h"
#include "converters/common/writing/change_table.h"
#include "converters/common/writing/title.h"
#include "converters/formats/html/payload.h"
#include "converters/model/meaning.h"
#include "converters/model/units.h"
#include "converters/plugin/format.h"
#include "converters/report/changes.h"

namespace profconv::html {
namespace {

constexpr absl::string_view kPage =
#include "formats/html/page.html.inc"
    ;
constexpr absl::string_view kStyle =
#include "formats/html/page.css.inc"
    ;
// Each comes after those that it imports.
// clang-format off
constexpr absl::string_view kModules =
#include "formats/html/profile.js.inc"
#include "formats/html/words.js.inc"
#include "formats/html/state.js.inc"
#include "formats/html/weights.js.inc"
#include "formats/html/boxes.js.inc"
#include "formats/html/graph.js.inc"
#include "formats/html/tables.js.inc"
#include "formats/html/timeline.js.inc"
#include "formats/html/controls.js.inc"
#include "formats/html/main.js.inc"
    ;
// clang-format on

void WriteStrings(absl::string_view key, const std::vector<std::string>& strings,
                  json::Writer& json) {
  json.Key(key).BeginArray();
  for (const std::string& text : strings) json.String(text);
  json.End();
}

void WriteTypes(const Profile& profile, json::Writer& json) {
  json.BeginArray();
  for (int type = 0; type < profile.type_count(); ++type) {
    const UnitSize unit = SizeOfUnit(profile.type_unit(type));
    json.BeginObject().Key("name").String(profile.type_name(type)).Key("unit").String(unit.kind);
    json.Key("scale").Raw(absl::StrFormat(
        "%.17g", InUnits(static_cast<double>(unit.size), profile.type(type).decimals())));
    json.Key("selfColumn")
        .Number(profile.self_column_of(type))
        .Key("totalColumn")
        .Number(profile.total_column_of(type));
    json.Key("inclusive")
        .Raw(profile.type(type).accuracy() == ir::SampleType::INCLUSIVE ? "true" : "false");
    WriteStrings("caveats", Caveats(profile, type), json);
    json.End();
  }
  json.End();
}

// The tables that `profconv diff` prints, and 1 or -1 for each function that has grown or shrunk.
void WriteChanges(const Profile& profile, const NameTree& tree, json::Writer& json) {
  constexpr size_t kRows = 200;
  json.BeginObject()
      .Key("failed")
      .Raw(profile.changes()->failed() ? "true" : "false")
      .Key("tables")
      .BeginArray();
  for (const tables::Table& table : tables::TabulateChanges(profile, /*by_total=*/false, kRows)) {
    json.BeginObject();
    WriteStrings("caption", table.caption, json);
    WriteStrings("columns", table.columns, json);
    WriteStrings("notes", table.notes, json);
    json.Key("rows").BeginArray();
    for (const tables::Row& row : table.rows) {
      WriteStrings("cells", row.cells, json.BeginObject().Key("name").String(row.name));
      json.End();
    }
    json.End().End();
  }
  json.End().Key("directions").BeginObject();
  for (const FunctionChange& function : profile.changes()->functions) {
    const bool by_self = function.self.verdict <= Verdict::kShrunk;
    const Change& change = by_self ? function.self : function.total;
    if (change.verdict > Verdict::kShrunk || (!by_self && function.only_passes_on)) continue;
    json.Key(absl::StrCat(absl::c_lower_bound(tree.names(), function.name) - tree.names().begin() +
                          1))
        .Number(change.verdict == Verdict::kShrunk ? -1 : 1);
  }
  json.End().End();
}

// What the page needs to know beyond the profile: `Facts` in profile.js.
void WriteFacts(const Profile& profile, const NameTree& tree, absl::string_view title,
                json::Writer& json) {
  json.BeginObject().Key("title").String(title).Key("source").String(
      profile.string(profile.metadata().source_format()));
  json.Key("defaultType").Number(profile.default_type());
  WriteTypes(profile, json.Key("types"));
  if (profile.changes() != nullptr) WriteChanges(profile, tree, json.Key("changes"));
  json.End();
}

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  const NameTree tree(profile, [&](LocationId id) { return profile.FrameName(id); });

  const std::string facts = json::ToString(
      [&](json::Writer& json) { WriteFacts(profile, tree, context.options.Text(kTitle), json); });
  // No name may end its script element.
  out.Write(absl::Substitute(absl::StripPrefix(kPage, "\n"), kStyle,
                             absl::StrReplaceAll(facts, {{"<", "\\u003c"}}), kModules));
  out.Write(kBeforePayload);
  RETURN_IF_ERROR(PackProfile(profile, tree, out));
  out.Write("</script>\n</body>\n</html>\n");
  return absl::OkStatus();
}

Match Detect(absl::string_view head) {
  const bool is_own = absl::StartsWith(head, "<!DOCTYPE html>") &&
                      absl::StrContains(head.substr(0, 100), R"(data-generator="profconv")");
  return is_own ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  MemoryCharge charge(&context.memory);
  ASSIGN_OR_RETURN(const std::string page, input.ReadAll(kMaxMessageBytes, "the report", charge));
  absl::string_view rest = absl::ClippedSubstr(page, absl::string_view(page).find(kBeforePayload));
  if (!absl::ConsumePrefix(&rest, kBeforePayload))
    return InputError("the page holds no profile, or is cut short");
  return UnpackProfile(rest.substr(0, rest.find('<')), context.memory);
}

}  // namespace

}  // namespace profconv::html

namespace profconv {

Format HtmlFormat() {
  return {.name = "html",
          .description = "a report for the browser: flame graph, table of functions and timeline",
          .input_extensions = {".html"},
          .output_extensions = {".html"},
          .options = {TitleOption()},
          .reader = DocumentReader{html::Detect, html::Read},
          .writer = Writer{
              .needs =
                  {.order = true, .binaries = true, .sources = true, .threads = true, .cpus = true},
              .keeps = {.callers = true,
                        .functions = Keeps::Functions::kRows,
                        .types = Keeps::Types::kAllAndSides,
                        .all_labels = true,
                        .times = true,
                        .binaries = true,
                        .negative_weights = Keeps::Negatives::kAll,
                        .fractions = true,
                        .accuracy = true},
              .write = html::Write}};
}

}  // namespace profconv
