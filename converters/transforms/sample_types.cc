#include "converters/transforms/sample_types.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

// A unit as a multiple of the finest of its kind. One that is not known is a kind of its own.
struct UnitSize {
  absl::string_view kind;
  int64_t size = 1;
};

UnitSize SizeOfUnit(absl::string_view unit) {
  constexpr int64_t kSecond = 1'000'000'000;
  // The spellings of pprof, which ignores case and a plural.
  constexpr std::pair<absl::string_view, UnitSize> kUnits[] = {
      {"ns nanosecond", {"ns", 1}},
      {"us μs microsecond", {"ns", 1000}},
      {"ms millisecond", {"ns", 1'000'000}},
      {"s sec second", {"ns", kSecond}},
      {"min minute", {"ns", 60 * kSecond}},
      {"hr hour", {"ns", 3600 * kSecond}},
      {"b byte", {"b", 1}},
      {"kb kbyte kilobyte", {"b", int64_t{1} << 10}},
      {"mb mbyte megabyte", {"b", int64_t{1} << 20}},
      {"gb gbyte gigabyte", {"b", int64_t{1} << 30}},
      {"tb tbyte terabyte", {"b", int64_t{1} << 40}}};
  const std::string lower = absl::AsciiStrToLower(unit);
  const absl::string_view word = lower.size() > 2 ? absl::StripSuffix(lower, "s") : lower;
  for (const auto& [spellings, size] : kUnits) {
    for (const absl::string_view spelling : absl::StrSplit(spellings, ' ')) {
      if (spelling == word) return size;
    }
  }
  return {unit.empty() ? "count" : unit};
}

// Of two spellings of a unit the longer wins, since speedscope knows only those.
const std::string& FinerUnit(const std::string& a, const std::string& b) {
  const auto key = [](const std::string& unit) {
    return std::tuple(SizeOfUnit(unit).size, -std::ssize(unit), absl::string_view(unit));
  };
  return key(a) <= key(b) ? a : b;
}

// For each of `to`, the index of its namesake in `from`. Empty unless the names are the same.
std::vector<size_t> Namesakes(const SampleTypes& from, const SampleTypes& to) {
  if (from.types.size() != to.types.size()) return {};
  const auto by_name = [](const SampleTypes& list) {
    std::vector<size_t> order(list.types.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return list.types[a].name < list.types[b].name; });
    return order;
  };
  const std::vector<size_t> sources = by_name(from);
  const std::vector<size_t> targets = by_name(to);
  std::vector<size_t> namesakes(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    if (from.types[sources[i]].name != to.types[targets[i]].name) return {};
    namesakes[targets[i]] = sources[i];
  }
  return namesakes;
}

std::string ListOfTypes(const SampleTypes& list) {
  constexpr size_t kTypesListed = 8;
  std::string text;
  for (size_t i = 0; i < std::min(list.types.size(), kTypesListed); ++i)
    absl::StrAppend(&text, i > 0 ? ", " : "", Quoted(list.types[i].name));
  return list.types.size() > kTypesListed ? text + " and more" : text;
}

absl::Status UnlikeTypesError(const SampleTypes& known, const SampleTypes& next) {
  std::string shared;
  for (const SampleTypes::Type& type : known.types) {
    const auto same = [&](const SampleTypes::Type& other) { return other.name == type.name; };
    if (std::any_of(next.types.begin(), next.types.end(), same))
      shared = absl::StrCat(", such as ", Quoted(type.name));
  }
  return InputError(absl::StrCat(
      "it has the sample types ", ListOfTypes(next), " where the input before it has ",
      ListOfTypes(known), "; --sample-type picks one that all have", shared,
      ", and --type-name gives their default types one name if they measure the same"));
}

absl::Status JoinType(const SampleTypes::Type& known, const SampleTypes::Type& next,
                      SampleTypes::Type& common) {
  if (SizeOfUnit(known.unit).kind != SizeOfUnit(next.unit).kind) {
    return InputError(absl::StrCat(
        "it has ", Quoted(next.name), " in ", Quoted(next.unit), " where the input before it has ",
        Quoted(known.unit),
        "; --type-unit states the unit of a bare count, and --sample-type picks another type"));
  }
  if ((known.accuracy == ir::SampleType::INCLUSIVE) !=
      (next.accuracy == ir::SampleType::INCLUSIVE)) {
    return InputError(absl::StrCat("the values of ", Quoted(next.name),
                                   " include callees in some inputs and not in others; "
                                   "--sample-type picks another type"));
  }
  common.unit = FinerUnit(known.unit, next.unit);
  common.decimals = std::max(known.decimals, next.decimals);
  common.accuracy = std::max(known.accuracy, next.accuracy);
  return absl::OkStatus();
}

}  // namespace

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

absl::StatusOr<SampleTypes> CommonTypes(const SampleTypes& known, const SampleTypes& next) {
  if (known == next) return known;
  // Where they differ in their order or their default, the alphabet decides.
  const auto layout = [](const SampleTypes& list) {
    std::vector<absl::string_view> names{list.default_name};
    for (const SampleTypes::Type& type : list.types) names.emplace_back(type.name);
    return names;
  };
  SampleTypes common = layout(known) <= layout(next) ? known : next;
  const std::vector<size_t> in_known = Namesakes(known, common);
  const std::vector<size_t> in_next = Namesakes(next, common);
  if (in_known.empty() || in_next.empty()) return UnlikeTypesError(known, next);
  for (size_t i = 0; i < common.types.size(); ++i)
    RETURN_IF_ERROR(JoinType(known.types[in_known[i]], next.types[in_next[i]], common.types[i]));
  return common;
}

absl::Status ConvertValues(const SampleTypes& from, const SampleTypes& to,
                           absl::Span<int64_t> values) {
  if (from.types == to.types) return absl::OkStatus();
  const std::vector<size_t> sources = Namesakes(from, to);
  const size_t width = sources.size();
  std::vector<__int128> factors(width);
  for (size_t i = 0; i < width; ++i) {
    const SampleTypes::Type& source = from.types[sources[i]];
    factors[i] = SizeOfUnit(source.unit).size / SizeOfUnit(to.types[i].unit).size;
    for (uint32_t d = source.decimals; d < to.types[i].decimals; ++d) factors[i] *= 10;
  }
  std::vector<int64_t> row(width);
  for (size_t start = 0; start < values.size(); start += width) {
    std::copy_n(&values[start], width, row.begin());
    for (size_t i = 0; i < width; ++i) {
      if (__builtin_mul_overflow(row[sources[i]], factors[i], &values[start + i]))
        return SumOverflowError(to.types[i]);
    }
  }
  return absl::OkStatus();
}

absl::Status SumOverflowError(const SampleTypes::Type& type) {
  return InputError(absl::StrCat("the sum of ", Quoted(type.name), " does not fit in 64 bits"));
}

}  // namespace profconv
