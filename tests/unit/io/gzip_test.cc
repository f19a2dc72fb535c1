#include "converters/io/gzip.h"

#include <gmock/gmock.h>

#include <memory>
#include <string>

#include "converters/io/compression.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

TEST(Gzip, HasTheStandardChecksum) { EXPECT_EQ(Crc32(Crc32(0, "1234"), "56789"), 0xcbf43926); }

TEST(Gzip, InflatesZlibOnlyToItsExactSize) {
  const absl::string_view packed("\x78\x9c\x4b\x4c\x4a\x06\x00\x02\x4d\x01\x27",
                                 11);  // "abc", by Python's zlib.
  std::string out(4, ' ');
  EXPECT_TRUE(InflateZlib(packed, {out.data(), 3}));
  EXPECT_EQ(out, "abc ");
  EXPECT_FALSE(InflateZlib(packed, {out.data(), 4}));
  EXPECT_FALSE(InflateZlib(packed, {out.data(), 2}));
}

TEST(Gzip, PiecesOfAnySizeMakeOneStream) {
  Random random(1);
  for (const int pieces : {0, 1, 50}) {
    std::string text;
    std::string packed;
    const std::unique_ptr<Sink> sink = GzipSink(StringSink(packed));
    for (int i = 0; i < pieces; ++i) {
      const std::string piece(random.Between(0, 999), static_cast<char>('a' + i));
      text += piece;
      ASSERT_TRUE(sink->Write(piece).ok());
    }
    ASSERT_TRUE(sink->Close().ok());
    EXPECT_EQ(Decompressed(MemorySource(packed)).value()->Peek(text.size() + 1).value(), text);
  }
}

}  // namespace
}  // namespace profconv::test
