#include "converters/formats/perf_data/jit_code.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/strip.h"
#include "converters/formats/perf_data/cursor.h"
#include "converters/symbols/demangle.h"
#include "converters/text/words.h"

namespace profconv::perf_data {
namespace {

bool TakeHexNumber(absl::string_view& line, uint64_t& number) {
  line = absl::StripPrefix(TrimLeft(line), "0x");
  const auto [end, error] = std::from_chars(line.begin(), line.end(), number, 16);
  line.remove_prefix(end - line.data());
  return error == std::errc() && absl::ConsumePrefix(&line, " ");
}

}  // namespace

JitCode JitCode::FromMap(absl::string_view text) {
  JitCode code;
  text = text.substr(0, text.rfind('\n') + 1);  // The runtime may be writing the last line.
  while (!text.empty()) {
    absl::string_view line = TakeLine(text);
    uint64_t start = 0;
    uint64_t size = 0;
    if (TakeHexNumber(line, start) && TakeHexNumber(line, size))
      code.Add(start, size, 0, std::string(line));
  }
  code.Index();
  return code;
}

JitCode JitCode::FromDump(const RegularFile& file, bool same_clock) {
  constexpr uint32_t kMagic = 0x4a695444;
  constexpr size_t kDumpHeaderBytes = 40;
  constexpr size_t kEntryHeadBytes = 16;
  constexpr size_t kBytesBeforeCode = 2048;  // Enough for the fields and a name.
  constexpr uint32_t kLoad = 0;
  constexpr uint32_t kMove = 1;

  JitCode code;
  const std::string top = file.ReadAt(0, kDumpHeaderBytes).value_or("");
  Cursor header(top, Cursor(top, false).U32() != kMagic);
  if (header.U32() != kMagic) return code;
  header.U32();  // version
  uint64_t offset = header.U32();
  header.Bytes(20);                       // machine, padding, pid, time
  same_clock &= (header.U64() & 1) == 0;  // Otherwise its times are the processor's cycles.

  absl::flat_hash_map<uint64_t, std::string> names;  // By the index of the code.
  while (offset < file.size()) {
    const std::string bytes = file.ReadAt(offset, kBytesBeforeCode).value_or("");
    Cursor entry(bytes, header.swapped());
    const uint32_t type = entry.U32();
    const uint32_t size = entry.U32();
    const uint64_t time = entry.U64();
    if (size < kEntryHeadBytes || size > file.size() - offset) break;
    offset += size;
    if (type != kLoad && type != kMove) continue;
    entry.Words(type == kMove ? 3 : 2);  // pid and tid, vma, and the old address
    const uint64_t start = entry.U64();
    const uint64_t code_size = entry.U64();
    std::string& name = names[entry.U64()];
    if (type == kLoad) name = symbols::DemangleJava(entry.Text());
    if (entry.ok()) code.Add(start, code_size, same_clock ? time : 0, name);
  }
  code.Index();
  return code;
}

void JitCode::Add(uint64_t start, uint64_t size, uint64_t time, std::string name) {
  if (!name.empty())
    functions_.push_back({start, start + size, time, functions_.size(), std::move(name)});
}

void JitCode::Index() {
  std::sort(functions_.begin(), functions_.end(), [](const Function& a, const Function& b) {
    return std::tie(a.start, a.position) < std::tie(b.start, b.position);
  });
  SetFurthestEnds(0, functions_.size());
}

// These two recurse to the logarithm of the number of functions.
uint64_t JitCode::SetFurthestEnds(size_t first, size_t end) {
  if (first == end) return 0;
  const size_t middle = (first + end) / 2;
  return functions_[middle].furthest_end =
             std::max({functions_[middle].end, SetFurthestEnds(first, middle),
                       SetFurthestEnds(middle + 1, end)});
}

void JitCode::Collect(size_t first, size_t end, uint64_t address,
                      std::vector<const Function*>& out) const {
  const size_t middle = (first + end) / 2;
  if (first == end || functions_[middle].furthest_end <= address) return;
  Collect(first, middle, address, out);
  if (functions_[middle].start > address) return;
  if (address < functions_[middle].end) out.push_back(&functions_[middle]);
  Collect(middle + 1, end, address, out);
}

JitCode::Answer JitCode::Find(uint64_t address, uint64_t time) const {
  std::vector<const Function*> found;
  Collect(0, functions_.size(), address, found);
  Answer answer;
  const Function* latest = nullptr;
  for (const Function* function : found) {
    answer.ambiguous |= function->time == 0 && function->name != found[0]->name;
    if (function->time > time) {
      answer.until = std::min(answer.until, function->time);
    } else if (latest == nullptr || std::tie(function->time, function->position) >
                                        std::tie(latest->time, latest->position)) {
      latest = function;
    }
  }
  if (latest != nullptr) answer.name = latest->name;
  return answer;
}

}  // namespace profconv::perf_data
