#include "converters/formats/perf_data/jit_code.h"

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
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
  constexpr uint32_t kLines = 2;
  constexpr uint32_t kUnwinding = 4;
  // V8, which signs its dumps so, adds the size of an ELF header to the addresses of lines.
  constexpr uint32_t kPaddingOfV8 = 0xdeadbeef;

  JitCode code;
  const std::string top = file.ReadAt(0, kDumpHeaderBytes).value_or("");
  Cursor header(top, Cursor(top, false).U32() != kMagic);
  if (header.U32() != kMagic) return code;
  header.U32();  // version
  uint64_t offset = header.U32();
  code.machine_ = header.U32();
  const uint64_t shift = header.U32() == kPaddingOfV8 ? sizeof(Elf64_Ehdr) : 0;
  header.Bytes(12);                       // pid, time
  same_clock &= (header.U64() & 1) == 0;  // Otherwise its times are the processor's cycles.

  absl::flat_hash_map<uint64_t, Function> loaded;  // By the index of the code.
  Tables next;
  while (offset < file.size()) {
    const std::string bytes = file.ReadAt(offset, kBytesBeforeCode).value_or("");
    Cursor entry(bytes, header.swapped());
    const uint32_t type = entry.U32();
    const uint32_t size = entry.U32();
    const uint64_t time = entry.U64();
    if (size < kEntryHeadBytes || size > file.size() - offset) break;
    if (type == kLines || type == kUnwinding) {
      const std::string body =
          file.ReadAt(offset + kEntryHeadBytes, size - kEntryHeadBytes).value_or("");
      Cursor record(body, header.swapped());
      if (type == kLines) {
        ReadLines(record, shift, next);
      } else {
        const uint64_t with_index = record.U64();
        const uint64_t index = record.U64();
        record.U64();  // mapped size
        next.eh_frame = std::string(record.Bytes(with_index - index));
      }
    }
    offset += size;
    if (type != kLoad && type != kMove) continue;
    entry.Words(type == kMove ? 3 : 2);  // pid and tid, vma, and the old address
    const uint64_t start = entry.U64();
    const uint64_t code_size = entry.U64();
    Function& function = loaded[entry.U64()];
    if (type == kLoad) {
      function.name = symbols::DemangleJava(entry.Text());
      const bool has_tables = !next.lines.empty() || !next.eh_frame.empty();
      function.tables = has_tables ? std::make_shared<Tables>(std::exchange(next, {})) : nullptr;
    }
    if (entry.ok())
      code.Add(start, code_size, same_clock ? time : 0, function.name, function.tables);
  }
  code.Index();
  return code;
}

void JitCode::ReadLines(Cursor record, uint64_t shift, Tables& tables) {
  const uint64_t start = record.U64() + shift;
  for (uint64_t left = record.U64(); left > 0; --left) {
    const uint64_t address = record.U64();
    const uint32_t number = record.U32();
    record.U32();  // column
    const absl::string_view file = record.Text(record.rest().find('\0') + 1);
    if (!record.ok()) break;
    // The byte 0xff stands for the file of the line before.
    if (tables.files.empty() || (file != "\xff" && file != tables.files.back()))
      tables.files.emplace_back(file);
    tables.lines.push_back(
        {address - start, number, static_cast<uint32_t>(tables.files.size() - 1)});
  }
  absl::c_stable_sort(tables.lines,
                      [](const Line& a, const Line& b) { return a.offset < b.offset; });
}

void JitCode::Add(uint64_t start, uint64_t size, uint64_t time, std::string name,
                  std::shared_ptr<const Tables> tables) {
  if (!name.empty())
    functions_.push_back(
        {start, start + size, time, functions_.size(), std::move(name), std::move(tables)});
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

const JitCode::Function* JitCode::FunctionAt(uint64_t address, uint64_t time,
                                             Answer& answer) const {
  std::vector<const Function*> found;
  Collect(0, functions_.size(), address, found);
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
  return latest;
}

JitCode::Answer JitCode::Find(uint64_t address, uint64_t time) const {
  Answer answer;
  const Function* function = FunctionAt(address, time, answer);
  if (function == nullptr) return answer;
  answer.name = function->name;
  if (function->tables == nullptr) return answer;
  const std::vector<Line>& lines = function->tables->lines;
  const auto after =
      absl::c_upper_bound(lines, address - function->start,
                          [](uint64_t offset, const Line& line) { return offset < line.offset; });
  if (after == lines.begin()) return answer;
  // Some versions of V8 write freed memory in place of the file's name.
  const std::string& file = function->tables->files[after[-1].file];
  if (file.find_first_of("./:") != file.npos && Printable(file) == file) answer.file = file;
  answer.line = after[-1].number;
  return answer;
}

std::optional<symbols::UnwindRule> JitCode::RuleAt(uint64_t address, uint64_t time) const {
  Answer answer;
  const Function* function = FunctionAt(address, time, answer);
  if (function == nullptr || answer.ambiguous || function->tables == nullptr ||
      function->tables->eh_frame.empty())
    return std::nullopt;
  // The table is written as if it followed the code, at a multiple of 8 bytes.
  const uint64_t table = function->start + (function->end - function->start + 7) / 8 * 8;
  return symbols::RuleInFrameTable(function->tables->eh_frame, table, machine_, address);
}

}  // namespace profconv::perf_data
