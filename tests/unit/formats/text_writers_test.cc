// The perf-script and haiku writers. tests/unit/engine/round_trip_test.cc has what all share.

#include "absl/strings/str_cat.h"
#include "converters/model/builder.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::HasSubstr;

Profile OneFrameProfile(const Frame& frame, absl::string_view comm, int64_t weight,
                        absl::string_view unit = "count") {
  ProfileBuilder builder;
  builder.AddSampleType("my weight", unit);
  builder.Add(builder.Sample(builder.Push(0, builder.InternFrame(frame)),
                             builder.InternTextLabels({{kCommLabel, comm}})),
              0, weight);
  return *std::move(builder).Finish();
}

TEST(ScriptWriter, KeepsTimesThreadsAndFrames) {
  const std::string text =
      "my worker  9286/9287  [001]   315.415222:    1000000 cpu-clock:u: \n"
      "\t            11d0 spin (inlined)\n"
      "\t            11d0 mid (/bin/t)\n"
      "\t    7fec37af2ad7 [unknown] (/lib/libc.so.6)\n\n";
  EXPECT_EQ(Write(Read(text).profile, "perf-script"), text);
}

TEST(ScriptWriter, SumsBecomeTwoRecordsThatSpanTheirWeight) {
  Diagnostics diagnostics;
  EXPECT_EQ(Write(Read("a;b 5\na 1\n").profile, "perf-script", &diagnostics),
            "unknown     0     0.000000001:          3 samples: \n"
            "\t               0 b ([unknown])\n\t               0 a ([unknown])\n\n"
            "unknown     0     0.000000005:          2 samples: \n"
            "\t               0 b ([unknown])\n\t               0 a ([unknown])\n\n"
            "unknown     0     0.000000006:          1 samples: \n"
            "\t               0 a ([unknown])\n\n");
  EXPECT_EQ(diagnostics.Count(Code::kNotExpressed), 1);
}

TEST(HaikuWriter, HasTheToolsLayout) {
  const std::string rule = absl::StrCat("  ", std::string(78, '-'), "\n");
  const std::string text = absl::StrCat(
      "\nprofiling results for thread \"demo\" (42):\n"
      "  tick interval:  1000 us\n"
      "  total ticks:    10 (10000 us)\n"
      "  unknown ticks:  1 (1000 us,  10.00%)\n"
      "  dropped ticks:  2 (2000 us,  20.00%)\n"
      "\n        hits     unknown    image\n",
      rule,
      "           9           2        1 /boot/home/demo\n"
      "\n        hits       in us    in %   image  function\n",
      rule, "           7        7000   70.00       1  work(int, char*)\n");
  EXPECT_EQ(Write(Read(text).profile, "haiku"), text);
}

TEST(HaikuWriter, SaysWhatItLoses) {
  Diagnostics diagnostics;
  Write(Read(CorpusFile("lsan/leaky.txt")).profile, "haiku", &diagnostics);
  std::string said;
  for (const Diagnostic& diagnostic : diagnostics.all()) said += diagnostic.message;
  for (const char* loss : {"call stacks", "'leak'", "'inuse_objects'", "ticks of 0 us"})
    EXPECT_THAT(said, HasSubstr(loss));
  EXPECT_THAT(Write(OneFrameProfile({"f"}, "a", 2600, "nanoseconds"), "haiku", &diagnostics),
              HasSubstr("3 (3 us)"));
  EXPECT_EQ(diagnostics.Count(Code::kRounded), 1);
}

TEST(TextWriters, NoNameCanPassForAnotherField) {
  for (const char* format : {"perf-script", "haiku"}) {
    for (const char* comm : {"# x", "$", "a 1.25: 7 b:", "me@box:~$", "two\nlines", "pool 2",
                             "x\" (1):", "[10:11:12]"}) {
      const Frame frame{.name = "f\n\x1b[0m (x)+0x1f", .binary = "/a (b"};
      const ReadResult back = Read(Write(OneFrameProfile(frame, comm, 7), format));
      EXPECT_EQ(Stacks(back.profile, format[0] == 'h' ? "samples" : "my_weight"),
                (Weights{{"f\\x0a\\x1b[0m (x)+0x1f", 7}}))
          << format << " " << comm;
      EXPECT_THAT(Warnings(back.diagnostics), testing::IsEmpty()) << format << " " << comm;
    }
    EXPECT_THAT(std::string(TryWrite(OneFrameProfile({"f"}, "a", -1), format).status().message()),
                HasSubstr("negative"));
  }
}

TEST(TextWriters, ANameThatEndsItsRowIsNotTakenForDamage) {
  for (const char* format : {"haiku", "perf-report"}) {
    for (size_t length = 1; length < 60; ++length) {
      const std::string start(length, 'n');
      for (const auto& [end, written] :
           {std::pair("=", "="), {" =", " \\x3d"}, {"::operator =", "::operator ="}}) {
        const std::string name = start + end;
        const ReadResult back = Read(Write(OneFrameProfile({name}, "a", 7), format));
        EXPECT_EQ(Stacks(back.profile, format[0] == 'h' ? "samples" : "my weight"),
                  (Weights{{start + written, 7}}))
            << format;
        EXPECT_EQ(back.diagnostics.Count(Code::kRepaired), 0) << format << " " << name;
      }
    }
  }
  EXPECT_EQ(Stacks(Read(Write(OneFrameProfile({"f▒"}, "a", 7), "perf-report")).profile),
            (Weights{{R"(f\xe2\x96\x92)", 7}}));
}

}  // namespace
}  // namespace profconv::test
