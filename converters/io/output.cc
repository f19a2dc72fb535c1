#include "converters/io/output.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "converters/base/in_order.h"

namespace profconv {
namespace {

// Bounds memory where items are huge. The rest of such a run is written in its turn.
constexpr size_t kMaxRunBytes = size_t{4} << 20;

// Each is used for one run after another.
struct RunBuffers {
  std::string bytes;
  std::string compressed;
};

}  // namespace

void Output::WriteInParallel(size_t count, size_t run_length, const Encoder& encoder) {
  if (count <= run_length) return WriteInTurn(0, count, encoder);
  const size_t runs = (count + run_length - 1) / run_length;
  std::vector<RunBuffers> buffers(std::min<size_t>(runs, 2 * static_cast<size_t>(threads_)));
  RunInOrder(runs, threads_, buffers.size(), [&](size_t run) -> CommitStep {
    RunBuffers own = std::move(buffers[run % buffers.size()]);
    own.bytes.clear();
    own.compressed.clear();
    size_t item = run * run_length;
    const size_t end = std::min(count, item + run_length);
    const Encoder encode = encoder;
    for (; item < end && own.bytes.size() < kMaxRunBytes; ++item) encode(item, own.bytes);
    if (!own.bytes.empty()) sink_.CompressAhead(own.bytes, own.compressed);
    const RunBuffers* done = &(buffers[run % buffers.size()] = std::move(own));
    return [this, &encoder, done, item, end] {
      Flush().IgnoreError();
      Pass(done->bytes, done->compressed);
      if (item < end) WriteInTurn(item, end, encoder);
      return ok();
    };
  });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy has a state of its own.
void Output::WriteInTurn(size_t first, size_t end, Encoder encoder) {
  std::string bytes;
  for (size_t item = first; item < end && ok(); ++item) {
    bytes.clear();
    encoder(item, bytes);
    Append(bytes);
  }
}

void Output::LimitSize(uint64_t bytes, absl::Status error) {
  if (bytes >= room_) return;
  room_ = bytes;
  too_large_ = std::move(error);
}

void Output::Pass(absl::string_view bytes, absl::string_view compressed) {
  if (bytes.size() > room_) status_.Update(too_large_);
  if (!status_.ok() || bytes.empty()) return;
  room_ -= bytes.size();
  written_ += bytes.size();
  status_ = compressed.empty() ? sink_.Write(bytes) : sink_.WriteCompressed(bytes, compressed);
}

}  // namespace profconv
