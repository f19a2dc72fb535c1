#include "converters/common/json/saved_type.h"

#include <string>
#include <vector>

#include "converters/common/writing/thread_tracks.h"
#include "converters/model/meaning.h"

namespace profconv::json {

void WriteSavedType(const Profile& profile, int64_t scale, Writer& json) {
  const int type = profile.default_type();
  json.BeginObject().Key("sampleType").String(profile.type_name(type));
  json.Key("unit").String(profile.type_unit(type));
  json.Key("decimals").Number(profile.type(type).decimals());
  json.Key("total").Number(profile.Total(type)).Key("scale").Number(scale);
  if (profile.has_times()) json.Key("start").Number(StartOfTracks(profile));
  if (profile.has_times() && profile.metadata().has_clock_origin())
    json.Key("clockOrigin").Number(profile.metadata().clock_origin());
  WriteCaveats(profile, json);
  json.End();
}

void WriteCaveats(const Profile& profile, Writer& json) {
  const std::vector<std::string> sentences = Caveats(profile, profile.default_type());
  if (sentences.empty()) return;
  json.Key(kCaveatsKey).BeginArray();
  for (const std::string& sentence : sentences) json.String(sentence);
  json.End();
}

void AddCaveats(const Value& sentences, ProfileBuilder& builder) {
  for (const Value& sentence : sentences.Items())
    builder.metadata().add_comments(builder.InternString(sentence.Text()));
}

std::optional<SavedType> AddSavedType(const Value& note, ProfileBuilder& builder, Claims& claims) {
  constexpr int64_t kMaxDecimals = 18;  // As in the IR.
  const std::optional<absl::string_view> name = note["sampleType"].String();
  const int64_t decimals = note["decimals"].Integer().value_or(-1);
  const int64_t scale = note["scale"].Integer().value_or(0);
  if (!name.has_value() || decimals < 0 || decimals > kMaxDecimals || scale <= 0)
    return std::nullopt;
  const int index = builder.AddSampleType(*name, note["unit"].String().value_or(""));
  builder.sample_type(index).set_decimals(decimals);
  AddCaveats(note[kCaveatsKey], builder);
  if (const std::optional<int64_t> total = note["total"].Integer()) {
    claims.push_back({.type = std::string(*name),
                      .value = static_cast<double>(*total),
                      .source = "the file's header"});
  }
  if (const std::optional<int64_t> origin = note["clockOrigin"].Integer())
    builder.metadata().set_clock_origin(*origin);
  return SavedType{index, scale, note["start"].Nanoseconds(1)};
}

}  // namespace profconv::json
