"""The formats top, csv and markdown, and `profconv top`."""

import csv
import fcntl
import io
import os
import pty
import re
import struct
import termios

from support import CORPUS, ProgramTest

GO_CPU = CORPUS / "pprof/go-cpu.pb.gz"
RECURSIVE = "main;a;b;a;b;leaf 40\nmain;a;a;b 20\nmain;b;leaf 8\nmain;a 1\nidle 31\n"
LONG = "std::_Hashtable<" + "std::basic_string<char, std::char_traits<char> >, " * 8 + "int>::find_node(long) const"

# A paste of perf's browser, in which `work` is collapsed and most rows are missing.
REPORT = """\
Samples: 1K of event 'cycles', Event count (approx.): 1000000
  Children      Self  Command  Shared Object  Symbol
-   90.00%     5.00%  app      app            [.] main
   - 85.00% main
      + 65.00% work
      + 20.00% parse
+   20.00%    12.00%  app      app            [.] parse
     1.36%     1.36%  app      app            [.] copy
"""


def rows_of(text):
    """The cells and the name of each row of a table in the terminal."""
    return [re.split(r"  +", line.strip()) for line in text.splitlines() if re.search(r"\d%  ", line)]


class TablesTest(ProgramTest):
    def top(self, *arguments, **options):
        options.setdefault("env", {key: value for key, value in os.environ.items() if key != "COLUMNS"})
        return self.profconv("top", *arguments, **options).stdout.decode()

    def csv(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.profconv(*arguments, "--to", "csv").stdout.decode())))

    def test_csv_agrees_with_pprof(self):
        for source, ours, theirs in [(GO_CPU, [], []), (GO_CPU, ["--lines"], ["-lines"]),
                                     (GO_CPU, ["--sample-type", "samples"], ["-sample_index=samples"])]:
            with self.subTest(ours):
                rows = self.csv(source, *ours)
                self.assertEqual({row["function"]: (int(row["self"]), int(row["total"])) for row in rows},
                                 self.pprof_top(*theirs, source))

    def test_top_agrees_with_pprof(self):
        expected = self.pprof_top(GO_CPU)
        whole = sum(flat for flat, _ in expected.values())
        for order, first in [("self", 0), ("total", 1)]:
            ranked = sorted(expected, key=lambda name: (-expected[name][first], -expected[name][1 - first], name))
            rows = rows_of(self.top(GO_CPU, "--sort", order))
            self.assertEqual([(row[4], row[1], row[3]) for row in rows],
                             [(name, *(f"{100 * weight / whole:.2f}%" for weight in expected[name]))
                              for name in ranked[:20]])
        text = self.top(GO_CPU, "--top", 1)
        self.assertRegex(text, rf"^{whole / 1e9:.2f} s of cpu in {len(expected)} functions")
        self.assertEqual(rows_of(text)[0][0], f"{max(flat for flat, _ in expected.values()) // 10**6} ms")
        self.assertIn(f"and {len(expected) - 1} more functions; --top N", text)

    def test_peek_agrees_with_pprof(self):
        self.profconv("-o", "recursive.pb", input=RECURSIVE.encode())
        for source in [GO_CPU, "recursive.pb"]:
            theirs = self.pprof("-peek=.", "-nodefraction=0", "-edgefraction=0", "-sample_index=samples", source)
            expected = set()
            for block in re.split(r"(?m)^-+\+-+\n", re.sub(r" \((partial-)?inline\)", "", theirs))[2:-1]:
                above, name, below = re.split(r"(?m)^.*\| (\S.*)\n", block)
                for word, part in [("from", above), ("calls", below)]:
                    expected |= {(name, f"{word} {other}", count)
                                 for count, other in re.findall(r"(\d+) +\S+% \|   (.*)", part)}
            found = set()
            for block in self.top(source, "--peek", ".", "--top", 99, "--sample-type", "samples").split("\n\n"):
                (name,) = (row[4] for row in rows_of(block) if len(row) == 5)
                found |= {(name, row[2], row[0]) for row in rows_of(block) if len(row) == 3}
            self.assertGreaterEqual(len(expected), 10)
            self.assertEqual(found, expected)

    def test_the_tree(self):
        self.write("in", RECURSIVE)
        lines = self.top("in", "--tree").splitlines()
        self.assertEqual([(line.split()[2], line[lines[1].index("function"):]) for line in lines[2:]],
                         [("69", "├─ main"), ("61", "│  ├─ a"), ("40", "│  │  ├─ b"), ("40", "│  │  │  a"),
                          ("40", "│  │  │  b"), ("40", "│  │  │  leaf"), ("20", "│  │  └─ a"), ("20", "│  │     b"),
                          ("8", "│  └─ b"), ("8", "│     leaf"), ("31", "└─ idle")])
        self.assertEqual(len(rows_of(self.top("in", "--tree", "--percent-limit", "30%"))), 7)
        self.assertEqual([row[2] for row in rows_of(self.top("in", "--tree", "--top", 2))], ["69", "61"])

    def test_a_report_keeps_its_own_figures(self):
        self.write("in", REPORT)
        text = self.top("in", "--sort", "self")
        self.assertEqual([(row[1], row[3], row[4]) for row in rows_of(text)],
                         [("12.00%", "20.00%", "parse"), ("5.00%", "90.00%", "main"), ("1.36%", "1.36%", "copy"),
                          ("-", "65.00%", "work")])
        self.assertIn("\n[not shown]: 816400 (81.64%) ", text)
        self.assertRegex(text, r"below +function\n650000 \(65.00%\) +work\n")
        self.assertEqual([row[4] for row in rows_of(self.top("in"))], ["main", "work", "parse", "copy"])
        self.assertEqual([(row["function"], row["self"]) for row in self.csv("in", "--sort", "self")],
                         [("parse", "120000"), ("main", "50000"), ("copy", "13600"), ("work", "0"),
                          ("[not shown]", "816400")])
        self.assertEqual(rows_of(self.profconv("info", "in").stdout.decode())[:4], rows_of(text))

    def test_values_that_include_callees_are_only_totals(self):
        self.write("in", 'profiling results for summary "all" (1):\ntick interval: 1000 us\n'
                         "total ticks: 10 (10000 us)\nunknown ticks: 0 (0 us, 0.00%)\ndropped ticks: 0 (0 us, 0.00%)\n"
                         "samples/tick: 1.7\nhits in us in % image function\n"
                         "10 10000 100.00 1 main\n7 7000 70.00 1 work\n")
        self.assertEqual([line.split() for line in self.top("in").splitlines()[1:]],
                         [["total", "function"], ["10", "main"], ["7", "work"]])
        self.assertEqual([(row["self"], row["total"]) for row in self.csv("in")], [("", "10"), ("", "7")])

    def test_lines_fit_and_keep_the_functions_own_name(self):
        self.write("in", ";".join(["main", LONG]) + " 3\nmain;other 1\n")
        reading, writing = pty.openpty()
        self.addCleanup(os.close, reading)
        self.addCleanup(os.close, writing)
        fcntl.ioctl(writing, termios.TIOCSWINSZ, struct.pack("4H", 24, 45, 0, 0))
        self.profconv("top", "in", stdout=writing)
        for width, text in [(100, self.top("in")), (50, self.top("in", "--width", 50)),
                            (52, self.top("in", env={"COLUMNS": "52"})), (45, os.read(reading, 9999).decode()),
                            (100, self.profconv("info", "in", env={}).stdout.decode())]:
            self.assertLessEqual(max(map(len, text.splitlines())), width)
            self.assertIn("find_node", text)
        self.assertEqual(self.csv("in")[0]["function"], LONG)

    def test_top_is_a_command(self):
        self.write("in", RECURSIVE)
        self.assertEqual(self.top("in"), self.profconv("in", "--to", "top").stdout.decode())
        self.assertEqual(self.top("in", "--tree"), self.profconv("in", "--tree").stdout.decode())
        self.top("in", "-o", "out.csv")
        self.assertEqual((self.folder / "out.csv").read_text().splitlines()[1], "leaf,48,48,samples,count,,")
        self.write("top", "main;f 1\n")
        self.assertEqual(self.profconv("-q", "-j", "1", "top", "in").stdout.decode(), self.top("in"))
        self.assertEqual(self.profconv("./top").stdout, b"main;f 1\n")
        self.assertEqual(self.profconv("--title", "top", "in", "--to", "top").stdout.decode(), "top\n" + self.top("in"))

    def test_a_flag_that_the_output_cannot_use_is_wrong_usage(self):
        self.write("in", RECURSIVE)
        done = self.profconv("in", "-o", "out.pb.gz", "--title", "x", status=2)
        self.assertIn(b"--title has no use for pprof", done.stderr)

    def test_groups_have_their_weights_and_functions(self):
        self.write("in", "".join(f"w {tid} 1.000001: {weight} cycles:\n\t1 {name} (/a)\n\t2 main (/a)\n\n"
                                 for tid, weight, name in [(11, 10, "f"), (12, 60, "f"), (12, 30, "g")]))
        heading, _, _, *rows = self.top("in", "--group-by", "tid").splitlines()
        self.assertEqual(heading, "100 cycles in 3 functions.")
        self.assertEqual([" ".join(row.split()) for row in rows], [
            "90 90.00% tid=12 (w)", "60 60.00% 60 60.00% f", "30 30.00% 30 30.00% g",
            "10 10.00% tid=11 (w)", "10 10.00% 10 10.00% f"])

    def test_the_caption_says_what_limits_the_figures(self):
        self.write("in", "main;Serve 960\nmain;Rehash 40\n")
        self.assertIn("The filters leave 4.0% of 1000", self.top("in", "--focus", "Rehash"))
        self.write("few", "app 7 1.000001: 1000 cycles:\n\t10 f (/bin/app)\n\n" * 7)
        self.assertIn("With only 7 samples", self.top("few"))
        self.write("idle", "(idle) 900\nwork 100\n")
        (pattern,) = re.findall(r"90% is idle time; --ignore '(.*)' shows", self.top("idle"))
        self.assertEqual(self.profconv("idle", "--ignore", pattern).stdout, b"work 100\n")

    def test_a_long_chain_leaves_rows_for_the_branches(self):
        chain = ";".join(f"step{n}" for n in range(300))
        self.write("in", f"{chain};parse 70\n{chain};emit 30\n")
        names = [line.split("%  ")[-1].strip() for line in self.top("in", "--tree").splitlines()[2:]]
        self.assertEqual(names, ["step0", "… 297 calls in a chain", "step298", "step299", "├─ parse", "└─ emit"])

    def test_what_cannot_be_shown_fails(self):
        self.write("in", RECURSIVE)
        for flags, status in [(["--peek", "absent"], 1), (["--lines"], 1), (["--peek", "("], 2), (["--top", "x"], 2),
                              (["--peek", "a", "--tree"], 2), (["--tree", "--to", "csv"], 2), (["--sort", "x"], 2)]:
            with self.subTest(flags):
                self.assertEqual(self.top("in", *flags, status=status), "")
