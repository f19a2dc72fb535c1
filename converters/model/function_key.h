// What makes a function one function, and what it is called where its name is not enough.

#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/model/profile.h"

namespace profconv {

// A function is its name together with these parts, as far as its source gives them. A part that
// is empty or 0 is not known. The texts belong to the profile.
struct FunctionKey {
  static FunctionKey Of(const Profile& profile, LocationId frame);

  absl::string_view name;
  absl::string_view symbol;
  absl::string_view file;
  int64_t start_line = 0;
  int64_t start_column = 0;
  absl::string_view binary;
};

// Which parts of a key, besides the name, make two functions differ in an output.
struct Granularity {
  bool parameters = true;
  bool sources = true;  // Files and start lines.
  bool binaries = true;
};

// Where several functions with weight share a name, renames each to "NAME (QUALIFIER)", with the
// shortest qualifier that tells them apart:
//
//   Encode (int)    run (db.py)    __init__ (models.py:40)    init (liba.so)
//
// A frame that lacks a part belongs to the only function that fits it. If several fit, it keeps the
// plain name. Only the weights of `types` count.
void QualifyNames(Granularity granularity, absl::Span<const int> types, Profile& profile);

// `name` without what changes from one run or build to the next: the number and the address in a
// Java lambda's class, a Rust hash, a compiler's ".constprop.3", the line in "(anonymous a.js:12)".
std::string StableName(absl::string_view name);

}  // namespace profconv
