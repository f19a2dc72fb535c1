"""perf.data as the real perf records it, compared with what perf reads from it. profconv gets no PATH."""

import gzip
import os
import platform
import re
import shutil
import struct
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from support import CORPUS, PROFCONV, ProgramTest, read_folded, read_perf_script

SOURCE = CORPUS / "programs" / "bakery.cc"
FLAGS = ["-O1", "-g", "-pthread", "-fno-inline", "-fno-optimize-sibling-calls"]
CLOCK = ["-e", "cpu-clock", "-F", "2000"]
DWARF = ["-e", "cpu-clock:u", "-F", "500", "--call-graph", "dwarf"]


def own_frames(stacks):
    """Less the C library's frames above main or the thread's function, which depend on its version."""
    kept = Counter()
    for stack, weight in stacks.items():
        kept[tuple(name for name in stack if name == "main" or name.startswith("bakery::"))] += weight
    return kept


class RecordedTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.program = Path(scratch.name) / "bakery"
        subprocess.run(["g++", *FLAGS, "-fno-omit-frame-pointer", SOURCE, "-o", cls.program], check=True)

    def setUp(self):
        super().setUp()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        shutil.copy(self.program, self.folder)

    def record(self, *flags, output="perf.data"):
        command = ["perf", "record", "-q", "--no-bpf-event", "-o", output, *flags, "./bakery"]
        if not shutil.which("perf"):
            self.skipTest("there is no perf")
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True)
        if done.returncode != 0:
            self.skipTest(f"perf may not record here: {done.stderr.decode()[:200]}")
        return done.stdout

    def perf(self, *arguments):
        return self.run_command("perf", *arguments, env=self.environment).stdout.decode()

    def convert(self, *arguments, **options):
        done = self.profconv(*arguments, env={"HOME": str(self.folder), "PATH": "/none"}, **options)
        self.said = done.stderr.decode()
        return read_folded(done.stdout)

    def perfs_stacks(self, *flags):
        stacks = Counter()
        for comm, _, period, frames in read_perf_script(self.perf("script", *flags)):
            stacks[(comm, *frames)] += period
        return stacks

    def assert_agrees(self, found, expected):
        """perf misnames a caller whose last instruction is the call, which the loader has."""
        self.assertEqual(found.total(), expected.total())
        self.assertEqual(own_frames(found), own_frames(expected))
        self.assertGreater((found & expected).total(), 0.95 * expected.total())

    def assert_named(self, stacks, named=True):
        self.assertEqual(any("bakery::Knead" in stack for stack in stacks), named)
        self.assertEqual(any("[bakery]" in stack for stack in stacks), not named)

    def test_a_path_a_pipe_and_a_compressed_file(self):
        self.record(*CLOCK, "-g")
        data = (self.folder / "perf.data").read_bytes()
        found = self.convert("perf.data")
        self.assert_agrees(found, self.perfs_stacks())
        self.assertEqual(self.convert(input=data), found)
        self.assertEqual(self.convert(self.write("data.gz", gzip.compress(data)), "-j", "1"), found)
        self.assert_agrees(read_folded(self.profconv("perf.data", "--via-perf", env=self.environment).stdout), found)

    def test_a_compressed_stream(self):
        data = self.record(*CLOCK, "-g", "-z", output="-")
        self.write("perf.data", data)
        self.assert_agrees(self.convert(input=data), self.perfs_stacks())

    def test_a_folder_is_one_input_also_in_a_batch(self):
        (self.folder / "runs").mkdir()
        self.record(*CLOCK, "-g", "--threads", output="runs/one")
        found = self.convert("runs/one")
        self.assert_agrees(found, self.perfs_stacks("-i", "runs/one"))
        self.convert("runs", "--out-dir", "out", "--to", "folded")
        self.assertEqual([read_folded(path.read_text()) for path in (self.folder / "out").iterdir()], [found])
        self.convert(input=(self.folder / "runs/one/data").read_bytes(), status=1)
        self.assertIn("name the folder", self.said)

    def test_a_killed_recording(self):
        self.record(*CLOCK, "-g")
        expected = self.convert("perf.data")
        data = (self.folder / "perf.data").read_bytes()
        start, size = struct.unpack_from("<QQ", data, 40)
        self.write("killed.data", data[:48] + bytes(8) + data[56:start + size] + b"\x09\0\0")
        self.assertEqual(own_frames(self.convert("killed.data")), own_frames(expected))
        self.assertNotIn("another machine", self.said)
        self.assertRegex(self.said, r"perf was killed.*\[damaged-record\]")
        self.convert("killed.data", "--strict", status=1)

    def test_each_counter_of_a_group_has_its_own_weights(self):
        self.record("-F", "2000", "-g", "-e", "{cpu-clock:u,page-faults:u}:S")
        expected = Counter()
        for period, event in re.findall(r"(\d+) +(\S+): ", self.perf("script", "-G", "-F", "period,event")):
            expected[event] += int(period)
        self.assertEqual(len(expected), 2)
        self.assertEqual({event: self.convert("perf.data", "--sample-type", event).total() for event in expected},
                         expected)

    def test_dwarf_stacks_have_inlined_frames(self):
        self.run_command("g++", *FLAGS, "-fomit-frame-pointer", "-gz", SOURCE, "-o", "bakery")
        self.record(*DWARF)
        expected = own_frames(self.perfs_stacks("--no-inline"))
        self.assertEqual(own_frames(self.convert("perf.data", "--no-debug-info")), expected)
        found = self.convert("perf.data")
        spinning = sum(weight for stack, weight in found.items() if stack[-1].endswith("Spin"))
        self.assertGreater(spinning, 0.9 * found.total())
        self.assertTrue(any(stack[1] == "_start" for stack in found))

    def test_a_stack_that_the_copy_cuts_short_says_so(self):
        self.record(*DWARF[:-1], "dwarf,16")
        self.assertEqual({stack[1] for stack in self.convert("perf.data") if "bakery::Knead" in stack}, {"[not shown]"})

    def test_lines_and_inlined_frames_of_frame_pointer_stacks(self):
        self.record("-e", "cpu-clock:u", "-g")
        self.assertFalse(any(stack[-1].endswith("Spin") for stack in self.convert("perf.data")))
        self.assertTrue(any(stack[-1].endswith("Spin") for stack in self.convert("perf.data", "--inlines")))
        self.convert("perf.data", "-o", "cpu.pb.gz")
        listing = self.pprof("-list", "bakery::Fold", "cpu.pb.gz")
        self.assertRegex(listing, r"\d+m?s +\d+: +Spin\(40\);")
        start = SOURCE.read_text().split("\n").index("void Fold(int layers) {") + 1
        self.assertRegex(self.pprof("-raw", "cpu.pb.gz"), rf"bakery::Fold {SOURCE}:\d+(:0)? s={start}\b")

    def test_a_rebuilt_binary_is_never_used(self):
        self.record("-e", "cpu-clock:u", output="cached.data")
        self.record("-e", "cpu-clock:u", "-z", output="no-ids.data")
        self.assert_named(self.convert("no-ids.data"))
        self.run_command("g++", "-O0", "-pthread", SOURCE, "-o", "bakery")
        self.assert_named(self.convert("cached.data"))
        (self.folder / ".debug").rename(self.folder / "archive")
        for name in ("cached.data", "no-ids.data"):
            self.assert_named(self.convert(name), False)
            self.assertRegex(self.said, r"bakery \(\d+\.\d%, changed since the recording\).*\[missing-symbols\]")
        self.assert_named(self.convert("cached.data", "--buildid-dir", "archive"))
        self.write(f"root{self.folder.resolve()}/bakery", self.program.read_bytes())
        for name in ("cached.data", "no-ids.data"):
            self.assert_named(self.convert(name, "--symfs", "root"))

    def test_a_debug_link_must_have_the_right_checksum(self):
        self.run_command("sh", "-ec", "objcopy -R .note.gnu.build-id bakery; objcopy --only-keep-debug bakery symbols;"
                         "objcopy --strip-all --add-gnu-debuglink=symbols bakery")
        self.record("-e", "cpu-clock:u", "-N")
        self.assert_named(self.convert("perf.data"))
        self.write("symbols", (self.folder / "symbols").read_bytes() + b"\0")
        self.assert_named(self.convert("perf.data"), False)
        self.assertIn("stripped", self.said)

    def test_a_fifo_in_place_of_a_binary_is_not_opened(self):
        self.record("-e", "cpu-clock:u", "-N")
        (self.folder / "bakery").unlink()
        os.mkfifo(self.folder / "bakery")
        self.assert_named(self.convert("perf.data"), False)

    def test_a_copy_of_a_recording_is_no_younger_than_its_samples(self):
        self.record("-e", "cpu-clock:u", "-z", "-N")
        data = (self.folder / "perf.data").read_bytes()
        self.assert_named(self.convert(input=data))
        self.run_command("g++", "-O0", "-pthread", SOURCE, "-o", "other")
        before = (self.folder / "bakery").stat()
        (self.folder / "bakery").write_bytes((self.folder / "other").read_bytes())
        self.write("copy.data", data)
        for arguments in ["copy.data"], ["-"], ["copy.data", "--symfs", "/"]:
            self.assert_named(self.convert(*arguments, input=data), False)
        os.utime(self.folder / "bakery", ns=(before.st_atime_ns, before.st_mtime_ns))  # As `cp -p` does.
        self.assert_named(self.convert("copy.data"), False)

    def test_a_file_under_symfs_is_checked_by_its_code_and_warned_of(self):
        self.record("-e", "cpu-clock:u", "-z", "-N", "-g")
        copy = self.write(f"root{self.folder.resolve()}/bakery", self.program.read_bytes())
        self.assert_named(self.convert("perf.data", "--symfs", "root"))
        self.assertIn("[unverified-symbols]", self.said)
        self.run_command("g++", "-O0", "-pthread", SOURCE, "-o", copy)
        self.assert_named(self.convert("perf.data", "--symfs", "root"), False)
        self.convert("perf.data", "--symfs", "rot", status=2)
        self.assertIn("--symfs rot: there is no such folder", self.said)

    def test_a_binary_that_is_truncated_while_it_is_used(self):
        data = self.record(*DWARF, "-N", output="-")
        with subprocess.Popen([PROFCONV, "-q"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            # A pipe holds a megabyte, so most of this has been read when the call returns.
            process.stdin.write(data + b"\x44\0\0\0\0\0\x08\0" * 500000)
            process.stdin.flush()
            (self.folder / "bakery").write_bytes(b"")
            self.assertTrue(process.communicate()[0])
            self.assertEqual(process.returncode, 0)

    def test_a_perf_map_of_an_earlier_process_is_not_used(self):
        if platform.machine() != "x86_64":
            self.skipTest("the code that it makes is for x86-64")
        self.run_command("g++", CORPUS / "programs/jit.cc", "-o", "bakery")
        perf_map = Path(f"/tmp/perf-{int(self.record('-e', 'cpu-clock:u', '-N'))}.map")
        self.addCleanup(perf_map.unlink)
        written = perf_map.stat().st_mtime
        for seconds, named in (0, True), (-600, False), (600, False):
            os.utime(perf_map, (written + seconds, written + seconds))
            self.assertEqual(("bakery", "Countdown") in self.convert("perf.data"), named)
