#include "converters/formats/perf_script/block_parser.h"

#include <array>
#include <vector>

#include "absl/strings/match.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/formats/perf_script/head_cache.h"
#include "converters/formats/perf_script/record.h"
#include "converters/formats/stack_batch.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/scan.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

// The length of a frame's line and of the source line under it, if there is one.
size_t FrameLength(absl::string_view chain) {
  const size_t end = chain.find('\n') + 1;
  const bool has_source = chain[0] == '\t' && end < chain.size() && chain[end] == ' ';
  return has_source ? chain.find('\n', end) + 1 : end;
}

// Parses what FrameLength() measured, or the tail of a head, which has no line end.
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

    Extent taken;
    for (absl::string_view rest = block; !rest.empty();) {
      Parsed record{.line = static_cast<uint32_t>(taken.lines)};
      const int64_t lines = ParseRecord(rest, record);
      if (lines == 0) break;
      records_.push_back(record);
      taken = {block.size() - rest.size(), taken.lines + lines};
    }
    return taken;
  }

  absl::Status Commit(int64_t first_line) override {
    const auto intern_frame = [&](absl::string_view text) {
      return recording_.InternFrame(*ParseRawFrame(text));
    };
    for (Parsed& record : records_) {
      const Recording::Origin origin = heads_.Intern(record.head, recording_);
      if (record.id == 0) {
        const StackId base =
            record.stack.base == StackBatch::kNoBase ? 0 : records_[record.stack.base].id;
        record.id = batch_.Intern(record.stack, base, intern_frame, recording_.builder());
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
    absl::string_view text;
    uint32_t record = 0;
    uint32_t lines = 0;
  };

  // Removes a record from `rest`, and returns its number of lines; 0 if it is not ordinary.
  int64_t ParseRecord(absl::string_view& rest, Parsed& record) {
    if (!heads_.Find(TakeLine(rest), record.head)) return 0;
    const bool has_chain = absl::StartsWith(rest, "\t");
    if (!has_chain && !rest.empty() && !IsEmptyLine(rest) &&
        !heads_.IsHead(rest.substr(0, rest.find('\n')))) {
      return 0;
    }
    int64_t lines = 1;
    if (has_chain) {
      const absl::string_view chain = rest.substr(0, LengthBeforeEmptyLine(rest));
      const size_t chain_lines = ParseChain(chain, record);
      if (chain_lines == 0) return 0;
      lines += static_cast<int64_t>(chain_lines);
      rest.remove_prefix(chain.size());
    } else if (!record.head.tail.empty() && !ParseTailFrame(record)) {
      return 0;
    }
    for (; IsEmptyLine(rest); ++lines) rest.remove_prefix(rest[0] == '\n' ? 1 : 2);
    return lines;
  }

  static bool IsEmptyLine(absl::string_view text) {
    return absl::StartsWith(text, "\n") || absl::StartsWith(text, "\r\n");
  }

  bool ParseTailFrame(Parsed& record) {
    if (!layout_.has_frames) return !ParseRawFrame(record.head.tail).has_value();
    batch_.AddFrame(record.head.tail);
    return batch_.TakeFrames(
        true, [&](absl::string_view text) { return IsOrdinary(text); }, record.stack);
  }

  // Returns the chain's number of lines, or 0.
  size_t ParseChain(absl::string_view chain, Parsed& record) {
    Chain& latest = latest_[record.head.thread % latest_.size()];
    size_t lines = 0;
    uint32_t hash = 0;
    if (look_up_chains_) {
      hash = TextCache::Hash(chain);
      record.chain = chains_.Find(chain, hash);
      ++(record.chain != 0 ? chain_hits_ : chain_misses_);
      if (record.chain != 0 && chains_.value(record.chain) != 0) {
        record.id = chains_.value(record.chain);
        return CountByte(chain, '\n');
      }
    }

    // Only the frames before those that it shares with the thread's latest chain are looked at.
    const size_t differs = chain.size() - CommonSuffixLength(chain, latest.text);
    size_t own = 0;
    bool has_sources = false;
    while (own < chain.size() && (own < differs || !StartsLine(latest.text, chain.size() - own))) {
      const absl::string_view frame = chain.substr(own, FrameLength(chain.substr(own)));
      batch_.AddFrame(frame);
      own += frame.size();
      const bool has_source = frame.find('\n') + 1 < frame.size();
      has_sources |= has_source;
      lines += has_source ? 2 : 1;
    }
    if (own < chain.size()) {
      record.stack.base = latest.record;
      record.stack.dropped =
          CountByte(latest.text.substr(0, latest.text.size() - (chain.size() - own)), '\n');
      lines += latest.lines - record.stack.dropped;
    }
    const auto is_ordinary = [&](absl::string_view text) { return IsOrdinary(text); };
    if (lines > kMaxStackFrames || !batch_.TakeFrames(true, is_ordinary, record.stack)) return 0;

    if (look_up_chains_ && record.chain == 0) record.chain = chains_.Insert(chain, hash);
    // Sharing counts on one line for each frame.
    latest = has_sources ? Chain{}
                         : Chain{chain, static_cast<uint32_t>(records_.size()),
                                 static_cast<uint32_t>(lines)};
    return lines;
  }

  // Whether a line starts `length` bytes before the end of `text`.
  static bool StartsLine(absl::string_view text, size_t length) {
    return length == text.size() || text[text.size() - length - 1] == '\n';
  }

  bool IsOrdinary(absl::string_view text) const {
    const std::optional<FrameLine> frame = ParseRawFrame(text);
    if (!frame.has_value() || !layout_.has_frames) return false;
    if (!frame->inlined && frame->binary.empty() == layout_.has_binaries) return false;
    while (!text.empty()) {
      if (NeedsRepair(TakeLine(text))) return false;
    }
    return true;
  }

  const Layout layout_;
  Recording& recording_;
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
