#include "converters/formats/perf_script/spelling.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "converters/common/perf/names.h"
#include "converters/text/gap.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

// Also keeps a name from passing for one of perf's records that are no samples.
std::string PlainField(absl::string_view text) {
  return absl::StrReplaceAll(EscapeForText(Trim(text)), {{"PERF_RECORD_", "PERF\\x5fRECORD_"}});
}

std::string SpellComm(absl::string_view label) {
  const std::string plain = PlainField(label);
  std::string comm;
  for (size_t i = 0; i < plain.size(); ++i) {
    const bool ends_time = plain[i] == ':' && i > 0 && IsDigit(plain[i - 1]) &&
                           (i + 1 == plain.size() || plain[i + 1] == ' ');
    comm += ends_time ? "\\x3a" : plain.substr(i, 1);
  }
  if (comm.empty()) return "unknown";  // The tools that read this text all need one.
  if (IsBoundary(comm)) absl::StrReplaceAll({{"@", "\\x40"}}, &comm);
  // At the start of a line, these begin a comment, a quotation, a prompt or a log's timestamp.
  if (absl::StrContains("#>$~`{", comm[0]) || StartsLikeDamage(comm)) return EscapeFirstByte(comm);
  return comm;
}

void ReportIfChanged(absl::string_view name, absl::string_view spelled, Diagnostics& diagnostics) {
  if (name.empty() || name == spelled) return;
  diagnostics.Report(Code::kChangedName, "escaped a character in a name", 0, name);
}

bool IsBalanced(absl::string_view text) {
  int64_t depth = 0;
  for (const char c : text) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (depth < 0) return false;
  }
  return depth == 0;
}

}  // namespace

std::string SpellOrigin(const Profile& profile, LabelSetId labels, Diagnostics& diagnostics) {
  const auto number = [&](absl::string_view key) {
    const std::string text = profile.LabelText(labels, key);
    return IsDigits(text) || text == "-1" ? text : "";
  };
  const std::string pid = number(kPidLabel);
  const std::string tid = number(kTidLabel);
  const std::string cpu = number(kCpuLabel);
  const std::string comm = profile.LabelText(labels, kCommLabel);
  std::string origin = SpellComm(comm);
  ReportIfChanged(comm, origin, diagnostics);
  if (!pid.empty() && !tid.empty()) {
    absl::StrAppendFormat(&origin, " %5s/%-5s ", pid, tid);
  } else {
    absl::StrAppendFormat(&origin, " %5s ", pid.empty() && tid.empty() ? "0" : pid + tid);
  }
  if (IsDigits(cpu))
    absl::StrAppend(&origin, "[", std::string(3 - std::min<size_t>(cpu.size(), 3), '0'), cpu, "] ");
  return origin;
}

std::string SpellFrame(const Profile& profile, LocationId id, Diagnostics& diagnostics) {
  const Location location = profile.location(id);
  std::string name = EscapeForRecord(Trim(profile.FrameName(id)));
  std::string binary = EscapeForRecord(Trim(profile.BinaryOf(id)));
  ReportIfChanged(profile.FrameName(id), name, diagnostics);
  const bool named_after_binary = name == absl::StrCat("[", BaseName(binary), "]");
  if (name.empty() || ((location.marks & ir::UNRESOLVED) != 0 && named_after_binary))
    name = std::string(kUnknown);
  if (!IsBalanced(binary)) absl::StrReplaceAll({{"(", "\\x28"}, {")", "\\x29"}}, &binary);
  if (binary.empty()) binary = std::string(kUnknown);
  if ((location.marks & ir::INLINED) != 0) binary = "inlined";
  // Readers take one offset away.
  const bool ends_like_offset = perf::WithoutOffset(name).size() < name.size();
  return absl::StrFormat("\t%16x %s%s (%s)\n", location.address, name,
                         ends_like_offset ? "+0x0" : "", binary);
}

std::vector<std::string> SpellEvents(const Profile& profile) {
  std::vector<std::string> events;
  absl::flat_hash_set<std::string> taken;
  for (int type = 0; type < profile.type_count(); ++type) {
    std::string event = absl::StrReplaceAll(PlainField(profile.type_name(type)), {{" ", "_"}});
    // An event's name is all that tells its unit.
    if (event == "cpu" && profile.type_unit(type) == "nanoseconds") event = "cpu-clock";
    if (event.empty() || event.back() == ':') event += '_';
    while (!taken.insert(event).second) absl::StrAppend(&event, "_", type + 1);
    events.push_back(std::move(event));
  }
  return events;
}

}  // namespace profconv::perf_script
