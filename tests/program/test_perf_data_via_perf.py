"""perf.data that is handed to `perf script`, with stand-ins for perf that fail in each way."""

import os
from collections import Counter

from support import CORPUS, ProgramTest, read_folded, read_perf_script

HEAD = b"PERFILE2\x68\0\0\0\0\0\0\0"
BAKERY = CORPUS / "perf-script" / "bakery.txt"


class StandInTest(ProgramTest):
    def convert(self, script, status):
        if script:
            self.write("bin/perf", f"#!/bin/sh\nPATH={os.environ['PATH']}\n{script}\n").chmod(0o755)
        self.write("perf.data", HEAD + b"\r" * 100)
        environment = {"PATH": str(self.folder / "bin"), "TMPDIR": str(self.folder)}
        done = self.profconv("perf.data", "--via-perf", "-o", "out.folded", status=status, env=environment)
        self.assertEqual(set(self.files()) - {"bin/perf", "perf.data"}, {"out.folded"} if status == 0 else set())
        return done.stderr.decode()

    def test_perf_gets_the_bytes_and_its_output_is_read(self):
        said = self.convert(f"cmp -s - perf.data && cat '{BAKERY}' && echo 'Processed 9 and lost 2 chunks!' >&2", 0)
        expected = Counter()
        for comm, _, period, frames in read_perf_script(BAKERY.read_text()):
            expected[(comm, *frames)] += period
        self.assertEqual(read_folded((self.folder / "out.folded").read_text()), expected)
        self.assertRegex(said, r"lost 2 chunks.*\[lost-samples\]")

    def test_without_perf(self):
        self.assertRegex(self.convert(None, 1), "there is no perf on PATH; run `perf script")

    def test_a_failure_after_good_output(self):
        self.assertRegex(self.convert(f"cat '{BAKERY}'; echo broken >&2; exit 3", 1), r"status 3 \(broken\); run `perf")
        self.assertIn("signal 9", self.convert(f"cat '{BAKERY}'; kill -9 $$", 1))

    def test_success_with_no_samples(self):
        self.assertIn("has no samples", self.convert("echo 'The data has no samples!' >&2", 1))
