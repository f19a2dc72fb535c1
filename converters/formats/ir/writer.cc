#include "converters/formats/ir/writer.h"

#include <algorithm>

#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/formats/ir/framing.h"

namespace profconv::pcir {
namespace {

constexpr size_t kMessageBytes = size_t{1} << 20;
constexpr int kColumnEntries = 1 << 17;

// Collects a part of the profile, and writes it as a message when it has grown enough.
class Framer {
 public:
  explicit Framer(Output& out) : out_(out) {
    out_.Write(kMagic);
    WriteNumber(kVersion);
  }

  ir::Profile& part() { return part_; }

  // Notes that about so many bytes were added to the part.
  void Grew(size_t bytes) {
    size_ += bytes;
    if (size_ >= kMessageBytes) WritePart();
  }

  // Writes a column in slices. `in_part` gives the same column of the part.
  template <typename Column, typename InPart>
  void Add(const Column& column, const InPart& in_part) {
    for (int start = 0; start < column.size(); start += kColumnEntries) {
      const int count = std::min(kColumnEntries, column.size() - start);
      in_part(part_)->Add(column.begin() + start, column.begin() + start + count);
      Grew(count * sizeof(column[0]));
    }
  }

  template <typename Column, typename InPart>
  void AddUnlessZero(const Column& column, const InPart& in_part) {
    if (std::any_of(column.begin(), column.end(), [](auto value) { return value != 0; }))
      Add(column, in_part);
  }

  absl::Status Finish() {
    WritePart();
    WriteNumber(kEnd);
    return too_large_ ? InputError("a string is too long for a message of the IR")
                      : absl::OkStatus();
  }

 private:
  void WritePart() {
    const std::string bytes = part_.SerializeAsString();
    too_large_ |= bytes.size() > kMaxIrFrameBytes;
    WriteNumber(bytes.size());
    out_.Write(bytes);
    part_.Clear();
    size_ = 0;
  }

  void WriteNumber(uint32_t number) {
    char bytes[4];
    for (int i = 0; i < 4; ++i) bytes[i] = static_cast<char>(number >> (8 * i));
    out_.Write(absl::string_view(bytes, 4));
  }

  Output& out_;
  ir::Profile part_;
  size_t size_ = 0;
  bool too_large_ = false;
};

}  // namespace

// A column of `data`, and how to reach the same column in a part.
#define COLUMN(table, name) \
  data.table().name(), [](ir::Profile& part) { return part.mutable_##table()->mutable_##name(); }

absl::Status Write(const Profile& profile, const WriteContext& /*context*/, Output& out) {
  const ir::Profile& data = profile.data();
  Framer framer(out);
  *framer.part().mutable_sample_types() = data.sample_types();
  *framer.part().mutable_metadata() = data.metadata();
  framer.part().mutable_samples()->set_ordered(profile.ordered());
  for (const std::string& text : data.strings()) {
    framer.part().add_strings(text);
    framer.Grew(text.size() + 2);
  }
  for (const ir::Mapping& mapping : data.mappings()) {
    *framer.part().add_mappings() = mapping;
    framer.Grew(sizeof mapping);
  }
  framer.Add(COLUMN(functions, name));
  framer.AddUnlessZero(COLUMN(functions, system_name));
  framer.AddUnlessZero(COLUMN(functions, file));
  framer.AddUnlessZero(COLUMN(functions, start_line));
  framer.AddUnlessZero(COLUMN(functions, start_column));
  framer.Add(COLUMN(locations, function));
  framer.AddUnlessZero(COLUMN(locations, mapping));
  framer.AddUnlessZero(COLUMN(locations, address));
  framer.AddUnlessZero(COLUMN(locations, line));
  framer.AddUnlessZero(COLUMN(locations, column));
  framer.AddUnlessZero(COLUMN(locations, marks));
  framer.Add(COLUMN(stacks, parent));
  framer.Add(COLUMN(stacks, location));
  framer.Add(COLUMN(label_sets, end));
  framer.Add(COLUMN(label_sets, key));
  framer.AddUnlessZero(COLUMN(label_sets, text));
  framer.AddUnlessZero(COLUMN(label_sets, number));
  framer.AddUnlessZero(COLUMN(label_sets, unit));
  framer.Add(COLUMN(samples, stack));
  framer.AddUnlessZero(COLUMN(samples, labels));
  framer.Add(COLUMN(samples, values));
  framer.Add(COLUMN(samples, time));
  return framer.Finish();
}

#undef COLUMN

}  // namespace profconv::pcir
