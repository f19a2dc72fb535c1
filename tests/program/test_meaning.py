"""What functions, weights and times mean, across readers, merges and outputs."""

import csv
import io
import json
import pstats
import re
import sys

from support import CORPUS, ProgramTest, read_folded

OVERLOADS = """
volatile unsigned sink;
#define SPIN(n, k) { unsigned h = sink; for (int i = 0; i < n; i++) h = h * k + (h >> 3); sink = h; }
#define APART __attribute__((noinline))
APART void Encode(int) { SPIN(40000000, 31) }
APART void Encode(const char*) { SPIN(120000000, 33) }
APART void Load() { [] { SPIN(40000000, 35) }(); }
APART void Save() { [] { SPIN(80000000, 37) }(); }
int main() { Encode(1); Encode(""); Load(); Save(); }
"""


def stackprof(mode, interval, samples):
    return json.dumps({"mode": mode, "interval": interval, "samples": samples, "raw": [1, 1, samples],
                       "frames": {"1": {"name": "work", "samples": samples}}})


def record(event, period, name, time=1):
    return f"app 7 {time}.000001: {period} {event}:\n\t10 {name} (/bin/app)\n\t20 main (/bin/app)\n\n"


class MeaningTest(ProgramTest):
    def rows(self, *arguments):
        text = self.profconv(*arguments, "--to", "csv").stdout.decode()
        return {row["function"]: row for row in csv.DictReader(io.StringIO(text))}

    def test_rows_are_those_of_pstats(self):
        self.run_command(sys.executable, "-m", "cProfile", "-o", "run.prof", "-m", "pydoc", "asyncio")
        expected = pstats.Stats(str(self.folder / "run.prof")).stats
        found = [(re.sub(r" \([^()]*\)$", "", name.lstrip("'")), int(row["self"]))
                 for name, row in self.rows("run.prof").items() if row["self"] != "0"]
        self.assertEqual(sorted(found), sorted((key[2], round(own * 1e9)) for key, (_, _, own, _, _) in expected.items()
                                               if round(own * 1e9) > 0))

    def test_overloads_and_lambdas_are_apart(self):
        self.write("a.cc", OVERLOADS)
        self.run_command("c++", "-O2", "-g", "a.cc", "-o", "a")
        self.run_command("perf", "record", "-qN", "-e", "cpu-clock:u", "-F499", "--call-graph", "dwarf,1024",
                         "-o", "perf.data", "./a")
        report = self.run_command("perf", "report", "-i", "perf.data", "--stdio", "--no-children", "--no-inline",
                                  "--no-demangle", "-g", "none", "-F", "period,sym").stdout.decode()
        periods = {symbol: period for period, symbol in re.findall(r"(\d+) +\[\.\] (\w+)", report)}
        rows = self.rows("perf.data")
        for name, symbol in [("Encode (int)", "_Z6Encodei"), ("Encode (char const*)", "_Z6EncodePKc"),
                             ("operator() (a.cc:7)", "_Z4Loadv"), ("operator() (a.cc:8)", "_Z4Savev")]:
            self.assertAlmostEqual(int(rows[name]["self"]), int(periods[symbol]), delta=2.1e6, msg=name)

    def test_counts_at_different_intervals_are_added_as_time(self):
        self.write("a.json", stackprof("cpu", 1000, 10))
        self.write("b.json", stackprof("cpu", 5000, 10))
        self.write("c.folded", "work 3\n")
        for inputs, weight, unit in [(["a.json", "a.json"], "20", "count"),
                                     (["a.json", "b.json"], "60000000", "nanoseconds"),
                                     (["a.json", "c.folded", "--rate", "100"], "40000000", "nanoseconds")]:
            row = self.rows(*inputs)["work"]
            self.assertEqual((row["self"], row["unit"]), (weight, unit))
        self.assertIn(b"--rate HZ", self.profconv("a.json", "b.json", "c.folded", status=1).stderr)

    def test_allocations_are_not_added_to_cpu_samples(self):
        self.write("a.json", stackprof("cpu", 1000, 10))
        self.write("b.json", stackprof("object", 1, 10))
        self.assertIn(b"measures memory", self.profconv("a.json", "b.json", status=1).stderr)

    def test_cpu_time_merges_without_flags_and_without_idle_time(self):
        self.write("perf.txt", record("cpu-clock", 5000, "native"))
        nodes = [{"id": n + 1, "callFrame": {"functionName": name}} for n, name in enumerate(["(idle)", "script"])]
        self.write("v8.cpuprofile", json.dumps({"nodes": nodes, "startTime": 0, "endTime": 10, "samples": [1, 2],
                                                "timeDeltas": [0, 7]}))
        self.write("spy.json", json.dumps({
            "exporter": "py-spy@0.4.0", "shared": {"frames": [{"name": "python"}]},
            "profiles": [{"type": "sampled", "unit": "seconds", "samples": [[0]], "weights": [0.01]}]}))
        self.assertEqual(read_folded(self.profconv("perf.txt", "v8.cpuprofile", "spy.json").stdout),
                         {("app", "main", "native"): 5000, ("script",): 3000, ("python",): 10_000_000})

    def test_a_hybrid_event_is_the_sum_of_its_parts(self):
        self.write("in", record("cpu_atom/cycles/P", 3, "f") + record("cpu_core/cycles/P", 500, "f"))
        info = json.loads(self.profconv("info", "in", "--json").stdout)
        self.assertEqual({kind["name"]: kind["total"] for kind in info["sample_types"]},
                         {"samples": 2, "cpu_atom/cycles/P": 3, "cpu_core/cycles/P": 500, "cycles:P": 503})
        self.assertEqual(self.profconv("in").stdout, b"app;main;f 503\n")

    def test_a_program_may_have_another_name_on_each_side(self):
        self.write("a", record("cycles", 5, "f"))
        self.write("b", record("cycles", 5, "f").replace("/bin/app", "/bin/app-new"))
        self.assertEqual(set(self.rows("diff", "a", "b")), {"f", "main"})

    def test_a_merge_keeps_times_if_its_output_does(self):
        self.write("a", record("cycles", 1, "first", 1) + record("cycles", 1, "third", 3))
        self.write("b", record("cycles", 1, "second", 2))
        text = self.profconv("b", "a", "--to", "perf-script").stdout.decode()
        self.assertEqual(re.findall(r"(\d)\.000001.*\n\s*\w+ (\w+)", text),
                         [("1", "first"), ("2", "second"), ("3", "third")])

    def test_caveats_survive_every_output_that_is_shared(self):
        self.write("cut.txt", record("cycles", 5, "f") * 20 + record("cycles", 5, "f")[:35])
        for name in ["pprof", "flamegraph", "speedscope", "firefox", "chrome-trace", "ir", "callgrind", "perf-report",
                     "perf-script"]:
            with self.subTest(name):
                self.profconv("cut.txt", "--to", name, "-o", "out")
                self.assertIn(b"cut short", self.profconv("top", "out").stdout)
        self.profconv(next((CORPUS / "pstats").iterdir()), "-o", "out.pb.gz")
        self.assertIn("estimated", self.pprof("-comments", "out.pb.gz"))
        self.assertIn(b"(estimated)", self.profconv("top", "out.pb.gz").stdout)

    def test_json_integers_have_no_limit(self):
        text = stackprof("cpu", 1000, 10).replace('"name"', '"id": 123456789012345678901234567890, "name"')
        self.assertEqual(self.profconv(input=text.encode()).stdout, b"work 10\n")

    def test_stacks_without_callers_get_the_cure(self):
        broken = "app 7 1.000001: 1 cycles:\n\t10 f (/bin/app)\n\t1 [unknown] ([unknown])\n\n"
        self.assertIn(b"--call-graph dwarf [broken-stacks]", self.profconv(input=broken.encode() * 50).stderr)
        self.assertNotIn(b"warning", self.profconv(input=record("cycles", 1, "f").encode() * 50).stderr)


class RatesTest(ProgramTest):
    def test_flight_recordings_at_two_rates_are_added_as_time(self):
        self.write("App.java", "public class App { static volatile long sum; public static void main(String[] a) {"
                               " for (long t = System.nanoTime(); System.nanoTime() - t < 5e8;)"
                               " sum += Long.toString(sum).length(); } }")
        expected = 0
        for settings, milliseconds in ("default", 20), ("profile", 10):
            self.run_command("java", f"-XX:StartFlightRecording=settings={settings},filename={settings}.jfr",
                             "App.java")
            summary = self.run_command("jfr", "summary", f"{settings}.jfr").stdout.decode()
            expected += int(summary.split("jdk.ExecutionSample")[1].split()[0]) * milliseconds * 10**6
        self.assertEqual(sum(read_folded(self.profconv("default.jfr", "profile.jfr").stdout).values()), expected)
        self.write("joined.jfr", b"".join((self.folder / name).read_bytes() for name in ("default.jfr", "profile.jfr")))
        self.assertEqual(sum(read_folded(self.profconv("joined.jfr").stdout).values()), expected)
