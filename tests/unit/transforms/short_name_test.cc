#include "converters/model/short_name.h"

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "converters/model/units.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

TEST(ShortName, DropsArgumentsParametersAndReturnTypes) {
  const std::pair<const char*, const char*> cases[] = {
      {"void ns::Box<std::pair<int, long> >::put<8>(int (*)(char)) const &", "ns::Box::put"},
      {"std::map<int, int>::iterator ns::first<int>(int)", "ns::first"},
      {"(anonymous namespace)::Lexer::next(bool)", "(anonymous namespace)::Lexer::next"},
      {"Pool::run(int)::{lambda(long)#2}::operator()(long) const",
       "Pool::run::{lambda#2}::operator()"},
      {"Log& operator<< <char>(Log&, char)", "operator<<"},
      {"Key::operator<(Key const&) const", "Key::operator<"},
      {"Ptr<Node>::operator->() const", "Ptr::operator->"},
      {"Fixed<(2>1)>::operator>=(int)", "Fixed::operator>="},
      {"operator new[](unsigned long)", "operator new[]"},
      {"non-virtual thunk to Shape<int>::area()", "non-virtual thunk to Shape::area"},
      {"name[abi:cxx11](int) [clone .cold]", "name[abi:cxx11] [clone .cold]"},
      {"Tree<Leaf<int>, std::allo", "Tree"},
      {"<vec::Vec<T> as ops::Drop>::drop", "<vec::Vec as ops::Drop>::drop"},
      {"run<fn() -> u8>::call", "run::call"},
      {"org.shop.Cart.add(Item, int)", "org.shop.Cart.add"}};
  for (const auto& [name, expected] : cases) EXPECT_EQ(ShortName(name), expected);
}

TEST(ShortName, KeepsBracketsThatArePartOfAName) {
  for (const char* name : {"net/http.(*Client).Do", "org.shop.Cart.<init>", "<module> (app.py:3)",
                           "-[View drawRect:]", "[unknown]", "(garbage collector)", "<", "a b"})
    EXPECT_EQ(ShortName(name), name);
}

TEST(ShortName, TheFunctionsOwnNameIsCutLast) {
  const std::string name = "store::Table<Key, Value>::find_slot(Key const&)";
  EXPECT_EQ(FitName(name, 47), name);
  EXPECT_EQ(FitName(name, 46), "store::Table<…>::find_slot(…)");
  EXPECT_EQ(FitName(name, 23), "store::Table::find_slot");
  EXPECT_EQ(FitName(name, 22), "…Table::find_slot");
  EXPECT_EQ(FitName(name, 10), "…find_slot");
  EXPECT_EQ(FitName(name, 9), "find_slot");
  EXPECT_EQ(FitName(name, 6), "find_…");
  EXPECT_EQ(FitName("example.org/shop/cart.Add", 12), "…cart.Add");
  EXPECT_EQ(FitName("update_load.constprop.0", 12), "update_load…");
}

TEST(ShortName, AnyNameFitsAndKeepsSomething) {
  const std::vector<std::string> pieces = {
      "<", ">", "(",  ")",      "::", ".", " ",      "operator",
      "é", "f", "->", " const", "[",  "]", "{lambda"};
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    std::string name;
    for (int count = random.Between(1, 12); count > 0; --count) name += random.Pick(pieces);
    const auto room = static_cast<size_t>(random.Between(2, 20));
    const std::string fitted = FitName(name, room);
    ASSERT_LE(CountCharacters(fitted), room) << name;
    ASSERT_FALSE(fitted.empty()) << name;
  }
}

TEST(HumanAmount, HasThreeDigitsAndAUnitThatFits) {
  EXPECT_EQ(HumanAmount(604604604, "nanoseconds"), "605 ms");
  EXPECT_EQ(HumanAmount(999.9, "ms"), "1.00 s");
  EXPECT_EQ(HumanAmount(-1500, "microseconds"), "-1.50 ms");
  EXPECT_EQ(HumanAmount(1.2 * 1024, "MB"), "1.20 GiB");
  EXPECT_EQ(HumanAmount(12, "bytes"), "12 B");
  EXPECT_EQ(HumanAmount(134989, "count"), "134989");
  EXPECT_EQ(HumanAmount(0.25, "count"), "0.25");
  EXPECT_EQ(HumanTotal(5584629075, "count", "cycles"), "5.58 G cycles");
  EXPECT_EQ(HumanTotal(3, "joules", "energy"), "3 joules of energy");
}

}  // namespace
}  // namespace profconv::test
