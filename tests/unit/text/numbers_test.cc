#include "converters/text/numbers.h"

#include <gtest/gtest.h>

namespace profconv::test {
namespace {

std::optional<int64_t> BillionthsOf(absl::string_view text) {
  const std::optional<Decimal> number = ParseDecimal(text);
  return number.has_value() ? number->InBillionths() : std::nullopt;
}

TEST(Numbers, ACountFitsOrIsNothing) {
  EXPECT_EQ(ParseCount("9223372036854775807"), INT64_MAX);
  for (const char* text : {"9223372036854775808", "", "-1", "1 ", "1e3"})
    EXPECT_EQ(ParseCount(text), std::nullopt) << text;
}

TEST(Numbers, AnAddressHas64Bits) {
  EXPECT_EQ(ParseAddress("0xffffffffffffffff"), UINT64_MAX);
  EXPECT_EQ(ParseAddress("10000000000000000"), std::nullopt);
}

TEST(Numbers, DecimalsAreExact) {
  EXPECT_EQ(BillionthsOf("315.415222"), 315'415'222'000);
  EXPECT_EQ(BillionthsOf("-3,75"), -3'750'000'000);
  EXPECT_EQ(BillionthsOf("1.5e+06"), 1'500'000'000'000'000);
  EXPECT_EQ(BillionthsOf("0.0000000005"), 1);
  EXPECT_TRUE(ParseDecimal("0.0000000005")->rounded);
}

TEST(Numbers, WhatCouldBeMisreadIsRefused) {
  for (const char* text : {"1,234", "1.", ".5", "nan", "1e+400", "0x10"})
    EXPECT_FALSE(ParseDecimal(text).has_value()) << text;
  EXPECT_EQ(ParsePercent("23,50%"), 23.5);
  EXPECT_EQ(ParsePercent("-1.00%"), std::nullopt);
}

}  // namespace
}  // namespace profconv::test
