#include "converters/commands/report_json.h"

#include "absl/types/span.h"
#include "converters/common/json/writer.h"

namespace profconv {
namespace {

// For a line number or a duration, where 0 means that there is none.
void NumberOrNull(int64_t number, json::Writer& json) {
  number != 0 ? json.Number(number) : json.Null();
}

void WriteDiagnostics(const Diagnostics& diagnostics, json::Writer& json) {
  json.BeginArray();
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    json.BeginObject().Key("code").String(NameOf(diagnostic.code));
    json.Key("level").String(SeverityOf(diagnostic.code) == Severity::kNote ? "note" : "warning");
    json.Key("count").Number(diagnostic.count);
    NumberOrNull(diagnostic.line, json.Key("line"));
    json.Key("message").String(diagnostic.Describe()).End();
  }
  json.End();
}

void WriteOutcome(const Outcome& outcome, json::Writer& json) {
  json.Key("input").String(outcome.input);
  if (outcome.section > 0) json.Key("section").Number(static_cast<int64_t>(outcome.section));
  json.Key("status");
  if (!outcome.status.ok()) {
    json.String("failed").Key("error").String(outcome.status.message());
    return;
  }
  json.String(outcome.up_to_date ? "up-to-date" : "converted").Key("output").String(outcome.output);
  if (outcome.up_to_date) return;
  json.Key("format").String(outcome.conversion.from).Key("sample_types").BeginArray();
  for (const Total& total : outcome.conversion.totals) {
    json.BeginObject().Key("name").String(total.type).Key("unit").String(total.unit);
    json.Key("total").Raw(total.value).End();
  }
  WriteDiagnostics(outcome.conversion.diagnostics, json.End().Key("diagnostics"));
}

// Unless all is on one line, each member of the outermost object has a line, and so has each object
// in its arrays.
class InfoWriter {
 public:
  InfoWriter(const Inspection& inspection, bool on_one_line, json::Writer& json)
      : inspection_(inspection),
        profile_(inspection.input_read.profile),
        on_one_line_(on_one_line),
        json_(json) {}

  void Write(size_t top) {
    const ReadResult& read = inspection_.input_read;
    json_.BeginObject();
    Member("input").String(inspection_.input);
    Member("format").String(read.format().name);
    Member("section").Number(static_cast<int64_t>(read.chosen) + 1);
    Rows("sections", read.sections.size(), [&](size_t i) { WriteSection(read.sections[i]); });
    Rows("sample_types", profile_.type_count(), [&](size_t i) { WriteType(static_cast<int>(i)); });
    Member("default_sample_type").String(profile_.type_name(profile_.default_type()));
    NumberOrNull(profile_.metadata().duration_nanos(), Member("duration_nanos"));
    Member("declared").BeginObject();
    for (const ir::DeclaredCount& count : profile_.metadata().declared())
      json_.Key(profile_.string(count.name())).Number(count.count());
    json_.End();
    Member("labels").BeginObject();
    for (const auto& [key, values] : inspection_.overview.labels)
      json_.Key(key).Number(std::ssize(values));
    json_.End();
    WriteOverview(top);
    WriteFunctions("top_self", &FunctionWeight::self, top);
    WriteFunctions("top_total", &FunctionWeight::total, top);
    WriteWeights(inspection_.functions.not_shown, Member("not_shown").BeginObject()).End();
    WriteDiagnostics(read.diagnostics, Member("diagnostics"));
    Space("\n").End();
  }

 private:
  json::Writer& Space(absl::string_view space) { return json_.Space(on_one_line_ ? "" : space); }

  json::Writer& Member(absl::string_view key) {
    Space("\n  ").Key(key);
    return Space(" ");
  }

  void Rows(absl::string_view key, size_t count, absl::FunctionRef<void(size_t)> write_members) {
    Member(key).BeginArray();
    for (size_t i = 0; i < count; ++i) {
      Space("\n    ").BeginObject();
      write_members(i);
      json_.End();
    }
    Space(count > 0 ? "\n  " : "").End();
  }

  void WriteOverview(size_t top) {
    const Overview& overview = inspection_.overview;
    const auto write_shares = [&](absl::Span<const Overview::Share> shares) {
      json_.BeginArray();
      for (const auto& [name, weight] : shares.subspan(0, top))
        json_.BeginObject()
            .Key("name")
            .String(name)
            .Key("weight")
            .Raw(FormatValue(weight, profile_.type(profile_.default_type()).decimals()))
            .End();
      json_.End();
    };
    Member("label_values").BeginObject();
    for (const auto& [key, values] : overview.labels) {
      json_.Key(key);
      write_shares(values);
    }
    json_.End();
    Member("binaries");
    write_shares(overview.binaries);
    Member("time_range_nanos");
    const auto& range = overview.time_range;
    range.has_value() ? json_.BeginArray().Number(range->first).Number(range->second).End()
                      : json_.Null();
  }

  void WriteSection(const Section& section) {
    json_.Key("format").String(section.format->name);
    NumberOrNull(section.first_line, json_.Key("first_line"));
    NumberOrNull(section.last_line, json_.Key("last_line"));
    json_.Key("error");
    section.status.ok() ? json_.Null() : json_.String(section.status.message());
  }

  void WriteType(int type) {
    json_.Key("name").String(profile_.type_name(type)).Key("unit").String(profile_.type_unit(type));
    json_.Key("total").Raw(FormatValue(profile_.Total(type), profile_.type(type).decimals()));
    json_.Key("accuracy").String(AccuracyName(profile_.type(type)));
  }

  json::Writer& WriteWeights(const FunctionWeight& function, json::Writer& json) const {
    const uint32_t decimals = profile_.type(profile_.default_type()).decimals();
    json.Key("self").Raw(FormatValue(function.self, decimals));
    return json.Key("total").Raw(FormatValue(function.total, decimals));
  }

  void WriteFunctions(absl::string_view key, int64_t FunctionWeight::*weight, size_t top) {
    std::vector<FunctionWeight> functions = inspection_.functions.Heaviest(weight, top);
    std::erase_if(functions, [&](const FunctionWeight& function) { return function.*weight == 0; });
    Rows(key, functions.size(), [&](size_t i) {
      WriteWeights(functions[i], json_.Key("name").String(functions[i].name));
    });
  }

  const Inspection& inspection_;
  const Profile& profile_;
  const bool on_one_line_;
  json::Writer& json_;
};

}  // namespace

std::string ReportLine(const Outcome& outcome) {
  return json::ToString([&](json::Writer& json) {
           WriteOutcome(outcome, json.BeginObject());
           json.End();
         }) +
         "\n";
}

std::string InfoJson(const Inspection& inspection, size_t top, bool on_one_line) {
  return json::ToString(
             [&](json::Writer& json) { InfoWriter(inspection, on_one_line, json).Write(top); }) +
         "\n";
}

}  // namespace profconv
