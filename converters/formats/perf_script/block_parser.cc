#include "converters/formats/perf_script/block_parser.h"

#include <array>
#include <vector>

#include "absl/strings/match.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/formats/perf_script/head_cache.h"
#include "converters/formats/perf_script/record.h"
#include "converters/formats/perf_script/site.h"
#include "converters/formats/stack_batch.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/scan.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

// Parses a frame's line with the source line under it, or the tail of a head, which has no line
// end.
std::optional<FrameLine> ParseRawFrame(absl::string_view text) {
  if (text.back() != '\n') return ParseTail(Head{.tail = text});
  std::optional<FrameLine> frame = AsChainFrame(TakeLine(text));
  if (!frame.has_value() || text.empty()) return frame;
  const absl::string_view source = TakeLine(text);
  const bool is_source =
      !AsChainFrame(source) && !ParseHead(source).distinct() && ParseSource(source, *frame);
  return is_source ? frame : std::nullopt;
}

class ScriptBlockParser final : public BlockParser {
 public:
  ScriptBlockParser(Layout layout, Recording& recording)
      : layout_(layout), recording_(recording), heads_(layout.has_time, layout.has_event) {}

  // Up to the last head.
  size_t WholeRecords(absl::string_view text) const override {
    for (size_t end = text.rfind('\n'); end != text.npos && end > 0;) {
      const size_t start = text.rfind('\n', end - 1) + 1;
      const absl::string_view line = TrimRight(text.substr(start, end - start));
      if (!line.empty() && line[0] != '\t' && ParseHead(line).distinct()) return start;
      end = start - 1;
    }
    return 0;
  }

  Extent Parse(absl::string_view block) override {
    records_.clear();
    batch_.Clear();
    heads_.Trim();
    chains_.Trim();
    latest_.fill({});
    // Whole chains are looked up while that pays, and now and then to see whether it would again.
    look_up_chains_ = chain_hits_ >= chain_misses_ || ++blocks_ % kRetryBlocks < 4;
    if (look_up_chains_) chain_hits_ = chain_misses_ = 0;

    lines_.Build(block);
    uint32_t line = 0;
    while (line < lines_.size()) {
      Parsed record{.line = line, .stack = batch_.StartStack()};
      const uint32_t end = ParseRecord(record);
      if (end == 0) break;
      records_.push_back(record);
      line = end;
    }
    return {lines_.start(line), line};
  }

  absl::Status Commit(int64_t first_line) override {
    const auto learn = [&](absl::string_view text) {
      return recording_.InternSite(*ParseRawFrame(text));
    };
    const auto locate = [&](uint32_t site, uint32_t low) { return recording_.Locate(site, low); };
    const std::vector<StackBatch::Frame>& frames = batch_.frames();
    size_t prefetched = recording_.builder().detail().addresses ? 0 : frames.size();
    for (Parsed& record : records_) {
      for (; prefetched < std::min(record.stack.end + kPrefetchFrames, frames.size());
           ++prefetched) {
        recording_.PrefetchLocate(frames[prefetched].key, frames[prefetched].detail);
      }
      const Recording::Origin origin = heads_.Intern(record.head, recording_);
      if (record.id == 0) {
        const StackId base =
            record.stack.base == StackBatch::kNoBase ? 0 : records_[record.stack.base].id;
        record.id = batch_.Intern(record.stack, base, learn, locate, recording_.builder());
        if (record.chain != 0) chains_.value(record.chain) = record.id;
      }
      std::optional<int64_t> time;
      if (layout_.has_time) time = record.head.time;
      if (!recording_.Add(origin, record.id, time, record.head.period)) {
        return InputError(first_line + record.line, recording_.builder().status().message());
      }
    }
    return absl::OkStatus();
  }

 private:
  static constexpr size_t kPrefetchFrames = 16;
  static constexpr size_t kChainCacheBytes = size_t{2} << 20;
  static constexpr unsigned kRetryBlocks = 256;

  struct Parsed {
    uint32_t line = 0;  // In the block.
    HeadCache::Match head;
    StackBatch::Stack stack;
    TextCache::Handle chain = 0;  // Where to remember the stack's id.
    StackId id = 0;
  };

  // A thread's latest call chain, which the next mostly shares its outer frames with.
  struct Chain {
    uint32_t first = 0;  // Its lines.
    uint32_t end = 0;
    uint32_t record = 0;
  };

  absl::string_view Text(uint32_t line) const {
    const absl::string_view text = lines_.text(line, line + 1);
    return TrimRight(text.substr(0, text.size() - 1));
  }

  // Returns the line after the record, or 0 if it is not ordinary.
  uint32_t ParseRecord(Parsed& record) {
    if (!heads_.Find(Text(record.line), record.head)) return 0;
    const uint32_t first = record.line + 1;
    uint32_t end = first;
    if (end < lines_.size() && lines_.first_byte(end) == '\t') {
      while (end < lines_.size() && !lines_.IsEmpty(end)) ++end;
      if (end - first > kMaxStackFrames || !ParseChain(first, end, record)) return 0;
    } else {
      if (end < lines_.size() && !lines_.IsEmpty(end) && !heads_.IsHead(Text(end))) return 0;
      if (!record.head.tail.empty() && !ParseTailFrame(record)) return 0;
    }
    while (end < lines_.size() && lines_.IsEmpty(end)) ++end;
    return end;
  }

  bool ParseTailFrame(Parsed& record) {
    if (!layout_.has_frames) return !ParseRawFrame(record.head.tail).has_value();
    return batch_.AddFrame(
        record.head.tail, 0, [&](absl::string_view text) { return IsOrdinary(text); },
        record.stack);
  }

  bool ParseChain(uint32_t first, uint32_t end, Parsed& record) {
    const absl::string_view chain = lines_.text(first, end);
    uint32_t hash = 0;
    if (look_up_chains_) {
      hash = TextCache::Hash(chain);
      record.chain = chains_.Find(chain, hash);
      ++(record.chain != 0 ? chain_hits_ : chain_misses_);
      if (record.chain != 0) record.id = chains_.value(record.chain);
      if (record.id != 0) return true;
    }

    // Only the frames inside those that it shares with the thread's latest chain are looked at.
    Chain& latest = latest_[record.head.thread % latest_.size()];
    const uint32_t shared = SharedLines(first, end, latest);
    if (shared > 0) {
      record.stack.base = latest.record;
      record.stack.dropped = latest.end - latest.first - shared;
    }
    latest = {first, end, static_cast<uint32_t>(records_.size())};
    const auto is_ordinary = [&](absl::string_view text) { return IsOrdinary(text); };
    for (uint32_t line = end - shared; line > first;) {
      const uint32_t frame_end = line--;
      if (lines_.first_byte(line) != '\t') {  // A source line.
        if (lines_.first_byte(--line) != '\t') return false;
        latest = {};  // Sharing counts on one line for each frame.
      }
      const Site site = SiteOf(lines_.text(line, frame_end), site_buffer_);
      if (!batch_.AddFrame(site.text, site.low_address, is_ordinary, record.stack)) return false;
    }
    if (look_up_chains_ && record.chain == 0) record.chain = chains_.Insert(chain, hash);
    return true;
  }

  uint32_t SharedLines(uint32_t first, uint32_t end, const Chain& other) const {
    const size_t bytes =
        CommonSuffixLength(lines_.text(first, end), lines_.text(other.first, other.end));
    const uint32_t most = std::min(end - first, other.end - other.first);
    uint32_t shared = 0;
    while (shared < most && lines_.start(end) - lines_.start(end - shared - 1) <= bytes) ++shared;
    // A line may be no more than the end of the other's.
    const bool whole = shared == 0 || lines_.text(end - shared, end).size() ==
                                          lines_.text(other.end - shared, other.end).size();
    return whole ? shared : shared - 1;
  }

  bool IsOrdinary(absl::string_view text) const {
    const std::optional<FrameLine> frame = ParseRawFrame(text);
    if (!frame.has_value() || !layout_.has_frames || !KeepsNames(*frame)) return false;
    if (!frame->inlined && frame->binary.empty() == layout_.has_binaries) return false;
    while (!text.empty()) {
      if (NeedsRepair(TakeLine(text))) return false;
    }
    return true;
  }

  const Layout layout_;
  Recording& recording_;
  LineIndex lines_;
  SiteBuffer site_buffer_;
  HeadCache heads_;
  StackBatch batch_;
  std::vector<Parsed> records_;
  std::array<Chain, 32> latest_;
  TextCache chains_{kChainCacheBytes};  // From the text of a whole chain to its stack.
  bool look_up_chains_ = true;
  unsigned chain_hits_ = 0;
  unsigned chain_misses_ = 0;
  unsigned blocks_ = 0;
};

}  // namespace

std::unique_ptr<BlockParser> MakeBlockParser(Layout layout, Recording& recording) {
  return std::make_unique<ScriptBlockParser>(layout, recording);
}

}  // namespace profconv::perf_script
