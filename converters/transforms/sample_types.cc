#include "converters/transforms/sample_types.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/units.h"
#include "converters/transforms/tables.h"

namespace profconv {
namespace {

// Of "ns" and "nanoseconds", the longer spelling wins, since speedscope knows only that one.
const std::string& FinerUnit(const std::string& a, const std::string& b) {
  const auto key = [](const std::string& unit) {
    return std::tuple(SizeOfUnit(unit).size, -std::ssize(unit), absl::string_view(unit));
  };
  return key(a) <= key(b) ? a : b;
}

bool DefaultsToCpuTime(const SampleTypes& list) {
  const SampleTypes::Type* type = list.Find(list.default_name);
  return type != nullptr && type->IsCpuTime();
}

// `list`, with its default type called `cpu`. Unchanged if another type has that name.
SampleTypes WithCpuAsDefault(SampleTypes list) {
  if (list.Find(kCpuType) != nullptr) return list;
  for (SampleTypes::Type& type : list.types) {
    if (type.name == list.default_name) type.name = std::string(kCpuType);
  }
  list.default_name = std::string(kCpuType);
  return list;
}

constexpr size_t kNoNamesake = SIZE_MAX;

// For each type of `to`, the index of the type with its name in `from`, or kNoNamesake. Types that
// repeat a name are paired in their order.
std::vector<size_t> Namesakes(const SampleTypes& from, const SampleTypes& to) {
  std::map<absl::string_view, std::vector<size_t>> unpaired;
  for (size_t i = from.types.size(); i-- > 0;) unpaired[from.types[i].name].push_back(i);
  std::vector<size_t> namesakes;
  for (const SampleTypes::Type& type : to.types) {
    std::vector<size_t>& left = unpaired[type.name];
    namesakes.push_back(left.empty() ? kNoNamesake : left.back());
    if (!left.empty()) left.pop_back();
  }
  return namesakes;
}

// `list`, less the types that `other` lacks.
SampleTypes SharedTypes(const SampleTypes& list, const SampleTypes& other) {
  SampleTypes shared{.default_name = list.default_name};
  const std::vector<size_t> namesakes = Namesakes(other, list);
  for (size_t i = 0; i < namesakes.size(); ++i) {
    if (namesakes[i] != kNoNamesake) shared.types.push_back(list.types[i]);
  }
  return shared;
}

bool HaveSameNames(const SampleTypes& a, const SampleTypes& b) {
  return a.types.size() == b.types.size() && SharedTypes(a, b).types.size() == a.types.size();
}

// Whether --rate can give `counts` the CPU time that `timed` has.
bool RateWouldHelp(const SampleTypes& counts, const SampleTypes& timed) {
  const auto is_time = [](const SampleTypes::Type& type) {
    return SizeOfUnit(type.unit).is_time();
  };
  return DefaultsToCpuTime(timed) && counts.Find(kSamplesType) != nullptr &&
         std::none_of(counts.types.begin(), counts.types.end(), is_time);
}

// The flags that would give the two inputs a type in common.
std::string AdviceForUnlikeTypes(const SampleTypes& known, const SampleTypes& next) {
  if (RateWouldHelp(known, next) || RateWouldHelp(next, known)) {
    const bool folded = known.default_name == kSamplesType || next.default_name == kSamplesType;
    return absl::StrCat("--rate HZ turns counts of samples into CPU time",
                        folded ? ", and if the counts are a time already, say so with "
                                 "--type-name cpu --type-unit UNIT"
                               : "");
  }
  const SampleTypes shared = SharedTypes(known, next);
  for (const SampleTypes::Type& type : shared.types) {
    const bool alike = SizeOfUnit(type.unit).kind == SizeOfUnit(next.Find(type.name)->unit).kind;
    if (alike && type.name != kSamplesType)
      return absl::StrCat("both have --sample-type ", Quoted(type.name));
  }
  const UnitSize first = SizeOfUnit(known.Find(known.default_name)->unit);
  const UnitSize second = SizeOfUnit(next.Find(next.default_name)->unit);
  std::string advice = "they are not the same measure";
  if (first.kind == second.kind) {
    advice = "if they measure the same, --type-name NAME gives them one name";
  } else if (first.is_count() || second.is_count()) {
    advice = "if they measure the same, say so with --type-name NAME --type-unit UNIT";
  }
  if (shared.Find(kSamplesType) == nullptr) return advice;
  return advice + "; if they were sampled at the same rate, use --sample-type samples";
}

absl::Status UnlikeTypesError(const SampleTypes::Type& known, const SampleTypes::Type& next,
                              absl::string_view advice) {
  const auto describe = [](const SampleTypes::Type& type) {
    const bool count = SizeOfUnit(type.unit).is_count();
    return absl::StrCat(Quoted(type.name), count ? " as a count" : " in " + Quoted(type.unit));
  };
  return InputError(absl::StrCat("this input has ", describe(next), ", and the one before it ",
                                 describe(known), "; ", advice));
}

absl::Status JoinType(const SampleTypes::Type& known, const SampleTypes::Type& next,
                      SampleTypes::Type& common) {
  if ((known.accuracy == ir::SampleType::INCLUSIVE) !=
      (next.accuracy == ir::SampleType::INCLUSIVE)) {
    return InputError(absl::StrCat("the values of ", Quoted(next.name),
                                   " include callees in some inputs and not in others"));
  }
  common.unit = FinerUnit(known.unit, next.unit);
  common.decimals = std::max(known.decimals, next.decimals);
  common.accuracy = std::max(known.accuracy, next.accuracy);
  return absl::OkStatus();
}

// CommonTypes(), for lists in which CPU time has one name.
absl::StatusOr<SampleTypes> JoinTypes(const SampleTypes& known, const SampleTypes& next) {
  // Where the lists differ in their order or their default, the alphabet decides.
  const auto layout = [](const SampleTypes& list) {
    std::vector<std::string> names{list.default_name};
    for (const SampleTypes::Type& type : list.types) names.push_back(type.name);
    return names;
  };
  SampleTypes common = SharedTypes(known, next);
  if (SampleTypes other = SharedTypes(next, known); layout(other) < layout(common))
    common = std::move(other);
  const std::vector<size_t> in_known = Namesakes(known, common);
  const std::vector<size_t> in_next = Namesakes(next, common);
  for (size_t i = 0; i < common.types.size(); ++i) {
    const SampleTypes::Type& first = known.types[in_known[i]];
    const SampleTypes::Type& second = next.types[in_next[i]];
    if (SizeOfUnit(first.unit).kind != SizeOfUnit(second.unit).kind)
      return UnlikeTypesError(first, second, AdviceForUnlikeTypes(known, next));
    RETURN_IF_ERROR(JoinType(first, second, common.types[i]));
  }
  return common;
}

}  // namespace

bool SampleTypes::Type::IsCpuTime() const {
  const absl::string_view event = absl::string_view(name).substr(0, name.find_first_of(":/"));
  return (event == kCpuType || event == "cpu-clock" || event == "task-clock") &&
         SizeOfUnit(unit).is_time();
}

SampleTypes SampleTypes::Of(const Profile& profile) {
  SampleTypes list{.default_name = std::string(profile.type_name(profile.default_type()))};
  for (int i = 0; i < profile.type_count(); ++i) {
    list.types.push_back({std::string(profile.type_name(i)), std::string(profile.type_unit(i)),
                          profile.type(i).decimals(), profile.type(i).accuracy()});
  }
  return list;
}

void SampleTypes::AddTo(ProfileBuilder& builder) const {
  for (const Type& type : types) {
    builder.sample_type(builder.AddSampleType(type.name, type.unit, type.accuracy))
        .set_decimals(type.decimals);
  }
  builder.metadata().set_default_sample_type(builder.InternString(default_name));
}

const SampleTypes::Type* SampleTypes::Find(absl::string_view name) const {
  for (const Type& type : types) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

absl::StatusOr<SampleTypes> CommonTypes(const SampleTypes& known, const SampleTypes& next) {
  if (known == next) return known;
  if (known.default_name == next.default_name || HaveSameNames(known, next))
    return JoinTypes(known, next);
  if (DefaultsToCpuTime(known) && DefaultsToCpuTime(next)) {
    const SampleTypes first = WithCpuAsDefault(known);
    const SampleTypes second = WithCpuAsDefault(next);
    if (first.default_name == second.default_name) return JoinTypes(first, second);
  }
  return UnlikeTypesError(*known.Find(known.default_name), *next.Find(next.default_name),
                          AdviceForUnlikeTypes(known, next));
}

absl::Status ConvertValues(const SampleTypes& from, const SampleTypes& to, ir::Samples& samples) {
  if (from.types == to.types) return absl::OkStatus();
  const bool renamed = from.Find(to.default_name) == nullptr;
  const std::vector<size_t> sources = Namesakes(renamed ? WithCpuAsDefault(from) : from, to);
  std::vector<__int128> factors(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    const SampleTypes::Type& source = from.types[sources[i]];
    factors[i] = SizeOfUnit(source.unit).size / SizeOfUnit(to.types[i].unit).size;
    for (uint32_t d = source.decimals; d < to.types[i].decimals; ++d) factors[i] *= 10;
  }
  // A new row is never longer than an old one, so the values are rewritten in place.
  auto& values = *samples.mutable_values();
  std::vector<int64_t> row(from.types.size());
  int written = 0;
  for (int start = 0; start < values.size(); start += static_cast<int>(row.size())) {
    std::copy_n(values.begin() + start, row.size(), row.begin());
    for (size_t i = 0; i < sources.size(); ++i) {
      if (__builtin_mul_overflow(row[sources[i]], factors[i], &values[written++]))
        return SumOverflowError(to.types[i]);
    }
  }
  values.Truncate(written);
  return absl::OkStatus();
}

absl::Status ConvertTypes(const SampleTypes& to, Profile& profile) {
  ir::Profile& data = profile.mutable_data();
  RETURN_IF_ERROR(ConvertValues(SampleTypes::Of(profile), to, *data.mutable_samples()));
  data.clear_sample_types();
  for (const SampleTypes::Type& type : to.types) {
    ir::SampleType& added = *data.add_sample_types();
    added.set_name(AppendString(type.name, profile));
    added.set_unit(AppendString(type.unit, profile));
    added.set_decimals(type.decimals);
    added.set_accuracy(type.accuracy);
  }
  data.mutable_metadata()->set_default_sample_type(AppendString(to.default_name, profile));
  return absl::OkStatus();
}

absl::Status SumOverflowError(const SampleTypes::Type& type) {
  return InputError(absl::StrCat("the sum of ", Quoted(type.name), " does not fit in 64 bits"));
}

}  // namespace profconv
