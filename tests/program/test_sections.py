"""--section all, and the notes on standard error."""

import json

from support import CORPUS, ProgramTest

FIRST = "main;parse 3\nmain;emit 4\nmain;wait 5\n"
SECOND = "main;parse 10\nmain;load 20\nmain;save 30\n"
SCRIPT = "app 7 1.000001: 100 cycles:\n\t10 f (/bin/app)\n\t20 main (/bin/app)\n\n"
LOG = f"The first run:\n{FIRST}\nThe second run:\n{SECOND}\nAnd from perf:\n{SCRIPT}"


class SectionsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("logs/ci.log", LOG)

    def test_a_batch_has_a_file_for_each_section(self):
        for _ in range(2):
            done = self.profconv("logs", "--section", "all", "--out-dir", "logs", "--to", "folded", "--report", "-")
            self.assertIn(b"3 sections -> logs (folded): 3 converted", done.stderr)
        report = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual([(line["section"], line["output"]) for line in report],
                         [(1, "logs/ci-1-folded.folded"), (2, "logs/ci-2-folded.folded"),
                          (3, "logs/ci-3-perf-script.folded")])
        self.assertEqual([sorted((self.folder / line["output"]).read_text().splitlines()) for line in report],
                         [sorted(FIRST.splitlines()), sorted(SECOND.splitlines()), ["app;main;f 100"]])

    def test_a_section_that_fails_stops_no_other(self):
        done = self.profconv("logs", "--section", "all", "--out-dir", "out", "--to", "folded", "--focus", "parse",
                             status=1)
        self.assertIn(b"ci.log: section 3: the filters leave no samples", done.stderr)
        self.assertEqual(self.files(), ["logs/ci.log", "out/ci-1-folded.folded", "out/ci-2-folded.folded"])

    def test_sections_of_one_format_are_merged(self):
        done = self.profconv("logs/ci.log", "--section", "all")
        self.assertEqual(done.stdout, b"main;emit 4\nmain;load 20\nmain;parse 13\nmain;save 30\nmain;wait 5\n")
        self.assertRegex(done.stderr, rb"warning: .*--from perf-script .*\[other-sections\]")
        self.assertEqual(self.profconv("logs/ci.log", "--section", "all", "--from", "perf-script").stdout,
                         b"app;main;f 100\n")

    def test_wrong_usage(self):
        for flags in [["0"], ["every"], ["all", "--out-dir", "out", "--to", "folded", "--update"]]:
            self.profconv("logs", "--section", *flags, status=2)


class NotesTest(ProgramTest):
    def test_a_good_conversion_prints_two_lines_at_most(self):
        text = (CORPUS / "perf-script/tracepoints.txt").read_text()
        paste = "Hello,\n\n" + "".join(f"> \x1b[1m{line}\x1b[0m\n" for line in text.splitlines()) + "\nThanks\n"
        for name in "abc":
            self.write(f"in/{name}.txt", paste)
        for arguments in [["in/a.txt"], ["in"], ["in", "--out-dir", "out", "--to", "folded"],
                          ["diff", "in/a.txt", "in/b.txt"]]:
            with self.subTest(arguments):
                others, summary = self.profconv(*arguments).stderr.decode().splitlines()
                self.assertRegex(others, r"note: .*\[not-expressed\]$")
                self.assertIn(" -> ", summary)
        verbose = self.profconv("in/a.txt", "--verbose").stderr.decode()
        self.assertRegex(verbose, r"(?m)^profconv: in/a.txt:1: note: .*'Hello,' \[other-text\]$")
        self.assertEqual(verbose.count("[repaired]\n"), 2)

    def test_the_summary_has_amounts_that_people_read(self):
        self.write("in", "app 7 1.000001: 604604604 cpu-clock:\n\t10 f (/bin/app)\n\n" * 2)
        self.assertEqual(self.profconv("in", "-o", "default.pgo").stderr,
                         b"profconv: in (perf-script) -> default.pgo (pgo): 2 samples, 1.21 s of cpu-clock\n")
