#include "converters/formats/callgrind/writer.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "converters/base/limits.h"
#include "converters/formats/callgrind/cost_table.h"
#include "converters/formats/callgrind/own_files.h"
#include "converters/model/meaning.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/words.h"

namespace profconv::callgrind {
namespace {

// The default type comes first, since viewers open with the first event.
std::vector<int> ChooseTypes(const Profile& profile, Diagnostics& diagnostics) {
  std::vector<int> types = {profile.default_type()};
  for (int type = 0; type < profile.type_count(); ++type) {
    if (type == types.front()) continue;
    if (types.size() == kMaxEvents) {
      diagnostics.Report(Code::kNotExpressed,
                         absl::StrCat("left out a sample type, since ", kMaxEvents,
                                      " are written at most; --sample-type picks one"),
                         0, profile.type_name(type));
    } else if (profile.HasNegativeValues(type)) {
      diagnostics.Report(Code::kNotExpressed, "left out a sample type that has negative weights", 0,
                         profile.type_name(type));
    } else {
      types.push_back(type);
    }
  }
  return types;
}

// A name on one line, with no blanks around it. valgrind writes "???" for what it does not know.
std::string NameAsText(absl::string_view name, Diagnostics& diagnostics) {
  std::string text = EscapeForText(Trim(name));
  if (text != name) {
    diagnostics.Report(Code::kChangedName,
                       "changed markup, a control character or outer blanks in a name", 0, name);
  }
  return text.empty() ? "???" : text;
}

// KCachegrind takes only letters, digits and "_" in the short name of an event.
std::string ShortName(absl::string_view name, std::set<std::string>& taken) {
  std::string word(name);
  std::replace_if(
      word.begin(), word.end(), [](char c) { return !IsLetter(c) && !IsDigit(c); }, '_');
  if (word.empty() || !IsLetter(word[0])) word.insert(0, "e");
  while (!taken.insert(word).second) word += '_';
  return word;
}

void WriteHeader(const Profile& profile, const std::vector<int>& types, Diagnostics& diagnostics,
                 Output& out) {
  out.Write("# callgrind format\nversion: 1\ncreator: ", kOwnCreator,
            "\ndesc: Calls: not counted; each is written as 1\n",
            CaveatLines(profile, "desc: Note: "), "positions: line\n");
  std::set<std::string> taken;
  std::vector<std::string> events;
  for (const int type : types) {
    events.push_back(ShortName(profile.type_name(type), taken));
    const std::string name = NameAsText(profile.type_name(type), diagnostics);
    const std::string unit =
        absl::StrReplaceAll(EscapeForText(profile.type_unit(type)), {{"(", R"(\x28)"}});
    out.Write("event: ", events.back(), " : ",
              LongName{name, unit, profile.type(type).decimals()}.ToString(), "\n");
  }
  out.Write("events: ", absl::StrJoin(events, " "), "\n");
}

void WriteTotals(absl::string_view key, const Profile& profile, const std::vector<int>& types,
                 Output& out) {
  out.Write(key);
  for (const int type : types) out.Write(" ", profile.Total(type));
  out.Write("\n");
}

// Writes a name with its number the first time, and later the number alone. So a name that itself
// starts with "(1)" stays a name.
class NumberedNames {
 public:
  NumberedNames(Diagnostics& diagnostics, Output& out) : diagnostics_(diagnostics), out_(out) {}

  void Write(absl::string_view key, absl::string_view name) {
    const auto [it, added] = numbers_.try_emplace(name, numbers_.size() + 1);
    out_.Write(key, "=(", it->second, ")");
    if (added) out_.Write(" ", NameAsText(name, diagnostics_));
    out_.Write("\n");
  }

 private:
  Diagnostics& diagnostics_;
  Output& out_;
  absl::flat_hash_map<absl::string_view, size_t> numbers_;
};

void WriteRows(const CostTable& table, size_t events, Diagnostics& diagnostics, Output& out) {
  NumberedNames objects(diagnostics, out), files(diagnostics, out), names(diagnostics, out);
  const CostTable::Function* current = nullptr;
  for (const CostTable::Row& row : table.rows) {
    if (current != &table.functions[row.function]) {
      current = &table.functions[row.function];
      out.Write("\n");
      objects.Write("ob", current->object);
      files.Write("fl", current->file);
      names.Write("fn", current->name);
    }
    if (row.callee.has_value()) {
      const CostTable::Function& callee = table.functions[*row.callee];
      if (callee.object != current->object) objects.Write("cob", callee.object);
      if (callee.file != current->file) files.Write("cfi", callee.file);
      names.Write("cfn", callee.name);
      // With a count of 0, callgrind_annotate would take the next line for a self cost.
      out.Write("calls=1 ", callee.start_line, "\n");
    }
    out.Write(row.line);
    for (size_t event = 0; event < events; ++event)
      out.Write(" ", table.costs[row.first_cost + event]);
    out.Write("\n");
  }
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  Diagnostics& diagnostics = context.diagnostics;
  if (profile.Total(profile.default_type()) == 0) return AllZeroError(profile);
  const std::vector<int> types = ChooseTypes(profile, diagnostics);
  const CostTable table = SumCosts(profile, types);
  const auto is_call = [](const CostTable::Row& row) { return row.callee.has_value(); };
  if (std::any_of(table.rows.begin(), table.rows.end(), is_call)) {
    diagnostics.Report(Code::kNotExpressed,
                       "callgrind keeps each function's callers, but not whole stacks");
  }
  WriteHeader(profile, types, diagnostics, out);
  WriteTotals("summary:", profile, types, out);
  WriteRows(table, types.size(), diagnostics, out);
  WriteTotals("\ntotals:", profile, types, out);
  return absl::OkStatus();
}

}  // namespace profconv::callgrind
