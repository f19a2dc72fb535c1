#include "converters/transforms/demangle.h"

#include <gtest/gtest.h>

#include <string>

#include "absl/strings/str_cat.h"

namespace profconv::test {
namespace {

TEST(Demangle, KnowsCppAndBothSchemesOfRust) {
  EXPECT_EQ(Demangled("_ZNK3app5Queue4sizeEv"), "app::Queue::size() const");
  EXPECT_EQ(Demangled("__Z3addii"), "add(int, int)");
  EXPECT_EQ(Demangled("_ZN3app12Vec$LT$T$GT$4push17h05af221e174051e9E"), "app::Vec<T>::push");
  EXPECT_EQ(Demangled("_RNvNtCs1234_3app5queue4push"), "app::queue::push");
}

TEST(Demangle, KeepsWhatToolsAppend) {
  EXPECT_EQ(Demangled("_Z1fv@plt"), "f()@plt");
  EXPECT_EQ(Demangled("_Z1fv_[k]"), "f()_[k]");
  EXPECT_EQ(Demangled("_Z1fv.cold"), "f() [clone .cold]");
}

TEST(Demangle, LeavesOtherNames) {
  for (const char* name : {"main", "i", "_Z", "_Zebra", "_Run", "_ZN3app"})
    EXPECT_EQ(Demangled(name), "") << name;
}

TEST(Demangle, GivesUpOnASymbolThatDoublesOverAndOver) {
  // f(P<int, int>, P<the last, the last>, ...)
  const auto doubling = [](int times) {
    std::string symbol = "_Z1f1PIiiE";
    for (int i = 0; i < times; ++i) {
      const std::string last(1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i]);
      absl::StrAppend(&symbol, "S_IS", last, "_S", last, "_E");
    }
    return symbol;
  };
  EXPECT_EQ(Demangled(doubling(1)), "f(P<int, int>, P<P<int, int>, P<int, int> >)");
  EXPECT_EQ(Demangled(doubling(35)), "");
}

}  // namespace
}  // namespace profconv::test
