"""The line of progress. The input is fed for as long as a test needs, so none depends on speed."""

import os
import pty
import select
import subprocess

from support import PROFCONV, ProgramTest

BLOCK = b"main;work 1\n" * 30000


class ProgressTest(ProgramTest):
    def start(self, *flags, terminal):
        reading, writing = pty.openpty() if terminal else os.pipe()
        self.addCleanup(os.close, reading)
        process = subprocess.Popen([PROFCONV, "--to", "folded", "-o", os.devnull, *flags], stdin=subprocess.PIPE,
                                   stderr=writing)
        os.close(writing)
        return process, reading

    def finish(self, process, reading):
        process.communicate()
        self.assertEqual(process.returncode, 0)
        text = b""
        try:
            while more := os.read(reading, 65536):
                text += more
        except OSError:  # That is how a terminal ends.
            pass
        return text

    def test_long_work_shows_progress_on_a_terminal_only(self):
        # These two start first, so they have run for longer than the one that shows progress.
        runs = [self.start(terminal=False), self.start("-q", terminal=True), self.start(terminal=True)]
        for _ in range(1000):
            for process, _ in runs:
                process.stdin.write(BLOCK)
                process.stdin.flush()
            if select.select([runs[2][1]], [], [], 0.1)[0]:
                break
        piped, quiet, shown = (self.finish(*run) for run in runs)
        self.assertRegex(shown, rb"^\rprofconv: [\d.]+ [kM]B, [\d.]+ [kM]B/s\x1b\[K")
        self.assertIn(b"\r\x1b[Kprofconv: standard input", shown)
        self.assertRegex(piped, rb"^profconv: standard input [^\r]* samples\n$")
        self.assertEqual(quiet, b"")
