#include "converters/formats/pprof_legacy/cpu.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/formats/pprof_legacy/names.h"
#include "converters/model/meaning.h"
#include "converters/symbols/address_profile.h"
#include "converters/text/words.h"

namespace profconv::pprof_legacy {
namespace {

constexpr uint64_t kLongestPeriod = 3'600'000'000;  // An hour, in microseconds.

struct Words {
  size_t left() const { return bytes.size() / size; }
  uint64_t Take() {
    uint64_t word = 0;
    for (size_t i = 0; i < size; ++i)
      word = word << 8 | static_cast<uint8_t>(bytes[big_endian ? i : size - 1 - i]);
    bytes.remove_prefix(size);
    return word;
  }

  absl::string_view bytes;
  size_t size;
  bool big_endian;
};

struct CpuHeader {
  Words rest;
  bool is_java;
  int64_t period_ns;
};

std::optional<CpuHeader> ParseCpuHeader(absl::string_view bytes) {
  for (Words words : {Words{bytes, 8, false}, Words{bytes, 4, false}, Words{bytes, 8, true},
                      Words{bytes, 4, true}}) {
    if (words.left() < 5 || words.Take() != 0 || words.Take() != 3) continue;
    const uint64_t language = words.Take();
    const uint64_t period = words.Take();
    if (words.Take() == 0 && language <= 1 && period > 0 && period <= kLongestPeriod)
      return CpuHeader{words, language == 1, static_cast<int64_t>(period) * 1000};
  }
  return std::nullopt;
}

// Leaves the text in `header.rest`.
absl::Status ReadRecords(CpuHeader& header, symbols::AddressProfile& profile,
                         Diagnostics& diagnostics) {
  Words& words = header.rest;
  std::vector<uint64_t> addresses;
  while (words.left() >= 2) {
    const uint64_t count = words.Take();
    const uint64_t depth = words.Take();
    if (depth > kMaxStackFrames)
      return InputError(absl::StrCat("the CPU profile is damaged: a stack has ", depth, " frames"));
    if (depth > words.left()) break;
    addresses.resize(depth);
    for (uint64_t& address : addresses) address = words.Take();
    if (count == 0 && depth == 1 && addresses[0] == 0) return absl::OkStatus();
    // The leaf comes from the signal's context, and the unwinder may find it again.
    if (!header.is_java && depth > 1 && addresses[0] == addresses[1])
      addresses.erase(addresses.begin());
    int64_t time = 0;
    if (__builtin_mul_overflow(count, header.period_ns, &time))
      return InputError("the CPU profile is damaged: a count does not fit in 64 bits");
    RETURN_IF_ERROR(profile.Add(
        addresses, header.is_java ? symbols::Returns::kNone : symbols::Returns::kAllButLeaf,
        {static_cast<int64_t>(count), time}));
  }
  words.bytes = {};
  diagnostics.Report(Code::kDamagedRecord,
                     "the CPU profile is cut short, so its last samples and its map are missing");
  return absl::OkStatus();
}

absl::StatusOr<Profile> ReadCpuProfile(Input& input, const ReadContext& context) {
  MemoryCharge charge(&context.memory);
  ASSIGN_OR_RETURN(const std::string bytes, input.ReadAll(kMaxMessageBytes, "the profile", charge));
  std::optional<CpuHeader> header = ParseCpuHeader(bytes);
  if (!header.has_value()) return InputError("this is no CPU profile of gperftools");
  symbols::AddressProfile profile(context);
  ProfileBuilder& builder = profile.builder();
  builder.AddSampleType("samples", "count");
  builder.AddSampleType("cpu", "nanoseconds");
  builder.SetPeriod(kCpuType, "nanoseconds", header->period_ns);
  RETURN_IF_ERROR(ReadRecords(*header, profile, context.diagnostics));
  for (absl::string_view text = header->rest.bytes; !text.empty();) {
    const absl::string_view line = TakeLine(text);
    if (const std::optional<Frame> frame = header->is_java ? ParseJavaFrame(line) : std::nullopt) {
      profile.Name(frame->address, *frame);
    } else if (!line.empty() && !symbols::MemoryMap::IsHeading(line) &&
               !profile.map().ReadLine(line)) {
      context.diagnostics.Report(Code::kOtherText, "passed over a line after the samples", 0, line);
    }
  }
  return std::move(profile).Finish(false);
}

}  // namespace

BinaryReader CpuReader() {
  const auto detect = [](absl::string_view head) {
    return ParseCpuHeader(head).has_value() ? Match::kCertain : Match::kNo;
  };
  return {.detect = detect, .read = ReadCpuProfile};
}

}  // namespace profconv::pprof_legacy
