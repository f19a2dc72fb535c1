#include "converters/text/repair/evidence.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "converters/text/repair/stages.h"
#include "converters/text/words.h"

namespace profconv::repair {
namespace {

// About a quarter of the lines that a search covers.
constexpr int64_t kLinesBetweenSearches = 32;

// Less a last line that the limit has cut.
absl::string_view WholeLinesAfter(const Place& place) {
  const absl::string_view text = place.following();
  return text.size() < kEvidenceBytes ? text : text.substr(0, text.rfind('\n') + 1);
}

bool HasPrefix(absl::string_view line) {
  return QuoteLength(line) > 0 || LogPrefixLength(line) > 0;
}

// Mail may wrap `vector<pair<int, int> >::at` before its last bracket, which then is no quotation
// mark.
bool EndsInsideTemplate(absl::string_view line) {
  return absl::EndsWith(line, ">") && QuoteLength(line) == 0 &&
         std::count(line.begin(), line.end(), '<') > std::count(line.begin(), line.end(), '>');
}

// Whether the final "=" of `line` may end a name, as in Ruby's `Order#total=`. It then follows a
// word, and the next line is a row of its own, not the rest of a broken one.
bool MayEndInSetter(absl::string_view line, absl::string_view following) {
  const absl::string_view next = TakeLine(following);
  return LastWord(line) != "=" && (next.empty() || absl::StartsWith(next, "  ") || HasPrefix(next));
}

}  // namespace

bool Evidence::Search(const Place& place, Finding& finding,
                      absl::FunctionRef<bool(absl::string_view line)> proves) {
  finding.found = finding.found || proves(place.line);
  if (finding.found || place.number < finding.next_search) return finding.found;
  finding.next_search = place.number + kLinesBetweenSearches;
  for (absl::string_view rest = WholeLinesAfter(place); !finding.found && !rest.empty();)
    finding.found = proves(TakeLine(rest));
  return finding.found;
}

bool Evidence::ShowsQuotedPrintable(const Place& place) {
  const auto weight_of = [&](absl::string_view line, const auto& following) {
    EncodingHints hints = HintsOfQuotedPrintable(line);
    if (hints.soft_break > 0 && MayEndInSetter(line, following())) hints.soft_break = 0;
    // A digest in base64 ends in "=" too. It is no part of a stack that follows it.
    if (absl::string_view rest = hints.soft_break > 0 ? following() : "";
        !rest.empty() && !absl::StrContains(line, ';') && !absl::StrContains(line, "  ") &&
        IsRecord(TakeLine(rest)))
      hints.soft_break = 1;
    if (hints.soft_break + hints.codes == 0 || !IsRecord(line))
      return hints.soft_break + hints.codes;
    return std::min(hints.soft_break, 1);  // A tracepoint's text may end in "name=".
  };
  int weight = weight_of(place.line, place.following);
  if (weight >= EncodingHints::kProof || place.number < next_search_for_encoding_)
    return weight >= EncodingHints::kProof;
  int64_t searched = 0;
  for (absl::string_view rest = WholeLinesAfter(place); !rest.empty(); ++searched) {
    const absl::string_view line = TakeLine(rest);
    if (!FitsQuotedPrintable(line)) break;
    weight += weight_of(line, [&] { return rest; });
    if (weight >= EncodingHints::kProof) return true;
  }
  next_search_for_encoding_ = place.number + std::min(searched, kLinesBetweenSearches);
  return false;
}

bool Evidence::ShowsTags(const Place& place) {
  return Search(place, tags_, [&](absl::string_view line) {
    return OpensHtmlBlock(line) || (HasEndTag(line) && !IsRecord(line));
  });
}

bool Evidence::ShowsEntities(const Place& place) {
  if (tags_.found || (!IsRecord(place.line) && !HasBareBracket(place.line))) return true;
  return Search(place, entities_, HasEscapedBrackets) || ShowsTags(place);
}

bool Evidence::ShowsPrefix(const Place& place) {
  if (absl::StartsWith(place.line, ">") && EndsInsideTemplate(place.previous)) return false;
  // Any other line that is no record can lose nothing but its mark.
  if (!IsRecord(place.line)) return true;
  if (std::exchange(run_end_, place.number) == place.number - 1) return run_is_damage_;
  const auto is_unmarked_record = [&](absl::string_view line) {
    return !HasPrefix(line) && IsRecord(line);
  };
  absl::string_view after;
  for (absl::string_view rest = WholeLinesAfter(place); !rest.empty();) {
    after = TakeLine(rest);
    if (!HasPrefix(after) || !IsRecord(after)) break;
  }
  return run_is_damage_ = !is_unmarked_record(place.previous) && !is_unmarked_record(after);
}

}  // namespace profconv::repair
