"""Names, streams, compression and exit statuses."""

import gzip
import os
import pty

from support import CORPUS, ProgramTest

FOLDED = CORPUS / "folded/service.folded"
GZIP, ZSTD = b"\x1f\x8b", b"\x28\xb5"


class CommandLineTest(ProgramTest):
    def test_standard_input_goes_to_standard_output_as_folded_stacks(self):
        done = self.profconv(input=FOLDED.read_bytes())
        self.assertEqual(done.stdout, FOLDED.read_bytes())
        self.assertEqual(done.stderr, b"profconv: standard input (folded) -> standard output (folded): 1000 samples\n")
        self.assertEqual(self.profconv("-q", "-", input=FOLDED.read_bytes()).stderr, b"")

    def test_the_name_picks_format_and_compression_and_flags_override(self):
        for name, flags, start, format in [
            ("a.pb.gz", [], GZIP, "pprof"),
            ("a.pprof", [], GZIP, "pprof"),
            ("a.pb", [], b"\n", "pprof"),
            ("a.pcir", [], b"\x89PCIR", "ir"),
            ("a.pcir.zst", [], ZSTD, "ir"),
            ("a.collapsed.gz", [], GZIP, "folded"),
            ("a.json", ["--to", "collapsed"], b"server", "folded"),
            ("a.txt", ["--to", "folded.zst"], ZSTD, "folded"),
            ("b.pb.gz", ["--compress", "none"], b"\n", "pprof"),
        ]:
            with self.subTest(name):
                self.profconv(FOLDED, "-o", name, *flags)
                self.assertTrue((self.folder / name).read_bytes().startswith(start))
                back = self.profconv(name)
                self.assertEqual(back.stdout, FOLDED.read_bytes())
                self.assertIn(f"{name} ({format})".encode(), back.stderr)

    def test_compression_agrees_with_the_usual_tools(self):
        text = FOLDED.read_bytes()
        self.assertEqual(gzip.decompress(self.profconv(FOLDED, "--compress", "gzip").stdout), text)
        packed = self.profconv(FOLDED, "--compress", "zstd").stdout
        self.assertEqual(self.run_command("zstd", "-d", input=packed).stdout, text)
        self.assertEqual(self.profconv(input=gzip.compress(text[:50]) + gzip.compress(text[50:])).stdout, text)
        self.assertEqual(self.profconv(input=self.run_command("zstd", input=text).stdout).stdout, text)

    def test_zstd_for_a_viewer_gets_a_warning(self):
        self.assertIn(b"[viewer]", self.profconv(FOLDED, "-o", "a.pb.zst").stderr)

    def test_sample_type_picks_an_event(self):
        source = CORPUS / "perf-script/tracepoints.txt"
        switches = source.read_text().count("sched:sched_switch:")
        lines = self.profconv(source, "--sample-type", "sched:sched_switch").stdout.splitlines()
        self.assertEqual(sum(int(line.split()[-1]) for line in lines), switches)
        self.assertIn(b"'sched:sched_switch'", self.profconv(source, "--sample-type", "nope", status=1).stderr)

    def test_strict_fails_on_what_is_otherwise_a_warning(self):
        self.write("in.txt", "a;b 1\na;c\na;d 2\n")
        self.assertRegex(self.profconv("in.txt").stderr, rb"in.txt:2: warning: .*'a;c' \[damaged-record\]")
        self.assertIn(b"in.txt:2: ", self.profconv("in.txt", "--strict", "-o", "out.pb.gz", status=1).stderr)
        self.assertEqual(self.files(), ["in.txt"])

    def test_a_note_on_events_is_no_count_of_lines(self):
        trace = b'[{"ph": "X", "name": "f", "ts": 0, "dur": 5}' + b', {"ph": "b", "name": "g", "ts": 1}' * 3 + b"]"
        self.assertIn(b"note: left out 3 asynchronous events", self.profconv(input=trace).stderr)

    def test_wrong_usage_exits_with_2(self):
        for flags in [["--nope"], ["--to", "nope"], ["--from", "nope"], ["-o", "a.nope"], ["-j", "0"],
                      ["--compress", "xz"]]:
            with self.subTest(flags):
                self.assertEqual(len(self.profconv(FOLDED, *flags, status=2).stderr.splitlines()), 1)
        self.assertEqual(self.files(), [])

    def test_binary_output_is_kept_from_a_terminal(self):
        for descriptor in (terminal := pty.openpty()):
            self.addCleanup(os.close, descriptor)
        self.assertIn(b"terminal", self.profconv(FOLDED, "--to", "pprof", stdout=terminal[1], status=2).stderr)

    def test_help_version_and_formats(self):
        self.assertIn(b"perf script | profconv -o", self.profconv("--help").stdout)
        self.assertRegex(self.profconv("--version").stdout, rb"^profconv \d+\.\d+\.\d+\n$")
        self.assertRegex(self.profconv("formats").stdout, rb"(?m)^pprof +yes +yes +\.pb\.gz ")
