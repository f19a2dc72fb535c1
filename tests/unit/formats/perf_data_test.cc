// perf.data that no machine here can record: old, foreign and damaged files, and special hardware.

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/symbols/demangle.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Writes a stream with one event, whose samples have ip, tid, time, period and a chain. No binary
// can be opened in these tests, so a frame is named after its mapping.
class PerfStream {
 public:
  static constexpr uint64_t kKernel = -uint64_t{128};
  static constexpr uint64_t kUser = -uint64_t{512};
  static constexpr uint64_t kDeferred = -uint64_t{640};

  explicit PerfStream(bool big_endian = false, bool call_branches = false)
      : big_endian_(big_endian), bytes_(big_endian ? "2ELIFREP" : "PERFILE2") {
    bytes_ += Words({16});
    std::string flags(8, '\0');
    flags[2] = big_endian ? 0x28 : 0x14;  // sample_id_all, exclude_guest
    const uint64_t branches = call_branches ? 1 << 11 : 0;
    Add(64, 0,
        Pair(1, 80) + Words({0, 1000, 0x127 | branches, 0}) + flags + Words({0, 0, 0, branches}));
  }

  const std::string& bytes() const { return bytes_; }

  std::string Words(const std::vector<uint64_t>& words) const {
    std::string text;
    for (const uint64_t word : words) text += Number(word, 8);
    return text;
  }
  void Add(uint32_t type, uint16_t misc, const std::string& body) {
    bytes_ += Number(type, 4) + Number(misc, 2) + Number(body.size() + 8, 2) + body;
  }
  void AddStamped(uint32_t type, uint16_t misc, uint32_t pid, uint64_t time,
                  const std::string& body) {
    Add(type, misc, body + Pair(pid, pid) + Words({time}));
  }
  void Map(uint32_t pid, uint64_t time, uint64_t start, uint64_t size, const std::string& path) {
    AddStamped(1, pid == UINT32_MAX ? 1 : 2, pid, time,
               Pair(pid, pid) + Words({start, size, 0}) + Padded(path));
  }
  void Comm(uint32_t pid, uint64_t time, const std::string& name) {
    AddStamped(3, 0, pid, time, Pair(pid, pid) + Padded(name));
  }
  void Fork(uint32_t pid, uint32_t parent, uint64_t time) {
    AddStamped(7, 0, pid, time, Pair(pid, parent) + Pair(pid, parent) + Words({time}));
  }
  void Sample(uint32_t pid, uint64_t time, uint64_t period, const std::vector<uint64_t>& chain,
              const std::string& rest = "") {
    Add(9, 2,
        Words({0}) + Pair(pid, pid) + Words({time, period, chain.size()}) + Words(chain) + rest);
  }

 private:
  static std::string Padded(std::string text) { return text.append(8 - text.size() % 8, '\0'); }
  std::string Pair(uint32_t a, uint32_t b) const { return Number(a, 4) + Number(b, 4); }
  std::string Number(uint64_t value, int size) const {
    std::string text;
    for (int i = 0; i < size; ++i)
      text += static_cast<char>(value >> 8 * (big_endian_ ? size - 1 - i : i));
    return text;
  }

  bool big_endian_;
  std::string bytes_;
};

// Process 7 has /a at 0x1000, /b at 0x2000 and /c at 0x3000. The kernel is at 0xf000.
PerfStream StreamWithMappings(bool big_endian = false, bool call_branches = false) {
  PerfStream stream(big_endian, call_branches);
  stream.Map(UINT32_MAX, 0, 0xf000, 0x1000, "[kernel.kallsyms]_text");
  stream.Comm(7, 1, "oven");
  for (int i = 0; i < 3; ++i)
    stream.Map(7, 1, 0x1000 * (i + 1), 0x1000, std::string("/") + "abc"[i]);
  return stream;
}

TEST(PerfData, BothByteOrdersGiveTheSameProfile) {
  for (const bool big_endian : {false, true}) {
    PerfStream stream = StreamWithMappings(big_endian);
    stream.Sample(7, 30, 5, {PerfStream::kKernel, 0xf010, PerfStream::kUser, 0x2010, 0x1010});
    stream.Comm(7, 20, "renamed");
    const Profile profile = Read(stream.bytes()).profile;
    EXPECT_THAT(Types(profile), ElementsAre("samples/count", "cpu-clock/nanoseconds"));
    EXPECT_EQ(Stacks(profile), (Weights{{"[a];[b];[kernel.kallsyms]", 5}}));
    EXPECT_EQ(ByLabel(profile, "comm"), (Weights{{"renamed", 5}}));
  }
}

TEST(PerfData, AMappingOfTheNextRoundServesALaterSample) {
  PerfStream stream = StreamWithMappings();
  stream.Sample(7, 10, 1, {PerfStream::kUser, 0x1500});
  stream.Sample(7, 30, 2, {PerfStream::kUser, 0x1500});
  stream.Sample(7, 31, 4, {PerfStream::kUser, 0x1900});
  stream.Add(68, 0, "");
  stream.Map(7, 20, 0x1400, 0x200, "/plugin");
  EXPECT_EQ(Stacks(Read(stream.bytes()).profile), (Weights{{"[a]", 5}, {"[plugin]", 2}}));
}

TEST(PerfData, AChildGetsACopyOfTheMappings) {
  PerfStream stream = StreamWithMappings();
  stream.Fork(8, 7, 10);
  stream.Map(7, 11, 0x1000, 0x1000, "/new");
  stream.Sample(7, 12, 1, {PerfStream::kUser, 0x1010});
  stream.Sample(8, 13, 2, {PerfStream::kUser, 0x1010});
  stream.Sample(9, 14, 4, {PerfStream::kUser, 0x1010});
  const Profile profile = Read(stream.bytes()).profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"[new]", 1}, {"[a]", 2}, {"[unknown]", 4}}));
  EXPECT_EQ(ByLabel(profile, "comm"), (Weights{{"oven", 3}, {":9", 4}}));
}

TEST(PerfData, AReturnAddressBelongsToTheCallBeforeIt) {
  PerfStream stream = StreamWithMappings();
  stream.Sample(7, 10, 1, {PerfStream::kUser, 0x2000, 0x2000, 0xf010, UINT64_MAX});
  EXPECT_EQ(Stacks(Read(stream.bytes()).profile), (Weights{{"[unknown];[unknown];[a];[b]", 1}}));
}

TEST(PerfData, BranchRecordsOfCallsAreTheUserStack) {
  PerfStream stream = StreamWithMappings(false, true);
  const std::string calls = stream.Words({2, 0x2010, 0x3000, 0, 0x1010, 0x2000, 0});
  stream.Sample(7, 10, 1, {PerfStream::kKernel, 0xf010}, calls);
  stream.Sample(7, 11, 2, {PerfStream::kUser, 0x3010, 0x9999}, calls);
  EXPECT_EQ(Stacks(Read(stream.bytes()).profile),
            (Weights{{"[a];[b];[c];[kernel.kallsyms]", 1}, {"[a];[b];[c]", 2}}));
}

TEST(PerfData, ADeferredChainCompletesEverySampleThatWaitsForIt) {
  PerfStream stream = StreamWithMappings();
  stream.Sample(7, 10, 1, {PerfStream::kKernel, 0xf010, PerfStream::kDeferred, 99});
  stream.Sample(7, 11, 2, {PerfStream::kKernel, 0xf020, PerfStream::kDeferred, 99});
  stream.AddStamped(22, 2, 7, 12, stream.Words({99, 2, 0x2010, 0x1010}));
  stream.Sample(7, 13, 4, {PerfStream::kKernel, 0xf010, PerfStream::kDeferred, 100});
  const ReadResult result = Read(stream.bytes());
  EXPECT_EQ(Stacks(result.profile),
            (Weights{{"[a];[b];[kernel.kallsyms]", 3}, {"[not shown];[kernel.kallsyms]", 4}}));
  EXPECT_EQ(result.diagnostics.Count(Code::kHiddenWeight), 1);
}

TEST(PerfData, TheClosingTotalOfLostSamplesIsNotAddedToLostRecords) {
  PerfStream stream = StreamWithMappings();
  stream.Sample(7, 10, 1, {PerfStream::kUser, 0x1010});
  stream.AddStamped(2, 0, 7, 11, stream.Words({0, 10}));
  stream.AddStamped(5, 0, 7, 12, stream.Words({12, 0, 0}));
  stream.AddStamped(13, 0, 0, 0, stream.Words({4}));
  const ReadResult result = Read(stream.bytes());
  EXPECT_EQ(result.profile.metadata().declared(0).count(), 10);
  EXPECT_THAT(result.diagnostics.all().at(0).message, HasSubstr("lost 10 records"));
  EXPECT_THAT(result.diagnostics.all().at(1).message, HasSubstr("throttled"));
}

TEST(PerfData, ReadsTheNewerKindOfCompressedRecord) {
  PerfStream inner;
  const size_t start = inner.bytes().size();
  inner.Sample(7, 10, 3, {PerfStream::kUser, 0x1010});
  const std::string record = inner.bytes().substr(start);
  // A zstd frame with one raw block, cut in two.
  const std::string frame =
      absl::StrCat("\x28\xb5\x2f\xfd\x20", std::string(1, record.size()),
                   inner.Words({record.size() << 3 | 1}).substr(0, 3), record);
  PerfStream stream = StreamWithMappings();
  for (std::string part : {frame.substr(0, 21), frame.substr(21)}) {
    const uint64_t size = part.size();
    stream.Add(83, 0, stream.Words({size}) + part.append(8 - size % 8, '\0'));
  }
  EXPECT_EQ(Stacks(Read(stream.bytes()).profile), (Weights{{"[a]", 3}}));
}

TEST(PerfData, DamageIsCountedAndTheRestIsKept) {
  PerfStream stream = StreamWithMappings();
  stream.Sample(7, 10, 1, {PerfStream::kUser, 0x1010});
  stream.Add(9, 2, stream.Words({0, 0, 11, 1, uint64_t{1} << 61}));  // The chain's length.
  stream.Add(50, 0, stream.Words({1}));
  stream.Sample(7, 12, 2, {PerfStream::kUser, 0x1010});
  const ReadResult result = Read(stream.bytes() + std::string(16, '\0'));
  EXPECT_EQ(Stacks(result.profile), (Weights{{"[a]", 3}}));
  EXPECT_EQ(result.diagnostics.Count(Code::kDamagedRecord), 2);
  EXPECT_EQ(result.diagnostics.Count(Code::kLeftOut), 1);
  EXPECT_THAT(ErrorOf(StreamWithMappings().bytes()), HasSubstr("has no samples"));
}

TEST(PerfData, PeriodsThatOverflowAreRefused) {
  PerfStream stream = StreamWithMappings();
  for (int i = 0; i < 2; ++i) stream.Sample(7, 10, INT64_MAX, {PerfStream::kUser, 0x1010});
  EXPECT_THAT(ErrorOf(stream.bytes()), HasSubstr("does not fit in 64 bits"));
}

TEST(PerfData, ACutFileIsNeverReadInSilence) {
  const std::string whole = CorpusFile("perf-data/frame-pointers.data");
  const int64_t total = Read(whole).profile.Total(1);
  uint64_t data[2];  // Its offset and size.
  std::memcpy(data, &whole[40], sizeof data);
  int read = 0;
  for (size_t size = 8; size <= data[0] + data[1]; size += 53) {
    const absl::StatusOr<ReadResult> cut = TryRead(whole.substr(0, size));
    if (!cut.ok()) continue;
    ++read;
    EXPECT_NE(cut->diagnostics.FirstDamage(), nullptr) << size;
    EXPECT_LE(cut->profile.Total(1), total) << size;
  }
  EXPECT_GT(read, 0);
}

TEST(PerfData, NamesAreDemangledAsInPerf) {
  EXPECT_EQ(symbols::Demangle("_ZN6bakery4BakeEd.cold"), "bakery::Bake");
  EXPECT_EQ(symbols::Demangle("_ZN4shop4till4ring17h0123456789abcdefE"), "shop::till::ring");
  EXPECT_EQ(symbols::Demangle("camlShop__ring_12"), "Shop.ring_12");
  EXPECT_EQ(symbols::Demangle("_Zebra"), "_Zebra");
  EXPECT_EQ(symbols::DemangleJava("Lshop/Till;ring([ILshop/Coin;)V"),
            "shop.Till.ring(int[], shop.Coin)");
  EXPECT_EQ(symbols::DemangleJava("LazyCompile:ring (till.js)"), "LazyCompile:ring (till.js)");
}

}  // namespace
}  // namespace profconv::test
