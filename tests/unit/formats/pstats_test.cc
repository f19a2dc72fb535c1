#include "tests/support/convert.h"

namespace profconv::test::pstats_format {
namespace {

using testing::HasSubstr;

TEST(Pstats, ACutFileIsAlwaysAnError) {
  for (const char* path : {"pstats/python2.7.prof", "pstats/python3.13.prof"}) {
    const std::string bytes = CorpusFile(path);
    for (size_t size = 8; size < bytes.size(); size += 3)
      ASSERT_EQ(ErrorOf(bytes.substr(0, size)), "in: the pstats file is cut short") << size;
  }
}

TEST(Pstats, OtherMarshalledDataIsRefused) {
  const std::pair<std::string, const char*> cases[] = {
      {"{)\3z\1aNNN0", "a key is not (file, line, name)"},
      {std::string("\xfb)\3z\1ai\1\0\0\0z\1fr\0\0\0\0", 19) + "0",
       "the figures of 'f' are damaged"},
      {"{)\3z\1ar\1\1\1\1", "refers to an object that it does not have"},
      {"{)\3z\1a" + std::string(100'000, '{'), "nested too deep"},
      {CorpusFile("pstats/python3.7.prof") + "x", "has more bytes after its end"},
  };
  for (const auto& [bytes, error] : cases) EXPECT_THAT(ErrorOf(bytes), HasSubstr(error));
}

}  // namespace
}  // namespace profconv::test::pstats_format
