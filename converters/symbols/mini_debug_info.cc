#include "converters/symbols/mini_debug_info.h"

#include <lzma.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "converters/base/limits.h"

namespace profconv::symbols {
namespace {

// Symbol tables pack to about a tenth.
constexpr size_t kMostXzExpansion = 256;
constexpr uint64_t kXzDecoderBytes = uint64_t{128} << 20;

}  // namespace

std::unique_ptr<ElfFile> MiniDebugInfoOf(const ElfFile& code) {
  const Section* section = code.Find(".gnu_debugdata");
  const absl::string_view packed = section != nullptr ? code.Contents(*section) : "";
  const size_t most = std::min(packed.size() * kMostXzExpansion, kBudgetBytes);
  if (most == 0) return nullptr;
  std::unique_ptr<char[]> image(new char[most]);  // Pages that are not written take no memory.
  uint64_t memory = kXzDecoderBytes;
  size_t used = 0;
  size_t size = 0;
  const lzma_ret result = lzma_stream_buffer_decode(
      &memory, 0, nullptr, reinterpret_cast<const uint8_t*>(packed.data()), &used, packed.size(),
      reinterpret_cast<uint8_t*>(image.get()), &size, most);
  return result == LZMA_OK ? ElfFile::InMemory(std::move(image), size) : nullptr;
}

}  // namespace profconv::symbols
