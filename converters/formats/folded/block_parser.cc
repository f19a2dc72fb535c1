#include "converters/formats/folded/block_parser.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/blocks/frame_batch.h"
#include "converters/common/blocks/stack_batch.h"
#include "converters/text/gap.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/scan.h"
#include "converters/text/words.h"

namespace profconv::folded {
namespace {

class FoldedBlockParser final : public BlockParser {
 public:
  FoldedBlockParser(Tally& tally, std::shared_ptr<FrameBatch::Dictionary> dictionary)
      : tally_(tally),
        dictionary_(std::move(dictionary)),
        weights_(tally.weights()),
        frames_(*dictionary_, tally.frames()),
        stacks_(tally.stacks()) {}

  std::unique_ptr<BlockParser> NewSibling() const override {
    return std::make_unique<FoldedBlockParser>(tally_, dictionary_);
  }

  size_t WholeRecords(absl::string_view text) const override { return text.rfind('\n') + 1; }

  Extent Parse(absl::string_view block) override {
    rows_.clear();
    frames_.Clear();
    stacks_.Truncate(0);
    previous_ = {};
    frame_ends_.clear();
    for (absl::string_view rest = block; !rest.empty() && ParseLine(TakeLine(rest));)
      rows_.back().end = block.size() - rest.size();
    const auto parse = [&](absl::string_view name) {
      return NeedsRepair(name) ? 0
                               : frames_.lane().Intern(FrameNamed(absl::StripSuffix(name, ";")));
    };
    const absl::Span<uint32_t> ordinary = frames_.LookUp(parse, /*with_addresses=*/false);
    while (!rows_.empty() && rows_.back().frames_end > ordinary.size()) rows_.pop_back();
    // Plain words at the end may be other text, which only the line reader can tell.
    while (!rows_.empty() && rows_.back().is_plain_word) rows_.pop_back();
    stacks_.Truncate(rows_.size());
    stacks_.Intern(ordinary);
    return {rows_.empty() ? 0 : rows_.back().end, std::ssize(rows_)};
  }

  absl::Status Commit(int64_t first_line) override {
    stacks_.Number(0, rows_.size(),
                   [&](SharedFrames::Id frame) { return tally_.frames().Number(frame); });
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (!tally_.Add(stacks_.id(row), rows_[row].weights, rows_[row].padded))
        return InputError(first_line + static_cast<int64_t>(row),
                          tally_.builder().status().message());
    }
    return absl::OkStatus();
  }

 private:
  struct Parsed {
    std::array<Decimal, 2> weights;
    bool padded = false;
    bool is_plain_word = false;
    uint32_t frames_end = 0;  // Of its own frames, in frames_.
    size_t end = 0;           // Of its line, in the block.
  };

  bool ParseLine(absl::string_view line) {
    const std::optional<Row> row = ParseRow(line, weights_);
    if (!row.has_value() || row->weights[0].rounded || row->weights[1].rounded) return false;
    const absl::string_view text = row->stack;
    if (!(HasCalls(text) || IsSymbolLike(text)) || StartNeedsRepair(line)) return false;

    // Sorted lines share most of their frames with the one before.
    StackBatch::Stack stack{.first = frames_.size()};
    const bool starts_series = rows_.size() % (2 * StackBatch::kLongestSeries) == 0;
    const size_t shared = starts_series ? 0 : CommonPrefixLength(text, previous_);
    for (; !frame_ends_.empty() && frame_ends_.back() > shared; frame_ends_.pop_back())
      ++stack.dropped;
    if (frame_ends_.empty()) {
      stack.dropped = 0;
    } else {
      stack.base = rows_.size() - 1;
    }

    for (size_t at = frame_ends_.empty() ? 0 : frame_ends_.back(); at < text.size();) {
      const size_t end = std::min(text.find(';', at), text.size());
      if (end > at) {
        // With its ";", which may be the end of an HTML entity.
        frames_.Add(text.substr(at, end + 1 - at));
        frame_ends_.push_back(end + 1);
      }
      at = end + 1;
    }
    if (frame_ends_.size() >= kMaxStackFrames) return false;
    previous_ = text;
    stack.end = frames_.size();
    stacks_.Add(stack);
    rows_.push_back({row->weights, row->padded, IsPlainWord(text), stack.end});
    return true;
  }

  Tally& tally_;
  const std::shared_ptr<FrameBatch::Dictionary> dictionary_;
  const int weights_;
  FrameBatch frames_;
  StackBatch stacks_;
  std::vector<Parsed> rows_;
  absl::string_view previous_;
  std::vector<size_t> frame_ends_;  // In previous_, each past its ";".
};

}  // namespace

std::unique_ptr<BlockParser> MakeBlockParser(Tally& tally) {
  return std::make_unique<FoldedBlockParser>(tally, std::make_shared<FrameBatch::Dictionary>());
}

}  // namespace profconv::folded
