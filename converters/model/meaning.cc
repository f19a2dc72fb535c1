#include "converters/model/meaning.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/model/units.h"

namespace profconv {
namespace {

using Type = ir::SampleType;

constexpr absl::string_view kIncomplete =
    "The recording is cut short or damaged, so samples are missing.";

std::string CaveatOn(absl::string_view type_name, Type::Accuracy accuracy) {
  return absl::StrCat(
      "The weights of ", Quoted(type_name),
      accuracy == Type::ESTIMATED ? " are estimated." : " include callees, and overlap.");
}

// A line of a header has the format's mark for a comment before its sentence.
void RestoreCaveats(google::protobuf::RepeatedField<StringId>& lines, Profile& profile) {
  if (lines.empty()) return;
  const auto sentence_of = [&](StringId id) {
    const absl::string_view line = profile.string(id);
    return line.substr(std::min(line.find("The "), line.size()));
  };
  absl::flat_hash_set<absl::string_view> others;
  for (const StringId id : lines) others.insert(sentence_of(id));
  if (others.erase(kIncomplete) > 0) profile.mutable_metadata().set_incomplete(true);
  for (int type = 0; type < profile.type_count(); ++type) {
    for (const Type::Accuracy accuracy : {Type::ESTIMATED, Type::INCLUSIVE}) {
      if (others.erase(CaveatOn(profile.type_name(type), accuracy)) > 0)
        profile.mutable_type(type).set_accuracy(accuracy);
    }
  }
  const auto is_caveat = [&](StringId id) { return !others.contains(sentence_of(id)); };
  lines.erase(std::remove_if(lines.begin(), lines.end(), is_caveat), lines.end());
}

// For the name of a sample type, or of pprof's period.
Type::Measure MeasureNamed(absl::string_view name, const UnitSize& unit) {
  name = name.substr(0, name.find_first_of(":/"));  // perf's modifiers.
  if (unit.is_memory() || name == "object" || absl::EndsWith(name, "_objects")) return Type::MEMORY;
  if (name == "goroutine" || name == "threads") return Type::THREADS;
  if (!unit.is_time()) return Type::UNKNOWN;
  if (name == "cpu" || name == "cpu-clock" || name == "task-clock") return Type::CPU_TIME;
  if (name == "offcpu-time" || name == "delay") return Type::OFF_CPU_TIME;
  return name == "wall" ? Type::WALL_TIME : Type::UNKNOWN;
}

Type::Role RoleNamed(const Profile& profile, int type) {
  const absl::string_view name = profile.type_name(type);
  if (name == kSamplesType && SizeOfUnit(profile.type_unit(type)).is_count())
    return Type::SAMPLE_COUNT;
  if (name == "self" || absl::StartsWith(name, "self:")) return Type::SELF_COLUMN;
  if (profile.type_count() == 2 && profile.type_name(0) == kBeforeType &&
      profile.type_name(1) == kAfterType)
    return type == 0 ? Type::BEFORE : Type::AFTER;
  return Type::WEIGHT;
}

int64_t IntervalOf(double amount) {
  return amount >= 1 && amount < 0x1p62 ? std::llround(amount) : 0;
}

// The type whose weight the type `count` counts the samples of, or -1.
int CountedType(const Profile& profile, int count) {
  const int type = profile.default_type();
  return type != count && profile.type(type).role() == Type::WEIGHT ? type : -1;
}

// A count of samples measures what the weight beside it does, or else what the period says.
void InferSampling(int count, Profile& profile) {
  Type& samples = profile.mutable_type(count);
  if (samples.interval() != 0) return;
  const ir::Metadata& metadata = profile.metadata();
  const int weight = CountedType(profile, count);
  const UnitSize unit =
      SizeOfUnit(weight >= 0 ? profile.type_unit(weight) : profile.string(metadata.period_unit()));
  if (samples.measure() == Type::UNKNOWN) {
    samples.set_measure(weight >= 0 ? profile.type(weight).measure()
                                    : MeasureNamed(profile.string(metadata.period_type()), unit));
  }
  const auto total = [&](int type) {
    return InUnits(static_cast<double>(profile.Total(type)), profile.type(type).decimals());
  };
  const double period =
      weight >= 0 ? total(weight) / total(count) : static_cast<double>(metadata.period());
  samples.set_interval(IntervalOf(period * static_cast<double>(unit.size)));
  if (weight >= 0) profile.mutable_type(weight).set_interval(samples.interval());
}

}  // namespace

void InferMeaning(Profile& profile) {
  RestoreCaveats(*profile.mutable_metadata().mutable_comments(), profile);
  RestoreCaveats(*profile.mutable_metadata().mutable_source_header(), profile);
  const ir::Metadata& metadata = profile.metadata();
  const UnitSize period_unit = SizeOfUnit(profile.string(metadata.period_unit()));
  for (int index = 0; index < profile.type_count(); ++index) {
    Type& type = profile.mutable_type(index);
    const UnitSize unit = SizeOfUnit(profile.type_unit(index));
    if (type.role() == Type::WEIGHT) type.set_role(RoleNamed(profile, index));
    if (type.measure() == Type::UNKNOWN)
      type.set_measure(MeasureNamed(profile.type_name(index), unit));
    if (index == profile.default_type() && type.interval() == 0 && unit.is_time() &&
        period_unit.is_time()) {
      type.set_interval(IntervalOf(static_cast<double>(metadata.period()) *
                                   static_cast<double>(period_unit.size)));
    }
  }
  const int count = profile.FindType(kSamplesType);
  if (count >= 0 && profile.type(count).role() == Type::SAMPLE_COUNT) InferSampling(count, profile);
}

bool MeasuresTime(const ir::SampleType& type) {
  return type.measure() >= Type::CPU_TIME && type.measure() <= Type::OFF_CPU_TIME;
}

std::vector<std::string> Caveats(const Profile& profile, int type) {
  std::vector<std::string> sentences;
  if (profile.metadata().incomplete()) sentences.emplace_back(kIncomplete);
  if (const Type::Accuracy accuracy = profile.type(type).accuracy(); accuracy != Type::EXACT)
    sentences.push_back(CaveatOn(profile.type_name(type), accuracy));
  return sentences;
}

std::string CaveatLines(const Profile& profile, absl::string_view prefix) {
  std::string lines;
  for (const std::string& sentence : Caveats(profile))
    absl::StrAppend(&lines, prefix, sentence, "\n");
  return lines;
}

std::vector<std::string> Caveats(const Profile& profile) {
  std::vector<std::string> sentences;
  for (int type = 0; type < profile.type_count(); ++type) {
    for (std::string& sentence : Caveats(profile, type)) {
      if (type == 0 || sentence != kIncomplete) sentences.push_back(std::move(sentence));
    }
  }
  return sentences;
}

}  // namespace profconv
