// What users' code relies on. A change that needs an edit here breaks them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "profconv/converter.h"

#if __has_include("converters/model/profile.h") || defined(ABSL_BASE_CONFIG_H_)
#error "The library shows more than its API."
#endif

namespace profconv::v1 {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <typename Action>
std::string ErrorOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

// "tally", then a count and a name on each line.
Format Tally() {
  return {.name = "tally",
          .detect = [](std::string_view head) { return head.starts_with("tally\n"); },
          .read =
              [](std::istream& in) {
                ProfileBuilder builder({{"things", "count"}});
                std::string name;
                in >> name;
                for (int64_t count = 0; in >> count >> name;) builder.Add({{{name}}, {count}});
                if (!in.eof()) throw std::domain_error("not a count");
                return builder.Finish();
              },
          .write =
              [](const Profile& profile, std::ostream& out) {
                out << "tally\n";
                for (size_t i = 0; i < profile.sample_count(); ++i) {
                  const Sample sample = profile.GetSample(i);
                  out << sample.values.back() << " " << sample.frames.back().name << "\n";
                }
              }};
}

TEST(Api, ConvertsBuffersAndStreams) {
  const Converter converter;
  const std::string pprof = converter.Convert("a;b 2\na 1\na;b 3\n", "pprof.gz");
  EXPECT_TRUE(pprof.starts_with("\x1f\x8b"));
  EXPECT_FALSE(converter.Convert(pprof, "pprof").starts_with("\x1f\x8b"));
  std::istringstream in(converter.Convert(pprof, "speedscope.zst"));
  in.exceptions(std::ios::failbit | std::ios::badbit);
  std::ostringstream out;
  converter.Convert(in, out, "folded");
  EXPECT_EQ(out.str(), "a 1\na;b 5\n");
}

TEST(Api, WalksWhatWasRead) {
  const Profile profile = Converter().Read(
      "app 7 2.000001: 5 cycles:\n\t1f work+0x2 (/bin/app)\n\t2e main (/bin/app)\n\n");
  EXPECT_EQ(profile.sample_types()[profile.default_type()], (SampleType{"cycles", "count"}));
  EXPECT_EQ(profile.Total(profile.default_type()), 5);
  const Sample sample = profile.GetSample(0);
  EXPECT_THAT(sample.frames,
              ElementsAre(Frame{"main", "/bin/app", 0x2e}, Frame{"work", "/bin/app", 0x1f}));
  EXPECT_THAT(sample.labels, testing::Contains(Label{"comm", "app"}));
  EXPECT_EQ(sample.time, 2'000'001'000);
  EXPECT_THROW(profile.GetSample(1), Error);
  EXPECT_THROW(profile.Total(9), Error);
}

TEST(Api, WhatIsBuiltSurvivesTheIr) {
  const std::vector<SampleType> types = {{"calls", "count"}, {"cost", "euros", 2, true}};
  const Sample sample{.frames = {{"main", "app", 16, "main.c", 3}, {"work"}},
                      .values = {1, 250},
                      .labels = {{"user", "root"}, {"size", "", 64, "bytes"}},
                      .time = 99};
  ProfileBuilder builder(types);
  builder.Add(sample);
  builder.Add(sample);
  const Converter converter;
  const Profile profile = converter.Read(converter.Write(builder.Finish(), "ir"));
  EXPECT_EQ(profile.sample_types(), types);
  EXPECT_EQ(profile.GetSample(1), sample);
  EXPECT_EQ(converter.Write(profile, "folded"), "main;work 5\n");
  EXPECT_EQ(profile.sample_count(), 2);
}

TEST(Api, TheBuilderRefusesMisuse) {
  EXPECT_THROW(ProfileBuilder(std::vector<SampleType>()), Error);
  EXPECT_THROW(ProfileBuilder({{"a", "count"}, {"a", "bytes"}}), Error);
  EXPECT_THROW(ProfileBuilder({{"a", "count"}}).Finish(), Error);
  ProfileBuilder builder({{"a", "count"}});
  builder.Add({{{"f"}}, {INT64_MAX}});
  EXPECT_THAT(ErrorOf([&] { builder.Add({{{"f"}}, {1, 2}}); }), HasSubstr("one value for each"));
  EXPECT_THAT(ErrorOf([&] { builder.Add({{{""}}, {0}}); }), HasSubstr("needs a name"));
  EXPECT_THAT(ErrorOf([&] { builder.Add({.values = {0}, .time = 1}); }), HasSubstr("a time"));
  EXPECT_THAT(ErrorOf([&] { builder.Add({{{"f"}}, {1}}); }), HasSubstr("64 bits"));
  EXPECT_THAT(ErrorOf([&] { builder.Finish(); }), HasSubstr("64 bits"));
  EXPECT_THAT(ErrorOf([&] { builder.Finish(); }), HasSubstr("used up"));
}

TEST(Api, DamageIsToldOrFails) {
  const std::string text = "a;b 1\na;c 2\nnot a stack\na;d 3\na;e 4\n";
  std::vector<int64_t> lines;
  const auto note = [&](const Diagnostic& found) {
    if (found.warning) lines.push_back(found.line);
  };
  EXPECT_EQ(Converter().Read(text, {.on_diagnostic = note}).Total(0), 10);
  EXPECT_THAT(lines, ElementsAre(3));
  EXPECT_THAT(ErrorOf([&] { Converter().Read(text, {.strict = true}); }), HasSubstr("input:3: "));
  EXPECT_EQ(Converter().Convert("a;b 1 2\na;c 3 4\n", "folded",
                                {.from = "folded", .sample_type = "before"}),
            "a;b 1\na;c 3\n");
}

TEST(Api, FailedStreamsAndUnknownFormatsAreErrors) {
  const Converter converter;
  std::ifstream missing("/no/such/file"), folder("/");
  std::ofstream full("/dev/full");
  const Profile profile = converter.Read("a;b 1\n");
  EXPECT_THAT(ErrorOf([&] { converter.Read(missing); }), HasSubstr("cannot read"));
  EXPECT_THAT(ErrorOf([&] { converter.Read(folder); }), HasSubstr("cannot read"));
  EXPECT_THAT(ErrorOf([&] { converter.Write(profile, full, "folded"); }),
              HasSubstr("cannot write"));
  EXPECT_THAT(ErrorOf([&] { converter.Write(profile, "tally"); }), HasSubstr("choose from"));
}

TEST(Api, AFormatOfOnesOwnIsDetectedAndCompressed) {
  Converter converter;
  const Converter plain = converter;
  converter.Register(Tally());
  EXPECT_EQ(converter.Convert("a;b 2\n", "tally"), "tally\n2 b\n");
  const std::string packed = converter.Convert("tally\n2 b\n3 b\n", "tally.gz");
  EXPECT_EQ(converter.Convert(packed, "folded"), "b 5\n");
  EXPECT_THROW(converter.Read("tally\nx y\n"), std::domain_error);
  EXPECT_THROW(converter.Register(Tally()), Error);
  EXPECT_THROW(plain.Convert("a;b 2\n", "tally"), Error);

  std::string large = "tally\n";
  for (int i = 0; i < 50'000; ++i) large += "1 f" + std::to_string(i) + "\n";
  large = converter.Convert(large, "tally.gz");
  EXPECT_THROW(converter.Read(large.substr(0, large.size() - 4)), Error);
}

TEST(Api, AFormatOfOnesOwnReplacesABuiltInOne) {
  Converter converter;
  Format format = Tally();
  format.name = "pprof";
  converter.Register(format);
  EXPECT_EQ(converter.Convert("a;b 2\n", "pprof"), "tally\n2 b\n");
}

}  // namespace
}  // namespace profconv::v1
