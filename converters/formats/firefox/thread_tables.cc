#include "converters/formats/firefox/thread_tables.h"

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "converters/base/path.h"
#include "converters/common/writing/function_files.h"

namespace profconv::firefox {
namespace {

std::string KeyOfFunction(const Profile& profile, LocationId id, StringId file) {
  const Function function = profile.function(profile.location(id).function);
  return absl::StrCat(JsonString(profile.FrameName(id)), JsonString(profile.string(file)),
                      JsonString(profile.BinaryOf(id)), function.start_line, ":",
                      function.start_column);
}

// A line of another file than its function's would be shown in the wrong source.
int64_t OwnLineOf(const Profile& profile, LocationId id, StringId file) {
  const Location frame = profile.location(id);
  return profile.function(frame.function).file == file ? frame.line : 0;
}

std::string NumberOrNull(int64_t number) { return number > 0 ? absl::StrCat(number) : "null"; }

// As in the writer's list of categories.
const char* CategoryOf(const Location& frame) {
  return (frame.marks & ir::KERNEL) != 0 ? "1" : "0";
}

}  // namespace

FrameTree::FrameTree(const Profile& source)
    : profile(source),
      files(FilesOfFunctions(source)),
      tree(source,
           [&](LocationId id) {
             return absl::StrCat(KeyOfFunction(source, id, files[id]), " ",
                                 OwnLineOf(source, id, files[id]), " ",
                                 source.location(id).marks & (ir::KERNEL | ir::INLINED));
           }),
      examples(tree.names().size()) {
  for (StackId stack = 1; stack < profile.stack_count(); ++stack)
    examples[tree.name(tree.node_of(stack))] = profile.leaf(stack);
  std::set<absl::string_view> binaries;
  for (const LocationId id : examples) binaries.insert(profile.BinaryOf(id));
  binaries.erase("");
  libraries.assign(binaries.begin(), binaries.end());
}

int64_t ThreadTables::Columns::Add(
    std::initializer_list<std::pair<absl::string_view, absl::string_view>> row) {
  for (const auto& [column, cell] : row)
    absl::StrAppend(&cells[column], length > 0 ? "," : "", cell);
  return length++;
}

void ThreadTables::Columns::Write(absl::string_view name,
                                  std::initializer_list<absl::string_view> all,
                                  json::Writer& json) const {
  json.Space("\n").Key(name).BeginObject().Key("length").Number(length);
  for (const absl::string_view column : all) {
    json.Key(column).BeginArray();
    if (const auto found = cells.find(column); found != cells.end()) {
      json.Raw(found->second);
    } else {
      for (int64_t row = 0; row < length; ++row) json.Null();
    }
    json.End();
  }
  json.End();
}

std::string ThreadTables::StringOf(absl::string_view text) {
  const auto [entry, added] = string_rows_.try_emplace(text, string_rows_.size());
  if (added) absl::StrAppend(&strings_, strings_.empty() ? "" : ",\n", JsonString(text));
  return absl::StrCat(entry->second);
}

std::string ThreadTables::ResourceOf(absl::string_view binary) {
  if (binary.empty()) return "-1";
  const auto [entry, added] = resource_rows_.try_emplace(binary);
  if (added) {
    const auto library = absl::c_lower_bound(frames_.libraries, binary) - frames_.libraries.begin();
    entry->second = resources_.Add(
        {{"lib", absl::StrCat(library)}, {"name", StringOf(BaseName(binary))}, {"type", "1"}});
  }
  return absl::StrCat(entry->second);
}

std::string ThreadTables::FunctionOf(LocationId id) {
  const Profile& profile = frames_.profile;
  const StringId file = frames_.files[id];
  const auto [entry, added] = function_rows_.try_emplace(KeyOfFunction(profile, id, file));
  if (added) {
    entry->second = functions_.Add(
        {{"name", StringOf(profile.FrameName(id))},
         {"isJS", "false"},
         {"relevantForJS", "false"},
         {"resource", ResourceOf(profile.BinaryOf(id))},
         {"fileName", file != 0 ? StringOf(profile.string(file)) : "null"},
         {"lineNumber", NumberOrNull(profile.function(profile.location(id).function).start_line)},
         {"columnNumber",
          NumberOrNull(profile.function(profile.location(id).function).start_column)}});
  }
  return absl::StrCat(entry->second);
}

std::string ThreadTables::FrameOf(uint32_t name) {
  const auto [entry, added] = frame_of_name_.try_emplace(name);
  if (added) {
    const LocationId id = frames_.examples[name];
    const Location frame = frames_.profile.location(id);
    entry->second = frame_rows_.Add(
        {{"address", "-1"},
         {"inlineDepth", (frame.marks & ir::INLINED) != 0 ? "1" : "0"},
         {"category", CategoryOf(frame)},
         {"subcategory", "0"},
         {"func", FunctionOf(id)},
         {"line", NumberOrNull(OwnLineOf(frames_.profile, id, frames_.files[id]))}});
  }
  return absl::StrCat(entry->second);
}

int64_t ThreadTables::RowOf(uint32_t node) {
  const NameTree& tree = frames_.tree;
  std::vector<uint32_t> path;
  for (; !stack_rows_.contains(node); node = tree.parent(node)) path.push_back(node);
  int64_t row = stack_rows_[node];
  for (; !path.empty(); path.pop_back()) {
    const uint32_t name = tree.name(path.back());
    row = stack_rows_[path.back()] =
        stacks_.Add({{"prefix", row >= 0 ? absl::StrCat(row) : "null"},
                     {"frame", FrameOf(name)},
                     {"category", CategoryOf(frames_.profile.location(frames_.examples[name]))},
                     {"subcategory", "0"}});
  }
  return row;
}

void ThreadTables::Write(json::Writer& json) const {
  stacks_.Write("stackTable", {"prefix", "frame", "category", "subcategory"}, json);
  frame_rows_.Write("frameTable",
                    {"address", "inlineDepth", "category", "subcategory", "func", "nativeSymbol",
                     "innerWindowID", "implementation", "line", "column"},
                    json);
  functions_.Write(
      "funcTable",
      {"name", "isJS", "relevantForJS", "resource", "fileName", "lineNumber", "columnNumber"},
      json);
  resources_.Write("resourceTable", {"lib", "name", "host", "type"}, json);
  Columns().Write("nativeSymbols", {"libIndex", "address", "name", "functionSize"}, json);
  Columns().Write("markers", {"data", "name", "startTime", "endTime", "phase", "category"}, json);
  json.Space("\n").Key("stringArray").BeginArray().Raw(strings_).End();
}

}  // namespace profconv::firefox
