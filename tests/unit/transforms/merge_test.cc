#include "converters/transforms/merge.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

absl::StatusOr<Profile> TryMerge(const std::vector<Profile>& profiles,
                                 Detail detail = Detail::AllButOrder()) {
  Merger merger({detail});
  for (const Profile& profile : profiles) {
    if (absl::Status status = merger.Add(profile); !status.ok()) return status;
  }
  Diagnostics diagnostics;
  return std::move(merger).Finish(diagnostics);
}

Profile OneValue(const SampleTypes::Type& type, int64_t value) {
  ProfileBuilder builder;
  SampleTypes{{type}, type.name}.AddTo(builder);
  builder.Add(builder.Sample(builder.Push(0, builder.InternFrame({.name = "f"}))), 0, value);
  return std::move(builder).Finish().value();
}

LocationId FrameInBinary(ProfileBuilder& builder, absl::string_view name, uint64_t start,
                         uint64_t offset, bool main) {
  ir::Mapping mapping;
  mapping.set_file(builder.InternString("/bin/app"));
  mapping.set_memory_start(start);
  mapping.set_memory_limit(start + 0x1000);
  mapping.set_main(main);
  return builder.InternLocation(
      {.function = name.empty() ? 0 : builder.InternFunction({builder.InternString(name)}),
       .mapping = builder.InternMapping(mapping),
       .address = start + offset});
}

// Draws from few choices, so that profiles have much in common, and in different orders.
Profile ProfileToMerge(Random& random) {
  const std::vector<std::string> names = {"a", "b", "c", "a b"};
  const std::vector<std::string> units = {"ms", "milliseconds", "seconds", "us"};
  ProfileBuilder builder;
  SampleTypes types{
      {{"time", random.Pick(units), static_cast<uint32_t>(random.Between(0, 2))}, {"n", "count"}},
      random.OneIn(2) ? "time" : "n"};
  if (random.OneIn(2)) std::swap(types.types[0], types.types[1]);
  types.AddTo(builder);
  builder.metadata().set_source_format(builder.InternString(random.Pick(names)));
  builder.metadata().add_comments(builder.InternString(random.Pick(names)));
  builder.metadata().set_time_nanos(random.Between(0, 3));
  builder.metadata().set_period(random.Between(1, 3));
  builder.metadata().set_period_type(builder.InternString(random.OneIn(8) ? "x" : "time"));
  builder.Declare(random.Pick(names), 1);
  const uint64_t start = uint64_t{0x1000} * random.Between(1, 5);
  const bool main = random.OneIn(2);
  for (int samples = random.Between(1, 20); samples > 0; --samples) {
    StackId stack = 0;
    for (int depth = random.Between(0, 4); depth > 0; --depth) {
      const absl::string_view name = random.Pick(names);
      stack = builder.Push(
          stack, random.OneIn(2) ? builder.InternFrame({.name = name, .file = random.Pick(names)})
                                 : FrameInBinary(builder, name, start, random.Between(1, 2), main));
    }
    std::vector<TextLabel> labels = {{kCommLabel, random.Pick(names)},
                                     {kCpuLabel, random.OneIn(2) ? "1" : ""}};
    if (random.OneIn(2)) std::swap(labels[0], labels[1]);
    const SampleId sample = builder.NewSample(stack, builder.InternTextLabels(labels));
    for (const int type : {0, 1}) builder.Add(sample, type, random.Between(1, 9));
  }
  return std::move(builder).Finish().value();
}

TEST(Merge, GivesTheSameBytesForAnyOrderAndGrouping) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    std::vector<Profile> inputs(random.Between(2, 7));
    Weights counts;
    for (Profile& input : inputs) {
      input = ProfileToMerge(random);
      for (const auto& [stack, weight] : Stacks(input, "n")) counts[stack] += weight;
    }
    std::vector<Profile> shards = inputs;
    const auto take = [&] {
      std::swap(shards[random.Between(0, static_cast<int>(shards.size()) - 1)], shards.back());
      Profile taken = std::move(shards.back());
      shards.pop_back();
      return taken;
    };
    while (shards.size() > 2) {
      const Profile shard = TryMerge({take(), take()}).value();
      shards.push_back(Read(Write(shard, "ir")).profile);
    }
    EXPECT_EQ(Stacks(TryMerge(inputs).value(), "n"), counts);
    for (const Format& format : BuiltInFormats().formats()) {
      if (!format.can_write()) continue;
      const Detail needs = format.writer->needs;
      ASSERT_EQ(TryWrite(TryMerge(shards, needs).value(), format.name),
                TryWrite(TryMerge(inputs, needs).value(), format.name))
          << format.name;
    }
  }
}

TEST(Merge, TakesTheFinerUnitAndTheMostDecimals) {
  const Profile sum = TryMerge({OneValue({"t", "seconds", 1}, 15), OneValue({"t", "us"}, 7),
                                OneValue({"t", "Milliseconds", 0, ir::SampleType::ESTIMATED}, 2)})
                          .value();
  EXPECT_THAT(Types(sum), ElementsAre("t/us"));
  EXPECT_EQ(FormatValue(sum.Total(0), sum.type(0).decimals()), "1502007");
  EXPECT_EQ(sum.type(0).accuracy(), ir::SampleType::ESTIMATED);
  EXPECT_EQ(TryMerge({OneValue({"m", "kB"}, 2), OneValue({"m", "bytes"}, 1)})->Total(0), 2049);
}

TEST(Merge, RefusesWhatCannotBeAdded) {
  const auto error = [](const SampleTypes::Type& type, int64_t value) {
    return TryMerge({OneValue({"t", "ns"}, INT64_MAX / 2), OneValue(type, value)})
        .status()
        .ToString();
  };
  EXPECT_THAT(error({"u", "ns"}, 1), HasSubstr("--type-name"));
  EXPECT_THAT(error({"t", "count"}, 1), HasSubstr("--type-unit"));
  EXPECT_THAT(error({"t", "bytes"}, 1), HasSubstr("'bytes'"));
  EXPECT_THAT(error({"t", "ns", 0, ir::SampleType::INCLUSIVE}, 1), HasSubstr("include callees"));
  EXPECT_THAT(error({"t", "ns"}, INT64_MAX), HasSubstr("64 bits"));
  EXPECT_THAT(error({"t", "ns", 1}, 1), HasSubstr("64 bits"));
  EXPECT_THAT(error({"t", "hours", 0}, INT32_MAX), HasSubstr("64 bits"));
}

TEST(Merge, JoinsABinaryThatWasLoadedAtDifferentAddresses) {
  std::vector<Profile> runs;
  for (const uint64_t start : {0x7000, 0x5000}) {
    ProfileBuilder builder;
    builder.AddSampleType("samples", "count");
    builder.Add(builder.Sample(builder.Push(0, FrameInBinary(builder, "", start, 0x10, true))), 0,
                1);
    runs.push_back(std::move(builder).Finish().value());
  }
  const Profile sum = TryMerge(runs).value();
  EXPECT_EQ(Stacks(sum), (Weights{{"0x5010", 2}}));
  ASSERT_EQ(sum.mapping_count(), 2);
  EXPECT_EQ(sum.mapping(1).memory_limit(), 0x6000);
  EXPECT_TRUE(sum.mapping(1).main());
}

}  // namespace
}  // namespace profconv::test
