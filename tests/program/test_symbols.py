"""Names for profiles whose binaries are stripped or elsewhere, and the source of their functions."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from collections import Counter

from support import PROFCONV, ProgramTest, read_folded
from wire import field, varint

KILN = """volatile unsigned sink;
static inline __attribute__((always_inline)) void Glaze(int rounds) {
  for (int i = 0; i < rounds; i++) sink = sink * 31 + 1;
}
__attribute__((noinline)) void Fire(int rounds) {
  Glaze(rounds);
  for (int i = 0; i < rounds; i++) sink = sink * 17 + 3;
}
int main(int count, char**) {
  do Fire(40000000); while (count > 1);
  return 0;
}
"""

LEDGER = """package main

type Ledger struct{ cells [64]uint64 }

func (l *Ledger) post(n uint64) {
    for i := range l.cells[:4] {
        l.cells[i] = l.cells[i]*31 + n
    }
}

//go:noinline
func audit(l *Ledger) {
    for n := uint64(0); n < 40000000; n++ {
        l.post(n)
    }
}

func main() { audit(&Ledger{}) }
"""

SHOP = {
    "prices.js": """// Prices, with a sign that takes two units of UTF-16.
export const sign = "\U0001f4b0";
export function computeDiscount(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) sum = (sum * 31 + i) % 1000003;
  return sum;
}
""",
    "main.js": """import {computeDiscount, sign} from "./prices.js";

const checkoutBasket = (rounds) => computeDiscount(rounds) + computeDiscount(rounds + 1);
console.log(sign, checkoutBasket(2e6));
"""}


class SymbolsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment = {**os.environ, "HOME": str(self.folder), "XDG_CACHE_HOME": str(self.folder / "cache")}
        self.environment.pop("DEBUGINFOD_URLS", None)
        (self.folder / "kept").mkdir()

    def profconv(self, *arguments, **options):
        return super().profconv(*arguments, env=self.environment, **options)

    def build(self, *flags, output="kept/any-name"):
        self.run_command("c++", "-O1", "-g", "-fno-omit-frame-pointer", *flags, self.write("kiln.cc", KILN), "-o",
                         output)

    def record(self, *command):
        self.run_command("perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-g", "-o", "perf.data", *command)

    def record_stripped(self, *flags):
        self.build(*flags)
        self.run_command("strip", "kept/any-name", "-o", "kiln")
        self.record("./kiln")

    def share(self, function, *arguments):
        stacks = read_folded(self.profconv(*arguments).stdout)
        return sum(weight for stack, weight in stacks.items() if function in stack) / sum(stacks.values())

    def test_any_file_with_the_build_id_names_any_format(self):
        self.record_stripped()
        self.run_command("objcopy", "--only-keep-debug", "kept/any-name", "only.debug")
        (self.folder / "kiln").unlink()
        for name in "cpu.pb.gz", "cpu.pcir", "cpu.otlp":
            self.profconv("perf.data", "-o", name)
        for name in "perf.data", "cpu.pb.gz", "cpu.pcir", "cpu.otlp":
            self.assertEqual(self.share("Fire", name), 0)
            for offer in "kept", "kept/any-name", "only.debug":
                with self.subTest(name=name, offer=offer):
                    self.assertGreater(self.share("Fire", name, "--symbols", offer), 0.9)
        self.assertGreater(self.share("Glaze", "cpu.pb.gz", "--symbols", "kept"), 0.2)

    def test_a_debug_file_is_enough_however_the_segments_lie(self):
        linkers = [f"-fuse-ld={name}" for name in ("gold", "lld") if shutil.which(f"ld.{name}")]
        for flag in "-no-pie", "-Wl,-z,noseparate-code", *linkers:
            with self.subTest(flag):
                self.record_stripped(flag)
                self.run_command("objcopy", "--only-keep-debug", "kept/any-name")
                (self.folder / "kiln").unlink()
                self.assertGreater(self.share("Fire", "perf.data", "--symbols", "kept"), 0.9)

    def test_another_build_names_nothing(self):
        self.record_stripped()
        self.profconv("perf.data", "-o", "cpu.pb.gz")
        self.build("-O0", output="kiln")
        for name in "perf.data", "cpu.pb.gz":
            self.assertEqual(self.share("Fire", name, "--symbols", "kiln"), 0)
            self.assertIn(b"[missing-symbols]", self.profconv(name, "--symbols", "kiln").stderr)
        self.assertIn(b"no such file", self.profconv("perf.data", "--symbols", "nowhere", status=2).stderr)

    def test_without_a_build_id_equal_code_is_proof_and_a_name_is_not(self):
        self.record_stripped("-Wl,--build-id=none")
        (self.folder / "kept/any-name").rename(self.folder / "kept/kiln")
        for warns in False, True:
            self.assertGreater(self.share("Fire", "perf.data", "--symbols", "kept"), 0.9)
            self.assertEqual(b"[unverified-symbols]" in self.profconv("perf.data", "--symbols", "kept").stderr, warns)
            (self.folder / "kiln").unlink(missing_ok=True)

    def test_samplys_addresses(self):
        self.build("-no-pie")
        address = int(re.search(rb"(\w+) T _Z4Firei", self.run_command("nm", "kept/any-name").stdout)[1], 16) - 0x400000
        build_id = re.search(rb"Build ID: (\w+)", self.run_command("readelf", "-n", "kept/any-name").stdout)[1].decode()
        self.write("samply.json", json.dumps({
            "meta": {"preprocessedProfileVersion": 49}, "libs": [{"path": "/srv/kiln", "codeId": build_id}],
            "threads": [{"samples": {"stack": [0], "time": [1]}, "stackTable": {"prefix": [None], "frame": [0]},
                         "frameTable": {"func": [0]}, "funcTable": {"name": [1], "resource": [0]},
                         "resourceTable": {"lib": [0], "name": [0], "type": [1]},
                         "stringArray": ["kiln", hex(address)]}]}))
        self.assertIn(b"[missing-symbols]", self.profconv("samply.json").stderr)
        self.assertEqual(self.share("Fire", "samply.json", "--symbols", "kept"), 1)

    def test_split_dwarf(self):
        for version in "-gdwarf-4", "-gdwarf-5":
            self.build("-gsplit-dwarf", version, output="kiln")
            self.record("./kiln")
            self.assertGreater(self.share("Glaze", "perf.data", "--inlines"), 0.2)

    def test_the_files_of_a_running_container(self):
        if subprocess.run(["unshare", "-m", "true"], stderr=subprocess.DEVNULL).returncode != 0:
            self.skipTest("this user may not make a mount namespace")
        self.build(output="kiln")
        script = "mount -t tmpfs none kept && mv kiln kept && exec kept/kiln forever"
        with subprocess.Popen(["unshare", "-m", "sh", "-c", script], cwd=self.folder) as process:
            try:
                while not os.readlink(f"/proc/{process.pid}/exe").endswith("kiln"):
                    time.sleep(0.01)
                self.record("-p", process.pid, "--", "sleep", "0.3")
                self.assertGreater(self.share("Fire", "perf.data"), 0.9)
            finally:
                process.kill()

    def test_debuginfod_is_asked_only_with_its_flag(self):
        self.record_stripped()
        (self.folder / "kiln").unlink()
        self.assertIn(b"DEBUGINFOD_URLS", self.profconv("perf.data", "--debuginfod", status=2).stderr)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.environment.update(DEBUGINFOD_URLS=f"http://127.0.0.1:{port}", no_proxy="127.0.0.1")
        command = ["debuginfod", "-p", str(port), "-d", ":memory:", "-F", self.folder / "kept"]
        with subprocess.Popen(command, env={"PATH": os.environ["PATH"]}, stderr=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL) as server:
            try:
                self.await_metric(port, 'found_debuginfo_total{source="files"} 1')
                self.assertEqual(self.share("Fire", "perf.data"), 0)
                self.assertGreater(self.share("Fire", "perf.data", "--debuginfod"), 0.9)
            finally:
                server.kill()

    def await_metric(self, port, line):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(300):
            try:
                if line in opener.open(f"http://127.0.0.1:{port}/metrics").read().decode():
                    return
            except OSError:
                pass
            time.sleep(0.1)
        self.fail("the server has not found the binary")

    def test_a_silent_server_is_given_up(self):
        self.record_stripped()
        with socket.create_server(("127.0.0.1", 0)) as silent:
            self.environment.update(DEBUGINFOD_URLS=f"http://127.0.0.1:{silent.getsockname()[1]}", no_proxy="127.0.0.1",
                                    DEBUGINFOD_TIMEOUT="1")
            self.assertIn(b"did not answer in time", self.profconv("perf.data", "--debuginfod").stderr)

    def test_a_stripped_go_program(self):
        self.run_command("go", "build", "-ldflags=-B 0x0123456789abcdef", "-o", "kept/ledger",
                         self.write("main.go", LEDGER))
        self.run_command("strip", "kept/ledger", "-o", "deployed")
        self.record("./deployed")
        self.assertGreater(self.share("main.audit", "perf.data", "--symbols", "kept"), 0.8)
        self.profconv("perf.data", "--symbols", "kept", "-o", "cpu.pb.gz")
        listing = self.run_command("go", "tool", "pprof", "-disasm", "main.audit", "kept/ledger", "cpu.pb.gz").stdout
        self.assertRegex(listing.decode(), r"(?m)^ *[\d.]+m?s +[\d.]+m?s +4[0-9a-f]{5}:")

    def bundle(self, flag="--sourcemap", **sources):
        for name, text in {**SHOP, **sources}.items():
            self.write(f"src/{name}", text)
        self.run_command("esbuild", "src/main.js", "--bundle", "--minify", "--charset=utf8", flag,
                         "--outfile=dist/shop.js")

    def test_a_source_map_restores_a_bundles_functions(self):
        self.bundle()
        self.run_command("node", "--jitless", "--cpu-prof", "--cpu-prof-name=run.cpuprofile", "dist/shop.js")
        self.profconv("run.cpuprofile", "-o", "run.pb.gz")
        self.assertEqual(self.share("computeDiscount", "run.cpuprofile"), 0)
        for name in "run.cpuprofile", "run.pb.gz":
            done = self.profconv(name, "--symbols", "dist", "--lines")
            self.assertRegex(done.stdout.decode(),
                             r"checkoutBasket[^;]*main.js:3\)?;computeDiscount[^;]*prices.js:3\)? ")
            self.assertNotIn(b"warning", done.stderr)
        self.bundle(**{"main.js": "console.log('another build');\n" + SHOP["main.js"]})
        self.assertIn(b"[missing-symbols]", self.profconv("run.cpuprofile", "--symbols", "dist").stderr)
        self.assertEqual(self.share("computeDiscount", "run.cpuprofile", "--symbols", "dist"), 0)

    def test_a_source_map_may_be_inlined_or_in_sections(self):
        self.bundle()
        self.run_command("node", "--jitless", "--cpu-prof", "--cpu-prof-name=run.cpuprofile", "dist/shop.js")
        expected = self.profconv("run.cpuprofile", "--symbols", "dist", "--lines").stdout
        self.assertIn(b"computeDiscount", expected)
        path = self.folder / "dist/shop.js.map"
        other = {"sources": ["other.js"], "names": ["other"], "mappings": "AAAAA"}
        path.write_text(json.dumps({"version": 3, "sources": [], "sections": [
            {"offset": {"line": 9, "column": 0}, "map": other},
            {"map": json.loads(path.read_text()), "offset": {"line": 0, "column": 0}}]}))
        self.assertEqual(self.profconv("run.cpuprofile", "--symbols", "dist", "--lines").stdout, expected)
        path.unlink()
        self.bundle("--sourcemap=inline")
        self.assertEqual(self.profconv("run.cpuprofile", "--symbols", "dist", "--lines").stdout, expected)

    def test_a_large_debug_file_gives_the_lines_of_addr2line(self):
        """Long names make its units large. With -flto, their entries refer to each other."""
        for n in range(8):
            members = "".join(f"int m{i}{'x' * 30000};" for i in range(80))
            callers = "".join(f"int f{n}_{i}(int x) {{ return g{(n + 1) % 8}(x) + {i}; }}\n" for i in range(8))
            self.write(f"u{n}.c", f"struct S {{ {members} }} s{n};\nextern volatile int sink;\n"
                                  f"int g{n}(int x) {{\n  return x * sink + {n};\n}}\n"
                                  f"int g{(n + 1) % 8}(int);\n{callers}")
        self.run_command("cc", "-O2", "-g", "-flto", "-fno-merge-debug-strings", "-fno-semantic-interposition",
                         "-shared", "-fPIC", "-Wl,--build-id=0xabcdef12", *(f"u{n}.c" for n in range(8)),
                         "-o", "kept/large.so")
        self.assertGreater((self.folder / "kept/large.so").stat().st_size, 16 << 20)
        spans = re.findall(r"(\w+) (\w+) T f", self.run_command("nm", "-S", "kept/large.so").stdout.decode())
        addresses = [int(start, 16) + offset for start, size in spans for offset in range(0, int(size, 16), 4)]

        def numbers(*values):
            return b"".join(varint(n << 3) + varint(value) for n, value in enumerate(values, 1))

        samples = b"".join(field(4, numbers(n, 1, address)) + field(2, numbers(n, 1))
                           for n, address in enumerate(addresses, 1))
        strings = b"".join(field(6, text) for text in (b"", b"count", b"/gone/large.so", b"abcdef12"))
        self.write("in.pb", field(1, numbers(1, 1)) + field(3, numbers(1, 0, 1 << 20, 0, 2, 3)) + samples + strings)
        expected = Counter()
        answers = self.run_command("addr2line", "-aife", "kept/large.so", *map(hex, addresses)).stdout
        for text in answers.split(b"0x")[1:]:
            frames = re.findall(r"(\w+)\n.*/(u\d\.c:\d+)", text.decode())
            expected[tuple(place for _, place in reversed(frames))] += 1
        self.assertTrue(any(len(places) == 2 for places in expected))
        for threads in "-j1", "-j3":
            found = Counter()
            named = self.profconv("in.pb", "--symbols", "kept", "--lines", threads).stdout
            for stack, count in read_folded(named).items():
                found[tuple(re.findall(r"u\d\.c:\d+", ";".join(stack)))] += count
            self.assertEqual(found, expected)

    def test_a_jitdump_gives_lines(self):
        self.write("spin.js", "function spin() {\n  let sum = 0;\n"
                              "  for (let i = 0; i < 1e5; i++) sum = (sum * 31 + i) % 1003;\n  return sum;\n}\n"
                              "for (let i = 0; i < 500; i++) spin();\n")
        self.record("-k", "mono", "node", "--perf-prof", "spin.js")
        stacks = read_folded(self.profconv("perf.data", "--lines").stdout)
        self.assertRegex(max(stacks, key=stacks.get)[-1], r"spin.*:3$")

    def test_source_has_the_weights_of_pprofs_list(self):
        self.build(output="kiln")
        self.record("./kiln")
        self.profconv("perf.data", "-o", "cpu.pb.gz")
        theirs = self.run_command("go", "tool", "pprof", "-unit=us", "-list", "Fire|main", "cpu.pb.gz").stdout.decode()
        ours = self.run_command(PROFCONV, "top", "perf.data", "--source", "^(Fire|main)$",
                                "--width=200").stdout.decode()
        rows = re.findall(r"(?m)^ *(0|[\d.]+) ?([mu]?s)? +\S+% +([\d.]+) ([mu]?s) +\S+% +(\d+)  (.*)", ours)
        self.assertGreaterEqual(len(rows), 2)
        size = {"": 0, "us": 1, "ms": 1e3, "s": 1e6}
        for own, own_unit, total, total_unit, line, text in rows:
            self.assertEqual(text, KILN.splitlines()[int(line) - 1])
            flat, cumulative = re.search(rf"(?m)^ *(\.|\d+)\w* +(\d+)us +{line}:{re.escape(text)}$", theirs).groups()
            for amount, expected in (float(own) * size[own_unit], flat), (float(total) * size[total_unit], cumulative):
                expected = int(expected.replace(".", "0"))
                self.assertAlmostEqual(amount, expected, delta=expected / 100)
