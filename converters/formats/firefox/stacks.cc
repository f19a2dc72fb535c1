#include "converters/formats/firefox/stacks.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/formats/firefox/location.h"

namespace profconv::firefox {
namespace {

constexpr int64_t kLibraryResource = 1;
// Bits of the flags of a function, and of a frame.
constexpr int64_t kHasResource = 4;
constexpr int64_t kHasSource = 8;
constexpr int64_t kIsInlined = 1;

absl::Status RowError(absl::string_view table, size_t row, absl::string_view fault) {
  return InputError(absl::StrCat("row ", row, " of ", table, " ", fault));
}

}  // namespace

StackReader::StackReader(const Process& process, ProfileBuilder& builder)
    : process_(process),
      builder_(builder),
      shared_strings_(process.members["stringArray"].Items()),
      source_files_(Table(process.members["sources"]).Column("filename")) {
  for (const json::Value& library : process.members["libs"].Items()) {
    const auto [start, end, name] = library.Members("start", "end", "name");
    libraries_[end.Integer().value_or(0)] = {static_cast<uint64_t>(start.Integer().value_or(0)),
                                             name.String().value_or("")};
  }
}

LocationId StackReader::Intern(Frame frame, const json::Value& library_item) {
  if (frame.name.empty()) frame.name = kUnknown;
  if (const std::optional<uint64_t> address = AddressIn(frame.name)) {
    frame.marks |= ir::UNRESOLVED;
    frame.address = *address;
    if (const std::string build_id = library_item["codeId"].Text(); !build_id.empty()) {
      ir::Mapping mapping;
      mapping.set_file(builder_.InternString(library_item["path"].Text()));
      mapping.set_build_id(builder_.InternString(build_id));
      return builder_.InternLocation(
          {.function = builder_.InternFunction({.name = builder_.InternString(frame.name)}),
           .mapping = builder_.InternMapping(mapping),
           .address = *address,
           .marks = ir::UNRESOLVED});
    }
    ++unnamed_frames_;
    const auto library = libraries_.upper_bound(*address);
    if (frame.binary.empty() && library != libraries_.end() && library->second.start <= *address)
      frame.binary = library->second.name;
  }
  return builder_.InternFrame(frame);
}

absl::StatusOr<std::vector<LocationId>> StackReader::GeckoFrames(const Members& tables) {
  const std::vector<json::Value> strings = tables["stringTable"].Items();
  const Table table(tables["frameTable"]);
  const std::vector<json::Value> lines = table.Column("line");
  std::vector<LocationId> frames;
  std::string storage;
  for (const json::Value& index : table.Column("location")) {
    const std::optional<absl::string_view> location = ItemAt(strings, index).String();
    if (!location.has_value()) return RowError("frameTable", frames.size(), "names no string");
    Frame frame = ParseLocation(*location, storage);
    // For a label, the column is a line of Firefox's own source.
    if (!frame.file.empty())
      frame.line = ItemAt(lines, frames.size()).Integer().value_or(frame.line);
    frames.push_back(*location == kRoot ? 0 : Intern(frame));
    RETURN_IF_ERROR(builder_.status());
  }
  return frames;
}

absl::StatusOr<std::vector<LocationId>> StackReader::ProcessedFrames(const Members& tables) {
  const std::vector<json::Value> own_strings =
      &tables != &process_.members ? tables["stringArray"].Items() : std::vector<json::Value>();
  const std::vector<json::Value>& strings = own_strings.empty() ? shared_strings_ : own_strings;
  const auto text = [&](const json::Value& index) {
    return ItemAt(strings, index).String().value_or("");
  };

  const Table functions(tables["funcTable"]), resources(tables["resourceTable"]),
      table(tables["frameTable"]);
  const auto names = functions.Column("name"), resource_of = functions.Column("resource"),
             files = functions.Column("fileName"), sources = functions.Column("source"),
             first_lines = functions.Column("lineNumber"),
             first_columns = functions.Column("columnNumber");
  const auto resource_names = resources.Column("name"), resource_types = resources.Column("type");
  const auto lines = table.Column("line"), inline_depths = table.Column("inlineDepth");

  const auto libraries = process_.members["libs"].Items(),
             library_of_resource = resources.Column("lib"), library_of_frame = table.Column("lib");
  const auto function_flags = functions.Column("flags"), frame_flags = table.Column("flags");
  std::vector<LocationId> frames;
  for (const json::Value& function : table.Column("func")) {
    // From version 71, a column has 0 for none, and flags say whether it has a value.
    const auto flagged = [&](const std::vector<json::Value>& column, int64_t flag) {
      return function_flags.empty() ||
                     (ItemAt(function_flags, function).Integer().value_or(0) & flag) != 0
                 ? ItemAt(column, function)
                 : json::Value();
    };
    const size_t row = frames.size();
    const std::optional<absl::string_view> name = ItemAt(strings, ItemAt(names, function)).String();
    if (!name.has_value()) return RowError("frameTable", row, "names no function that has a name");
    Frame frame = {.name = *name};
    frame.file = text(files.empty() ? ItemAt(source_files_, flagged(sources, kHasSource))
                                    : ItemAt(files, function));
    frame.line =
        ItemAt(lines, row).Integer().value_or(ItemAt(first_lines, function).Integer().value_or(0));
    frame.start_line = ItemAt(first_lines, function).Integer().value_or(0);
    // Only the column tells the functions of a minified script apart.
    frame.start_column =
        std::max<int64_t>(ItemAt(first_columns, function).Integer().value_or(0), 0);
    const json::Value resource = flagged(resource_of, kHasResource);
    if (ItemAt(resource_types, resource).Integer() == kLibraryResource)
      frame.binary = text(ItemAt(resource_names, resource));
    if (ItemAt(inline_depths, row).Integer().value_or(0) > 0 ||
        (ItemAt(frame_flags, row).Integer().value_or(0) & kIsInlined) != 0)
      frame.marks = ir::INLINED;
    else if (!frame.binary.empty())
      frame.marks = ir::FILE_OF_LINE;
    const json::Value library = library_of_resource.empty() ? ItemAt(library_of_frame, row)
                                                            : ItemAt(library_of_resource, resource);
    frames.push_back(
        *name == kRoot
            ? 0
            : Intern(frame, frame.binary.empty() ? json::Value() : ItemAt(libraries, library)));
    RETURN_IF_ERROR(builder_.status());
  }
  return frames;
}

absl::StatusOr<std::vector<StackId>> StackReader::ReadStacks(const Members& tables) {
  ASSIGN_OR_RETURN(const std::vector<LocationId> frames,
                   tables["funcTable"].present() ? ProcessedFrames(tables) : GeckoFrames(tables));
  const Table table(tables["stackTable"]);
  const bool has_offsets = table.Has("prefixOffset");
  const std::vector<json::Value> prefixes = table.Column(has_offsets ? "prefixOffset" : "prefix");
  const std::vector<json::Value> leaves = table.Column("frame");
  if (prefixes.size() != leaves.size())
    return InputError("the columns of stackTable differ in length");
  std::vector<StackId> stacks;
  for (size_t row = 0; row < leaves.size(); ++row) {
    const auto frame = static_cast<size_t>(leaves[row].Integer().value_or(-1));
    if (frame >= frames.size()) return RowError("stackTable", row, "names no frame");
    const auto prefix = static_cast<size_t>(prefixes[row].Integer().value_or(-1));
    const bool is_root = has_offsets ? prefix == 0 : !prefixes[row].present();
    const size_t parent = has_offsets ? row - prefix : prefix;
    if (!is_root && parent >= row)
      return RowError("stackTable", row, "has no earlier row as its prefix");
    const StackId caller = is_root ? 0 : stacks[parent];
    stacks.push_back(frames[frame] != 0 ? builder_.Push(caller, frames[frame]) : caller);
  }
  return stacks;
}

absl::StatusOr<const std::vector<StackId>*> StackReader::StacksOf(const Members& thread) {
  if (thread["stackTable"].present()) {
    ASSIGN_OR_RETURN(thread_stacks_, ReadStacks(thread));
    return &thread_stacks_;
  }
  if (!shared_stacks_.has_value()) {
    ASSIGN_OR_RETURN(shared_stacks_, ReadStacks(process_.members));
  }
  return &*shared_stacks_;
}

}  // namespace profconv::firefox
