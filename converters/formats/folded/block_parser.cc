#include "converters/formats/folded/block_parser.h"

#include <vector>

#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/records/stack_batch.h"
#include "converters/text/gap.h"
#include "converters/text/repair/paste_repair.h"
#include "converters/text/scan.h"
#include "converters/text/words.h"

namespace profconv::folded {
namespace {

class FoldedBlockParser final : public BlockParser {
 public:
  explicit FoldedBlockParser(Tally& tally) : tally_(tally), weights_(tally.weights()) {}

  size_t WholeRecords(absl::string_view text) const override { return text.rfind('\n') + 1; }

  Extent Parse(absl::string_view block) override {
    rows_.clear();
    batch_.Clear();
    previous_ = {};
    frame_ends_.clear();
    for (absl::string_view rest = block; !rest.empty() && ParseLine(TakeLine(rest));)
      rows_.back().end = block.size() - rest.size();
    const uint32_t ordinary =
        batch_.LookUp([](absl::string_view name) { return !NeedsRepair(name); });
    while (!rows_.empty() && rows_.back().stack.end > ordinary) rows_.pop_back();
    // Plain words at the end may be other text, which only the line reader can tell.
    while (!rows_.empty() && rows_.back().is_plain_word) rows_.pop_back();
    return {rows_.empty() ? 0 : rows_.back().end, std::ssize(rows_)};
  }

  absl::Status Commit(int64_t first_line) override {
    const auto intern_frame = [&](absl::string_view name) {
      return tally_.InternFrame(absl::StripSuffix(name, ";"));
    };
    const auto as_it_is = [](StackId /*caller*/, LocationId location, uint32_t /*detail*/) {
      return location;
    };
    StackId stack = 0;
    for (size_t i = 0; i < rows_.size(); ++i) {
      stack = batch_.Intern(rows_[i].stack, rows_[i].stack.base == StackBatch::kNoBase ? 0 : stack,
                            intern_frame, as_it_is, tally_.builder());
      if (!tally_.Add(stack, rows_[i].weights, rows_[i].padded)) {
        return InputError(first_line + static_cast<int64_t>(i),
                          tally_.builder().status().message());
      }
    }
    return absl::OkStatus();
  }

 private:
  struct Parsed {
    StackBatch::Stack stack;
    std::array<Decimal, 2> weights;
    bool padded = false;
    bool is_plain_word = false;
    size_t end = 0;  // Of its line, in the block.
  };

  bool ParseLine(absl::string_view line) {
    const std::optional<Row> row = ParseRow(line, weights_);
    if (!row.has_value() || row->weights[0].rounded || row->weights[1].rounded) return false;
    const absl::string_view text = row->stack;
    if (!(HasCalls(text) || IsSymbolLike(text)) || StartNeedsRepair(line)) return false;

    // Sorted lines share most of their frames with the one before.
    Parsed parsed{batch_.StartStack(), row->weights, row->padded, IsPlainWord(text)};
    const size_t shared = CommonPrefixLength(text, previous_);
    for (; !frame_ends_.empty() && frame_ends_.back() > shared; frame_ends_.pop_back())
      ++parsed.stack.dropped;
    if (frame_ends_.empty()) {
      parsed.stack.dropped = 0;
    } else {
      parsed.stack.base = rows_.size() - 1;
    }

    for (size_t at = frame_ends_.empty() ? 0 : frame_ends_.back(); at < text.size();) {
      const size_t end = std::min(text.find(';', at), text.size());
      if (end > at) {
        // With its ";", which may be the end of an HTML entity.
        batch_.AddFrame(text.substr(at, end + 1 - at), 0, parsed.stack);
        frame_ends_.push_back(end + 1);
      }
      at = end + 1;
    }
    if (frame_ends_.size() >= kMaxStackFrames) return false;
    previous_ = text;
    rows_.push_back(parsed);
    return true;
  }

  Tally& tally_;
  const int weights_;
  StackBatch batch_;
  std::vector<Parsed> rows_;
  absl::string_view previous_;
  std::vector<size_t> frame_ends_;  // In previous_, each past its ";".
};

}  // namespace

std::unique_ptr<BlockParser> MakeBlockParser(Tally& tally) {
  return std::make_unique<FoldedBlockParser>(tally);
}

}  // namespace profconv::folded
