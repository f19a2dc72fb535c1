#include <random>

#include "converters/io/compression.h"
#include "tests/support/convert.h"

namespace profconv::test::jfr_format {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Recording() {
  const std::string packed = CorpusFile("jfr/jdk17.jfr.gz");
  MemoryCharge charge;
  return Decompressed(MemorySource(packed)).value()->ReadAll(1 << 20, "the file", charge).value();
}

// The size of the first chunk is in bytes 8 to 15.
size_t SecondChunk(const std::string& bytes) {
  size_t size = 0;
  for (const char byte : bytes.substr(8, 8)) size = size << 8 | static_cast<uint8_t>(byte);
  return size;
}

TEST(Jfr, EachKindOfEventHasItsOwnTypeAndSamplesComeLast) {
  const Profile profile = Read(Recording()).profile;
  EXPECT_THAT(Types(profile),
              ElementsAre("park/nanoseconds", "contentions/count", "delay/nanoseconds",
                          "alloc_space/bytes", "samples/count"));
  EXPECT_TRUE(ByLabel(profile, "comm").contains("docker-\u00e9"));
  EXPECT_TRUE(ByLabel(profile, "class", "delay").contains("java.lang.Object"));
}

TEST(Jfr, RecordingsThatWereJoinedAddUp) {
  Weights twice = Stacks(Read(Recording()).profile);
  for (auto& [stack, weight] : twice) weight *= 2;
  EXPECT_EQ(Stacks(Read(Recording() + Recording()).profile), twice);
}

TEST(Jfr, ACutFileKeepsItsWholeChunks) {
  const std::string bytes = Recording();
  const size_t second = SecondChunk(bytes);
  const ReadResult cut = Read(bytes.substr(0, bytes.size() - 1));
  EXPECT_EQ(Stacks(cut.profile), Stacks(Read(bytes.substr(0, second)).profile));
  EXPECT_THAT(Warnings(cut.diagnostics), ElementsAre("damaged-record"));
  for (const size_t size : {size_t{20}, second - 1})
    EXPECT_EQ(ErrorOf(bytes.substr(0, size)), "in: the JFR chunk at byte 0 is cut short");
}

TEST(Jfr, AHeaderThatCannotBeUsedIsExplained) {
  EXPECT_THAT(ErrorOf(Recording().replace(4, 4, std::string("\0\0\0\x09", 4))),
              HasSubstr("has version 0.9"));
  EXPECT_THAT(ErrorOf(Recording().replace(8, 24, 24, '\0')), HasSubstr("was never finished"));
  EXPECT_THAT(ErrorOf(Recording().replace(68, 1, 1, '\0')),
              HasSubstr("the event at byte 68 is damaged"));
}

TEST(Jfr, ChangedBytesGiveAProfileOrAnErrorWithAPlace) {
  std::string chunk = Recording();
  chunk.resize(SecondChunk(chunk));
  std::mt19937 random(11);  // NOLINT(cert-msc51-cpp)
  for (int round = 0; round < 25; ++round) {
    std::string bytes = chunk;
    for (int i = 0; i < 4; ++i)
      bytes[8 + random() % (bytes.size() - 8)] = static_cast<char>(random());
    EXPECT_THAT(ErrorOf(bytes), testing::AnyOf("no error", HasSubstr("chunk at byte 0")));
  }
}

}  // namespace
}  // namespace profconv::test::jfr_format
