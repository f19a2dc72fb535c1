#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"

namespace profconv::test::stackprof_format {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// main calls work.
std::string Dump(absl::string_view more) {
  return absl::StrCat(R"({"mode":"cpu","interval":1000,"samples":7,"frames":{
      "71":{"name":"main","samples":2,"edges":{"72":5}},"72":{"name":"work","samples":5}})",
                      more, "}");
}

TEST(Stackprof, StacksComeFromRawOrElseFromTheEdges) {
  const ReadResult raw = Read(Dump(R"(,"raw":[2,71,72,4,1,71,2,2,71,72,1])"));
  EXPECT_EQ(Stacks(raw.profile), (Weights{{"main", 2}, {"main;work", 5}}));
  EXPECT_THAT(Warnings(raw.diagnostics), IsEmpty());
  const ReadResult edges = Read(Dump(""));
  EXPECT_EQ(Stacks(edges.profile), Stacks(raw.profile));
  EXPECT_THAT(Warnings(edges.diagnostics), ElementsAre("estimated"));
}

TEST(Stackprof, TheDumpsOwnFiguresAreChecked) {
  EXPECT_THAT(Warnings(Read(Dump(R"(,"raw":[2,71,72,4,1,71,3])")).diagnostics),
              ElementsAre("sum-mismatch"));
  EXPECT_THAT(Warnings(Read(Dump(R"(,"missed_samples":3,"raw":[2,71,72,5,1,71,2])")).diagnostics),
              ElementsAre("lost-samples"));
}

TEST(Stackprof, BrokenRunsAreErrors) {
  EXPECT_THAT(ErrorOf(Dump(R"(,"raw":[2,71,72])")), HasSubstr("raw ends inside a stack"));
  EXPECT_THAT(ErrorOf(Dump(R"(,"raw":[1,73,1])")), HasSubstr("raw[1] names frame 73"));
  EXPECT_THAT(ErrorOf(Dump(R"(,"raw":[1,71,-1])")), HasSubstr("raw[2] is no id and no count"));
}

}  // namespace
}  // namespace profconv::test::stackprof_format
