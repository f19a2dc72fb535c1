// What holds for any input: cut, saved another way, delivered in pieces, or made to do harm.

#include <cmath>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/model/builder.h"
#include "tests/support/convert.h"
#include "tests/support/invariants.h"
#include "tests/support/pastes.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

// In the unit of each type.
std::map<std::string, double> TotalsByType(const Profile& profile) {
  std::map<std::string, double> totals;
  for (int type = 0; type < profile.type_count(); ++type) {
    totals[Types(profile)[type]] =
        static_cast<double>(profile.Total(type)) / std::pow(10, profile.type(type).decimals());
  }
  return totals;
}

// A pipe whose producer writes a few bytes at a time.
class Trickle final : public Source {
 public:
  explicit Trickle(absl::string_view bytes) : whole_(MemorySource(bytes)) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    return whole_->Read(buffer, std::min<size_t>(size, random_.Between(1, 300)));
  }

 private:
  std::unique_ptr<Source> whole_;
  Random random_{1};
};

class EveryText : public testing::TestWithParam<std::string> {
 protected:
  const std::string text_ = CorpusFile(GetParam());
  const Profile whole_ = Read(text_).profile;
};

TEST_P(EveryText, IsTheSameHoweverItWasSavedOrPasted) {
  for (const Paste& paste : HarmlessPastes()) {
    SCOPED_TRACE(paste.name);
    const absl::StatusOr<ReadResult> reading = TryRead(paste.apply(text_));
    ASSERT_TRUE(reading.ok()) << reading.status();
    EXPECT_EQ(TotalsByType(reading->profile), TotalsByType(whole_));
    EXPECT_TRUE(Stacks(reading->profile) == Stacks(whole_));
  }
}

TEST_P(EveryText, IsTheSameFromAPipe) {
  const absl::StatusOr<ReadResult> piped =
      TryRead(std::make_unique<Trickle>(text_), {.blocks = {2, 2048}});
  ASSERT_TRUE(piped.ok()) << piped.status();
  EXPECT_TRUE(Write(piped->profile, "ir") == Write(whole_, "ir"));
}

// Every byte of a short text, and of a long one the first two thousand and then a random few.
TEST_P(EveryText, NeverWeighsMoreWhenItIsCut) {
  const std::map<std::string, double> limits = TotalsByType(whole_);
  Random random(text_.size());
  int late_cuts = 0;
  int refused = 0;  // Of those, which leave most of the text.
  for (size_t size = 0; size < text_.size(); size += size < 2000 ? 1 : random.Between(1, 1000)) {
    const absl::StatusOr<ReadResult> cut = TryRead(text_.substr(0, size));
    if (size > text_.size() / 2) {
      ++late_cuts;
      refused += cut.ok() ? 0 : 1;
    }
    if (!cut.ok()) continue;
    // Percentages are rounded. Where a cut took the total, it is worked out from them, with a
    // warning.
    const ir::SampleType& shown = cut->profile.type(cut->profile.default_type());
    const double slack =
        cut->diagnostics.Count(Code::kEstimated) > 0 && absl::StartsWith(GetParam(), "perf-kvm")
            ? 0.05
        : shown.accuracy() == ir::SampleType::ESTIMATED ? 0.001
                                                        : 0;
    for (const auto& [type, total] : TotalsByType(cut->profile)) {
      if (limits.contains(type)) {
        ASSERT_LE(total, limits.at(type) * (1 + slack)) << type << ", cut at " << size;
      }
    }
  }
  // The frames of a core dump are all at its end.
  EXPECT_LE(refused, GetParam() == "gdb/core.txt" ? late_cuts - 1 : late_cuts * 3 / 4);
}

INSTANTIATE_TEST_SUITE_P(, EveryText, testing::ValuesIn(CorpusTextPaths()), NameOfCorpusTest);

std::string HostileName(Random& random) {
  constexpr absl::string_view kPieces[] = {"f",
                                           "g",
                                           " ",
                                           "  ",
                                           ";",
                                           "\n",
                                           "\r",
                                           "\t",
                                           "\"",
                                           "\\",
                                           "#",
                                           "> ",
                                           "|",
                                           "--",
                                           "(",
                                           ")",
                                           "[.]",
                                           ":",
                                           " 12",
                                           "1.000000:",
                                           "50.00%",
                                           "<br>",
                                           "</title>",
                                           "]]>",
                                           "&amp;",
                                           "```",
                                           "\x1b[2J",
                                           "\xff",
                                           "\xc2\x9b",
                                           "函数",
                                           "\xef\xbb\xbf",
                                           "+0x1",
                                           " (inlined)",
                                           "$ ",
                                           "=20"};
  std::string name;
  for (int pieces = random.Between(1, 4); pieces > 0; --pieces)
    absl::StrAppend(&name, random.Pick(kPieces));
  return name;
}

Profile HostileProfile(Random& random) {
  ProfileBuilder builder;
  const int type = builder.AddSampleType(random.OneIn(3) ? HostileName(random) : "cycles", "count");
  for (int samples = random.Between(1, 6); samples > 0; --samples) {
    StackId stack = 0;
    for (int depth = random.Between(0, 4); depth > 0; --depth) {
      const std::string name = HostileName(random);
      stack = builder.Push(
          stack, builder.InternFrame(
                     {.name = name, .binary = random.OneIn(3) ? HostileName(random) : "/bin/t"}));
    }
    const LabelSetId labels =
        builder.InternTextLabels({{kCommLabel, random.OneIn(2) ? HostileName(random) : ""}});
    builder.Add(builder.Sample(stack, labels), type, random.Between(1, 1'000'000));
  }
  return *std::move(builder).Finish();
}

TEST(AnyProfile, KeepsItsWeightThroughEveryWriterWhateverItsNames) {
  for (int seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const Profile profile = HostileProfile(random);
    const absl::Status fault = CheckWriters(profile);
    ASSERT_TRUE(fault.ok()) << "seed " << seed << ": " << fault.message() << "\n"
                            << Write(profile, "perf-report");
  }
}

TEST(AnyProfile, KeepsNamesApartThatDifferInInvalidUtf8) {
  const Profile profile = Read("main;f\xfe 1\nmain;f\xff 2\n").profile;
  for (const char* format :
       {"folded", "pprof", "speedscope", "perf-script", "perf-report", "haiku"})
    EXPECT_EQ(Stacks(Read(Write(profile, format)).profile).size(), 2U) << format;
}

// Each is named after the target that it once brought down, then a dot and what it shows.
TEST(AnyInput, ThatTheFuzzerFoundIsHarmlessNow) {
  int count = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(PROFCONV_SOURCE "/tests/fuzz/reproducers")) {
    const std::string name = entry.path().filename();
    const absl::Status fault =
        CheckInvariants(name.substr(0, name.find('.')), FileBytes(entry.path()));
    EXPECT_TRUE(fault.ok()) << name << ": " << fault.message();
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace profconv::test
