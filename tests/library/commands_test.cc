// Merging, comparing and transforming through the library, and its limits.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profconv/converter.h"

namespace profconv::v1 {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kTwoThreads =
    "web 1 10.000000: 5 cycles:\n\t10 parse (/t)\n\t20 main (/t)\n\n"
    "web 1 11.000000: 7 cycles:\n\t10 send (/t)\n\t20 main (/t)\n\n"
    "db 2 12.000000: 9 cycles:\n\t10 parse (/t)\n\t20 main (/t)\n\n";

std::string Folded(const Transforms& transforms) {
  return Converter().Convert(kTwoThreads, "folded", {.transforms = transforms});
}

TEST(ApiCommands, Transforms) {
  EXPECT_EQ(Folded({.labels = {{"comm", "d."}}}), "db;main;parse 9\n");
  EXPECT_EQ(Folded({.labels = {{"comm", "web", false}}}), "db;main;parse 9\n");
  EXPECT_EQ(Folded({.start = TimeBound{1, true}, .end = TimeBound{12'000'000'000}}),
            "web;main;send 7\n");
  EXPECT_EQ(Folded({.focus = {"pars", "nothing"}, .hide = {"main"}}), "db;parse 9\nweb;parse 5\n");
  EXPECT_EQ(Folded({.ignore = {"parse"}, .reverse = true}), "web;send;main 7\n");
  EXPECT_EQ(Folded({.group_by = std::vector<std::string>()}), "main;parse 14\nmain;send 7\n");
  EXPECT_THAT([] { Folded({.focus = {"("}}); },
              ThrowsMessage<Error>(HasSubstr("focus needs a regular expression")));

  const Converter converter;
  const Profile named = converter.Transform(
      converter.Read("a;b 1\n"), {.transforms = {.type_name = "heap", .type_unit = "bytes"}});
  const Transforms fleet = {
      .group_by = {{"zone"}}, .rate = 100, .new_labels = {{"zone", "eu"}}, .short_names = true};
  EXPECT_EQ(converter.Convert("a;f<int>(char) 2\n", "folded", {.transforms = fleet}),
            "zone=eu;a;f 20000000\n");
  EXPECT_EQ(named.sample_types(), (std::vector<SampleType>{{"heap", "bytes"}}));
}

TEST(ApiCommands, Merge) {
  const Converter converter;
  const std::vector<Profile> runs = {converter.Read("a;b 1\na;c 2\n"),
                                     converter.Read("a;b 4\na;d 8\n")};
  EXPECT_EQ(converter.Write(converter.Merge(runs), "folded"), "a;b 5\na;c 2\na;d 8\n");
  EXPECT_EQ(converter.Write(converter.Merge(runs, {.transforms = {.focus = {"b"}}}), "folded"),
            "a;b 5\n");
  const Profile bytes =
      converter.Read("a;b 1\n", {.transforms = {.type_name = "heap", .type_unit = "bytes"}});
  EXPECT_THAT(
      [&] {
        converter.Merge({runs[0], bytes});
      },
      ThrowsMessage<Error>(HasSubstr("profile 2: ")));
  EXPECT_THROW(converter.Merge({}), Error);
}

TEST(ApiCommands, Diff) {
  const Converter converter;
  const Profile before = converter.Read("a;b 6\na;c 4\n");
  const Profile after = converter.Read("a;b 2\na;c 18\n");
  EXPECT_EQ(converter.Write(converter.Diff(before, after), "folded"), "a;b -4\na;c 14\n");
  EXPECT_EQ(converter.Write(converter.Diff(before, after, {.normalize = true, .both_sides = true}),
                            "folded"),
            "a;b 6 1\na;c 4 9\n");
}

TEST(ApiCommands, OptionsOfFormats) {
  const Converter converter;
  const Profile profile = converter.Read("a;wide 99\na;narrow 1\n");
  EXPECT_THAT(converter.Write(profile, "flamegraph"), HasSubstr("<title>narrow"));
  EXPECT_THAT(converter.Write(profile, "flamegraph", {.format_options = {{"percent-limit", "5"}}}),
              testing::Not(HasSubstr("<title>narrow")));
  EXPECT_THROW(converter.Write(profile, "folded", {.format_options = {{"nonsense", "5"}}}), Error);
}

TEST(ApiCommands, ByDefaultNoProgramIsStarted) {
  const std::string recording = "PERFILE2" + std::string(200, '\0');
  const Options options = {.format_options = {{"via-perf", "true"}}};
  EXPECT_THAT([&] { Converter().Read(recording, options); },
              ThrowsMessage<Error>(HasSubstr("turned off")));
}

TEST(ApiCommands, OnlyTheIrHasTheCommandLine) {
  const Converter converter;
  const Profile profile = converter.Read(
      "# ========\n# cmdline : app --key=hunter2\napp 7 1.000000: 1 cycles:\n\t10 f (/a)\n\n");
  EXPECT_THAT(converter.Write(profile, "pprof"), testing::Not(HasSubstr("hunter2")));
  EXPECT_THAT(converter.Write(profile, "ir"), HasSubstr("hunter2"));
}

// 2,000 locations share one name of a megabyte, which a text format would spell out for each.
TEST(ApiCommands, HasTheMemoryLimitOfTheProgram) {
  ProfileBuilder builder({{"samples", "count"}});
  Sample sample{.frames = {{std::string(size_t{1} << 20, 'x')}}, .values = {1}};
  for (sample.frames[0].address = 1; sample.frames[0].address <= 2000; ++sample.frames[0].address)
    builder.Add(sample);
  const Converter converter;
  const std::string small = converter.Write(builder.Finish(), "pprof.gz");
  EXPECT_THAT([&] { converter.Convert(small, "perf-script"); },
              ThrowsMessage<Error>(HasSubstr("past its memory limit")));
}

}  // namespace
}  // namespace profconv::v1
