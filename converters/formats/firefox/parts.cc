#include "converters/formats/firefox/parts.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::firefox {
namespace {

// Firefox nests child processes one level deep.
constexpr int kMaxProcessNesting = 8;

constexpr absl::string_view kWanted[] = {"name",          "pid",         "tid",        "samples",
                                         "stackTable",    "frameTable",  "funcTable",  "sources",
                                         "resourceTable", "stringTable", "stringArray"};

absl::Status ReadWantedMembers(json::Stream& stream, Members& members) {
  return stream.ForEachMember([&](absl::string_view key) {
    const bool wanted = std::find(std::begin(kWanted), std::end(kWanted), key) != std::end(kWanted);
    return wanted ? members.Take(key, stream) : absl::OkStatus();
  });
}

absl::Status ReadProcess(json::Stream& stream, int nesting, std::pmr::deque<Process>& processes) {
  if (nesting > kMaxProcessNesting)
    return InputError(absl::StrCat(" is nested more than ", kMaxProcessNesting, " deep"));
  Process& process = processes.emplace_back(
      Process{.threads = std::pmr::vector<Members>(processes.get_allocator())});
  const auto read_thread = [&]() -> absl::Status {
    if (!stream.At('{')) return InputError(" is no object; profiles from before 2017 are not read");

    return ReadWantedMembers(stream, process.threads.emplace_back());
  };
  const auto read_member = [&](absl::string_view key) {
    if (key == "meta" || key == "libs") return process.members.Take(key, stream);
    if (key == "shared") return ReadWantedMembers(stream, process.members);
    if (key == "threads")
      return stream.ForEachLargeItem(nesting > 0 ? ".threads" : key, read_thread);
    if (key != "processes") return absl::OkStatus();
    return stream.ForEachLargeItem(nesting > 0 ? ".processes" : key,
                                   [&] { return ReadProcess(stream, nesting + 1, processes); });
  };
  return stream.ForEachMember([&](absl::string_view key) {
    // Firefox's former developer tools saved the profile inside a recording.
    return key == "profile" && stream.At('{') ? stream.ForEachMember(read_member)
                                              : read_member(key);
  });
}

}  // namespace

json::Value Members::operator[](absl::string_view key) const {
  const auto found = documents_.find(std::string(key));
  return found != documents_.end() ? found->second.root() : json::Value();
}

absl::StatusOr<std::pmr::deque<Process>> ReadProcesses(json::Stream& stream, MemoryBudget& memory) {
  std::pmr::deque<Process> processes(&memory);
  RETURN_IF_ERROR(ReadProcess(stream, 0, processes));
  RETURN_IF_ERROR(stream.ExpectEnd());
  return processes;
}

bool Table::Has(absl::string_view column) const {
  return table_["schema"][column].present() || table_[column].present();
}

std::vector<json::Value> Table::Column(absl::string_view name) const {
  const std::optional<int64_t> index = table_["schema"][name].Integer();
  if (!index.has_value()) return table_[name].Items();
  std::vector<json::Value> cells;
  cells.reserve(rows_.size());
  for (const json::Value& row : rows_) cells.push_back(row.At(*index));
  return cells;
}

json::Value ItemAt(const std::vector<json::Value>& items, size_t index) {
  return index < items.size() ? items[index] : json::Value();
}

json::Value ItemAt(const std::vector<json::Value>& items, const json::Value& index) {
  return ItemAt(items, static_cast<size_t>(index.Integer().value_or(-1)));
}

}  // namespace profconv::firefox
