#include "converters/transforms/sample_types.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/meaning.h"
#include "converters/model/units.h"
#include "converters/transforms/sampling.h"

namespace profconv {
namespace {

// Of "ns" and "nanoseconds", the longer spelling wins, since speedscope knows only that one.
const std::string& FinerUnit(const std::string& a, const std::string& b) {
  const auto key = [](const std::string& unit) {
    return std::tuple(SizeOfUnit(unit).size, -std::ssize(unit), absl::string_view(unit));
  };
  return key(a) <= key(b) ? a : b;
}

using Meaning = ir::SampleType;

bool IsCount(const SampleTypes::Type& type) { return type.role == Meaning::SAMPLE_COUNT; }

// The type that gives `list` as a time, or null.
const SampleTypes::Type* TimeOf(const SampleTypes& list) {
  const auto spare = absl::c_find_if(list.types, [](const auto& type) { return type.is_spare; });
  if (spare != list.types.end()) return &*spare;
  const SampleTypes::Type* type = list.Find(list.default_name);
  return type != nullptr && SizeOfUnit(type->unit).is_time() && !NameOfTime(type->measure).empty()
             ? type
             : nullptr;
}

// `list` with its time as the default, under the name that such a time has in any merge. Unchanged
// if it has no time, or if another type has that name.
SampleTypes AsTime(SampleTypes list) {
  const SampleTypes::Type* time = TimeOf(list);
  if (time == nullptr) return list;
  const std::string name(NameOfTime(time->measure));
  if (time->name != name && list.Find(name) != nullptr) return list;
  SampleTypes::Type& renamed = list.types[time - list.types.data()];
  list.default_name = renamed.name = name;
  renamed.is_spare = false;
  return list;
}

// What the sum of two types of one name measures. Nothing if they must not be added.
std::optional<Meaning::Measure> CommonMeasure(const SampleTypes::Type& a,
                                              const SampleTypes::Type& b) {
  const auto [low, high] = std::minmax(a.measure, b.measure);
  if (low == high || low == Meaning::UNKNOWN) return high;
  if (low == Meaning::WALL_TIME && high == Meaning::CPU_AND_IDLE_TIME) return low;
  // Samples of cycles and of a clock both follow CPU time.
  if (low == Meaning::CPU_TIME && high == Meaning::EVENT && IsCount(a)) return high;
  return std::nullopt;
}

absl::string_view WordsFor(Meaning::Measure measure) {
  constexpr absl::string_view kWords[] = {"something else",    "CPU time",         "wall time",
                                          "CPU and idle time", "time off the CPU", "memory",
                                          "threads",           "an event"};
  return kWords[measure];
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
  const SampleTypes::Type* time = TimeOf(timed);
  const SampleTypes::Type* samples = counts.Find(kSamplesType);
  return time != nullptr && time->measure == Meaning::CPU_TIME && samples != nullptr &&
         CanStandForCpuTime(samples->measure) && TimeOf(counts) == nullptr;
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
  const Meaning::Measure measures[] = {known.default_type().measure, next.default_type().measure};
  if (measures[0] != measures[1] && absl::c_count(measures, Meaning::UNKNOWN) == 0 &&
      absl::c_count(measures, Meaning::EVENT) == 0)
    return absl::StrCat(WordsFor(measures[1]), " and ", WordsFor(measures[0]), " are not added");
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
  const std::optional<Meaning::Measure> measure = CommonMeasure(known, next);
  if (!measure.has_value()) {
    return InputError(absl::StrCat(Quoted(next.name), " measures ", WordsFor(next.measure),
                                   " in this input, and ", WordsFor(known.measure),
                                   " in the one before it"));
  }
  if (IsCount(known) != IsCount(next) && (IsCount(known) ? next : known).longest_interval != 1) {
    return InputError(
        absl::StrCat("each sample of ", Quoted(next.name),
                     " weighs 1 in some inputs and its period in others; print all with "
                     "`perf script -F +period`, or if they were sampled at the same rate, use "
                     "--sample-type samples"));
  }
  common.measure = *measure;
  common.role = std::min(known.role, next.role);
  common.is_spare = known.is_spare && next.is_spare;
  // An interval in nanoseconds says nothing about one in cycles.
  const bool comparable = known.role == next.role &&
                          (known.measure == Meaning::EVENT) == (next.measure == Meaning::EVENT);
  const auto [low, high] = std::minmax(known.shortest_interval, next.shortest_interval);
  common.shortest_interval = !comparable ? 0 : low > 0 ? low : high;
  common.longest_interval =
      comparable ? std::max(known.longest_interval, next.longest_interval) : 0;
  common.all_state_interval = comparable && known.all_state_interval && next.all_state_interval;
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
  std::vector<SampleTypes::Type> alike;
  for (size_t i = 0; i < common.types.size(); ++i) {
    const SampleTypes::Type& first = known.types[in_known[i]];
    const SampleTypes::Type& second = next.types[in_next[i]];
    if (SizeOfUnit(first.unit).kind != SizeOfUnit(second.unit).kind)
      return UnlikeTypesError(first, second, AdviceForUnlikeTypes(known, next));
    if (first.name != common.default_name && !CommonMeasure(first, second).has_value()) continue;
    RETURN_IF_ERROR(JoinType(first, second, alike.emplace_back(common.types[i])));
  }
  common.types = std::move(alike);
  return common;
}

}  // namespace

bool SampleTypes::Type::RatesDiffer() const {
  // 99 Hz and 100 Hz are one rate. With `perf record -F`, the period of an event such as cycles
  // follows the clock of the CPU, and so varies more.
  const double same = measure == Meaning::EVENT || measure == Meaning::CPU_AND_IDLE_TIME ? 2 : 1.05;
  return static_cast<double>(longest_interval) > same * static_cast<double>(shortest_interval);
}

SampleTypes SampleTypes::Of(const Profile& profile) {
  SampleTypes list{.default_name = std::string(profile.type_name(profile.default_type()))};
  for (int i = 0; i < profile.type_count(); ++i) {
    const Meaning& type = profile.type(i);
    list.types.push_back({std::string(profile.type_name(i)), std::string(profile.type_unit(i)),
                          type.decimals(), type.accuracy(), type.measure(), type.role(),
                          type.interval(), type.interval(), type.interval() > 0});
  }
  return list;
}

void SampleTypes::AddTo(ProfileBuilder& builder) const {
  for (const Type& type : types) {
    Meaning& added =
        builder.sample_type(builder.AddSampleType(type.name, type.unit, type.accuracy));
    added.set_decimals(type.decimals);
    added.set_measure(type.measure);
    added.set_role(type.role);
    added.set_interval(type.all_state_interval ? type.longest_interval : 0);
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
  const auto has_spare = [](const SampleTypes& list) {
    return absl::c_any_of(list.types, [](const auto& type) { return type.is_spare; });
  };
  if (known.default_name == next.default_name ||
      (HaveSameNames(known, next) && !has_spare(known) && !has_spare(next)))
    return JoinTypes(known, next);
  const SampleTypes first = AsTime(known);
  const SampleTypes second = AsTime(next);
  if (first.default_name == second.default_name) return JoinTypes(first, second);
  return UnlikeTypesError(known.default_type(), next.default_type(),
                          AdviceForUnlikeTypes(known, next));
}

absl::StatusOr<SampleTypes> SettleTypes(SampleTypes types, bool chosen_by_user,
                                        Diagnostics& diagnostics) {
  const auto mixes_rates = [](const SampleTypes::Type& type) {
    return IsCount(type) && type.RatesDiffer();
  };
  if (mixes_rates(types.default_type())) types = AsTime(std::move(types));
  if (const SampleTypes::Type& counts = types.default_type(); mixes_rates(counts)) {
    const auto describe = [&](int64_t interval) {
      return HumanAmount(static_cast<double>(interval),
                         NameOfTime(counts.measure).empty() ? "count" : "ns");
    };
    const std::string cause =
        absl::StrCat("the counts were taken at different rates: a sample stands for ",
                     describe(counts.shortest_interval), " in some inputs and ",
                     describe(counts.longest_interval), " in others");
    if (!chosen_by_user) {
      return InputError(absl::StrCat(
          cause,
          counts.all_state_interval ? "" : "; --rate HZ gives the rate of those that state none"));
    }
    diagnostics.Report(Code::kUnlikeWeights, cause);
  }
  std::erase_if(types.types, [&](const SampleTypes::Type& type) {
    return type.name != types.default_name && (type.is_spare || mixes_rates(type));
  });
  return types;
}

absl::Status ConvertValues(const SampleTypes& from, const SampleTypes& to, ir::Samples& samples) {
  if (from.types == to.types) return absl::OkStatus();
  const bool renamed = from.Find(to.default_name) == nullptr;
  const std::vector<size_t> sources = Namesakes(renamed ? AsTime(from) : from, to);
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

absl::Status SumOverflowError(const SampleTypes::Type& type) {
  return InputError(absl::StrCat("the sum of ", Quoted(type.name), " does not fit in 64 bits"));
}

}  // namespace profconv
