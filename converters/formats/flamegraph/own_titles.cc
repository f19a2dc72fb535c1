// clang-format off
//   title   = name newline "total" weights newline "self" weights
//   weights = amount ["(" percent ")"] | amount "→" amount ["(" percent ")"]
//   amount  = ["+" | "-"] digits ["." digits] [unit]
// clang-format on

#include "converters/formats/flamegraph/own_titles.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/text/words.h"

namespace profconv::flamegraph {
namespace {

constexpr int kMostDecimals = 18;

// digits / 10^decimals. Times are in nanoseconds, so their decimals may be negative.
struct PrintedAmount {
  std::string digits;
  int decimals = 0;
};

struct OwnTitle {
  absl::string_view name;
  std::vector<PrintedAmount> total;  // One for each sample type.
  std::vector<PrintedAmount> self;
};

std::vector<PrintedAmount> ParseWeights(absl::string_view text, std::string& unit) {
  TakeWord(text);
  if (absl::EndsWith(text, "%)")) text = text.substr(0, text.rfind(" ("));
  std::vector<PrintedAmount> amounts;
  for (absl::string_view side : absl::StrSplit(text, absl::MaxSplits(" → ", 1))) {
    const std::pair<absl::string_view, absl::string_view> number =
        absl::StrSplit(TakeWord(side), absl::MaxSplits('.', 1));
    absl::ConsumePrefix(&side, " ");
    const int shift = side == "s" ? 9 : side == "ms" ? 6 : 0;
    unit = std::string(shift > 0 ? "nanoseconds" : side.empty() ? "count" : side);
    amounts.push_back({absl::StrCat(number.first, number.second),
                       static_cast<int>(number.second.size()) - shift});
  }
  return amounts;
}

std::optional<int64_t> Stored(const PrintedAmount& amount, int decimals) {
  int64_t value = 0;
  if (decimals > kMostDecimals ||
      !absl::SimpleAtoi(amount.digits + std::string(decimals - amount.decimals, '0'), &value))
    return std::nullopt;
  return value;
}

absl::Status UnreadableTitle(absl::string_view title) {
  return InputError(absl::StrCat("cannot read the weights of the box ", Quoted(title)));
}

class OwnGraph {
 public:
  OwnGraph(const Drawing& drawing, const ReadContext& context)
      : drawing_(drawing), diagnostics_(context.diagnostics), builder_(context.NewBuilder()) {}

  absl::StatusOr<Profile> Read() && {
    RETURN_IF_ERROR(ParseTitles());
    RETURN_IF_ERROR(BuildStacks());
    const size_t types = titles_[0].total.size();
    for (size_t type = 0; type < types; ++type) {
      const absl::string_view name = types == 1 ? TypeName() : type == 0 ? kBeforeType : kAfterType;
      RETURN_IF_ERROR(AddWeights(builder_.AddSampleType(name, unit_)));
    }
    for (const absl::string_view sentence : absl::StrSplit(drawing_.legend, ". ")) {
      if (absl::StartsWith(sentence, "The "))
        builder_.metadata().add_comments(builder_.InternString(absl::StrCat(sentence, ".")));
    }
    return std::move(builder_).Finish();
  }

 private:
  absl::string_view TypeName() const {
    const absl::string_view heading = drawing_.heading;
    return heading.empty() ? "samples" : heading.substr(0, heading.rfind(": "));
  }

  absl::Status ParseTitles() {
    for (const DrawnBox& box : drawing_.boxes) {
      const std::vector<absl::string_view> lines = absl::StrSplit(box.title, '\n');
      if (lines.size() != 3) return UnreadableTitle(box.title);
      OwnTitle& title = titles_.emplace_back();
      title.name = lines[0];
      const std::pair<std::string, std::string> exact = absl::StrSplit(box.exact_weights, ';');
      title.total = ParseWeights(exact.first.empty() ? lines[1] : "total " + exact.first, unit_);
      title.self = ParseWeights(exact.first.empty() ? lines[2] : "self " + exact.second, unit_);
      if (!drawing_.unit.empty()) unit_ = drawing_.unit;
      if (title.total.size() != titles_[0].total.size() || title.self.size() != title.total.size())
        return UnreadableTitle(box.title);
    }
    return absl::OkStatus();
  }

  absl::Status BuildStacks() {
    stacks_.resize(titles_.size());
    std::vector<uint32_t> depths(titles_.size());
    for (size_t i = 1; i < titles_.size(); ++i) {
      const DrawnBox& box = drawing_.boxes[i];
      if ((depths[i] = depths[box.parent] + 1) >= kMaxStackFrames) return TooDeepError(0);
      const Frame frame{.name = titles_[i].name, .marks = box.kernel ? uint32_t{ir::KERNEL} : 0};
      stacks_[i] = builder_.Push(stacks_[box.parent], builder_.InternFrame(frame));
    }
    return absl::OkStatus();
  }

  // What a box's total has beyond its self and its children was in boxes that were not drawn.
  absl::Status AddWeights(int type) {
    int decimals = 0;
    for (const OwnTitle& title : titles_)
      decimals = std::max({decimals, title.total[type].decimals, title.self[type].decimals});
    builder_.sample_type(type).set_decimals(decimals);
    std::vector<__int128_t> undrawn(titles_.size());
    for (size_t i = 0; i < titles_.size(); ++i) {
      const std::optional<int64_t> total = Stored(titles_[i].total[type], decimals);
      const std::optional<int64_t> self = Stored(titles_[i].self[type], decimals);
      if (!total.has_value() || !self.has_value()) return UnreadableTitle(drawing_.boxes[i].title);
      undrawn[i] += __int128_t{*total} - *self;
      if (i > 0) undrawn[drawing_.boxes[i].parent] -= *total;
      if (*self != 0) builder_.Add(builder_.Sample(stacks_[i]), type, *self);
    }
    for (size_t i = 0; i < titles_.size(); ++i) {
      if (undrawn[i] == 0) continue;
      const auto weight = static_cast<int64_t>(undrawn[i]);
      if (weight != undrawn[i]) return UnreadableTitle(drawing_.boxes[i].title);
      diagnostics_.Report(Code::kHiddenWeight,
                          "boxes that were too narrow to draw are [not shown]");
      const StackId hidden = builder_.Push(stacks_[i], builder_.InternFrame({.name = kNotShown}));
      builder_.Add(builder_.Sample(hidden), type, weight);
    }
    return builder_.status();
  }

  const Drawing& drawing_;
  Diagnostics& diagnostics_;
  ProfileBuilder builder_;
  std::vector<OwnTitle> titles_;
  std::vector<StackId> stacks_;
  std::string unit_;
};

}  // namespace

absl::StatusOr<Profile> ReadOwnTitles(const Drawing& drawing, const ReadContext& context) {
  return OwnGraph(drawing, context).Read();
}

}  // namespace profconv::flamegraph
