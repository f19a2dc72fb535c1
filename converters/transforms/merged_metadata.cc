#include "converters/transforms/merged_metadata.h"

#include <algorithm>
#include <utility>

namespace profconv {
namespace {

void AddSaturating(int64_t value, int64_t& sum) {
  if (__builtin_add_overflow(sum, value, &sum)) sum = value < 0 ? INT64_MIN : INT64_MAX;
}

}  // namespace

void MergedMetadata::Add(const Profile& profile) {
  const ir::Metadata& from = profile.metadata();
  const auto text = [&](StringId id) { return std::string(profile.string(id)); };
  const auto agree = [&]<typename T>(T& known, T next, T otherwise = {}) {
    known = empty_ || known == next ? std::move(next) : std::move(otherwise);
  };
  std::vector<std::string> header;
  for (const StringId line : from.source_header()) header.push_back(text(line));
  agree(header_, std::move(header));
  agree(format_, text(from.source_format()), std::string("mixed"));
  agree(period_type_and_unit_, {text(from.period_type()), text(from.period_unit())});
  agree(drop_and_keep_frames_, {text(from.drop_frames()), text(from.keep_frames())});
  agree(doc_url_, text(from.doc_url()));
  for (const StringId comment : from.comments()) comments_.insert(text(comment));
  for (const ir::DeclaredCount& count : from.declared())
    AddSaturating(count.count(), declared_[text(count.name())]);
  if (from.time_nanos() != 0 && (time_ == 0 || from.time_nanos() < time_))
    time_ = from.time_nanos();
  AddSaturating(from.duration_nanos(), duration_);
  period_ = std::max(period_, from.period());
  incomplete_ |= from.incomplete();
  empty_ = false;
}

void MergedMetadata::WriteTo(ProfileBuilder& builder) const {
  ir::Metadata& to = builder.metadata();
  to.set_source_format(builder.InternString(format_));
  for (const std::string& line : header_) builder.AddHeaderLine(line);
  for (const std::string& comment : comments_) to.add_comments(builder.InternString(comment));
  for (const auto& [name, count] : declared_) builder.Declare(name, count);
  to.set_time_nanos(time_);
  to.set_incomplete(incomplete_);
  to.set_duration_nanos(duration_);
  to.set_period_type(builder.InternString(period_type_and_unit_.first));
  to.set_period_unit(builder.InternString(period_type_and_unit_.second));
  if (to.period_type() != 0) to.set_period(period_);
  to.set_drop_frames(builder.InternString(drop_and_keep_frames_.first));
  to.set_keep_frames(builder.InternString(drop_and_keep_frames_.second));
  to.set_doc_url(builder.InternString(doc_url_));
}

}  // namespace profconv
