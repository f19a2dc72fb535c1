#include "absl/strings/str_cat.h"
#include "converters/formats/perf_script/grammar.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string HeadFields(absl::string_view line) {
  const perf_script::Head head = perf_script::ParseHead(line);
  return absl::StrCat(head.comm, "|", head.pid, "|", head.tid, "|", head.cpu, "|",
                      head.time.value_or(-1), "|", head.period.value_or(-1), "|", head.event);
}

TEST(PerfScript, ParsesEachKindOfHead) {
  const std::pair<const char*, const char*> cases[] = {
      {"my worker  9286 [001]   315.415222:    1000000 cpu-clock:u: ",
       "my worker||9286|1|315415222000|1000000|cpu-clock:u"},
      {"pool 2  12/13 [000] K     1.000000007: 5 cycles:", "pool 2|12|13|0|1000000007|5|cycles"},
      {"q 99076 7.250000: cycles:", "q||99076||7250000000|-1|cycles"},
      {":-1    -1/-1    [015] 4.000001: sched:sched_switch: prev_pid=2",
       ":-1|-1|-1|15|4000001000|-1|sched:sched_switch"},
      {"RenderThread\t501/523 [004] 9.000002: 250 cpu-cycles:",
       "RenderThread|501|523|4|9000002000|250|cpu-cycles"},
      {"kworker/0:1   7 2026-01-02 03:04:05.000006   8.000006: 3 cpu/event=0x3c,umask=0/:",
       "kworker/0:1||7||8000006000|3|cpu/event=0x3c,umask=0/"},
      {"java 19983 cycles:", "java||19983||-1|-1|cycles"},
      {"pool 2 19983     250000 cycles:", "pool 2||19983||-1|250000|cycles"},
      {"pool 2     250000 cycles:", "pool 2||||-1|250000|cycles"},
      {"          pool 2     5.000001:", "pool 2||||5000001000|-1|"},
      {"my worker  9286 ", "my worker||9286||-1|-1|"},
  };
  for (const auto& [line, fields] : cases) EXPECT_EQ(HeadFields(line), fields) << line;
}

TEST(PerfScript, KeepsNamesAndBinariesAsPrinted) {
  const Profile profile =
      Read(
          "a 1 1.000000: 7 cycles:\n"
          "\tffffffff81000010 clear_page+0x7 ([kernel.kallsyms])\n"
          "\t  11d0 (anonymous namespace)::S::operator->+0x31 (/opt/my app/t (deleted))\n"
          "\t  11e0 f(int, void (*)(int))@@V_2 (/bin/t+0x11e0)\n"
          "\t  2200 [unknown] (/lib/libfoo.so)\n"
          "\t  3300 [unknown] ([vdso])\n"
          "\t  4400 [unknown] ([unknown])")
          .profile;
  EXPECT_EQ(Stacks(profile),
            (Weights{{"[unknown];[vdso];[libfoo.so];f(int, void (*)(int))@@V_2;(anonymous "
                      "namespace)::S::operator->;clear_page",
                      7}}));
  std::vector<LocationId> frames;
  profile.Unwind(profile.stack_of(0), frames);
  EXPECT_EQ(profile.location(frames[0]).marks, ir::KERNEL);
  EXPECT_EQ(profile.location(frames[1]).address, 0x11d0);
  EXPECT_EQ(profile.BinaryOf(frames[1]), "/opt/my app/t (deleted)");
  EXPECT_EQ(profile.BinaryOf(frames[2]), "/bin/t");
  EXPECT_EQ(profile.location(frames[4]).marks, ir::UNRESOLVED);
}

TEST(PerfScript, ReadsSourceLinesAndInlinedFrames) {
  const Profile profile = Read(
                              "a 1 1.000000: 7 cycles:\n"
                              "\t 11d0 inner+0x1\n  my dir/t.h:8 (inlined)\n"
                              "\t 11d0 outer+0x1 (/bin/t)\n  t.c:20\n"
                              "\t 2000 start (/lib/libc.so)\n  libc.so[2000]\n\n")
                              .profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"start;outer;inner", 7}}));
  const Location leaf = profile.location(profile.leaf(profile.stack_of(0)));
  EXPECT_EQ(leaf.marks, ir::INLINED | ir::JOINED | ir::FILE_OF_LINE);
  EXPECT_EQ(leaf.line, 8);
  EXPECT_EQ(profile.string(profile.function(leaf.function).file), "my dir/t.h");
}

TEST(PerfScript, NeverAddsEventsTogether) {
  const Profile profile = Read(
                              "a 1 1.000000: 30 cpu-clock:u:\n\t10 f (/t)\n\n"
                              "a 1 1.000001:  2 page-faults:\n\t20 g (/t)\n\n"
                              "a 1 1.000002: 40 cpu-clock:u:\n\n")
                              .profile;
  EXPECT_THAT(Types(profile), ElementsAre("page-faults/count", "cpu-clock:u/nanoseconds"));
  EXPECT_EQ(Stacks(profile), (Weights{{"f", 30}, {"", 40}}));
  EXPECT_EQ(Stacks(profile, "page-faults"), (Weights{{"g", 2}}));
}

TEST(PerfScript, AClockWithoutPeriodsCountsSamples) {
  EXPECT_THAT(Types(Read("a 1 1.000000: cpu-clock:\n\t10 f (/t)\n").profile),
              ElementsAre("samples/count", "cpu-clock/count"));
}

TEST(PerfScript, KeepsThreadsOrderAndTimes) {
  const Profile profile =
      Read(
          "         a  5/6  [002] 1.500000: 3 cycles:      5603f3b841d0 f+0x1 (/t)\n"
          "       b c  5/7  [000] 1.750000: 4 cycles:      5603f3b841d0 f+0x1 (/t)\n"
          "         a  5/6  [002] 2.000000: 5 cycles:      5603f3b841d0 f+0x1 (/t)\n")
          .profile;
  ASSERT_EQ(profile.sample_count(), 3);
  EXPECT_EQ(profile.time_of(1), 1'750'000'000);
  EXPECT_EQ(profile.metadata().duration_nanos(), 500'000'000);
  EXPECT_EQ(ByLabel(profile, "comm"), (Weights{{"a", 8}, {"b c", 4}}));
  EXPECT_EQ(ByLabel(profile, "cpu"), (Weights{{"2", 8}, {"0", 4}}));
  EXPECT_EQ(ByLabel(profile, "pid"), (Weights{{"5", 12}}));
}

TEST(PerfScript, ReadsDumpsWithFewFields) {
  EXPECT_EQ(Stacks(Read("\n\t            11d0 f (/t)\n\t            1200 main (/t)\n\n\n\t         "
                        "   1200 main (/t)\n")
                       .profile),
            (Weights{{"main;f", 1}, {"main", 1}}));
  EXPECT_EQ(Stacks(Read("     5603f3b841d0 f (/t)\n     5603f3b841e0 g (/t)\n").profile),
            (Weights{{"f", 1}, {"g", 1}}));
  EXPECT_EQ(Stacks(Read("dd 77 \n\t            11d0\n\t            1200\n\n").profile),
            (Weights{{"0x1200;0x11d0", 1}}));
}

TEST(PerfScript, TraceTextIsNoFrame) {
  EXPECT_EQ(Stacks(Read("sh 1 [001] 4.000001: syscalls:sys_enter_close: fd: 0x00000003\n"
                        "sh 1 [001] 4.000002: syscalls:sys_enter_close: add 3 (x)\n")
                       .profile),
            (Weights{{"", 2}}));
}

TEST(PerfScript, SideBandRecordsAreNoSamples) {
  const ReadResult reading = Read(
      "t 1 0.000000: PERF_RECORD_COMM exec: t:1/1\n"
      "t 1 1.000000: 7 cycles:\n\t10 f (/t)\n\n"
      "t 1 1.000001: PERF_RECORD_LOST lost 12\n");
  EXPECT_EQ(Stacks(reading.profile, "samples"), (Weights{{"f", 1}}));
  EXPECT_EQ(reading.profile.metadata().declared(0).count(), 12);
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("lost-samples"));
}

constexpr absl::string_view kGoodRecord =
    "t 1 1.000000: 7 cycles:\n\t10 f (/t)\n\t20 main (/t)\n\n";

TEST(PerfScript, SkipsAndCountsDamagedRecords) {
  for (const char* damaged :
       {"t 1 1.000000: 100 cycles:\n\t10 f (/t)\nWarning: lost chunks\n\t20 main (/t)\n\n",
        "t 1 1.000000: 100 cycles:\n\t10 f\n\t20 main (/t)\n\n",
        "t 1 1.0\n\t10 f (/t)\n\t20 main (/t)\n\n", "\t10 f (/t)\n\t20 main (/t)\n\n"}) {
    const ReadResult reading = Read(absl::StrCat(kGoodRecord, damaged, kGoodRecord));
    EXPECT_EQ(Stacks(reading.profile), (Weights{{"main;f", 14}})) << damaged;
    EXPECT_EQ(reading.diagnostics.Count(Code::kDamagedRecord), 1) << damaged;
    EXPECT_GE(reading.diagnostics.all()[0].line, 5) << damaged;
  }
}

TEST(PerfScript, SkipsARecordThatTheInputCuts) {
  const ReadResult reading = Read(absl::StrCat(kGoodRecord, "t 1 1.000000: 100 cycles:\n\t10 fu"));
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"main;f", 7}}));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("damaged-record"));
}

TEST(PerfScript, ProseAfterTheLastFrameCostsNothing) {
  const ReadResult reading =
      Read("t 1 1.000000: 7 cycles:\n10 f (/t)\n20 main (/t)\nadd more tests, please\n");
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"main;f", 7}}));
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
}

TEST(PerfScript, RefusesWhatIsMostlyDamage) {
  const char* damaged = "t 1 1.000000: 100 cycles:\n\t10 f (/t)\n\t??\n\n";
  EXPECT_THAT(ErrorOf(absl::StrCat(kGoodRecord, damaged, damaged)),
              HasSubstr("in:7: 2 of 3 records cannot be read"));
}

TEST(PerfScript, RefusesASumPast64Bits) {
  const char* record = "t 1 1.000000: 9000000000000000000 cycles:\n\t10 f (/t)\n\n";
  EXPECT_EQ(ErrorOf(absl::StrCat(record, record)),
            "in:4: the sum of 'cycles' does not fit in 64 bits");
}

}  // namespace
}  // namespace profconv::test
