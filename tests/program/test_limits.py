"""Past a limit comes a quick, clear refusal, within 4 GB of address space. docs/limits.md lists them."""

import gzip
import json
import resource
import struct
import subprocess

from support import ProgramTest, address_space, read_folded
from wire import field, varint

MIB = 1 << 20


def pprof_tables(name=b"f", lines=1):
    """One sample type, one function, and one location with so many inlined calls of it."""
    location = b"\x08\x01" + field(4, b"\x08\x01") * lines
    strings = b"".join(field(6, text) for text in (b"", b"samples", name))
    return field(1, b"\x08\x01") + field(4, location) + field(5, b"\x08\x01\x10\x02") + strings


def pprof_sample(depth):
    return field(2, field(1, b"\x01" * depth) + field(2, b"\x01"))


class LimitsTest(ProgramTest):
    def packed(self, name, pieces):
        with subprocess.Popen(["zstd", "-q1", "-o", name], cwd=self.folder, stdin=subprocess.PIPE) as packer:
            packer.stdin.writelines(pieces)
        return name

    def bomb(self, name, start, unit, mebibytes):
        return self.packed(name, [start] + [unit * (MIB // len(unit))] * mebibytes)

    def assert_refused(self, cause, name, *flags, kilobytes=4_000_000):
        before = self.files()
        done = self.profconv(name, "-o", "out.folded", *flags, status=1, preexec_fn=address_space(kilobytes))
        self.assertRegex(done.stderr.decode(), f"^profconv: .*{cause}.*\n$")
        self.assertLess(len(done.stderr), 400)
        self.assertEqual(self.files(), before)

    def test_a_line(self):
        self.assert_refused("in:2: the line is longer than 64 MiB", self.bomb("in", b"a;b 1\n", b"x", 65))
        line = b"a;" + b"x" * (63 * MIB) + b" 1\n"
        self.assertTrue(self.profconv(input=line).stdout == line)

    def test_an_endless_input_without_line_ends(self):
        self.assert_refused("the line is longer", "/dev/zero")

    def test_a_long_line_is_not_echoed(self):
        self.assert_refused("no profile found", self.bomb("in", b"", b"words ", 50))

    def test_a_stack(self):
        for text in [
            b"f;" * 65536 + b"f 1\n",
            b"t 1 1.000000: 1 cycles:\n" + b"\t10 f (/t)\n" * 65537,
            b" 100.00%  t  t  [.] f\n100.00% " + b"g;" * 65536 + b"f\n",
            pprof_tables() + pprof_sample(65537),
        ]:
            with self.subTest(text[:20]):
                self.assert_refused("more than 65536 frames", self.write("in", text).name)

    def test_the_deepest_stack_needs_no_recursion(self):
        def small_stack():
            resource.setrlimit(resource.RLIMIT_STACK, (MIB // 2, MIB // 2))
        line = b"f;" * 65535 + b"g 1\n"
        for name in ["pprof", "speedscope", "ir", "perf-script", "perf-report"]:
            written = self.profconv("--to", name, input=line, preexec_fn=small_stack).stdout
            self.assertTrue(self.profconv(input=written, preexec_fn=small_stack).stdout.endswith(line), name)
        self.profconv("--to", "flamegraph", "--reverse", "--focus", "g", input=line, preexec_fn=small_stack)

    def test_a_pprof_message(self):
        with self.write("in", pprof_tables() + pprof_sample(1) * 20).open("ab") as file:
            file.truncate(2049 * MIB)
        self.assert_refused("in: the pprof message is larger than 2048 MiB", "in")

    def test_nested_json(self):
        text = b'{"profiles":[' + b"[" * MIB + b"]" * MIB + b"]}"
        self.assert_refused("nested more than 256 deep", self.write("in", text).name)

    def test_sums(self):
        most = str(2**63 - 1).encode()
        for text in [b"a;b %s\na;c 1\n" % most, b"a;b %s0\n" % most, b"t 1 1.000000: %s cycles:\n\n" % most * 2]:
            with self.subTest(text):
                self.assert_refused(r"in:\d: .*does not fit in 64 bits", self.write("in", text).name)
        self.assert_refused("does not fit in 64 bits", self.write("in", b"a;b %s\n" % most).name, "in")

    def test_a_small_file_that_unpacks_to_much(self):
        ir_frame = struct.pack("<I", MIB) + field(3, b"") * (MIB // 2)
        for name, pieces in {
            "samples": [pprof_tables()] + [pprof_sample(200) * 5000] * 2100,
            "tables": [pprof_tables()] + [field(4, b"") * MIB] * 100,
            "json": [b'{"profiles":[{"weights":['] + [b"0," * MIB] * 200,
            "ir": [b"\x89PCIR\r\n\x1a\x01\0\0\0"] + [ir_frame] * 100,
            "report": [b"  0.00%  t  t  [.] f\n" * 50000] * 200,
        }.items():
            with self.subTest(name):
                self.assert_refused(f"{name}.*: the input (expands|unpacks)", self.packed(name, pieces))

    def test_time_is_bounded(self):
        """The limit on CPU time is far above what a refusal takes, and far below what these would take."""
        def limited():
            resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
        node = b'        <node id="1">\n            <object>2</object>\n        </node>\n'
        self.write("in.xml", b"<profile>\n" + node * 300000)
        for name, cause in [("in.xml", b"no profile found"),
                            (self.bomb("blank", b"", b"\n", 4000), b"unpacks to more than"),
                            (self.bomb("words", b"", b"x\n", 2000), b"unpacks to more than")]:
            self.assertIn(cause, self.profconv(name, status=1, preexec_fn=limited).stderr)

    def test_a_valid_file_that_packs_well_is_read(self):
        frames = ",".join(f'{{"name":"f{n}"}}' for n in range(140))
        stack, count = str(list(range(100, 140))).replace(" ", "") + ",", 700000
        text = (f'{{"shared":{{"frames":[{frames}]}},"profiles":[{{"type":"sampled","unit":"none",'
                f'"samples":[{stack * count}[0]],"weights":[{"1," * count}1]}}]}}')
        done = self.profconv(input=gzip.compress(text.encode(), 6))
        self.assertEqual(sorted(read_folded(done.stdout).values()), [1, count])

    def test_a_section_that_has_failed_cannot_expand_either(self):
        rows = (b"root%d" % n + b";f" * 60000 + b" 9223372036854775807\n" for n in range(10000))
        self.assert_refused("in:2: the sum", self.packed("in", rows))

    def test_a_small_file_that_a_step_expands(self):
        frames = range(60000)
        events = [{"type": "O", "at": i, "frame": i} for i in frames]
        events += [{"type": "C", "at": len(frames), "frame": i} for i in reversed(frames)]
        shared = {"frames": [{"name": f"f{i}"} for i in frames]}
        text = json.dumps({"profiles": [{"type": "evented", "events": events}], "shared": shared})
        self.assert_refused("chain: the input expands", self.packed("chain", [text.encode()]), "--reverse")
        done = self.profconv("chain", "-o", "/dev/null", "--to", "folded", status=1)
        self.assertIn(b"times as large as the input", done.stderr)
        self.write("names", pprof_tables(b"x" * MIB, lines=1000) + pprof_sample(60))
        self.assert_refused("out.folded: a stack needs a line of more than 64 MiB", "names")

    def test_a_batch_goes_on_after_such_a_file(self):
        self.bomb("a.txt", b"", b"  0.00%  t  t  [.] f\n", 200)
        self.write("b.txt", "main;work 1\n")
        self.profconv("a.txt", "b.txt", "--out-dir", "out", "--to", "folded", "-j1", status=1)
        self.assertEqual(self.files(), ["a.txt", "b.txt", "out/b.folded"])

    def test_a_batch_goes_on_after_a_file_that_a_writer_would_expand(self):
        locations = b"".join(field(4, b"\x08" + varint(i) + b"\x18" + varint(i) + field(4, b"\x08\x01"))
                             for i in range(2, 9000))
        self.write("a.pb", pprof_tables(b"x" * MIB) + locations + pprof_sample(1))
        self.write("b.txt", "main;work 1\n")
        done = self.profconv("a.pb", "b.txt", "--out-dir", "out", "--to", "perf-script", status=1,
                             preexec_fn=address_space(1_000_000))
        self.assertIn(b"past its memory limit", done.stderr)
        self.assertEqual(self.files(), ["a.pb", "b.txt", "out/b.txt"])

    def test_memory_that_runs_out(self):
        lines = (b"main;f%d 1\n" % i for i in range(2_000_000))
        self.assert_refused("in: out of memory", self.packed("in", lines), "-j1", kilobytes=100_000)
