// clang-format off
// Reads heaptrack's data file. Each line starts with a letter, and all numbers are hexadecimal.
//
//   v 10400 3                 the versions of heaptrack and of the file
//   s 4 main                  a string; before file version 3, without its length
//   i 55f0a3d9 1 2 3 42       an address: its module, then {function file line}, innermost first
//   t 1 0                     a trace: its address, and its caller's trace
//   a fa0 1                   a kind of allocation: its size and its trace
//   + 0                       one allocation of that kind
//   - 0                       one of them is freed
//
// Kinds count from 0. Strings, addresses and traces count from 1, and 0 is none.
// clang-format on

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/values/heap_values.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::heaptrack {
namespace {

constexpr uint64_t kNewestVersion = 3;
constexpr uint64_t kFirstWithLengths = 3;

// The file's version, from its first line. heaptrack's own number once stood for version 1.
std::optional<uint64_t> ParseVersion(absl::string_view line) {
  if (TakeWord(line) != "v" || !IsHex(TakeWord(line))) return std::nullopt;
  return line.empty() ? 1 : ParseAddress(TrimLeft(line));
}

class DataReader {
 public:
  explicit DataReader(const ReadContext& context)
      : diagnostics_(context.diagnostics), builder_(context.NewBuilder()), memory_(context.memory) {
    AddHeapTypes(builder_, true);
  }

  absl::Status ReadLine(absl::string_view line) {
    if (line.empty()) return absl::OkStatus();
    const absl::string_view rest = line.substr(std::min<size_t>(2, line.size()));
    switch (line[0]) {
      case '+':
      case '-':
        return Count(rest, line[0] == '+');
      case 's':
        return ReadString(rest);
      case 'i':
        return ReadAddress(rest);
      case 't':
        return ReadTrace(rest);
      case 'a':
        return ReadKind(rest);
      case 'v':
        version_ = ParseVersion(line).value_or(UINT64_MAX);
        if (version_ <= kNewestVersion) return absl::OkStatus();
        return InputError("the heaptrack file is of a newer version than profconv knows");
      case 'X':
        builder_.AddHeaderLine(rest);
        return absl::OkStatus();
      case 'x':
      case 'm':
        return InputError("this is a raw heaptrack file; run `heaptrack --interpret` on it first");
      case '#':
        complete_ |= absl::StartsWith(line, "# ips:");
        return absl::OkStatus();
      default:  // Times, the resident size, facts about the machine, suppressions.
        return absl::StrContains("cRIAS", line[0]) ? absl::OkStatus() : Malformed();
    }
  }

  absl::StatusOr<Profile> Finish(int64_t last_line) && {
    if (!complete_) {
      diagnostics_.Report(Code::kDamagedRecord,
                          "the heaptrack file is cut short, so blocks that were freed later count "
                          "as in use",
                          last_line);
    }
    for (const Kind& kind : kinds_) {
      int64_t bytes = 0;
      if (__builtin_mul_overflow(kind.allocated, kind.size, &bytes))
        return InputError("the allocated bytes do not fit in 64 bits");
      if (kind.allocated == 0) continue;
      const SampleId sample = builder_.Sample(kind.stack);
      int type = 0;
      for (const int64_t value : {kind.allocated, bytes, kind.in_use, kind.in_use * kind.size})
        builder_.Add(sample, type++, value);
    }
    return std::move(builder_).Finish();
  }

 private:
  struct Address {
    std::pmr::vector<LocationId> frames;  // Innermost first.
    bool is_operator_new = false;
  };
  struct Trace {
    StackId stack = 0;
    StackId allocator = 0;  // The same without a call of operator new at its end.
    size_t depth = 0;
  };
  struct Kind {
    int64_t size = 0;
    StackId stack = 0;
    int64_t allocated = 0;
    int64_t in_use = 0;
  };

  static absl::Status Malformed() {
    return InputError(
        "the line of the heaptrack file is malformed, or refers to nothing before it");
  }

  // The entry of `table` that the next word numbers, or null.
  template <typename Entry>
  static Entry* TakeEntry(absl::string_view& text, std::pmr::vector<Entry>& table) {
    const uint64_t index = ParseAddress(TakeWord(text)).value_or(UINT64_MAX);
    return index < table.size() ? &table[index] : nullptr;
  }

  absl::Status Count(absl::string_view text, bool allocates) {
    Kind* kind = TakeEntry(text, kinds_);
    if (kind == nullptr || !text.empty()) return Malformed();
    if (!allocates && kind->in_use == 0) return InputError("a block is freed that is not in use");
    kind->allocated += allocates ? 1 : 0;
    kind->in_use += allocates ? 1 : -1;
    return absl::OkStatus();
  }

  absl::Status ReadString(absl::string_view text) {
    if (version_ >= kFirstWithLengths) {
      if (!IsHex(TakeWord(text))) return Malformed();
      absl::ConsumePrefix(&text, " ");
    }
    strings_.emplace_back(text.begin(), text.end());
    return absl::OkStatus();
  }

  absl::Status ReadAddress(absl::string_view text) {
    const std::optional<uint64_t> pointer = ParseAddress(TakeWord(text));
    const std::pmr::string* module = TakeEntry(text, strings_);
    if (!pointer.has_value() || module == nullptr) return Malformed();
    Address& address = addresses_.emplace_back(Address{std::pmr::vector<LocationId>(&memory_)});
    do {
      const std::pmr::string* name = text.empty() ? strings_.data() : TakeEntry(text, strings_);
      const std::pmr::string* file = text.empty() ? strings_.data() : TakeEntry(text, strings_);
      const std::optional<uint64_t> line = text.empty() ? 0 : ParseAddress(TakeWord(text));
      if (name == nullptr || file == nullptr || !line.has_value()) return Malformed();
      address.is_operator_new = absl::StartsWith(*name, "operator new(unsigned") ||
                                absl::StartsWith(*name, "operator new[](unsigned");
      address.frames.push_back(InternNamedOrAddress(
          builder_, {*name, *module, *pointer, *file, static_cast<int64_t>(*line & INT32_MAX),
                     text.empty() ? 0U : uint32_t{ir::INLINED}}));
    } while (!text.empty());
    return builder_.status();
  }

  absl::Status ReadTrace(absl::string_view text) {
    const Address* address = TakeEntry(text, addresses_);
    const Trace* caller = TakeEntry(text, traces_);
    if (address == nullptr || caller == nullptr) return Malformed();
    Trace trace = *caller;
    trace.depth += address->frames.size();
    if (trace.depth > kMaxStackFrames) return TooDeepError(0);
    for (auto frame = address->frames.rbegin(); frame != address->frames.rend(); ++frame)
      trace.stack = builder_.Push(trace.stack, *frame);
    if (!address->is_operator_new) trace.allocator = trace.stack;
    traces_.push_back(trace);
    return builder_.status();
  }

  absl::Status ReadKind(absl::string_view text) {
    const uint64_t size = ParseAddress(TakeWord(text)).value_or(UINT64_MAX);
    const Trace* trace = TakeEntry(text, traces_);
    if (size > INT64_MAX || trace == nullptr) return Malformed();
    kinds_.push_back({static_cast<int64_t>(size), trace->allocator});
    return absl::OkStatus();
  }

  Diagnostics& diagnostics_;
  ProfileBuilder builder_;
  MemoryBudget& memory_;
  uint64_t version_ = kNewestVersion;
  std::pmr::vector<std::pmr::string> strings_{1, &memory_};
  std::pmr::vector<Address> addresses_{1, &memory_};
  std::pmr::vector<Trace> traces_{1, &memory_};
  std::pmr::vector<Kind> kinds_{&memory_};
  bool complete_ = false;  // The comments that end the file have been read.
};

Match Detect(absl::string_view head) {
  if (!absl::StartsWith(head, "v ") || !ParseVersion(TakeLine(head)).has_value()) return Match::kNo;
  const bool goes_on = head.size() > 1 && absl::StrContains("XxIs", head[0]) && head[1] == ' ';
  return goes_on ? Match::kCertain : Match::kPossible;
}

// A last line with no end is cut, and is not read.
absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  DataReader reader(context);
  int64_t number = 0;
  for (size_t wanted = size_t{1} << 20;;) {
    ASSIGN_OR_RETURN(absl::string_view text, input.Peek(wanted));
    const size_t whole = text.rfind('\n') + 1;
    if (whole == 0 && text.size() < wanted) return std::move(reader).Finish(number);
    if (whole == 0 && (wanted *= 2) > kMaxLineBytes)
      return InputError(number + 1,
                        absl::StrCat("the line is longer than ", kMaxLineBytes >> 20, " MiB"));
    for (text = text.substr(0, whole); !text.empty();) {
      ++number;
      if (const absl::Status status = reader.ReadLine(TakeLine(text)); !status.ok())
        return InputError(number, status.message());
    }
    input.Skip(whole);
  }
}

}  // namespace
}  // namespace profconv::heaptrack

namespace profconv {

Format HeaptrackFormat() {
  return {.name = "heaptrack",
          .description = "heaptrack's record of allocations",
          .reader = DocumentReader{.detect = heaptrack::Detect, .read = heaptrack::Read}};
}

}  // namespace profconv
