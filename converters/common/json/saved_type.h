// Some viewers' formats have only one kind of weight: a duration, or a number of samples. profconv
// writes any sample type as that, with a note in the file from which its readers restore the type:
//
//   {"sampleType": "cycles", "unit": "count", "decimals": 0, "total": 91000, "scale": 1000,
//    "start": 5140250000, "clockOrigin": 1767225600000000000}

#pragma once

#include <cstdint>
#include <optional>

#include "converters/common/json/document.h"
#include "converters/common/json/writer.h"
#include "converters/plugin/reader.h"

namespace profconv::json {

// Writes the note for the default type. `scale` is positive, and the format says what it means.
void WriteSavedType(const Profile& profile, int64_t scale, Writer& json);

// Writes a member with the caveats of the default type, if it has any.
inline constexpr absl::string_view kCaveatsKey = "caveats";
void WriteCaveats(const Profile& profile, Writer& json);
// Takes the value of that member.
void AddCaveats(const Value& sentences, ProfileBuilder& builder);

struct SavedType {
  int index = 0;  // In the builder.
  int64_t scale = 1;
  std::optional<int64_t> start;  // The time of the first sample, if the samples had times.
};

// Adds the note's type to the builder, and claims its total. Nothing if `note` is no such note.
std::optional<SavedType> AddSavedType(const Value& note, ProfileBuilder& builder, Claims& claims);

}  // namespace profconv::json
