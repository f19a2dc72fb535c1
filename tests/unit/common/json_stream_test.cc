#include <cstdint>
#include <cstring>
#include <random>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/json/stream.h"
#include "converters/common/json/writer.h"
#include "tests/support/convert.h"

namespace profconv::test::json_stream {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

struct Walk {
  std::vector<std::string> names;
  std::string error;
  int64_t cut_line = 0;
};

// Collects the names from {"threads": [{"events": [{"name": ...}]}]}, or from a bare, open array.
Walk WalkOnThreads(absl::string_view text, int threads) {
  Input input(MemorySource(text));
  MemoryBudget memory;
  json::Stream stream(input, memory, threads);
  Walk walk;
  const auto add = [&](const json::Value& /*event*/, absl::Span<const json::Value> members) {
    if (!members[0].present()) return InputError(" has no name");
    walk.names.push_back(members[0].Text());
    return absl::OkStatus();
  };
  const auto thread = [&] {
    return stream.ForEachMember([&](absl::string_view key) {
      return key == "events" ? stream.ForEachItem(".events", {"name"}, add) : absl::OkStatus();
    });
  };
  absl::Status status;
  if (stream.At('[')) {
    const absl::StatusOr<int64_t> cut_line = stream.ForEachItemOfOpenArray("events", {"name"}, add);
    status = cut_line.status();
    walk.cut_line = cut_line.value_or(0);
  } else {
    status = stream.ForEachMember([&](absl::string_view key) {
      return key == "threads" ? stream.ForEachLargeItem("threads", thread) : absl::OkStatus();
    });
  }
  if (status.ok()) status = stream.ExpectEnd();
  walk.error = std::string(InFile("in", status).message());
  return walk;
}

Walk WalkOver(absl::string_view text) {
  Walk alone = WalkOnThreads(text, 1);
  const Walk together = WalkOnThreads(text, 4);
  EXPECT_TRUE(together.names == alone.names);
  EXPECT_EQ(together.error, alone.error);
  EXPECT_EQ(together.cut_line, alone.cut_line);
  return alone;
}

std::string Events(absl::string_view events) {
  return absl::StrCat(R"({"threads":[{},{"events":[)", events, "]}]}");
}

TEST(JsonStream, ItemsComeBackWhateverTheirStringsHoldAndWhereverABatchEnds) {
  std::mt19937 random(7);  // NOLINT(cert-msc51-cpp)
  std::vector<std::string> names(20'000);
  for (std::string& name : names) {
    const size_t size = random() % 5000 == 0 ? 300'000 : random() % 40;
    while (name.size() < size) name += "\\\\\"[]{},: a\n"[random() % 12];
  }
  const auto write_events = [&](json::Writer& json) {
    json.BeginArray();
    for (const std::string& name : names)
      json.BeginObject().Key("args").Raw("[[1,{}],2]").Key("name").String(name).End();
    json.End();
  };
  const Walk walk = WalkOver(json::ToString([&](json::Writer& json) {
    write_events(json.BeginObject().Key("passed \" over"));
    write_events(json.Key("threads").BeginArray().BeginObject().Key("events"));
    json.Key("after").Number(1).End().End().End();
  }));
  EXPECT_EQ(walk.error, "");
  EXPECT_TRUE(walk.names == names);
}

TEST(JsonStream, AFaultIsNamedByItsPlaceEvenFarIntoTheText) {
  std::string good;
  for (int i = 0; i < 30'000; ++i) good += "{\"name\":1},\n";
  const std::pair<const char*, const char*> cases[] = {
      {R"({"name" 1})", "in:30001: the JSON is malformed at column 9"},
      {R"({"name":1}, {"name":"\q"})",
       "in:30001: a string in the JSON has an invalid escape at column 13"},
      {"{\"name\":\"\xff\"}", "in:30001: the JSON is not valid UTF-8 at column 1"},
      {"", "in:30001: the JSON is malformed at column 1"},
      {"{}", "in: threads[1].events[30000] has no name"},
  };
  for (const auto& [bad, error] : cases)
    EXPECT_THAT(WalkOver(Events(good + bad)).error, StartsWith(error));
  EXPECT_THAT(WalkOver(Events("") + "\n x").error, StartsWith("in:2: text follows the JSON"));
  EXPECT_EQ(WalkOver(R"({"threads":[{"events":3}]})").error,
            "in: threads[0].events is not an array");
}

TEST(JsonStream, ACutTextIsAlwaysAnError) {
  const std::string text = R"({"a":{"b":"\"}"},"threads":[{"events":[{"name":"x"},{"name":2}]}]})";
  EXPECT_THAT(WalkOver(text).names, ElementsAre("x", "2"));
  for (size_t size = 0; size < text.size(); ++size)
    ASSERT_EQ(WalkOver(text.substr(0, size)).error, "in: the JSON is cut short") << size;
}

TEST(JsonStream, AnOpenArrayMayEndAnywhere) {
  for (const char* end : {"", ",\n", "]", ",\n{\"name\":\"b"}) {
    const Walk walk = WalkOver(absl::StrCat(R"([{"name":"a"})", end));
    EXPECT_EQ(walk.error, "") << end;
    EXPECT_THAT(walk.names, ElementsAre("a")) << end;
    EXPECT_EQ(walk.cut_line, std::strlen(end) > 2 ? 2 : 0) << end;
  }
  // A lost brace is no cut: all the items after it would be lost too.
  EXPECT_THAT(WalkOver("[{\"name\":1,\n{\"name\":2},\n{\"name\":3}").error,
              StartsWith("in:2: the JSON is malformed"));
}

}  // namespace
}  // namespace profconv::test::json_stream
