#include "converters/formats/flamegraph/writer.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "converters/base/escape.h"
#include "converters/common/writing/title.h"
#include "converters/formats/flamegraph/layout.h"
#include "converters/formats/flamegraph/page.h"
#include "converters/formats/flamegraph/reader.h"
#include "converters/model/meaning.h"
#include "converters/model/short_name.h"
#include "converters/model/units.h"
#include "converters/report/changes.h"
#include "converters/report/function_table.h"

namespace profconv::flamegraph {
namespace {

// `text` is printable. XML forbids U+FFFE and U+FFFF, so their bytes are spelled out.
std::string XmlText(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {"\"", "&quot;"},
                                    {">", "&gt;"},
                                    {"\xef\xbf\xbe", R"(\xef\xbf\xbe)"},
                                    {"\xef\xbf\xbf", R"(\xef\xbf\xbf)"}});
}

// As much of a name as fits in a box. The page's script does the same after a zoom.
std::string LabelFor(const Box& box, double pixels) {
  const int room = static_cast<int>((pixels - 2 * kLabelPadding) / kCharacterWidth);
  if (room < 3) return "";
  const bool whole =
      box.short_name.empty() || CountCharacters(box.name) <= static_cast<size_t>(room);
  return CutName(whole ? box.name : box.short_name, room);
}

// A name has the same colour in every graph, so this is FNV-1a and not a hash that may change.
uint32_t StableHash(absl::string_view name) {
  uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c)) * 16777619U;
  return hash ^ hash >> 15;
}

std::string HexColour(uint32_t red, uint32_t green, uint32_t blue) {
  return absl::StrFormat("#%02x%02x%02x", red, green, blue);
}

std::string ColourOfName(const Box& box) {
  const uint32_t hash = StableHash(box.name);
  const uint32_t hue = hash % 80;
  const uint32_t shade = hash / 80 % 30;
  switch (box.kind) {
    case BoxKind::kFunction:
      return HexColour(240 + shade / 2, 135 + hue, 75 + shade);
    case BoxKind::kKernel:
      return HexColour(110 + shade, 195 + shade / 2, 165 + hue / 2);
    case BoxKind::kHiddenWeight:
      return "#eeeeee";
    default:
      return "#d6d0c4";
  }
}

// Grey for 0, full red for 1 and full blue for -1.
std::string ColourOfChange(double change) {
  // The square root makes small changes visible.
  const double strength = std::sqrt(std::min(std::abs(change), 1.0));
  const auto towards = [&](int full) {
    return static_cast<uint32_t>(std::lround(232 + (full - 232) * strength));
  };
  return change > 0 ? HexColour(towards(250), towards(95), towards(85))
                    : HexColour(towards(90), towards(150), towards(250));
}

// Whether changes within the noise can be told from real ones.
bool IsJudged(const Changes* changes) {
  return changes != nullptr && changes->noise_from != Changes::NoiseFrom::kNothing;
}

bool IsFinding(const Change& change) { return change.verdict <= Verdict::kShrunk; }

// The change of a box's function, if that exceeds the noise: of its self weight, where the box has
// any, or else of a total whose growth no callee explains.
double JudgedChange(const Box& box) {
  constexpr double kFaintest = 0.4;  // Every finding must catch the eye.
  if (box.change == nullptr) return 0;
  const bool by_self = IsFinding(box.change->self) && (box.self.before != 0 || box.self.after != 0);
  const Change& change = by_self ? box.change->self : box.change->total;
  if (!by_self && (IsFinding(box.change->self) || !IsFinding(change) || box.change->only_passes_on))
    return 0;
  const double share =
      change.difference() / std::max(std::abs(change.before), std::abs(change.after));
  return std::copysign(kFaintest, share) + (1 - kFaintest) * share;
}

std::string ColourOf(const Box& box, GraphKind kind, const Changes* changes) {
  if (kind == GraphKind::kPlain) return ColourOfName(box);
  if (IsJudged(changes)) return ColourOfChange(JudgedChange(box));
  return ColourOfChange(
      (static_cast<double>(box.total.after) - static_cast<double>(box.total.before)) /
      static_cast<double>(box.width));
}

absl::string_view ClassOf(BoxKind kind) {
  if (kind == BoxKind::kKernel) return R"( class="kernel")";
  return kind == BoxKind::kHiddenWeight ? R"( class="not-shown")" : "";
}

// Words for the weights of a graph.
class Captions {
 public:
  Captions(const Profile& profile, const Layout& layout)
      : profile_(profile),
        layout_(layout),
        type_(layout.kind == GraphKind::kComparison ? 1 : profile.default_type()),
        unit_(Printable(profile.type_unit(type_).substr(0, 32))),
        whole_(layout.kind == GraphKind::kPlain ? WholeOf(profile, type_) : layout.boxes[0].width) {
  }

  // What 100% is.
  uint64_t whole() const { return whole_; }

  std::string Heading() const {
    const Weight& all = layout_.boxes[0].total;
    if (layout_.kind == GraphKind::kComparison) return "Difference: " + Change(all);
    return absl::StrCat(Printable(profile_.type_name(type_).substr(0, 64)), ": ",
                        layout_.kind == GraphKind::kPlain ? Amount(all.after) : Change(all));
  }

  std::string Legend(const Changes* changes) const {
    const bool plain = layout_.kind == GraphKind::kPlain;
    std::string text = plain ? "" : "Red has grown and blue has shrunk. ";
    if (IsJudged(changes))
      text = "Red functions have grown, and blue ones shrunk, by more than the noise. ";
    if (profile_.metadata().reversed()) text += "Reversed: callers are above their callees. ";
    if (Has(BoxKind::kKernel)) text += plain ? "Green is the kernel. " : "Italic is the kernel. ";
    if (Has(BoxKind::kHiddenWeight)) text += "Dashed is weight that the source does not show. ";
    for (const std::string& caveat : Caveats(profile_, type_)) text += caveat + " ";
    if (layout_.left_out > 0)
      absl::StrAppend(&text, "Frames too narrow or too deep to draw: ", layout_.left_out, ".");
    return text;
  }

  std::string Facts(const Box& box) const {
    if (layout_.kind != GraphKind::kPlain)
      return absl::StrCat("total ", Change(box.total), "\nself ", Change(box.self));
    return absl::StrCat("total ", Share(box.total.after), "\nself ", Share(box.self.after));
  }

  // The total and the self weight in full, from which profconv reads the graph back.
  std::string ExactWeights(const Box& box) const {
    const auto exact = [&](const Weight& weight) {
      if (layout_.kind == GraphKind::kComparison)
        return absl::StrCat(Exact(weight.before, 0), " → ", Exact(weight.after, type_));
      return Exact(weight.after - weight.before, type_);
    };
    return absl::StrCat(exact(box.total), ";", exact(box.self));
  }

 private:
  bool Has(BoxKind kind) const {
    return std::any_of(layout_.boxes.begin(), layout_.boxes.end(),
                       [&](const Box& box) { return box.kind == kind; });
  }

  std::string Exact(int64_t value, int type) const {
    return FormatValue(value, profile_.type(type).decimals());
  }

  std::string Amount(int64_t value, int type) const {
    const UnitSize size = SizeOfUnit(unit_);
    const bool is_named = size.is_count() || size.is_time() || size.is_memory() || size.is_share();
    return HumanAmount(InUnits(static_cast<double>(value), profile_.type(type).decimals()), unit_) +
           (is_named ? "" : " " + unit_);
  }
  std::string Amount(int64_t value) const { return Amount(value, type_); }

  std::string Share(int64_t value) const {
    const std::string percent =
        absl::StrFormat("%.2f%%", 100 * static_cast<double>(value) / static_cast<double>(whole_));
    return unit_ == kShareUnit ? percent : absl::StrCat(Amount(value), " (", percent, ")");
  }

  std::string Change(const Weight& weight) const {
    if (layout_.kind == GraphKind::kSigned)
      return (weight.after > weight.before ? "+" : "") + Amount(weight.after - weight.before);
    std::string text = absl::StrCat(Amount(weight.before, 0), " → ", Amount(weight.after));
    if (weight.before <= 0) return text;
    const double ratio = static_cast<double>(weight.after) / static_cast<double>(weight.before);
    return absl::StrFormat("%s (%+.2f%%)", text, 100 * (ratio - 1));
  }

  const Profile& profile_;
  const Layout& layout_;
  int type_;
  std::string unit_;
  uint64_t whole_;
};

void WriteBoxes(const Layout& layout, const Captions& captions, const Changes* changes,
                Output& out) {
  const double scale = (kPageWidth - 2 * kPageMargin) / static_cast<double>(layout.boxes[0].width);
  for (const Box& box : layout.boxes) {
    const double x = kPageMargin + static_cast<double>(box.start) * scale;
    const double width = static_cast<double>(box.width) * scale;
    const uint32_t y = kHeadHeight + (layout.rows - 1 - box.row) * kRowHeight;
    out.Write("<g", ClassOf(box.kind), R"( data-x=")", box.start, R"(" data-w=")", box.width,
              R"(" data-v=")", captions.ExactWeights(box), R"("><title>)", XmlText(box.name), "\n",
              XmlText(captions.Facts(box)), "</title>",
              absl::StrFormat(R"(<rect x="%.2f" y="%d" width="%.2f" height="%d" fill="%s"/>)", x, y,
                              width > 2 ? width - 0.5 : width, kRowHeight - 1,
                              ColourOf(box, layout.kind, changes)),
              absl::StrFormat(R"(<text x="%.1f" y="%d">)", x + kLabelPadding, y + 12),
              XmlText(LabelFor(box, width)), "</text>");
    if (!box.short_name.empty()) out.Write("<desc>", XmlText(box.short_name), "</desc>");
    out.Write("</g>\n");
  }
}

// The user's title stands in the middle of the head.
std::string TitleElement(absl::string_view title) {
  if (title.empty()) return "";
  return absl::StrCat(R"(<text id="title" x="50%" y="24" text-anchor="middle" )",
                      R"(style="font: 600 17px system-ui, sans-serif">)", XmlText(Printable(title)),
                      "</text>\n");
}

}  // namespace

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  const Layout layout = LayOut(profile, context);
  if (layout.boxes.empty()) return AllZeroError(profile);
  if (layout.left_out > 0) {
    context.diagnostics.Report(
        Code::kNotExpressed,
        absl::StrCat("left out the narrowest or deepest frames, ", layout.left_out,
                     " in all, whose weight stays in their callers; --focus shows a part in full"));
  }
  const Captions captions(profile, layout);
  const uint32_t height = kHeadHeight + layout.rows * kRowHeight + kFootHeight;
  const std::string attributes = absl::StrCat(
      profile.metadata().reversed() ? R"( class="reversed")" : "", R"( data-whole=")",
      captions.whole(), R"(" data-left-out=")", layout.left_out, R"(" data-unit=")",
      XmlText(Printable(profile.type_unit(profile.default_type()).substr(0, 32))), "\"");
  out.Write(absl::Substitute(kBeforeBoxes, kPageWidth, height, kStyleSheet, attributes));
  WriteBoxes(layout, captions, profile.changes(), out);
  out.Write(absl::Substitute(kAfterBoxes, kPageMargin, XmlText(captions.Heading()),
                             XmlText(captions.Legend(profile.changes())), height - kFootHeight,
                             height - 10, kPageScript, TitleElement(context.options.Text(kTitle))));
  return absl::OkStatus();
}

}  // namespace profconv::flamegraph

namespace profconv {

Format FlamegraphFormat() {
  return {.name = "flamegraph",
          .alias = "svg",
          .description = "a flame graph for the browser, with zoom and search",
          .output_extensions = {".svg"},
          .options = {TitleOption()},
          .reader = flamegraph::SvgReader(),
          .writer = Writer{.keeps = {.callers = true,
                                     .types = Keeps::Types::kBothSides,
                                     .comm_as_root = true,
                                     .negative_weights = Keeps::Negatives::kAll,
                                     .fractions = true},

                           .write = flamegraph::Write}};
}

}  // namespace profconv
