"""Times of samples, time off the CPU, samples as data, and cutting a profile down."""

import csv
import io
import json
import subprocess
from collections import Counter

from support import CORPUS, ProgramTest, read_folded, read_perf_script

BAKERY = CORPUS / "perf-script/bakery.txt"


def script(*samples):
    return "".join(f"app 7/{tid} {time}: {period} cycles:\n\t10 {name} (/bin/app)\n\t20 main (/bin/app)\n\n"
                   for tid, time, period, name in samples)


class TimeTest(ProgramTest):
    def rows(self, *arguments, to="samples-csv"):
        return list(csv.DictReader(io.StringIO(self.profconv(*arguments, "--to", to).stdout.decode())))

    def record(self, *options):
        if subprocess.run(["perf", "stat", *options[:2], "true"], capture_output=True).returncode != 0:
            self.skipTest(f"this machine does not offer {options[1]}")
        self.run_command("c++", "-O0", "-g", "-pthread", CORPUS / "programs/tollgate.cc", "-o", "tollgate")
        self.run_command("perf", "record", "-q", "-N", *options, "-o", "perf.data", "./tollgate")

    def check_waits(self):
        totals = {row["function"].rpartition("::")[2]: row for row in self.rows("perf.data", to="csv")}
        self.assertEqual(totals["Nap"]["type"], "offcpu-time")
        # A busy machine can only make the sleep longer, and the other thread come later.
        nap, queue = (int(totals[name]["total"]) / 1e6 for name in ("Nap", "Queue"))
        self.assertTrue(299 < nap < 600 and nap / 2 < queue < nap + 200, (nap, queue))
        self.assertGreater(int(totals["main"]["total"]), 79 * 8e6)

    def test_waits_from_context_switches(self):
        self.record("-e", "context-switches", "-c", "1", "--switch-events", "--call-graph", "dwarf")
        self.check_waits()

    def test_waits_from_the_schedulers_tracepoint(self):
        self.record("-e", "sched:sched_switch", "--switch-events", "--call-graph", "dwarf")
        self.check_waits()

    def test_no_waits_are_made_up_where_their_ends_are_missing(self):
        self.record("-e", "context-switches", "-c", "1", "-g")
        self.assertIn(b"--switch-events", self.profconv("perf.data", "-v").stderr)
        self.assertNotIn("offcpu-time", self.rows("perf.data")[0])

    def test_a_trace_has_samples_at_their_times(self):
        self.write("in.txt", script((7, "10.000000", 100, "early"), (7, "15.000000", 900, "late")))
        events = json.loads(self.profconv("in.txt", "--to", "chrome-trace").stdout)["traceEvents"]
        self.assertEqual([(event["name"], event["ts"]) for event in events if event["ph"] == "X"],
                         [("main", 0), ("early", 0), ("main", 5e6), ("late", 5e6)])

    def test_a_merge_keeps_times(self):
        self.write("a.txt", script((7, "10.000000", 100, "first"), (7, "12.000000", 300, "third")))
        self.write("b.txt", script((8, "11.000001", 200, "second")))
        for to in "ir", "otlp", "otlp-json", "firefox", "chrome-trace", "html":
            self.profconv("a.txt", "b.txt", "--to", to, "-o", to)
            self.assertEqual([(float(row["time"]), row["tid"], row["cycles"], row["function"])
                              for row in self.rows(to)],
                             [(10, "7", "100", "first"), (11.000001, "8", "200", "second"), (12, "7", "300", "third")])

    def test_each_sample_is_a_row(self):
        expected = Counter((comm, tid, period, ";".join(frames)) for comm, tid, period, frames
                           in read_perf_script(BAKERY.read_text()))
        rows = self.rows(BAKERY)
        self.assertEqual(Counter((row["comm"], row["tid"], int(row["cpu-clock"]), row["stack"]) for row in rows),
                         expected)
        self.assertEqual(list(rows[0])[-5:], ["function", "file", "line", "binary", "stack"])

    def test_names_in_rows_stay_text(self):
        [row] = self.rows(self.write("in.folded", '=cmd();+a,"b" 3\n'), "--label", "time=@x")
        self.assertEqual((row["function"], row["stack"], row["time_label"], row["time"]),
                         ('\'+a,"b"', '\'=cmd();+a,"b"', "'@x", ""))

    def test_the_functions_csv_ends_with_file_and_binary(self):
        self.write("in.txt", "app 7 1.000000: 5 cycles:\n\t10 work (/bin/app)\n  work.c:12\n\n")
        self.assertEqual(list(self.rows("in.txt", to="csv")[0].items())[-2:], [("file", "work.c"), ("binary",
                                                                                                    "/bin/app")])

    def test_every_writer_can_cut_small_calls(self):
        self.write("in.folded", "main;big 90\nmain;big;small;deeper 4\nmain;a 3\nmain;b;c 2\nother 1\n")
        for to in "folded pprof speedscope firefox chrome-trace flamegraph otlp html ir perf-script".split():
            self.profconv("in.folded", "--percent-limit", "5", "--to", to, "-o", to)
            self.assertEqual(read_folded(self.profconv(to, "--group-by", "none").stdout), {
                ("main", "big"): 90, ("main", "big", "[not shown]"): 4, ("main",
                                                                         "[not shown]"): 5, ("[not shown]",): 1})

    def test_an_output_too_large_for_its_viewer_is_pointed_out(self):
        for names, warnings in (100, 0), (110_000, 1):
            folded = "".join(f"main;{'f' * 1000}{n} 1\n" for n in range(names)).encode()
            said = self.profconv("--to", "speedscope", "-o", f"{names}.json", input=folded).stderr
            self.assertEqual(said.count(b"its viewer may fail above 100 MiB"), warnings)
