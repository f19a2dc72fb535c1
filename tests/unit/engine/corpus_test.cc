// What holds for every file of the corpus.

#include "converters/plugin/format_table.h"
#include "tests/support/convert.h"
#include "tests/support/invariants.h"

namespace profconv::test {
namespace {

class EveryCorpusFile : public testing::TestWithParam<std::string> {};

TEST_P(EveryCorpusFile, IsDetectedWithoutItsName) {
  const ReadResult reading = Read(CorpusFile(GetParam()));
  EXPECT_EQ(reading.format().name, GetParam().substr(0, GetParam().find('/')));
  EXPECT_EQ(reading.diagnostics.Count(Code::kDamagedRecord), 0);
}

TEST_P(EveryCorpusFile, HoldsWhatTheFuzzerChecks) {
  EXPECT_EQ(CheckInvariants("detection", CorpusFile(GetParam())), absl::OkStatus());
}

// Direct conversion reads only the detail that its writer asks for.
TEST_P(EveryCorpusFile, GivesTheSameBytesThroughStoredIr) {
  const std::string bytes = CorpusFile(GetParam());
  const Profile stored = Read(Write(Read(bytes).profile, "ir.zst")).profile;
  for (const Format& format : BuiltInFormats().formats()) {
    if (!format.can_write()) continue;
    const Profile direct = Read(bytes, {.detail = format.writer->needs}).profile;
    EXPECT_TRUE(TryWrite(stored, format.name) == TryWrite(direct, format.name)) << format.name;
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryCorpusFile, testing::ValuesIn(CorpusPaths()), NameOfCorpusTest);

TEST(Corpus, ACutBinaryOrCompressedFileIsAlwaysAnError) {
  const Profile profile = Read(CorpusFile("haiku/two-threads.txt")).profile;
  for (const char* format : {"pprof", "pprof.gz", "ir", "ir.zst", "folded.gz", "folded.zst"}) {
    const std::string bytes = Write(profile, format);
    ASSERT_EQ(ErrorOf(bytes), "no error") << format;
    for (size_t size = 0; size < bytes.size(); ++size) {
      ASSERT_NE(ErrorOf(bytes.substr(0, size)), "no error") << format << " cut at " << size;
    }
  }
}

}  // namespace
}  // namespace profconv::test
