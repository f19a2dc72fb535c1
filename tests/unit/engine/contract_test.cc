// What the plugin contract promises to a format, tried with formats made up for the purpose.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/commands/convert.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Profile OneFrame(absl::string_view name, int64_t weight, int samples = 1) {
  ProfileBuilder builder;
  builder.AddSampleType("things", "count");
  const StackId stack = builder.Push(0, builder.InternFrame({.name = name}));
  for (int i = 0; i < samples; ++i) builder.Add(builder.NewSample(stack, 0), 0, weight);
  return *std::move(builder).Finish();
}

// A table with one format, which claims every input as binary.
FormatTable BinaryTable(ReadFunction read) {
  const auto always = [](absl::string_view /*head*/) { return Match::kCertain; };
  return FormatTable({Format{.name = "made-up", .reader = BinaryReader{always, std::move(read)}}});
}

TEST(Contract, ABinaryReaderGetsItsBytesUntouchedAndCanSeekInAPipe) {
  const FormatTable table =
      BinaryTable([](Input& input, const ReadContext&) -> absl::StatusOr<Profile> {
        ASSIGN_OR_RETURN(const RegularFile file, RegularFile::Of(input));
        ASSIGN_OR_RETURN(const std::string end, file.ReadAt(file.size() - 3, 100));
        return OneFrame(end, static_cast<int64_t>(file.size()));
      });
  EXPECT_EQ(Stacks(Read("\xff\xfe and a\rb", {.formats = &table}).profile),
            (Weights{{"a\rb", 10}}));
}

TEST(Contract, AWholeInputMayHoldSeveralSections) {
  const FormatTable table = BinaryTable([](Input&, const ReadContext& context) {
    context.diagnostics.Report(Code::kLostSamples, "of the first");
    context.engine->EndSection(OneFrame("first", 1));
    context.engine->EndSection(OneFrame("largest", 1, 5));
    return OneFrame("last", 2);
  });
  const ReadResult largest = Read("x", {.formats = &table});
  EXPECT_EQ(Stacks(largest.profile), (Weights{{"largest", 5}}));
  EXPECT_THAT(Warnings(largest.diagnostics), ElementsAre("other-sections"));
  EXPECT_THAT(Warnings(Read("x", {.formats = &table, .section = 1}).diagnostics),
              ElementsAre("lost-samples"));
  EXPECT_EQ(Read("x", {.formats = &table, .section = ReadOptions::kEverySection}).others.size(),
            2U);
  EXPECT_THAT(ErrorOf("x", {.formats = &table, .section = 4}), HasSubstr("the input has 3"));
}

TEST(Contract, ClaimsAreCheckedForAnyReader) {
  const FormatTable table = BinaryTable([](Input&, const ReadContext& context) {
    context.claims.push_back({.type = "things", .value = 8, .source = "the header"});
    return OneFrame("f", 7);
  });
  EXPECT_THAT(Warnings(Read("x", {.formats = &table}).diagnostics), ElementsAre("sum-mismatch"));
}

TEST(Contract, OnlyTheLocalHostOpensFilesAndOnlyRegularOnes) {
  const std::string readme = PROFCONV_SOURCE "/README.md";
  EXPECT_EQ(Host::Local().Open(readme)->ReadAt(0, 10).value_or(""), "# profconv");
  EXPECT_FALSE(Host::Local().Open("/dev/null").ok());
  EXPECT_FALSE(Host::Local().Open(PROFCONV_SOURCE).ok());
  EXPECT_FALSE(Host::Empty().Open(readme).ok());
  EXPECT_FALSE(Host::Empty().Start({"true"}, *Host::Local().Open(readme)).ok());
}

// Each line is a frame of weight 1.
class LinesAsFrames final : public SectionReader {
 public:
  LinesAsFrames() { builder_.AddSampleType("lines", "count"); }

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    builder_.Add(builder_.Sample(builder_.Push(0, builder_.InternFrame({.name = lines.Text()}))), 0,
                 1);
    return absl::OkStatus();
  }
  bool Continues(LineReader& lines, const Gap& /*gap*/) override {
    return absl::EndsWith(lines.Text(), "tick");
  }
  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    return std::move(builder_).Finish();
  }

 private:
  ProfileBuilder builder_;
};

Format Ticks(Repairs unwanted, bool incidental = false) {
  const auto detect = [](LineReader& lines, const Gap&) {
    return absl::EndsWith(lines.Text(), "tick") ? Match::kCertain : Match::kNo;
  };
  const auto open = [](const ReadContext&) { return std::make_unique<LinesAsFrames>(); };
  return {
      .name = "ticks",
      .reader = TextReader{
          .detect = detect, .open = open, .unwanted_repairs = unwanted, .incidental = incidental}};
}

TEST(Contract, ATextReaderCanDeclineOneKindOfRepair) {
  const char* text = "10:11:12 \x1b[31mtick\n";
  const FormatTable repaired({Ticks({})});
  EXPECT_EQ(Stacks(Read(text, {.formats = &repaired}).profile), (Weights{{"tick", 1}}));
  const FormatTable spared({Ticks({Repair::kLogPrefix})});
  const ReadResult result = Read(text, {.formats = &spared});
  EXPECT_EQ(Stacks(result.profile), (Weights{{"10:11:12 tick", 1}}));
  EXPECT_EQ(result.diagnostics.Count(Code::kRepaired), 1);
}

TEST(Contract, LinesBetweenBlocksAreCountedAndTheirRepairsAreNot) {
  const FormatTable table({Ticks({})});
  const ReadResult result =
      Read("tick\n> hello\n10:11:12 there\ntick\n$ exit\n", {.formats = &table});
  EXPECT_EQ(result.diagnostics.Count(Code::kOtherText), 3);
  EXPECT_EQ(result.diagnostics.Count(Code::kRepaired), 0);
}

TEST(Contract, AnIncidentalSectionDisplacesNoProfile) {
  const FormatTable table(
      {Ticks({}, /*incidental=*/true), **BuiltInFormats().FindReader("folded")});
  EXPECT_EQ(Read("tick\ntick\ntick\ntick\na;b 1\na;c 1\n", {.formats = &table}).format().name,
            "folded");
}

TEST(Contract, OptionsAreCheckedBeforeAnythingIsRead) {
  const auto error_of = [](const std::string& name, const std::string& value) {
    ConvertOptions options;
    options.read.format_options.given[name] = value;
    Profile unused;
    const absl::Status status =
        Convert({{.path = "missing"}}, {.profile = &unused}, options).status();
    return IsUsageError(status) ? std::string(status.message()) : "";
  };
  EXPECT_THAT(error_of("graph-mode", "flat"), HasSubstr("takes fractal|graph, not 'flat'"));
  EXPECT_THAT(error_of("percent-limit", "101"), HasSubstr("from 0 to 100"));
  EXPECT_THAT(error_of("colour", "red"), HasSubstr("no format has the option"));
  EXPECT_EQ(error_of("percent-limit", "2.5"), "");
}

TEST(Contract, TheEngineReportsWhatAWriterDoesNotKeep) {
  ProfileBuilder builder;
  builder.AddSampleType("bytes", "bytes");
  builder.AddSampleType("hits", "count", ir::SampleType::INCLUSIVE);
  const StackId stack = builder.Push(0, builder.InternFrame({.name = "f"}));
  builder.Add(builder.Sample(stack, builder.InternTextLabels({{"zone", "a"}})), 1, 3);
  const Profile profile = *std::move(builder).Finish();
  const auto said = [&](const char* format) {
    Diagnostics diagnostics;
    Write(profile, format, &diagnostics);
    std::string text;
    for (const Diagnostic& found : diagnostics.all()) absl::StrAppend(&text, found.message, "\n");
    return text;
  };
  EXPECT_EQ(said("ir"), "");
  EXPECT_THAT(said("pprof"), testing::AllOf(HasSubstr("'hits' include their callees"),
                                            testing::Not(HasSubstr("left out"))));
  EXPECT_THAT(said("folded"),
              testing::AllOf(HasSubstr("left out 'bytes'"), HasSubstr("the labels 'zone'")));
}

}  // namespace
}  // namespace profconv::test
