// What holds for every file of the corpus.

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "converters/commands/built_in_formats.h"
#include "converters/plugin/format_table.h"
#include "converters/text/scan.h"
#include "converters/text/words.h"
#include "tests/support/convert.h"
#include "tests/support/invariants.h"

namespace profconv::test {
namespace {

class EveryCorpusFile : public testing::TestWithParam<std::string> {};

TEST(Corpus, EveryFirstLineHasADeclaredFirstOrLastByte) {
  std::vector<const TextReader*> readers;
  for (const Format& format : BuiltInFormats().formats()) {
    if (const auto* reader = std::get_if<TextReader>(&format.reader)) readers.push_back(reader);
  }
  EXPECT_LE(readers.size(), 64);  // The scanner has a bit for each.
  std::erase_if(readers, [](const TextReader* reader) {
    return reader->first_bytes.empty() && reader->last_bytes.empty();
  });
  for (const std::string& path : CorpusPaths()) {
    const std::string text = CorpusFile(path);
    for (absl::string_view rest = text; !rest.empty();) {
      const absl::string_view line = Trim(TakeLine(rest));
      for (const TextReader* reader : readers)
        EXPECT_TRUE(line.empty() || !reader->may_start(line) ||
                    absl::StrContains(reader->first_bytes, line.front()) ||
                    absl::StrContains(reader->last_bytes, line.back()))
            << line;
    }
  }
}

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
