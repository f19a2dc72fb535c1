#include "converters/text/repair/paste_repair.h"

#include "absl/strings/match.h"
#include "converters/base/limits.h"
#include "converters/text/repair/stages.h"
#include "converters/text/words.h"

namespace profconv {

bool StartNeedsRepair(absl::string_view line) {
  return repair::QuoteLength(line) > 0 || repair::LogPrefixLength(line) > 0 ||
         repair::MayBeQuotedPrintable(line);
}

bool NeedsRepair(absl::string_view line) {
  return StartNeedsRepair(line) || repair::HasMarksInside(line);
}

absl::string_view DescribeRepair(Repair kind) {
  constexpr absl::string_view kPhrases[kRepairKinds] = {
      "decoded quoted-printable", "removed terminal colours",   "removed HTML or Markdown",
      "replaced no-break spaces", "removed a log's timestamps", "split a flattened text",
      "removed mail quoting"};
  return kPhrases[static_cast<int>(kind)];
}

std::string WithRepairs(absl::string_view line, Repairs kinds) {
  std::string text(line);
  if (kinds.Has(Repair::kColours)) repair::RemoveColour(text);
  if (kinds.Has(Repair::kMarkup)) repair::DecodeEntities(text);
  if (kinds.Has(Repair::kSpaces)) repair::RestoreSpaces(text);
  if (kinds.Has(Repair::kLogPrefix)) text.erase(0, repair::LogPrefixLength(text));
  if (kinds.Has(Repair::kQuoting)) text.erase(0, repair::QuoteLength(text));
  return text;
}

void PasteRepair::Feed(const repair::Place& place) {
  const absl::string_view line = place.line;
  if (!unfinished_) {
    text_.clear();
    number_ = place.number;
    repairs_ = {};
  }
  quoted_printable_ = quoted_printable_ ? repair::FitsQuotedPrintable(line)
                                        : repair::MayBeQuotedPrintable(line) &&
                                              evidence_.ShowsQuotedPrintable(place);
  if (quoted_printable_) {
    if (absl::StrContains(line, '=')) repairs_.Add(Repair::kQuotedPrintable);
    unfinished_ = repair::DecodeQuotedPrintable(line, text_) && text_.size() < kMaxLineBytes;
    if (unfinished_) return;
  } else {
    text_.append(line.data(), line.size());
  }
  RepairWholeLine(place);
}

void PasteRepair::Flush() {
  if (unfinished_)
    RepairWholeLine({.number = number_, .following = [] { return absl::string_view(); }});
}

void PasteRepair::RepairWholeLine(const repair::Place& place) {
  unfinished_ = false;
  const auto now = [&] {
    return repair::Place{text_, place.number, place.previous, place.following};
  };
  const auto note = [&](Repair kind, bool made) {
    if (made) repairs_.Add(kind);
  };
  if (repair::HasMarksInside(text_)) {
    note(Repair::kColours, repair::RemoveColour(text_));
    const bool tags = repair::HasTags(text_) && evidence_.ShowsTags(now());
    const bool entities = repair::HasEntities(text_) && evidence_.ShowsEntities(now());
    note(Repair::kMarkup, repair::DetachFences(text_));
    note(Repair::kMarkup, tags && repair::RemoveTags(text_));
    note(Repair::kMarkup, entities && repair::DecodeEntities(text_));
    note(Repair::kSpaces, (repair::PadsWithNoBreakSpaces(text_) || !evidence_.IsRecord(text_)) &&
                              repair::RestoreSpaces(text_));
  }
  position_ = repair::LogPrefixLength(text_);
  flattened_end_ = 0;
  // Once other damage is proven, a mark at the start needs no proof of its own.
  const bool marked = position_ > 0 || repair::QuoteLength(text_) > 0;
  has_prefixes_ = !marked || !repairs_.empty() || evidence_.ShowsPrefix(now());
  if (!has_prefixes_) position_ = 0;
  note(Repair::kLogPrefix, position_ > 0);
}

bool PasteRepair::Next(std::string& line) {
  if (position_ == std::string::npos) return false;
  const absl::string_view text = text_;
  absl::string_view next;
  if (position_ >= flattened_end_) {
    next = text.substr(position_, text.find('\n', position_) - position_);
    if (has_prefixes_ && repair::IsFlattened(next)) flattened_end_ = position_ + next.size();
  }
  if (position_ < flattened_end_) {
    repairs_.Add(Repair::kFlattening);
    next = text.substr(position_, flattened_end_ - position_);
    next = next.substr(0, repair::FlattenedLineLength(next));
  }
  position_ += next.size();
  if (position_ == text.size()) {
    position_ = std::string::npos;
  } else if (text[position_] == '\n') {
    ++position_;
  }
  if (const size_t quote = has_prefixes_ ? repair::QuoteLength(next) : 0; quote > 0) {
    repairs_.Add(Repair::kQuoting);
    next.remove_prefix(quote);
    if (repair::LogPrefixLength(next) > 0) repairs_.Add(Repair::kLogPrefix);
    next.remove_prefix(repair::LogPrefixLength(next));
  }
  next = TrimRight(next);
  line.assign(next.data(), next.size());
  return true;
}

}  // namespace profconv
