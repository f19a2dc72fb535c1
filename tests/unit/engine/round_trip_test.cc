// Every file of the corpus goes to every writer, and comes back with all that its writer
// declares it keeps.

#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/plugin/format_table.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

// As a report names a frame by its address.
std::string WithoutLeadingZeros(std::string name) {
  while (absl::StartsWith(name, "0x0") && name.size() > 3) name.erase(2, 1);
  return name;
}

// The weight of each sample, by all of it that the format keeps.
class KeptView {
 public:
  // A label that the original lacks may be invented.
  KeptView(const Profile& original, Keeps keeps) : keeps_(std::move(keeps)) {
    for (const StringId key : original.data().label_sets().key()) {
      const std::string name(original.string(key));
      if (keeps_.all_labels && std::count(keeps_.labels.begin(), keeps_.labels.end(), name) == 0)
        keeps_.labels.push_back(name);
    }
    std::erase_if(keeps_.labels,
                  [&](const std::string& key) { return ByLabel(original, key).contains(""); });
    keeps_.times &= original.has_times();
  }

  std::map<std::string, double> Of(const Profile& profile, int type, double scale) const {
    std::map<std::string, double> weights;
    for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
      weights[KeyOf(profile, sample)] += static_cast<double>(profile.value(sample, type)) * scale;
    std::erase_if(weights, [](const auto& entry) { return entry.second == 0; });
    return weights;
  }

 private:
  std::string KeyOf(const Profile& profile, SampleId sample) const {
    std::vector<LocationId> frames;
    profile.Unwind(profile.stack_of(sample), frames);
    if (!keeps_.callers && frames.size() > 1) frames.resize(1);
    std::string key;
    for (const LocationId frame : frames) {
      // Each format has its own name for a frame that has none.
      // A writer may add a qualifier.
      const std::string whole = profile.FrameName(frame);
      const std::string name = whole.substr(0, whole.find(" ("));
      const bool nameless = absl::StartsWith(name, "[") && name != kNotShown;
      absl::StrAppend(&key, nameless ? "?" : WithoutLeadingZeros(name), ";");
    }
    const std::string comm = profile.LabelText(profile.labels_of(sample), kCommLabel);
    if (keeps_.comm_as_root && !comm.empty())
      absl::StrAppend(&key, comm.substr(0, comm.find(" (")), ";");
    if (key.empty()) key = "?;";
    if (keeps_.binaries && !frames.empty()) {
      const absl::string_view binary = profile.BinaryOf(frames[0]);
      // A row has one binary, and the frames without a name share a row.
      const bool is_shared =
          keeps_.functions == Keeps::Functions::kRows && profile.FrameName(frames[0]) == kUnknown;
      if (binary != kUnknown && !is_shared)
        absl::StrAppend(&key, binary.substr(binary.rfind('/') + 1));
    }
    for (const std::string& label : keeps_.labels)
      absl::StrAppend(&key, "|", profile.LabelText(profile.labels_of(sample), label));
    if (keeps_.times) absl::StrAppend(&key, "@", profile.time_of(sample));
    return key;
  }

  Keeps keeps_;
};

class RoundTrip : public testing::TestWithParam<std::string> {
 protected:
  void Check(const Format& format) {
    const absl::StatusOr<std::string> bytes = TryWrite(original_, format.name);
    if (!bytes.ok()) {
      EXPECT_TRUE(HasNegativeWeights()) << bytes.status();
      return;
    }
    EXPECT_FALSE(bytes->empty());
    if (!format.can_read()) return;
    const ReadResult back = Read(*bytes);
    ASSERT_EQ(back.format().name, format.name);
    EXPECT_EQ(back.diagnostics.FirstDamage(), nullptr);
    const Keeps keeps = format.writer->keeps;
    ExpectOnlyWhatIsDeclared(keeps, back.profile);
    const KeptView view(original_, keeps);
    for (int type = 0; type < original_.type_count(); ++type) {
      const bool is_default = type == original_.default_type();
      if (!is_default && (keeps.types < Keeps::Types::kAll || original_.Total(type) == 0)) continue;
      int other = back.profile.FindType(original_.type_name(type));
      if (other < 0 && is_default) other = back.profile.default_type();
      if (keeps.only_ticks_and_time && original_.type_unit(type) != "nanoseconds") other = 0;
      ASSERT_GE(other, 0) << original_.type_name(type);
      if (keeps.counts_by_function && !is_default && original_.type_name(type) == "samples") {
        EXPECT_EQ(back.profile.Total(other), original_.Total(type));
        continue;
      }
      Compare(view, type, back.profile, other, keeps.only_ticks_and_time && other == 1 ? 1000 : 0);
    }
  }

 private:
  void ExpectOnlyWhatIsDeclared(const Keeps& keeps, const Profile& back) const {
    EXPECT_TRUE(keeps.times || !back.has_times());
    for (LocationId id = 1; id < back.location_count() && !keeps.binaries; ++id)
      ASSERT_EQ(back.BinaryOf(id), "");
    if (!keeps.caveats) return;
    EXPECT_EQ(back.metadata().incomplete(), original_.metadata().incomplete());
    const int type = back.FindType(original_.type_name(original_.default_type()));
    if (type >= 0 && original_.type(original_.default_type()).accuracy() != ir::SampleType::EXACT) {
      EXPECT_NE(back.type(type).accuracy(), ir::SampleType::EXACT);
    }
  }

  bool HasNegativeWeights() const {
    const auto& values = original_.data().samples().values();
    return *std::min_element(values.begin(), values.end()) < 0;
  }

  // A format of whole numbers holds fractions as they are stored.
  void Compare(const KeptView& view, int type, const Profile& back, int other, double slack) {
    SCOPED_TRACE(original_.type_name(type));
    const int lost =
        static_cast<int>(original_.type(type).decimals() - back.type(other).decimals());
    const double scale = back.type(other).decimals() == 0 ? 1 : std::pow(10, lost);
    EXPECT_NEAR(back.Total(other) * scale, original_.Total(type), slack);
    std::map<std::string, double> found = view.Of(back, other, scale);
    for (const auto& [key, weight] : view.Of(original_, type, 1)) {
      ASSERT_NEAR(found[key], weight, slack) << key;
      found.erase(key);
    }
    EXPECT_THAT(found, testing::IsEmpty());
  }

  const Profile original_ = Read(CorpusFile(GetParam())).profile;
};

TEST_P(RoundTrip, KeepsAllThatTheFormatCanHold) {
  for (const Format& format : BuiltInFormats().formats()) {
    SCOPED_TRACE(format.name);
    if (!format.can_write()) continue;
    EXPECT_LE(format.writer->keeps.times, format.writer->needs.order);
    EXPECT_LE(format.writer->keeps.binaries, format.writer->needs.binaries);
    Check(format);
  }
}

INSTANTIATE_TEST_SUITE_P(, RoundTrip, testing::ValuesIn(CorpusPaths()), NameOfCorpusTest);

}  // namespace
}  // namespace profconv::test
