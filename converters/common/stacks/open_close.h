// A timeline on which frames open and close. The time between two events belongs to the stack that
// is open then, so a frame's self time is its duration less that of its callees.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "converters/model/builder.h"

namespace profconv {

// `Time` is an integer type. `Note` is what the reader wants to remember about an open frame.
template <typename Time, typename Note>
class OpenFrames {
 public:
  // A stretch of time in which one stack was open. The stack may be the empty one.
  struct Stretch {
    StackId stack = 0;
    Time start = 0;
    Time length = 0;
  };

  explicit OpenFrames(ProfileBuilder& builder) : builder_(builder) {}

  // Moves the clock, and returns the stretch since the last move. Its length is 0 at the first
  // move, and negative if the clock has run backwards.
  Stretch AdvanceTo(Time time) {
    const Time start = std::exchange(started_, true) ? now_ : time;
    now_ = time;
    return {stack(), start, time - start};
  }

  void Open(LocationId frame, Note note) { open_.push_back({builder_.Push(stack(), frame), note}); }
  // These two need an open frame.
  void CloseInnermost() { open_.pop_back(); }
  const Note& innermost() const { return open_.back().note; }

  bool empty() const { return open_.empty(); }

 private:
  struct Entry {
    StackId stack;
    Note note;
  };

  StackId stack() const { return open_.empty() ? 0 : open_.back().stack; }

  ProfileBuilder& builder_;
  std::vector<Entry> open_;
  bool started_ = false;
  Time now_ = 0;
};

}  // namespace profconv
