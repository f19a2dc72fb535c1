"""perf.data of other machines, which these tests write: arm64 stacks, modules, and a JIT's files."""

import os
import struct
import subprocess

from support import PROFCONV, ProgramTest, read_folded

KERNEL, USER = 2**64 - 128, 2**64 - 512
BASE = 0x400000
STACK = 0x7000


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    return text.encode() + bytes(8 - len(text) % 8)


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, len(body) + 8) + body


def feature(number, text):
    return record(80, words(number) + struct.pack("<I", 64) + text.encode().ljust(68, b"\0"))


def stream(*records, architecture="x86_64", registers=0, stack=False):
    """Samples have ip, tid, time and a chain, on the monotonic clock, and weigh 1."""
    fields = 0x27 | (0x1000 if registers else 0) | (0x2000 if stack else 0)
    attr = struct.pack("<II10QII", 1, 96, 0, 1, fields, 0, 1 << 18 | 1 << 25, 0, 0, 0, 0, registers, 0, 1)
    features = feature(3, "far") + feature(4, "0.1") + feature(6, architecture)
    return b"PERFILE2" + words(16) + record(64, attr) + features + b"".join(records)


def mapping(start, path, offset=0, kernel=False):
    body = struct.pack("<ii", -1 if kernel else 7, 7) + words(start, 0x1000, offset) + padded(path)
    return record(1, body + words(0, 0), 1 if kernel else 2)


def sample(*chain, time=1, rest=b""):
    return record(9, words(0) + struct.pack("<ii", 7, 7) + words(time, len(chain), *chain) + rest, 2)


def arm64_program(leaf_rule=b""):
    """start calls outer, which saves x29 and a signed x30 and calls leaf, which has no frame."""
    def entry(body):
        body += bytes(-len(body) % 4)
        return struct.pack("<I", len(body)) + body

    places = {"start": 0x100, "outer": 0x120, "leaf": 0x140}
    rules = {"start": b"\x07\x1e", "outer": b"\x41\x2d\x41\x0e\x20\x9d\x04\x9e\x03", "leaf": leaf_rule}
    frames = entry(b"\xff\xff\xff\xff\x01\0\x04\x78\x1e\x0c\x1f\0")
    names, symbols = b"\0.text\0.debug_frame\0.symtab\0", bytes(24)
    for name, place in places.items():
        frames += entry(bytes(4) + words(BASE + place, 0x20) + rules[name])
        symbols += struct.pack("<IBBHQQ", len(names), 0x12, 0, 1, BASE + place, 0x20)
        names += name.encode() + b"\0"
    section = struct.Struct("<IIQQQQIIQQ").pack
    sections = (bytes(64) + section(1, 1, 6, BASE + 0x100, 0x100, 0x100, 0, 0, 4, 0)
                + section(7, 1, 0, 0, 0x200, len(frames), 0, 0, 8, 0)
                + section(20, 2, 0, 0, 0x300, len(symbols), 4, 1, 8, 24)
                + section(0, 3, 0, 0, 0x400, len(names), 0, 0, 1, 0))
    head = b"\x7fELF\2\1\1" + bytes(9) + struct.pack("<HHIQQQI6H", 2, 183, 1, 0, 64, 0x500, 0, 64, 56, 1, 64, 5, 4)
    head += struct.pack("<II6Q", 1, 5, 0, BASE, BASE, 0x200, 0x200, 0x1000)
    return b"".join(part.ljust(0x100, b"\0") for part in (head, b"", frames, symbols, names)) + sections


class ForeignTest(ProgramTest):
    def convert(self, data, *flags):
        done = self.profconv(self.write("perf.data", data), *flags, env={"PATH": "/none"})
        self.said = done.stderr.decode()
        return {";".join(stack[1:]): weight for stack, weight in read_folded(done.stdout).items()}

    def test_arm64_dwarf_stacks(self):
        self.write("root/program", arm64_program())
        registers = words(2, *[0] * 29, STACK, BASE + 0x130, STACK, BASE + 0x144)
        stack = words(0, 0x2B << 48 | BASE + 0x108, 0, 0)
        samples = [sample(rest=registers + words(32) + stack + words(valid)) for valid in (32, 32, 8)]
        data = stream(mapping(BASE, "/program"), *samples, architecture="aarch64", registers=2**33 - 1, stack=True)
        self.assertEqual(self.convert(data, "--symfs", "root"), {"start;outer;leaf": 2, "[not shown];outer;leaf": 1})

    def test_an_unwind_rule_for_a_huge_register_takes_no_memory(self):
        self.write("root/program", arm64_program(b"\x07\xff\xff\xff\x3f"))  # Register 2^27 - 1 is undefined.
        registers = words(2, *[0] * 29, STACK, BASE + 0x130, STACK, BASE + 0x144)
        self.write("perf.data", stream(mapping(BASE, "/program"), sample(rest=registers + words(8, 0, 8)),
                                       architecture="aarch64", registers=2**33 - 1, stack=True))
        with subprocess.Popen([PROFCONV, "-q", "perf.data", "--symfs", "root", "-o", "a.folded"],
                              cwd=self.folder) as run:
            self.assertLess(os.wait4(run.pid, 0)[2].ru_maxrss, 200_000)
        self.assertIn("leaf 1", (self.folder / "a.folded").read_text())

    def test_arm64_takes_a_leafs_caller_from_the_link_register(self):
        self.write("root/program", arm64_program())
        link = words(2, BASE + 0x130)
        samples = [sample(USER, BASE + place, BASE + 0x108, rest=link) for place in (0x144, 0x134)]
        data = stream(mapping(BASE, "/program"), *samples, architecture="aarch64", registers=1 << 30)
        self.assertEqual(self.convert(data, "--symfs", "root"), {"start;outer;leaf": 1, "start;outer": 1})

    def test_a_local_file_is_not_taken_for_another_machines(self):
        path = self.write("program", arm64_program())
        data = stream(mapping(BASE, str(path)), sample(USER, BASE + 0x144))
        self.assertEqual(self.convert(data), {"[program]": 1})
        self.assertRegex(self.said, "of another machine.*--symbols")
        self.assertEqual(self.convert(data, "--symfs", "/"), {"leaf": 1})

    def test_stacks_that_only_perf_can_unwind(self):
        data = stream(sample(USER, 5, rest=words(2, 5, 0)), architecture="riscv64", registers=1, stack=True)
        self.assertEqual(self.convert(data), {"[not shown];[unknown]": 1})
        self.assertRegex(self.said, "DWARF stacks of 'riscv64'.*put perf on PATH")
        self.write("bin/perf", "#!/bin/sh\nprintf 'x 7 1.000000: 3 cycles:\\n\\t 5 theirs (/x)\\n\\n'\n").chmod(0o755)
        self.assertEqual(self.profconv("perf.data", env={"PATH": str(self.folder / "bin")}).stdout, b"x;theirs 3\n")

    def test_the_kernel_is_shifted_and_a_module_must_not_have_moved(self):
        data = stream(mapping(0x11000, "[kernel.kallsyms]_text", 0x11000, kernel=True),
                      mapping(0x50000, "/lib/snd-oven.ko.xz", kernel=True), sample(KERNEL, 0x50010, 0x11110))
        for text, module, leaf in ((0x11000, 0x50000, "heat"), (0x21000, 0x60000, "[snd-oven.ko.xz]")):
            self.write("kallsyms", f"{text:x} T _text\n{text + 0x100:x} t tick\n{module:x} t heat\t[snd_oven]\n")
            self.assertEqual(self.convert(data, "--kallsyms", "kallsyms"), {f"tick;{leaf}": 1})
        self.assertEqual(self.convert(data), {"[kernel.kallsyms];[snd-oven.ko.xz]": 1})

    def test_a_jitdump_tells_apart_functions_that_had_one_address(self):
        def load(time, name):
            body = words(0, 0x9000, 0x9000, 16, time) + padded(name) + bytes(16)
            return struct.pack("<IIQ", 0, len(body) + 16, time) + body

        head = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 7, 0, 0)
        self.write("root/jit-7.dump", head + load(10, "first") + load(20, "second"))
        self.write("root/tmp/perf-7.map", "9000 10 first\n9000 10 second\n")
        records = [mapping(0x9000, "//anon"), *(sample(USER, 0x9004, time=time) for time in (11, 12, 21))]
        self.assertEqual(self.convert(stream(mapping(0x1000, "/jit-7.dump"), *records), "--symfs", "root"),
                         {"first": 2, "second": 1})
        self.assertNotIn("[estimated]", self.said)
        self.assertEqual(self.convert(stream(*records), "--symfs", "root"), {"second": 3})
        self.assertRegex(self.said, r"several functions in turn.*\[estimated\]")
