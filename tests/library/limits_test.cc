// The library has the program's limits, and a converter is still of use after it has refused.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>
#include <string>
#include <utility>

#include "profconv/converter.h"

namespace profconv::v1 {
namespace {

using namespace std::string_literals;

std::string Repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Limits, HoldForBuffersAndStreams) {
  const std::pair<std::string, std::string> cases[] = {
      {"cut short", "{)\3z\1ai\1\0\0\0z\1f(\xff\xff\xff\x7f"s},
      {"more than 65536 frames", "@[\n" + Repeated("    f+1\n", 65537) + "]: 1\n"},
      {"more than 256 labels", "@[\n    f+1\n" + Repeated(", a", 300) + "]: 1\n"},
      {"more than 256 deep", "<trace-query-result>" + Repeated("<a>", 300)},
      {"form a cycle", R"({"traceEvents": [], "samples": [{"ts": 1, "sf": 1}],
                           "stackFrames": {"1": {"parent": 2}, "2": {"parent": 1}}})"},
      {"declares entities", R"(<!DOCTYPE svg [<!ENTITY a "b">]><svg>&a;</svg>)"}};
  const Converter converter;
  for (const auto& entry : cases) {
    const auto refused = testing::ThrowsMessage<Error>(testing::HasSubstr(entry.first));
    std::istringstream stream(entry.second);
    EXPECT_THAT([&] { converter.Convert(entry.second, "folded"); }, refused);
    EXPECT_THAT([&] { converter.Read(stream); }, refused);
  }
  EXPECT_EQ(converter.Convert("main;work 1\n", "folded"), "main;work 1\n");
}

}  // namespace
}  // namespace profconv::v1
