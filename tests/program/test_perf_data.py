"""perf.data: with the real perf where it may record, and with stand-ins that fail in each way."""

import gzip
import os
import shutil
import subprocess
from collections import Counter

from support import CORPUS, ProgramTest, read_folded, read_perf_script

HEAD = b"PERFILE2\x68\0\0\0\0\0\0\0"
BAKERY = CORPUS / "perf-script" / "bakery.txt"


class RealPerfTest(ProgramTest):
    def record(self, output):
        command = ["perf", "record", "-q", "-N", "-g", "-e", "cpu-clock:u", "-o", output, "--"]
        loop = ["sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done"]
        if not shutil.which("perf"):
            self.skipTest("there is no perf")
        done = subprocess.run(command + loop, cwd=self.folder, capture_output=True)
        if done.returncode != 0:
            self.skipTest("perf may not record here")
        return done.stdout

    def total(self, *arguments, **options):
        return sum(read_folded(self.profconv(*arguments, **options).stdout).values())

    def periods(self, name):
        return sum(map(int, self.run_command("perf", "script", "-G", "-F", "period", "-i", name).stdout.split()))

    def test_a_path_a_pipe_and_a_compressed_file(self):
        self.record("a; b.data")
        data = (self.folder / "a; b.data").read_bytes()
        self.write("data.gz", gzip.compress(data))
        expected = self.periods("a; b.data")
        self.assertEqual(self.total("a; b.data"), expected)
        self.assertEqual(self.total(input=data), expected)
        self.assertEqual(self.total("data.gz"), expected)
        self.profconv(input=data[: len(data) // 3], status=1)

    def test_a_stream(self):
        data = self.record("-")
        self.write("stream.data", data)
        self.assertEqual(self.total(input=data), self.periods("stream.data"))
        self.profconv(input=data[:-11], status=1)


class StandInTest(ProgramTest):
    def convert(self, script, status):
        if script:
            self.write("bin/perf", f"#!/bin/sh\nPATH={os.environ['PATH']}\n{script}\n").chmod(0o755)
        self.write("perf.data", HEAD + b"\r" * 100)
        environment = {"PATH": str(self.folder / "bin"), "TMPDIR": str(self.folder)}
        done = self.profconv("perf.data", "-o", "out.folded", status=status, env=environment)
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
