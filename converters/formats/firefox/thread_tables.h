// The tables of stacks, frames, functions and strings of one thread, in the processed layout.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/common/json/writer.h"
#include "converters/model/name_tree.h"

namespace profconv::firefox {

// What the tables of all threads are made from: a tree with a node for each path of frames.
struct FrameTree {
  explicit FrameTree(const Profile& source);

  const Profile& profile;
  const std::vector<StringId> files;  // Of each location's function.
  const NameTree tree;
  std::vector<LocationId> examples;          // For each of the tree's names.
  std::vector<absl::string_view> libraries;  // Sorted.
};

class ThreadTables {
 public:
  explicit ThreadTables(const FrameTree& frames) : frames_(frames) {}

  // The row of a node in stackTable, or -1 for the empty stack.
  int64_t RowOf(uint32_t node);
  // Writes members of the thread's object.
  void Write(json::Writer& json) const;

 private:
  // Each column is JSON: values between commas.
  struct Columns {
    int64_t Add(std::initializer_list<std::pair<absl::string_view, absl::string_view>> row);
    void Write(absl::string_view name, std::initializer_list<absl::string_view> all,
               json::Writer& json) const;

    int64_t length = 0;
    std::map<absl::string_view, std::string> cells;
  };

  std::string FrameOf(uint32_t name);
  std::string FunctionOf(LocationId id);
  std::string ResourceOf(absl::string_view binary);
  std::string StringOf(absl::string_view text);

  const FrameTree& frames_;
  Columns stacks_, frame_rows_, functions_, resources_;
  std::string strings_;
  absl::flat_hash_map<uint32_t, int64_t> stack_rows_{{0, -1}};
  absl::flat_hash_map<uint32_t, int64_t> frame_of_name_;
  absl::flat_hash_map<std::string, int64_t> function_rows_, resource_rows_, string_rows_;
};

}  // namespace profconv::firefox
