"""Filters, grouping, reversing and naming."""

import gzip
import json
import re
from collections import Counter
from decimal import Decimal

from support import CORPUS, ProgramTest, read_folded, read_perf_script
from wire import varint

SCRIPT = CORPUS / "perf-script/bakery.txt"
GO_CPU = CORPUS / "pprof/go-cpu.pb.gz"
RECORDS = list(read_perf_script(SCRIPT.read_text()))


def fold(pairs):
    stacks = Counter()
    for stack, weight in pairs:
        stacks[tuple(stack)] += weight
    return stacks


def field_numbers(message):
    """Of a Protocol Buffers message that holds only numbers and runs of bytes."""
    stream = iter(message)

    def take(byte):
        return byte if byte < 128 else byte & 127 | take(next(stream)) << 7

    for first in stream:
        tag, value = take(first), take(next(stream))
        for _ in range(value if tag & 7 == 2 else 0):
            next(stream)
        yield tag >> 3


class TransformsTest(ProgramTest):
    def folded(self, *arguments):
        return read_folded(self.profconv(*arguments).stdout)

    def test_focus_ignore_and_hide_agree_with_pprof(self):
        self.profconv(SCRIPT, "-o", "bakery.pb.gz")
        for source, as_pprof, flags in [
            (GO_CPU, GO_CPU, ["focus=partition|rand"]),
            (GO_CPU, GO_CPU, ["ignore=IntSlice"]),
            (GO_CPU, GO_CPU, ["focus=rand.go$"]),
            (GO_CPU, GO_CPU, ["hide=func1$|rand.Int$"]),  # Both have calls inlined into them.
            (GO_CPU, GO_CPU, ["hide=Rand..Int$"]),  # This one is inlined, and has another inlined into it.
            (GO_CPU, GO_CPU, ["focus=pdqsort", "ignore=Swap", "hide=pdqsort"]),
            (SCRIPT, "bakery.pb.gz", ["focus=kallsyms"]),
            (SCRIPT, "bakery.pb.gz", ["hide=libc.so|bakery$"]),  # That is all of most samples.
        ]:
            with self.subTest(flags):
                ours = [word for flag in flags for word in f"--{flag}".split("=", 1)]
                expected = self.pprof_top(*(f"-{flag}" for flag in flags), as_pprof)
                self.assertNotIn(expected, [{}, self.pprof_top(as_pprof)])
                self.profconv(source, *ours, "-o", "out.pb.gz")
                self.assertEqual(self.pprof_top("out.pb.gz"), expected)
                self.assertEqual(sum(self.folded(source, *ours).values()), sum(flat for flat, _ in expected.values()))

    def test_a_repeated_pattern_matches_where_any_does(self):
        self.write("in", "main;a;x 1\nmain;b;y 2\nmain;c;z 4\n")
        for flag, expected in [("--focus", b"main;a;x 1\nmain;b;y 2\n"), ("--ignore", b"main;c;z 4\n"),
                               ("--hide", b"main;c;z 4\nmain;x 1\nmain;y 2\n")]:
            with self.subTest(flag):
                self.assertEqual(self.profconv(flag, "^a$", flag, "(?i)^B$", "in").stdout, expected)

    def test_drop_frames_agrees_with_pprof(self):
        def with_rules(drop, keep):
            """Protocol Buffers append: two more strings, and the fields 7 and 8 that name them."""
            message = gzip.decompress(GO_CPU.read_bytes())
            first = sum(number == 6 for number in field_numbers(message))
            for index, (field, text) in enumerate([(7, drop.encode()), (8, keep.encode())]):
                message += b"\x32" + varint(len(text)) + text + varint(field << 3) + varint(first + index)
            return self.write("rules.pb", message)

        for drop, keep in [(r"sort\..*", "none"), (r"sort\..*", r"sort\.(Sort|Ints|pdqsort)"),
                           (r"runtime\..*|main\..*", r"main\.main"), (r"math/rand\.", "none"),
                           (r"math/rand\.Int|sort\.Ints", "none")]:
            with self.subTest(drop=drop, keep=keep):
                source = with_rules(drop, keep)
                expected = self.pprof_top(source)
                self.assertNotEqual(expected, self.pprof_top(GO_CPU))
                done = self.profconv(source, "-o", "out.folded")
                self.assertIn(b"drop_frames", done.stderr)
                self.profconv("out.folded", "-o", "cut.pb")
                self.assertEqual(self.pprof_top("cut.pb"), expected)
                self.assertNotIn(b"drop_frames", self.profconv(source, "-o", "kept.pb").stderr)
                self.assertEqual(self.pprof_top("kept.pb"), expected)
                self.profconv("diff", source, "cut.pb", "--type-name", "x", "--type-unit", "ns", "-o", "diff.pb")
                self.assertEqual(set(self.pprof_top("diff.pb").values()) - {(0, 0)}, set())

    def test_short_names_come_after_the_filters(self):
        self.write("in", "main;void ns::Box<int>::put<8>(long) const 3\nmain;ns::Box<char>::put(char) 4\n")
        self.assertEqual(self.profconv("in", "--short-names").stdout, b"main;ns::Box::put 7\n")
        self.assertEqual(self.profconv("in", "--short-names", "--focus", "<char>").stdout, b"main;ns::Box::put 4\n")
        self.profconv("in", "--short-names", "-o", "out.pb")
        self.assertEqual(self.pprof_top("out.pb")["ns::Box::put"], (7, 7))

    def test_an_unknown_unit_gets_a_warning(self):
        self.write("in", "main;wait 1500\n")
        self.assertRegex(self.profconv("in", "--type-unit", "nanosecnods").stderr, rb"warning: .*\[unknown-unit\]")
        for unit in ["nanoseconds", "ms", "bytes", "count"]:
            self.assertNotIn(b"warning", self.profconv("in", "--type-unit", unit).stderr)

    def test_labels(self):
        night = next(tid for comm, tid, _, _ in RECORDS if comm == "night shift 2")
        expected = fold(((comm, *frames), period) for comm, tid, period, frames in RECORDS if tid == night)
        for flags in [["--focus-label", f"tid={night}"], ["--ignore-label", "comm=bakery"],
                      ["--focus-label", "comm=n.*", "--focus-label", "cpu=[0-9]+", "--ignore-label", "comm=night"]]:
            with self.subTest(flags):
                self.assertEqual(self.folded(*flags, SCRIPT), expected)

    def test_a_numeric_label_agrees_with_pprof(self):
        heap = CORPUS / "pprof/go-heap.pb.gz"
        size = re.search(r"bytes:\[(\d+)\]", self.pprof("-raw", heap))[1]
        self.profconv(heap, "--focus-label", f"bytes={size}", "-o", "out.pb.gz")
        self.run_command("go", "tool", "pprof", "-proto", f"-tagfocus=bytes={size}b", "-output=theirs.pb.gz", heap)
        expected = self.pprof_top("-sample_index=alloc_objects", "theirs.pb.gz")
        self.assertNotIn(expected, [{}, self.pprof_top("-sample_index=alloc_objects", heap)])
        self.assertEqual(self.pprof_top("-sample_index=alloc_objects", "out.pb.gz"), expected)

    def test_time(self):
        times = [Decimal(stamp) for stamp in re.findall(r"(?m)^[^#\t].* (\d+\.\d+): ", SCRIPT.read_text())]
        first, start, end = min(times), times[40], times[90]
        for text, low, high in [(f"{start},{end}", start, end), (f"+{start - first},+{end - first}", start, end),
                                (f"{end},", end, 10**9), (f",+{start - first}", 0, start)]:
            with self.subTest(text):
                self.assertEqual(self.folded(SCRIPT, "--time", text),
                                 fold(((comm, *frames), period) for time, (comm, _, period, frames)
                                      in zip(times, RECORDS) if low <= time < high))
        document = json.loads(self.profconv(SCRIPT, "--time", f"{start},{end}", "--to", "speedscope").stdout)
        self.assertEqual(sum(len(track["samples"]) for track in document["profiles"]),
                         sum(start <= time < end for time in times))

    def test_group_by(self):
        self.assertEqual(self.folded(SCRIPT, "--group-by", "none"),
                         fold((frames, period) for _, _, period, frames in RECORDS))
        expected = fold(((f"tid={tid}", comm, *frames), period) for comm, tid, period, frames in RECORDS)
        self.assertEqual(self.folded("--group-by", "tid,comm", SCRIPT), expected)
        self.assertEqual(self.folded("--group-by", "tid,comm", SCRIPT, SCRIPT), expected + expected)
        self.profconv(SCRIPT, "--group-by", "comm", "-o", "out.pb.gz")
        self.assertEqual(self.pprof_top("out.pb.gz")["night shift 2"],
                         (0, sum(period for comm, _, period, _ in RECORDS if comm == "night shift 2")))

    def test_reverse(self):
        self.assertEqual(self.folded(SCRIPT, "--reverse"),
                         fold(((comm, *frames[::-1]), period) for comm, _, period, frames in RECORDS))
        self.profconv(GO_CPU, "--reverse", "-o", "out.pb.gz")
        self.assertEqual({name: total for name, (_, total) in self.pprof_top("out.pb.gz").items()},
                         {name: total for name, (_, total) in self.pprof_top(GO_CPU).items()})
        self.assertNotIn("(inline)", self.pprof("-top", "out.pb.gz"))

    def test_demangle_comes_before_the_filters(self):
        self.write("in", "main;_ZN2ns3AddEii;_RNvCs1234_5crate4work 3\nmain;other 4\n")
        self.assertEqual(self.profconv("in", "--demangle", "--focus", "ns::Add").stdout,
                         b"main;ns::Add(int, int);crate::work 3\n")
        self.profconv("in", "--demangle", "-o", "out.pb")
        self.assertEqual(self.pprof_top("out.pb")["ns::Add(int, int)"], (0, 3))

    def test_folded_input_gets_a_type_and_a_unit(self):
        self.write("in", "main;wait 1500\n")
        self.profconv("in", "--type-name", "wall", "--type-unit", "microseconds", "-o", "out.pb")
        self.assertRegex(self.pprof("-top", "out.pb"), r"(?s)Type: wall\n.* 1.50ms +100% .* wait")
        done = self.profconv(GO_CPU, "--type-unit", "seconds", "-o", "out.pb")
        self.assertIn(b"kept the unit 'nanoseconds'", done.stderr)
        self.assertEqual(self.pprof_top("out.pb"), self.pprof_top(GO_CPU))

    def test_what_cannot_be_done_fails(self):
        for flags, cause in [(["--focus", "absent"], b"the filters leave no samples"),
                             (["--time", "1,2"], b"needs time stamps"),
                             (["--group-by", "pid"], b"no sample has that label"),
                             (["--type-name", "samples"], b"another sample type")]:
            with self.subTest(flags):
                self.assertIn(cause, self.profconv(GO_CPU, *flags, "-o", "out.pb", status=1).stderr)
        for flags in [["--hide", "a("], ["--focus-label", "comm"], ["--time", "5"], ["--time", "2,1"],
                      ["--time", "a,b"], ["--group-by", "none,comm"]]:
            with self.subTest(flags):
                self.assertIn(flags[0].encode(), self.profconv(SCRIPT, *flags, "-o", "out.pb", status=2).stderr)
        self.assertEqual(self.files(), [])
