#include "converters/io/compression.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/io/expansion.h"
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

class LimitedSource final : public Source {
 public:
  // All layers share `limit`, and the outermost `grants`.
  LimitedSource(std::unique_ptr<Decoder> decoder, std::shared_ptr<ExpansionLimit> limit,
                bool grants)
      : decoder_(std::move(decoder)), limit_(std::move(limit)), grants_(grants) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    const uint64_t used_before = decoder_->used_bytes();
    ASSIGN_OR_RETURN(const size_t count, decoder_->Read(buffer, size));
    if (grants_) limit_->Grant(decoder_->used_bytes() - used_before);
    RETURN_IF_ERROR(limit_->Count({buffer, count}));
    return count;
  }

 private:
  const std::unique_ptr<Decoder> decoder_;
  const std::shared_ptr<ExpansionLimit> limit_;
  const bool grants_;
};

}  // namespace

bool LooksPacked(absl::string_view head) {
  const auto starts = [&](const Container& other) { return absl::StartsWith(head, other.magic); };
  return IsGzip(head) || IsZstd(head) ||
         std::any_of(std::begin(kOtherContainers), std::end(kOtherContainers), starts);
}

absl::StatusOr<std::unique_ptr<Input>> Decompressed(std::unique_ptr<Source> source) {
  const auto limit = std::make_shared<ExpansionLimit>();
  for (int layers = 0; layers <= kMaxCompressionLayers; ++layers) {
    auto input = std::make_unique<Input>(std::move(source));
    ASSIGN_OR_RETURN(const absl::string_view head, input->Peek(16));
    for (const auto& [magic, name, command] : kOtherContainers) {
      if (!absl::StartsWith(head, magic)) continue;
      return InputError(absl::StrCat("the input is packed with ", name,
                                     ", and only gzip and zstd are read; pipe it through `",
                                     command, "`"));
    }
    if (!IsGzip(head) && !IsZstd(head)) return input;
    const auto open = IsGzip(head) ? GzipSource : ZstdSource;
    source = std::make_unique<LimitedSource>(open(std::move(input)), limit, layers == 0);
  }
  return InputError(absl::StrCat("more than ", kMaxCompressionLayers, " layers of compression"));
}

std::unique_ptr<Sink> Compressing(Compression compression, std::unique_ptr<Sink> sink) {
  if (compression == Compression::kGzip) return GzipSink(std::move(sink));
  if (compression == Compression::kZstd) return ZstdSink(std::move(sink));
  return sink;
}

}  // namespace profconv
