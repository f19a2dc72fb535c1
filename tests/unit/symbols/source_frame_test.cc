#include <gmock/gmock.h>

#include <tuple>

#include "converters/symbols/demangle.h"
#include "converters/symbols/source_index.h"

namespace profconv::test {
namespace {

TEST(SourceFrame, OnlyAFunctionsOwnFileIdentifiesIt) {
  EXPECT_EQ(symbols::FrameOf({.function = "f", .file = "/src/a.c", .line = 3}, 0).marks,
            ir::FILE_OF_LINE);
  const Frame own =
      symbols::FrameOf({.function = "f", .file = "/src/a.c", .line = 3, .own_file = "a.c"}, 0);
  EXPECT_EQ(std::tuple(own.file, own.line, own.marks), std::tuple("/src/a.c", 3, 0));
  const Frame included =
      symbols::FrameOf({.function = "f", .file = "/src/t.def", .line = 3, .own_file = "a.c"}, 0);
  EXPECT_EQ(std::tuple(included.file, included.line), std::tuple("a.c", 0));
}

TEST(SourceFrame, JavaSignaturesReadAsInSource) {
  EXPECT_EQ(symbols::DemangleJava("Lcom/x/A;run([[ILjava/lang/String;)V"),
            "com.x.A.run(int[][], java.lang.String)");
  EXPECT_EQ(symbols::DemangleJava("Lcom/x/A;run(Q)V"), "Lcom/x/A;run(Q)V");
}

}  // namespace
}  // namespace profconv::test
