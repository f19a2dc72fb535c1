#include "converters/formats/perf_script/block_parser.h"

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/blocks/frame_batch.h"
#include "converters/common/blocks/stack_batch.h"
#include "converters/formats/perf_script/deferred.h"
#include "converters/formats/perf_script/head_cache.h"
#include "converters/formats/perf_script/record.h"
#include "converters/formats/perf_script/site.h"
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

// What the parsers of all threads have in common.
struct Common {
  Common(Layout layout_so_far, Recording& target)
      : layout(layout_so_far),
        recording(target),
        has_inlined(target.has_inlined()),
        keeps_addresses(target.keeps_addresses()) {}

  const Layout layout;
  Recording& recording;
  const bool has_inlined;
  const bool keeps_addresses;
  FrameBatch::Dictionary dictionary;
};

class ScriptBlockParser final : public BlockParser {
 public:
  explicit ScriptBlockParser(std::shared_ptr<Common> common)
      : common_(std::move(common)),
        layout_(common_->layout),
        heads_(layout_.has_time, layout_.has_event),
        frames_(common_->dictionary, common_->recording.frames()),
        stacks_(common_->recording.stacks()) {}

  std::unique_ptr<BlockParser> NewSibling() const override {
    return std::make_unique<ScriptBlockParser>(common_);
  }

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
    frames_.Clear();
    stacks_.Truncate(0);
    heads_.Trim();
    callers_.Trim();
    latest_.fill({});
    // A chain's callers are looked up as one text for as long as that mostly hits. Otherwise a few
    // blocks in every kRetryBlocks try it again.
    look_up_callers_ = caller_hits_ >= caller_misses_ || ++blocks_ % kRetryBlocks < 4;
    if (look_up_callers_) caller_hits_ = caller_misses_ = 0;

    if (sites_.size() < block.size()) sites_.resize(block.size());
    next_site_ = sites_.data();
    block_end_ = block.data() + block.size();

    Extent taken;
    for (absl::string_view rest = block; !rest.empty();) {
      Parsed& record = records_.emplace_back();
      record.start = taken;
      StackBatch::Stack stack{.first = frames_.size()};
      if (!ParseRecord(rest, record, stack, taken)) {
        records_.pop_back();
        break;
      }
      record.frames_end = stack.end = frames_.size();
      stacks_.Add(stack);
    }
    const absl::Span<SharedFrames::Id> ordinary = frames_.LookUp(
        [&](absl::string_view text) { return InternIfOrdinary(text); }, common_->keeps_addresses);
    for (; !records_.empty() && records_.back().frames_end > ordinary.size(); records_.pop_back())
      taken = records_.back().start;
    stacks_.Truncate(records_.size());
    InternStacks(ordinary);
    return taken;
  }

  absl::Status Commit(int64_t first_line) override {
    Recording& recording = common_->recording;
    ProfileBuilder& builder = recording.builder();
    const auto locate = [&](SharedFrames::Id frame) { return recording.frames().Number(frame); };
    // A new thread's labels must get their strings in the order of the input, as frames do.
    size_t numbered = 0;
    for (size_t i = 0; i < records_.size(); ++i) {
      if (!heads_.IsInterned(records_[i].head))
        stacks_.Number(std::exchange(numbered, i), i, locate);
      records_[i].origin = heads_.Intern(records_[i].head, recording);
    }
    stacks_.Number(numbered, records_.size(), locate);
    for (size_t i = 0; i < records_.size(); ++i) builder.PrefetchSample(stacks_.id(i));
    for (size_t i = 0; i < records_.size(); ++i)
      builder.PrefetchSampleRow(stacks_.id(i), records_[i].origin.labels);
    for (size_t i = 0; i < records_.size(); ++i) {
      const Parsed& record = records_[i];
      std::optional<int64_t> time;
      if (layout_.has_time) time = record.head.time;
      if (!recording.Add(record.origin, stacks_.id(i), time, record.head.period))
        return InputError(first_line + record.start.lines, builder.status().message());
    }
    return absl::OkStatus();
  }

 private:
  static constexpr size_t kCallerCacheBytes = size_t{2} << 20;
  static constexpr unsigned kRetryBlocks = 256;

  struct Parsed {
    Extent start;  // What comes before it in the block.
    HeadCache::Match head;
    uint32_t frames_end = 0;            // Of its own frames, in frames_.
    TextCache::Handle new_callers = 0;  // The entry for its callers, if their stack is not known.

    Recording::Origin origin;
  };

  // A thread's latest call chain, which the next mostly shares its outer frames with.
  struct Chain {
    absl::string_view text;
    uint32_t lines = 0;
    uint32_t record = 0;
  };

  static bool TakeEmptyLine(absl::string_view& text) {
    return absl::ConsumePrefix(&text, "\n") || absl::ConsumePrefix(&text, "\r\n");
  }

  // Removes a record and the empty lines after it. Adds them to `taken`, if it is ordinary.
  bool ParseRecord(absl::string_view& text, Parsed& record, StackBatch::Stack& stack,
                   Extent& taken) {
    const size_t size = text.size();
    if (!heads_.Find(TakeLine(text), record.head)) return false;
    if (!record.head.tail.empty() && DeferredCookieOf({.tail = record.head.tail})) return false;
    LineSpan chain;
    if (absl::StartsWith(text, "\t")) {
      chain = LinesBeforeShortOne(text);
      if (chain.lines > kMaxStackFrames ||
          !ParseChain({text.substr(0, chain.bytes), chain.lines}, record, stack))
        return false;
      text.remove_prefix(chain.bytes);
    } else if (!record.head.tail.empty()) {
      if (layout_.has_frames) frames_.Add(record.head.tail);
      if (!layout_.has_frames && ParseRawFrame(record.head.tail).has_value()) return false;
    }
    uint32_t empty_lines = 0;
    while (TakeEmptyLine(text)) ++empty_lines;
    absl::string_view rest = text;
    const bool ends =
        empty_lines > 0 || rest.empty() || (chain.lines == 0 && heads_.IsHead(TakeLine(rest)));
    if (!ends) return false;
    taken.bytes += size - text.size();
    taken.lines += 1 + chain.lines + empty_lines;
    taken.empty_lines += empty_lines;
    return true;
  }

  // Adds the frame that `chain` starts with, and removes it. Returns whether it has a source line.
  bool TakeFrame(absl::string_view& chain) {
    std::optional<Site> site =
        SiteOf({chain.data(), static_cast<size_t>(block_end_ - chain.data())}, next_site_);
    size_t size = site.has_value() ? site->line_size : chain.find('\n') + 1;
    const bool has_source = size < chain.size() && chain[size] != '\t';
    if (has_source) size = chain.find('\n', size) + 1;
    if (has_source || !site.has_value()) site = {chain.substr(0, size)};
    next_site_ += site->text.size();
    frames_.Add(site->text, site->low_address);
    chain.remove_prefix(size);
    return has_source;
  }

  // The address in the leaf changes with each sample, but those in its callers seldom do.
  // Returns the stack of the callers, or 0.
  SharedStacks::Node LookUpCallers(absl::string_view callers, Parsed& record) {
    const uint32_t hash = TextCache::Hash(callers);
    TextCache::Handle entry = callers_.Find(callers, hash);
    ++(entry != 0 ? caller_hits_ : caller_misses_);
    if (entry == 0) entry = callers_.Insert(callers, hash);
    if (callers_.value(entry) == 0) record.new_callers = entry;
    return callers_.value(entry);
  }

  bool ParseChain(Chain chain, Parsed& record, StackBatch::Stack& stack) {
    absl::string_view rest = chain.text;
    bool has_sources = TakeFrame(rest);
    if (look_up_callers_ && !rest.empty()) stack.callers = LookUpCallers(rest, record);
    if (stack.callers != 0) return true;

    // Only the frames inside those that it shares with the thread's latest chain are looked at. A
    // line is shared if the line feed before it is.
    Chain& latest = latest_[record.head.thread % latest_.size()];
    if (records_.size() % StackBatch::kLongestSeries == 0) latest_.fill({});
    const size_t common = CommonSuffixLength(chain.text, latest.text);
    while (!rest.empty() && (rest.size() >= common || has_sources)) {
      if (rest[0] != '\t') return false;
      has_sources |= TakeFrame(rest);
    }
    frames_.Reverse(stack.first);
    if (!rest.empty()) {
      stack.base = latest.record;
      stack.dropped = latest.lines - (chain.lines - (frames_.size() - stack.first));
    }
    chain.record = records_.size() - 1;
    latest = has_sources ? Chain{} : chain;  // Sharing counts on one line for each frame.
    return true;
  }

  // 0 for a frame that the line reader must see.
  SharedFrames::Id InternIfOrdinary(absl::string_view text) {
    const std::optional<FrameLine> frame = ParseRawFrame(text);
    if (!frame.has_value() || !layout_.has_frames || !KeepsNames(*frame)) return 0;
    if ((frame->inlined && !common_->has_inlined) || frame->symbol == kCookie) return 0;
    if (!frame->inlined && frame->binary.empty() == layout_.has_binaries) return 0;
    while (!text.empty()) {
      if (NeedsRepair(TakeLine(text))) return 0;
    }
    return InternFrame(*frame, common_->keeps_addresses, frames_.lane());
  }

  void InternStacks(absl::Span<SharedFrames::Id> frames) {
    const StackBatch::Adjust join = [&](SharedFrames::Id caller, absl::Span<SharedFrames::Id> own) {
      JoinInlinedFrames(caller, own, frames_.lane());
    };
    stacks_.Intern(frames, common_->has_inlined && common_->keeps_addresses ? join : nullptr);
    for (size_t i = 0; i < records_.size(); ++i) {
      if (records_[i].new_callers != 0)
        callers_.set_value(records_[i].new_callers,
                           common_->recording.stacks().parent(stacks_.node(i)));
    }
  }

  const std::shared_ptr<Common> common_;
  const Layout layout_;
  std::string sites_;  // Those of the block, end to end.
  char* next_site_ = nullptr;
  const char* block_end_ = nullptr;
  HeadCache heads_;
  FrameBatch frames_;
  StackBatch stacks_;
  std::vector<Parsed> records_;
  std::array<Chain, 32> latest_;
  TextCache callers_{kCallerCacheBytes};  // From the text of a chain less its leaf to its stack.
  bool look_up_callers_ = true;
  unsigned caller_hits_ = 0;
  unsigned caller_misses_ = 0;
  unsigned blocks_ = 0;
};

}  // namespace

std::unique_ptr<BlockParser> MakeBlockParser(Layout layout, Recording& recording) {
  return std::make_unique<ScriptBlockParser>(std::make_shared<Common>(layout, recording));
}

}  // namespace profconv::perf_script
