#include "converters/io/compression.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/io/gzip.h"
#include "converters/io/zstd.h"

namespace profconv {
namespace {

// Containers that people hand in by mistake, and the command that opens each.
struct Container {
  absl::string_view magic, name, command;
};
constexpr Container kOtherContainers[] = {
    {"\xfd\x37zXZ", "xz", "xz -dc"},
    {"BZh91AY&SY", "bzip2", "bzip2 -dc"},
    {"PK\x03\x04", "zip", "unzip -p"},
    {"\x04\x22\x4d\x18", "lz4", "lz4 -dc"},
};

}  // namespace

bool LooksPacked(absl::string_view head) {
  const auto starts = [&](const Container& other) { return absl::StartsWith(head, other.magic); };
  return IsGzip(head) || IsZstd(head) ||
         std::any_of(std::begin(kOtherContainers), std::end(kOtherContainers), starts);
}

absl::StatusOr<std::unique_ptr<Input>> Decompressed(std::unique_ptr<Source> source) {
  for (int layers = 0; layers <= kMaxCompressionLayers; ++layers) {
    auto input = std::make_unique<Input>(std::move(source));
    ASSIGN_OR_RETURN(const absl::string_view head, input->Peek(16));
    for (const auto& [magic, name, command] : kOtherContainers) {
      if (!absl::StartsWith(head, magic)) continue;
      return InputError(absl::StrCat("the input is packed with ", name,
                                     ", and only gzip and zstd are read; pipe it through `",
                                     command, "`"));
    }
    if (IsGzip(head)) {
      source = GzipSource(std::move(input));
    } else if (IsZstd(head)) {
      source = ZstdSource(std::move(input));
    } else {
      return input;
    }
  }
  return InputError(absl::StrCat("more than ", kMaxCompressionLayers, " layers of compression"));
}

std::unique_ptr<Sink> Compressing(Compression compression, std::unique_ptr<Sink> sink) {
  if (compression == Compression::kGzip) return GzipSink(std::move(sink));
  if (compression == Compression::kZstd) return ZstdSink(std::move(sink));
  return sink;
}

}  // namespace profconv
