#include "converters/common/json/batch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/json/separators.h"

namespace profconv::json {

absl::Status Batch::Assign(absl::string_view items, Place place) {
  constexpr size_t kPadding = 128;
  size_ = 0;
  RETURN_IF_ERROR(charge_.Set(items.size() * (kParserBytesPerByte + 1)));
  buffer_.resize(std::max(buffer_.size(), 1 + items.size() + kPadding));
  size_ = items.copy(&buffer_[1], items.size());
  place_ = place;
  return absl::OkStatus();
}

simdjson::error_code Batch::ParseRange(size_t start, size_t size) {
  return ParseItems(&buffer_[1 + start], size, kMaxJsonNesting, parser_, document_);
}

// simdjson names no place, so the items are parsed again one by one. Returns the length of those
// before the fault.
size_t Batch::FindFault() {
  const absl::string_view text(&buffer_[1], size_);
  for (size_t end = 0, start = 0;; start = end + 1) {
    const absl::string_view rest =
        absl::StripLeadingAsciiWhitespace(absl::ClippedSubstr(text, start));
    start = size_ - rest.size();
    const size_t size =
        std::min(SeparatorScan(SeparatorScan::Until::kFirstSeparator).Next(rest).stop, rest.size());
    const simdjson::error_code error = size > 0 ? ParseRange(start, size) : simdjson::TAPE_ERROR;
    if (error != simdjson::SUCCESS) {
      const Place place = place_.After(text.substr(0, start));
      fault_ = size > 0 ? ExplainItem(error, place, rest, size, kMaxJsonNesting)
                        : ErrorAt(place, rest, "the JSON is malformed");
      return end;
    }
    end = start + size;
  }
}

bool Batch::Parse(absl::Span<const absl::string_view> keys) {
  fault_ = absl::OkStatus();
  used_ = 0;
  key_count_ = keys.size();
  if (size_ == 0) return true;
  if (ParseRange(0, size_) != simdjson::SUCCESS && ParseRange(0, FindFault()) != simdjson::SUCCESS)
    return false;
  const std::vector<Value::Key> wanted(keys.begin(), keys.end());
  const simdjson::dom::array items = document_.root().get_array().value_unsafe();
  for (const simdjson::dom::element item : items) {
    if (used_ + 1 + keys.size() > values_.size()) values_.resize(2 * (used_ + 1 + keys.size()));
    Value* const row = &values_[std::exchange(used_, used_ + 1 + keys.size())];
    std::fill_n(row + 1, keys.size(), Value());
    AssignValue(item, *row);
    if (!keys.empty()) row->Find(wanted, row + 1);
  }
  return fault_.ok();
}

absl::Status Batch::Visit(absl::string_view name, size_t& index, Stream::VisitMembers visit) const {
  for (size_t at = 0; at < used_; at += 1 + key_count_, ++index) {
    const absl::Status status = visit(values_[at], {values_.data() + at + 1, key_count_});
    if (!status.ok()) return ErrorInItem(name, absl::StrCat(index), status);
  }
  return absl::OkStatus();
}

}  // namespace profconv::json
