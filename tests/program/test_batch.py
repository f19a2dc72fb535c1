"""Converting many files, each to its own."""

import json
import os
import signal
import subprocess
import time

from support import CORPUS, PROFCONV, ProgramTest

TO_FOLDED = ["--out-dir", "out", "--to", "folded"]


class BatchTest(ProgramTest):
    def outputs(self):
        return {name[4:]: (self.folder / name).read_text() for name in self.files() if name.startswith("out/")}

    def report(self):
        return [json.loads(line) for line in (self.folder / "report.jsonl").read_text().splitlines()]

    def test_a_tree_is_mirrored(self):
        self.write("in/a.txt", "a;b 1\n")
        self.write("in/deep/er/a.folded", "c;d 2\n")
        self.write("in/web.example.org", "e;f 3\n")
        self.write("in/.hidden/x.txt", "not a profile")
        (self.folder / "in/loop").symlink_to(".")
        self.write("elsewhere/single.log", "g;h 4\n")
        done = self.profconv("in", "elsewhere/single.log", *TO_FOLDED)
        self.assertEqual(self.outputs(), {"a.folded": "a;b 1\n", "deep/er/a.folded": "c;d 2\n",
                                          "web.example.org.folded": "e;f 3\n", "single.folded": "g;h 4\n"})
        self.assertEqual(done.stderr, b"profconv: 4 files -> out (folded): 4 converted\n")

    def test_names_follow_the_format_and_the_compression(self):
        source = CORPUS / "pprof/go-cpu.pb.gz"
        for flags in [["pprof"], ["pprof", "--compress", "none"], ["ir.zst"], ["speedscope"], ["flamegraph"]]:
            self.profconv(source, "--out-dir", ".", "--to", *flags)
        self.assertEqual(self.files(), [f"go-cpu.{end}" for end in ["json", "pb", "pb.gz", "pcir.zst", "svg"]])
        self.assertEqual(self.pprof_top("go-cpu.pb"), self.pprof_top(source))

    def test_listed_files_keep_their_paths_inside_the_folder(self):
        self.write("x/perf.txt", "a;b 1\n")
        self.write("y/perf.txt", "a;b 2\n")
        self.write("two\nlines.txt", "a;b 3\n")
        self.write("list", f"./x/perf.txt\r\n\n../{self.folder.name}/y/perf.txt\n")
        self.profconv("--files-from", "list", *TO_FOLDED)
        self.profconv("--files-from", "-", *TO_FOLDED, input=b"two\nlines.txt\0")
        self.assertEqual(self.outputs(), {"x/perf.folded": "a;b 1\n", "two\nlines.folded": "a;b 3\n",
                                          f"{self.folder.name}/y/perf.folded": "a;b 2\n"})

    def test_clashes_are_refused_before_any_work(self):
        for name in ["in/a.txt", "in/b.txt", "in/b.log", "tree/c.txt", "tree/c.folded/d.txt", "own/e.folded"]:
            self.write(name, "a;b 1\n")
        before = self.files()
        for arguments, cause in [
            (["in", *TO_FOLDED], b"in/b.log and in/b.txt both need the name out/b.folded"),
            (["tree", *TO_FOLDED], b"both need the name out/c.folded"),
            (["own", "--out-dir", "own", "--to", "folded"], b"would replace the input own/e.folded"),
            (["in/a.txt", *TO_FOLDED, "--report", "in/a.txt"], b"would replace the input in/a.txt"),
            (["in/a.txt", *TO_FOLDED, "--report", "out/a.folded"], b"the report would replace"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.profconv(*arguments, status=2).stderr)
                self.assertEqual(self.files(), before)
                self.assertFalse((self.folder / "out").exists())

    def test_a_bad_file_fails_the_run_and_stops_no_other(self):
        self.write("in/1.txt", "a;b 1\na;c\na;d 2\n")
        self.write("in/2.txt", "")
        os.mkfifo(self.folder / "in/3.txt")
        (self.folder / "in/4.txt").symlink_to("gone")
        self.write("in/5.txt", "x;y 0.5\n")
        done = self.profconv("in", *TO_FOLDED, "--report", "report.jsonl", "-q", status=1)
        self.assertEqual(self.outputs(), {"1.folded": "a;b 1\na;d 2\n", "5.folded": "x;y 0.5\n"})
        report = self.report()
        self.assertEqual([(line["input"], line["status"]) for line in report],
                         [(f"in/{n}.txt", "converted" if n in (1, 5) else "failed") for n in range(1, 6)])
        self.assertEqual(done.stderr.decode().splitlines(), [f"profconv: {line['error']}" for line in report[1:4]])
        self.assertEqual((report[0]["output"], report[0]["format"]), ("out/1.folded", "folded"))
        self.assertEqual([(d["code"], d["line"]) for d in report[0]["diagnostics"]], [("damaged-record", 2)])
        self.assertEqual(report[4]["sample_types"], [{"name": "samples", "unit": "count", "total": 0.5}])

    def test_finding_nothing_is_a_failure(self):
        (self.folder / "in").mkdir()
        self.assertIn(b"in: the folder holds no files", self.profconv("in", *TO_FOLDED, status=1).stderr)
        self.assertIn(b"lists no files", self.profconv("--files-from", "-", *TO_FOLDED, status=1).stderr)

    def test_include_and_exclude_choose_among_the_files_of_a_folder(self):
        for name in ["a.txt", "b.log", "old/c.txt", "new/d.txt"]:
            self.write(f"in/{name}", f"main;{name[-5]} 1\n")
        self.write("in/README.md", "Recorded on Monday.\n")
        self.profconv("in", *TO_FOLDED, status=1)
        self.profconv("in", *TO_FOLDED, "--exclude", "README*")
        for flags, leaves in [(["--include", "*.txt"], "acd"), (["--include", "*.log", "--include", "new/*"], "bd"),
                              (["--exclude", "*.md", "--exclude", "old"], "abd"),
                              (["--include", "*.txt", "--exclude", "new/"], "ac"),
                              (["in/b.log", "--include", "a.*"], "ab")]:
            with self.subTest(flags):
                self.assertEqual(self.profconv("in", *flags).stdout.decode(), "".join(f"main;{x} 1\n" for x in leaves))
        self.assertIn(b"the patterns leave no file", self.profconv("in", "--include", "*.gz", status=1).stderr)

    def test_threads_change_neither_files_nor_messages(self):
        for n in range(300):
            self.write(f"in/{n % 7}/{n}.txt", f"main;f{n} {n}\n" if n % 10 else "prose")
        messages = set()
        for jobs in [1, 3, 16]:
            messages.add(self.profconv("in", *TO_FOLDED, "-j", jobs, status=1).stderr)
            self.assertEqual(self.outputs(), {f"{n % 7}/{n}.folded": f"main;f{n} {n}\n" for n in range(300) if n % 10})
        self.assertEqual(len(messages), 1)

    def test_an_interrupt_leaves_whole_files_only(self):
        self.write("a.txt", "a;b 1\n")
        os.mkfifo(self.folder / "stuck.txt")
        command = [PROFCONV, "a.txt", "stuck.txt", *TO_FOLDED, "--report", "report.jsonl"]
        with subprocess.Popen(command, cwd=self.folder) as process:
            while "out/a.folded" not in self.files() and process.poll() is None:
                time.sleep(0.01)
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(self.files(), ["a.txt", "out/a.folded", "stuck.txt"])

    def test_wrong_usage(self):
        self.write("a.txt", "a;b 1\n")
        for flags in [["--out-dir", "out"], [*TO_FOLDED, "-o", "a.pb"], ["--update"], ["--report", "r"],
                      ["-", *TO_FOLDED], [*TO_FOLDED, "--focus", "("], ["--out-dir", "", "--to", "folded"]]:
            with self.subTest(flags):
                self.profconv("a.txt", *flags, status=2)
        self.assertEqual(os.listdir(self.folder), ["a.txt"])
