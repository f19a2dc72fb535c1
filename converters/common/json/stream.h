// Walks a JSON text from its start to its end, and holds only a little of it at a time. A reader
// steps through the outer objects and arrays, and gets the items of a large array one by one:
//
//   json::Stream stream(input, context.memory);
//   RETURN_IF_ERROR(stream.ForEachMember([&](absl::string_view key) {
//     if (key != "events") return absl::OkStatus();
//     return stream.ForEachItem("events", [&](const json::Value& event) { return Add(event); });
//   }));
//   RETURN_IF_ERROR(stream.ExpectEnd());
//
// A fault of syntax is named by its line and column, and an error of a visitor by its path. A value
// that the reader passes over is checked only for the ends of its strings and brackets.

#pragma once

#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/common/json/document.h"

namespace profconv::json {

// Each method but At() takes the next value of the text.
class Stream {
 public:
  using Visit = absl::FunctionRef<absl::Status(const Value&)>;

  using VisitMembers =
      absl::FunctionRef<absl::Status(const Value& item, absl::Span<const Value> members)>;

  // The items of a large array are parsed on all threads, and visited one at a time in their order.
  Stream(Input& input, MemoryBudget& memory, int threads = 1);
  ~Stream();

  // Whether the next value starts with this character, such as '[' or '{'.
  bool At(char first);

  // Steps through an object. `visit` is called with the stream at a member's value, and may take
  // that value or leave it. Keys keep their escapes.
  absl::Status ForEachMember(absl::FunctionRef<absl::Status(absl::string_view key)> visit);
  // Steps through an array whose items are large, in the same way. Errors get a path, as from
  // Value::ForEach().
  absl::Status ForEachLargeItem(absl::string_view name, absl::FunctionRef<absl::Status()> visit);

  // Parses an array of small items, in batches. An item lasts only while it is visited, and `visit`
  // must not use the stream. A null counts as an empty array.
  absl::Status ForEachItem(absl::string_view name, Visit visit);
  // The same for items of which these members are wanted. They are found on all threads too.
  absl::Status ForEachItem(absl::string_view name, absl::Span<const absl::string_view> keys,
                           VisitMembers visit);
  // The same for an array that may lack its closing bracket, as a program leaves it that writes
  // until it dies. Returns the line of a last item that is cut, or 0 if there is none.
  absl::StatusOr<int64_t> ForEachItemOfOpenArray(absl::string_view name,
                                                 absl::Span<const absl::string_view> keys,
                                                 VisitMembers visit);

  // Parses the value as a whole.
  absl::Status Take(Document& document, size_t max_nesting = kMaxJsonNesting);

  // An error if anything but white space is left.
  absl::Status ExpectEnd();

 private:
  struct State;
  class ArrayWalk;

  absl::Status ForEachChild(char closer, absl::FunctionRef<absl::Status()> take_child);
  absl::Status VisitOrSkip(absl::FunctionRef<absl::Status()> visit);

  std::unique_ptr<State> state_;
};

}  // namespace profconv::json
