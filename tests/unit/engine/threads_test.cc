// Profiles that are large enough to be read, encoded and compressed in many pieces at once.

#include <string>

#include "absl/strings/str_cat.h"
#include "converters/engine/write.h"
#include "converters/io/compression.h"
#include "converters/io/output.h"
#include "tests/support/convert.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

std::string Unpacked(absl::string_view packed) {
  MemoryCharge charge;
  return Decompressed(MemorySource(packed)).value()->ReadAll(1 << 30, "it", charge).value();
}

std::string WrittenOn(int threads, Profile profile, absl::string_view format) {
  std::string bytes;
  Diagnostics diagnostics;
  const WriteOptions options{
      .format = BuiltInFormats().ChooseOutput("-", std::string(format), std::nullopt).value(),
      .threads = threads};
  EXPECT_TRUE(WriteProfile(profile, options, StringSink(bytes), diagnostics, MemoryBudget()).ok());
  return bytes;
}

TEST(Threads, PprofAndFoldedKeepEveryStack) {
  Random random(1);
  Weights expected;
  std::string text;
  for (int line = 0; line < 12000; ++line) {
    std::string stack = "main";
    for (int depth = 0; depth < 9; ++depth)
      absl::StrAppend(&stack, ";f", random.Between(0, depth < 6 ? 2 : 9000));
    expected[stack] += line + 1;
    absl::StrAppend(&text, stack, " ", line + 1, "\n");
  }
  const Profile profile = Read(text, {.blocks = {4, 4096}}).profile;
  for (const char* format : {"pprof", "folded"}) {
    const std::string bytes = WrittenOn(4, profile, format);
    EXPECT_TRUE(bytes == WrittenOn(1, profile, format)) << format;
    EXPECT_TRUE(Stacks(Read(bytes, {.blocks = {4}}).profile) == expected) << format;
  }
}

TEST(Threads, GzipIsTheSameForAnyNumberAndWithHugeItems) {
  const auto item = [](size_t index, std::string& bytes) {
    bytes.append(index == 3001 ? 5 << 20 : 2000, static_cast<char>('a' + index % 26));
    absl::StrAppend(&bytes, index * index);
  };
  const auto packed_on = [&](int threads) {
    std::string packed;
    const std::unique_ptr<Sink> sink = Compressing(Compression::kGzip, StringSink(packed));
    Output out(*sink, threads);
    out.Write("before");
    out.WriteInParallel(4000, 100, item);
    out.Write("after");
    EXPECT_TRUE(out.Flush().ok() && sink->Close().ok());
    return packed;
  };
  std::string expected = "before";
  for (size_t index = 0; index < 4000; ++index) item(index, expected);
  const std::string packed = packed_on(5);
  EXPECT_TRUE(packed == packed_on(1));
  EXPECT_TRUE(Unpacked(packed) == expected + "after");
}

TEST(Threads, AnOutputStopsAtItsLimit) {
  std::string bytes;
  const std::unique_ptr<Sink> sink = StringSink(bytes);
  Output out(*sink, 3);
  out.LimitSize(995, absl::OutOfRangeError("too large"));
  out.WriteInParallel(5000, 10, [](size_t /*index*/, std::string& run) { run += 'x'; });
  EXPECT_EQ(out.Flush().message(), "too large");
  EXPECT_EQ(bytes.size(), 990);
}

}  // namespace
}  // namespace profconv::test
