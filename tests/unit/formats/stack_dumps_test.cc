// goroutines, jstack, gdb, bpftrace and dtrace. Expected values are counted in the texts.

#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"
#include "tests/support/pastes.h"

namespace profconv::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;

Profile DumpOf(absl::string_view path) { return Read(CorpusFile(path)).profile; }

TEST(Goroutines, CountsEachGoroutineOnce) {
  for (const char* path : {"goroutines/go1.19.txt", "goroutines/go1.26.txt"}) {
    const Profile profile = DumpOf(path);
    EXPECT_EQ(profile.Total(0), 8);
    EXPECT_THAT(Stacks(profile), Contains(Pair("main.rest", 4)));
    EXPECT_THAT(Stacks(profile), Contains(Pair("main.carry[...]", 1)));
    EXPECT_THAT(ByLabel(profile, "state"), Contains(Pair("chan receive", 5)));
    EXPECT_THAT(ByLabel(profile, "created_by"), Contains(Pair("main.main", 6)));
  }
}

TEST(Goroutines, ReadsElisionsCFramesAndAncestors) {
  const ReadResult result = Read(R"(goroutine 4 gp=0xc0 m=2 mp=0xc1 [syscall, 3 minutes]:
sting
	/srv/sting.c:4 pc=0x7f31
main.(*Hive).Enter(...)
	/srv/my hive/a.go:3
...12 frames elided...
main.main()
	/srv/a.go:9 +0x1b
[originating from goroutine 1]:
main.old(...)
	/srv/a.go:2 +0x1

goroutine 5 [running]:
	goroutine running on other thread; stack unavailable
)");
  EXPECT_EQ(Stacks(result.profile),
            (Weights{{"main.main;[not shown];main.(*Hive).Enter;sting", 1}, {"[not shown]", 1}}));
  EXPECT_EQ(ByLabel(result.profile, "state"), (Weights{{"syscall", 1}, {"running", 1}}));
  EXPECT_THAT(Warnings(result.diagnostics), IsEmpty());
}

TEST(Goroutines, DropsAStackThatIsCut) {
  const ReadResult result = Read(
      "goroutine 1 [select]:\nmain.a()\n\ta.go:1 +0x1\n\n"
      "goroutine 2 [select]:\nmain.b()\n\ta.go:2 +0x1\nmain.c(0x");
  EXPECT_EQ(Stacks(result.profile), (Weights{{"main.a", 1}}));
  EXPECT_EQ(result.diagnostics.Count(Code::kDamagedRecord), 1);
}

TEST(Goroutines, APanicDoesNotDisplaceAProfile) {
  const ReadResult result = Read(CorpusFile("goroutines/go1.26-panic.txt") + "\na;b 1\na;c 2\n");
  EXPECT_EQ(result.format().name, "folded");
}

TEST(Jstack, SkipsTheDeadlockReportAndThreadsWithNoFrames) {
  for (const char* path :
       {"jstack/deadlock.txt", "jstack/with-locks.txt", "jstack/thread-mx-bean.txt"}) {
    const ReadResult result = Read(CorpusFile(path));
    EXPECT_EQ(result.profile.Total(0), 7) << path;
    EXPECT_THAT(ByLabel(result.profile, "state"), Contains(Pair("BLOCKED", 2)));
    EXPECT_THAT(ByLabel(result.profile, "comm"), Contains(Pair("barge \"Ida\" #1", 1)));
    EXPECT_THAT(Stacks(result.profile),
                Contains(Key(testing::MatchesRegex(
                    R"(java.lang.Thread.run;Canal\$\$Lambda\$2/0x[0-9a-f]+.run;.*;Canal.pass)"))));
    EXPECT_THAT(Warnings(result.diagnostics), IsEmpty());
  }
}

TEST(Jstack, DumpsAddUp) {
  const std::string dump = CorpusFile("jstack/deadlock.txt");
  EXPECT_EQ(Read(absl::StrCat(dump, "$ jstack 812\n", dump)).profile.Total(0), 14);
}

TEST(Jstack, AVirtualThreadIsCalledByItsCarrier) {
  EXPECT_EQ(Stacks(Read("\"worker-1\" #22 [901] daemon prio=5 tid=0x01 nid=901 runnable\n"
                        "   Carrying virtual thread #21\n\tat Pool.mount(Pool.java:1)\n"
                        "\tat Pool.run(Pool.java:2)\n   Mounted virtual thread #21\n"
                        "\tat Canal.row(Canal.java:3)\n\tat Canal.task(Canal.java:4)\n")
                       .profile),
            (Weights{{"Pool.run;Pool.mount;Canal.task;Canal.row", 1}}));
}

TEST(Jstack, AnExceptionIsNoDump) {
  constexpr absl::string_view kTrace =
      "Exception in thread \"main\" java.lang.Error\n\tat Canal.sink(Canal.java:3)\n";
  EXPECT_THAT(ErrorOf(kTrace), HasSubstr("no profile found"));
  EXPECT_EQ(
      Stacks(Read(absl::StrCat("\"a\" prio=5 nid=0x1\n\tat A.b(A.java:1)\n", kTrace)).profile),
      (Weights{{"A.b", 1}}));
}

TEST(Gdb, AStackThatIsPrintedAgainCountsOnce) {
  const std::string stack = "#0  boom () at t.c:2\n#1  0x0000555555555150 in main () at t.c:3\n";
  const std::string all = "\nThread 1 (Thread 0x7ffff7eb2440 (LWP 7934) \"t\"):\n" + stack;
  const auto count = [](const std::string& text) {
    return Stacks(Read(text).profile)["main;boom"];
  };
  EXPECT_EQ(count(stack + "(gdb) info registers\nrax 0x1 1\n(gdb) thread apply all bt\n" + all), 1);
  EXPECT_EQ(count(all + "(gdb) bt\n" + stack), 1);
  EXPECT_EQ(count(stack + "(gdb) bt full\n" + stack), 1);
  EXPECT_EQ(count(all + "(gdb) thread apply all bt full\n" + all), 1);
  // Here the program may have run in between, so these are two samples.
  EXPECT_EQ(count(all + all), 2);
  EXPECT_EQ(count(stack + "(gdb) c\nContinuing.\n(gdb) bt\n" + stack), 2);
}

TEST(Gdb, LocalsDoNotChangeTheStacks) {
  const Profile profile = DumpOf("gdb/all-threads.txt");
  EXPECT_THAT(Stacks(profile),
              Contains(Pair(HasSubstr(";Picker;Ladder<void (*)(), 7>::operator();"), 2)));
  EXPECT_EQ(ByLabel(profile, "comm"), (Weights{{"keeper", 1}, {"orchard", 1}, {"picker", 2}}));
  EXPECT_EQ(Stacks(DumpOf("gdb/full.txt")), Stacks(profile));
}

TEST(Gdb, TheFrameShownForACoreFileIsNoStack) {
  EXPECT_EQ(Stacks(DumpOf("gdb/core.txt")), (Weights{{"main;Ready", 1}}));
}

TEST(Gdb, ReadsEuStack) {
  for (const char* path : {"gdb/eu-stack.txt", "gdb/eu-stack-verbose.txt"}) {
    EXPECT_EQ(DumpOf(path).Total(0), 4);
    EXPECT_THAT(Stacks(DumpOf(path)), Contains(Key(testing::EndsWith(";main;Ready()"))));
  }
}

TEST(Gdb, ReadsWrappedMissingAndNamelessFrames) {
  const ReadResult result = Read(R"(#0  0x00007f01 in std::function<void ()>::operator()() const ()
   from /lib/libfruit.so
#1  <signal handler called>
#2  0x0000000000401a20 in ?? ()
#5  0x00401b00 in (anonymous namespace)::Peel (
    note=0x4020 ") at noon:12", n=2)
    at peel.cc:7
#6  0x00401c00 in Core
    (n=1) at peel.cc:9
(More stack frames follow...)
)");
  EXPECT_THAT(
      Stacks(result.profile),
      ElementsAre(Key("[not shown];Core;(anonymous namespace)::Peel;[not shown];0x401a20;"
                      "<signal handler called>;std::function<void ()>::operator()() const")));
  EXPECT_THAT(Warnings(result.diagnostics), IsEmpty());
}

TEST(Gdb, ASanitizersFramesAreNoBacktrace) {
  EXPECT_THAT(ErrorOf("    #0 0x4f12 in Peel(int) peel.cc:3:1\n"
                      "    #1 0x4f99 in main (/srv/peel+0x4f99)\n"),
              HasSubstr("no profile found"));
}

TEST(Bpftrace, TheUsersFramesCallTheKernels) {
  const Profile profile = DumpOf("bpftrace/kernel-and-user.txt");
  EXPECT_THAT(Stacks(profile),
              Contains(Pair("main;0x55d0c81e6276;read;entry_SYSCALL_64_after_hwframe;vfs_read;"
                            "copy_user_generic",
                            57)));
  EXPECT_THAT(Stacks(profile), Contains(Pair("main;Press::operator+(Apple const&)", 30)));
  EXPECT_EQ(ByLabel(profile, "comm"),
            (Weights{{"cider", 87}, {"kworker/1:2", 2}, {"swapper/0", 11}}));
  EXPECT_EQ(
      Stacks(Read("@[\n read+1\n main+2\n, \n vfs_read+3\n entry_SYSCALL_64+4\n]: 5\n").profile),
      (Weights{{"main;read;entry_SYSCALL_64;vfs_read", 5}}));
}

TEST(Bpftrace, EachMapAndEachPrintIsASection) {
  const std::string maps =
      CorpusFile("bpftrace/perf-mode.txt") + "\n@calls[812, \n    main+52\n]: 3\n";
  EXPECT_EQ(Stacks(Read(maps).profile),
            (Weights{{"main;Basket(unsigned long);malloc", 500}, {"0x55d0c81e6400;malloc", 4096}}));
  const ReadResult second = Read(maps, {.section = 2});
  EXPECT_EQ(ByLabel(second.profile, "key1"), (Weights{{"812", 3}}));
  EXPECT_EQ(Read("@[\n a+1\n]: 5\n\n@[\n a+1\n]: 9\n").sections.size(), 2);
  EXPECT_THAT(ErrorOf("@opens[cider]: 4\n@opens[]: 5\n"), HasSubstr("no stacks"));
  EXPECT_THAT(ErrorOf("@[\n a+1\n]: count 3, average 2, total 6\n"), HasSubstr("not a count"));
}

TEST(Dtrace, OnlyTheCountEndsAStack) {
  const Profile profile = DumpOf("dtrace/kernel-and-user.txt");
  EXPECT_EQ(Stacks(profile), (Weights{{"thread_start;cpu_idle", 3},
                                      {"main;0x401a20;Press::squeeze(int)", 20},
                                      {"main;__read;sys_syscall;fop_read", 45}}));
  EXPECT_EQ(ByLabel(profile, "comm"), (Weights{{"cider", 65}, {"sched", 3}}));
}

TEST(Dtrace, ReadsKeysAfterTheStackAndTheUsersHalfFirst) {
  const ReadResult result = Read(
      "CPU ID FUNCTION:NAME\ndtrace: pid 812 has exited\n\n"
      "      cider`main+0x1\n\n      genunix`read+0x2\n      unix`sys_syscall+0x3\n  cider    7\n\n"
      "      cider`cut+0x");
  EXPECT_EQ(Stacks(result.profile), (Weights{{"main;sys_syscall;read", 7}}));
  EXPECT_EQ(ByLabel(result.profile, "comm"), (Weights{{"cider", 7}}));
  EXPECT_EQ(result.diagnostics.Count(Code::kDamagedRecord), 1);
}

constexpr absl::string_view kBccProfile =
    R"(Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.
^C
    vfs_read
    entry_SYSCALL_64_after_hwframe
    [Missed User Stack]
    -                Web Content (977)
        2

    Press::squeeze(int, char const*)
    main
    -                cider (812)
        9

    b'vfs_read'
    b'entry_SYSCALL_64_after_hwframe'
    --
    b'read'
    b'main'
    -                cider (812)
        31

WARNING: 2 stack traces could not be displayed.
)";

TEST(Dtrace, ReadsBcc) {
  const ReadResult result = Read(kBccProfile);
  EXPECT_EQ(Stacks(result.profile),
            (Weights{{"[not shown];entry_SYSCALL_64_after_hwframe;vfs_read", 2},
                     {"main;Press::squeeze(int, char const*)", 9},
                     {"main;read;entry_SYSCALL_64_after_hwframe;vfs_read", 31}}));
  EXPECT_EQ(ByLabel(result.profile, "pid"), (Weights{{"812", 40}, {"977", 2}}));
  EXPECT_THAT(Warnings(result.diagnostics), ElementsAre("lost-samples"));

  const Profile off = Read(
                          "Tracing off-CPU time (us) of all threads by user stack for 1 secs.\n\n"
                          "    sleep\n    -   cider (812)\n        25\n")
                          .profile;
  EXPECT_THAT(Types(off), ElementsAre("time/nanoseconds"));
  EXPECT_EQ(off.Total(0), 25000);
  EXPECT_EQ(Stacks(Read("Tracing 1 functions for \"f\"... Hit Ctrl-C to end.\n^C\n"
                        "  f\n  g\n    2\n\n  f\n    5\n\nDetaching...\n")
                       .profile),
            (Weights{{"g;f", 2}, {"f", 5}}));
}

TEST(Dtrace, AListOfWordsIsNoStack) {
  EXPECT_THAT(ErrorOf("fruit:\n    apple\n    pear\n    12\n"), HasSubstr("no profile found"));
}

TEST(StackDumps, SurviveHarmlessPastes) {
  for (const char* path :
       {"goroutines/go1.26.txt", "jstack/with-locks.txt", "gdb/full.txt",
        "dtrace/bcc-stackcount.txt", "bpftrace/kernel-and-user.txt", "dtrace/kernel-and-user.txt",
        "macos-sample/cider.txt", "massif/threshold.out", "instruments/time.txt",
        "pprof-legacy/go1.19-goroutine.txt", "pprof-legacy/gperftools.heap",
        "jemalloc/sampled.heap"}) {
    const std::string text = CorpusFile(path);
    for (const Paste& paste : HarmlessPastes()) {
      const absl::StatusOr<ReadResult> pasted = TryRead(paste.apply(text));
      EXPECT_TRUE(pasted.ok() && Stacks(pasted->profile) == Stacks(DumpOf(path)))
          << path << ", " << paste.name;
    }
  }
}

}  // namespace
}  // namespace profconv::test
