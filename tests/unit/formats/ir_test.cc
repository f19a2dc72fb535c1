#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::HasSubstr;

std::string Framed(const ir::Profile& profile) {
  const std::string message = profile.SerializeAsString();
  std::string size(4, '\0');
  size[0] = static_cast<char>(message.size());
  return std::string("\x89PCIR\r\n\x1a\x01\0\0\0", 12) + size + message + "\xff\xff\xff\xff";
}

// With only the columns that cannot be left out.
ir::Profile Smallest() {
  ir::Profile profile;
  for (const char* text : {"", "hits", "main"}) profile.add_strings(text);
  profile.add_sample_types()->set_name(1);
  for (const uint32_t row : {0, 1}) {
    profile.mutable_functions()->add_name(row * 2);
    profile.mutable_locations()->add_function(row);
    profile.mutable_stacks()->add_parent(0);
    profile.mutable_stacks()->add_location(row);
  }
  profile.mutable_samples()->add_stack(1);
  profile.mutable_samples()->add_values(5);
  return profile;
}

TEST(Ir, AFileOfVersion1OpensWhole) {
  const Profile stored = Read(CorpusFile("ir/version-1.pcir.zst")).profile;
  const Profile source = Read(CorpusFile("perf-script/bakery.txt")).profile;
  EXPECT_EQ(Write(stored, "pprof"), Write(source, "pprof"));
  EXPECT_EQ(Write(stored, "speedscope"), Write(source, "speedscope"));
  EXPECT_THAT(stored.data().samples().time(),
              testing::ElementsAreArray(source.data().samples().time()));
}

TEST(Ir, ColumnsOfZerosMayBeLeftOut) {
  EXPECT_EQ(Stacks(Read(Framed(Smallest())).profile), (Weights{{"main", 5}}));
}

TEST(Ir, ALargeProfileSpansMessages) {
  std::string text;
  for (int i = 0; i < 150'000; ++i) text += "root;f" + std::to_string(i) + " 1\n";
  const Profile profile = Read(text).profile;
  EXPECT_EQ(Write(Read(Write(profile, "ir")).profile, "folded"), Write(profile, "folded"));
}

TEST(Ir, RefusesALaterVersionAndTrailingData) {
  std::string file = Framed(Smallest());
  EXPECT_THAT(ErrorOf(file + file), HasSubstr("data follows the end"));
  file[8] = 2;
  EXPECT_THAT(ErrorOf(file), HasSubstr("has version 2"));
}

TEST(Ir, TheValidatorRefusesEachKindOfFault) {
  const std::pair<void (*)(ir::Profile&), const char*> faults[] = {
      {[](ir::Profile& p) { p.set_strings(0, "x"); }, "string 0"},
      {[](ir::Profile& p) { p.mutable_functions()->set_name(1, 3); },
       "functions.name refers to row 3"},
      {[](ir::Profile& p) { p.mutable_locations()->add_line(0); }, "columns of locations"},
      {[](ir::Profile& p) { p.mutable_stacks()->set_parent(1, 1); },
       "a parent that comes before it"},
      {[](ir::Profile& p) { p.mutable_samples()->set_stack(0, 2); }, "samples.stack"},
      {[](ir::Profile& p) { p.mutable_samples()->add_values(1); },
       "one value for each sample type"},
      {[](ir::Profile& p) { p.mutable_samples()->set_values(0, INT64_MIN); },
       "does not fit in 64 bits"},
      {[](ir::Profile& p) { p.mutable_metadata()->add_comments(9); }, "metadata.comments"},
  };
  for (const auto& [damage, message] : faults) {
    ir::Profile profile = Smallest();
    damage(profile);
    EXPECT_THAT(ErrorOf(Framed(profile)), HasSubstr(message));
  }
}

}  // namespace
}  // namespace profconv::test
