"""After any failure there is one message, no partial output, and an existing file is unchanged."""

import gzip
import os
import random
import resource
import signal
import subprocess
import time

from support import CORPUS, PROFCONV, ProgramTest

SCRIPT = CORPUS / "perf-script/bakery.txt"
FOLDED = CORPUS / "folded/service.folded"


class FaultsTest(ProgramTest):
    def assert_fails_cleanly(self, cause, *arguments, **options):
        old = self.write("out.pb.gz", "old")
        before = self.files()
        done = self.profconv(*arguments, "-o", old.name, status=1, **options)
        self.assertEqual(len(done.stderr.splitlines()), 1)
        self.assertRegex(done.stderr.decode(), cause)
        self.assertEqual((self.files(), old.read_text()), (before, "old"))

    def test_bad_inputs(self):
        packed = gzip.compress(SCRIPT.read_bytes())
        for content, cause in [
            (b"", "in: the input is empty"),
            (b"The build took 12\nminutes on runner 3\n", "in:1: no profile found"),
            (random.Random(1).randbytes(100000), "in: no profile found: this is binary data"),
            (packed[:-9], "in: the gzip data is cut short"),
            (packed[:-8] + bytes(8), "in: the gzip data is damaged"),
            (b"\xfd7zXZ\0" + bytes(20), "packed with xz"),
        ]:
            with self.subTest(cause):
                self.assert_fails_cleanly(cause, self.write("in", content).name)

    def test_a_missing_input(self):
        self.assert_fails_cleanly("nope.txt: cannot open: No such file", "nope.txt")

    def test_a_write_that_fails_half_way(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assert_fails_cleanly("out.pb.gz: cannot write: File too large", SCRIPT, preexec_fn=limit)

    def test_a_full_disk(self):
        done = self.profconv(SCRIPT, "--to", "pprof", "-o", "/dev/full", status=1)
        self.assertEqual(done.stderr, b"profconv: /dev/full: cannot write: No space left on device\n")

    def test_a_missing_folder(self):
        self.assertIn(b"no/a.pb: cannot create", self.profconv(SCRIPT, "-o", "no/a.pb", status=1).stderr)

    def test_a_folder_that_cannot_be_written(self):
        # Root may write anywhere, but not there.
        done = self.profconv(SCRIPT, "-o", "/proc/self/a.pb", status=1)
        self.assertRegex(done.stderr, b"^profconv: /proc/self/a.pb: cannot create: .*\n$")

    def test_the_output_is_the_input(self):
        self.assert_fails_cleanly("would replace the input", "./out.pb.gz")

    def test_a_signal_leaves_no_file(self):
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGXCPU]:
            def listen():
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

            command = [PROFCONV, "-o", "out.pb.gz"]
            with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE, preexec_fn=listen) as process:
                while not self.files() and process.poll() is None:
                    time.sleep(0.01)
                process.send_signal(number)
                self.assertEqual(process.wait(), -number)
            self.assertEqual(self.files(), [])

    def test_a_closed_pipe_ends_it_quietly(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        self.assertEqual(self.profconv(SCRIPT, stdout=writing, status=-signal.SIGPIPE).stderr, b"")

    def test_a_link_is_followed_and_permissions_are_kept(self):
        target = self.write("real/a.folded", "old")
        target.chmod(0o640)
        (self.folder / "link.folded").symlink_to("real/a.folded")
        self.profconv(FOLDED, "-o", "link.folded")
        self.assertTrue((self.folder / "link.folded").is_symlink())
        self.assertEqual((target.read_bytes(), target.stat().st_mode & 0o777), (FOLDED.read_bytes(), 0o640))

    def test_a_fifo_is_written_in_place(self):
        os.mkfifo(self.folder / "pipe.folded")
        with subprocess.Popen(["cat", "pipe.folded"], cwd=self.folder, stdout=subprocess.PIPE) as reader:
            self.profconv(FOLDED, "-o", "pipe.folded")
            self.assertEqual(reader.stdout.read(), FOLDED.read_bytes())
        self.assertTrue((self.folder / "pipe.folded").is_fifo())
