// A profile to walk, and a way to build one.

#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profconv/error.h"

namespace profconv::v1 {

// What one value of each sample measures, such as "cpu" in "nanoseconds".
struct SampleType {
  std::string name;
  std::string unit;
  int decimals = 0;        // A value v stands for v / 10^decimals units. At most 18.
  bool estimated = false;  // Worked out from rounded percentages, or from call edges.
  bool inclusive = false;  // Values hold their callees' too, so their sum is no total.
  bool operator==(const SampleType&) const = default;
};

// All but the name may be unknown, which is empty or 0. An inlined call is a frame of its own.
struct Frame {
  std::string name;
  std::string binary;
  uint64_t address = 0;
  std::string file;
  int64_t line = 0;
  bool operator==(const Frame&) const = default;
};

// A text, or else a number. The keys comm, pid, tid and cpu say where a sample ran, as text.
struct Label {
  std::string key;
  std::string text;
  int64_t number = 0;
  std::string unit;  // Of the number.
  bool operator==(const Label&) const = default;
};

struct Sample {
  std::vector<Frame> frames;    // Root first.
  std::vector<int64_t> values;  // One for each sample type.
  std::vector<Label> labels;
  std::optional<int64_t> time;  // Nanoseconds, on the source's own clock.
  bool operator==(const Sample&) const = default;
};

// Never changes, so a copy is cheap and any number of threads may read one. It also holds what
// these accessors do not show, such as build ids, and gives that to the writers.
class Profile {
 public:
  // Copy only: a moved-from Profile would be null.
  Profile(const Profile&) = default;
  Profile& operator=(const Profile&) = default;

  const std::vector<SampleType>& sample_types() const;
  // The index of the type that viewers show first.
  size_t default_type() const;
  // The sum of a type's values. No sum of some of them overflows.
  int64_t Total(size_t type) const;

  size_t sample_count() const;
  // Equal stacks may come in several samples. An index out of range is an Error.
  Sample GetSample(size_t index) const;

 private:
  friend struct ProfileAccess;
  struct Data;

  explicit Profile(std::shared_ptr<const Data> data);

  std::shared_ptr<const Data> data_;
};

class ProfileBuilder {
 public:
  // The last type is the default.
  explicit ProfileBuilder(const std::vector<SampleType>& types);
  ProfileBuilder(std::initializer_list<SampleType> types) : ProfileBuilder(std::vector(types)) {}
  ProfileBuilder(ProfileBuilder&&) noexcept;
  ProfileBuilder& operator=(ProfileBuilder&&) noexcept;
  ~ProfileBuilder();

  // Either all samples have a time, and stay apart in the order given, or none has, and those with
  // equal frames and labels are added up.
  void Add(const Sample& sample);
  // Uses the builder up. A profile needs at least one sample.
  Profile Finish();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace profconv::v1
