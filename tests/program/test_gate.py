"""profconv diff on folders of runs, and --fail-above. judge_test.cc has the gate's error rates."""

import csv
import io
import os
import random
import re
from pathlib import Path

from support import PROFCONV, ROOT, ProgramTest, read_folded
from test_flamegraph import boxes_of

WEIGHTS = {"parse": 10000, "emit": 30000, "wait": 59500, "tiny": 500}

# Stands in for perf: `record` runs the benchmark, which prints its own profile.
PERF = """#!/bin/bash
while [[ $1 != -- ]]; do [[ $1 == -o ]] && out=$2; shift; done
"${@:2}" > "$out"
"""


def run_text(chance, **growth):
    return "".join(f"main;{name} {round(weight * growth.get(name, 1) * chance.gauss(1, 0.03))}\n"
                   for name, weight in WEIGHTS.items())


class GateTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.chance = random.Random(1)
        self.record("before")
        self.record("again")
        self.record("after", parse=1.3, emit=0.7, tiny=1.6)

    def record(self, folder, runs=5, **growth):
        for run in range(runs):
            self.write(f"{folder}/{run}.folded", run_text(self.chance, **growth))

    def mean(self, folder, name):
        weights = [read_folded(path.read_text())["main", name] for path in (self.folder / folder).iterdir()]
        return sum(weights) / len(weights)

    def rows(self, *arguments, **options):
        text = self.profconv("diff", *arguments, "--to", "csv", **options).stdout.decode()
        return {row["function"]: row for row in csv.DictReader(io.StringIO(text))}

    def test_a_regression_exits_with_3_and_is_written(self):
        done = self.profconv("diff", "before", "after", "--fail-above", "10%", "-o", "comment.md", "-q", status=3)
        self.assertRegex(done.stderr.decode(), r"^profconv: regression in parse: .*\n$")
        comment = (self.folder / "comment.md").read_text()
        self.assertTrue(comment.startswith("Failed: parse grew: "))
        change = 100 * (self.mean("after", "parse") / self.mean("before", "parse") - 1)
        self.assertRegex(comment, rf"\| \+{change:.1f}% \| ±[\d.]+% \| regression \| `parse` \|")

    def test_what_passes(self):
        for sides, flags in [(["before", "again"], ["0"]), (["before", "after"], ["50%"]),
                             (["before", "after"], ["10", "--min-share", "20%"]),
                             (["before", "after"], ["10%", "--ignore", "parse"])]:
            with self.subTest(flags):
                done = self.profconv("diff", *sides, "--fail-above", *flags)
                self.assertEqual((done.stdout[:7], done.stderr), (b"Passed:", b""))

    def test_csv_has_the_means_of_the_runs(self):
        self.record("three", runs=3, parse=1.5, emit=0.5, tiny=1.5)
        rows = self.rows("before", "three")
        for name in WEIGHTS:
            row = rows[name]
            self.assertAlmostEqual(float(row["before"]), self.mean("before", name), places=2)
            self.assertAlmostEqual(float(row["after"]), self.mean("three", name), places=2)
        self.assertEqual({name: row["verdict"] for name, row in rows.items()},
                         {"parse": "grew", "emit": "shrank", "wait": "", "tiny": "", "main": ""})
        self.assertEqual(self.rows("before", "three", "--min-share", 0)["tiny"]["verdict"], "grew")
        for line in self.profconv("diff", "before", "three").stdout.decode().splitlines():
            stack, before, after = line.split()
            self.assertAlmostEqual(int(before), self.mean("before", stack[5:]), delta=1)
            self.assertAlmostEqual(int(after), self.mean("three", stack[5:]), delta=1)

    def test_a_run_that_is_cut_short_is_an_error(self):
        record = "app 7 1.000001: 1000 cpu-clock:\n\t10 f (/bin/app)\n\t20 main (/bin/app)\n\n"
        self.write("whole.txt", record * 30)
        self.write("cut.txt", record * 20 + record[:40])
        done = self.profconv("diff", "whole.txt", "cut.txt", "--fail-above", "10%", status=1)
        self.assertIn(b"cut.txt: this run is cut short", done.stderr)
        self.assertIn(b"cut short", self.profconv("diff", "whole.txt", "cut.txt", "--to", "markdown").stdout)

    def test_many_runs_are_averaged_in_batches(self):
        for run in range(31):
            self.write(f"old/{run}.folded", f"main;Encode;a {100 + run}\nmain;Encode;b 100\n")
        for run in range(50):
            self.write(f"new/{run}.folded", f"main;Encode;a {100 + run}\nmain;Encode;b 200\n")
        rows = self.rows("old", "new", "--sort", "total")
        self.assertEqual([rows["Encode"][key] for key in ("total_before", "total_after", "total_verdict")],
                         ["215", "324.5", "grew"])

    def test_a_new_function_fails(self):
        for run in range(5):
            self.write(f"new/{run}.folded", run_text(self.chance) + f"main;retry {5000 + 100 * run}\n")
        table = self.profconv("diff", "before", "new", "--fail-above", "1000%", status=3).stdout.decode()
        self.assertRegex(table, r" 0 +5200 +\+5200 +new +±\d+ +regression +retry\n")

    def test_normalize_takes_out_a_slower_machine(self):
        self.record("slow", **dict.fromkeys(WEIGHTS, 1.5))
        self.profconv("diff", "before", "slow", "--fail-above", "10%", status=3)
        self.profconv("diff", "before", "slow", "--fail-above", "10%", "--normalize")
        self.profconv("diff", "slow", "after", "--fail-above", "10%", "--normalize", status=3)

    def test_one_run_a_side_goes_by_counts_and_warns(self):
        def script(count):
            return "app 7 1.000001: 1000000 cpu-clock: \n\t10 f (/bin/app)\n\n" * count

        for before, after, status in [(script(10), script(15), 0), (script(400), script(600), 3),
                                      ("main;f 10\n", "main;f 15\n", 0), ("main;f 400\n", "main;f 600\n", 3)]:
            done = self.profconv("diff", self.write("a", before), self.write("b", after), "--fail-above", "10%",
                                 status=status)
            self.assertIn(b"warning: one run a side", done.stderr)

    def test_periods_in_folded_stacks_are_not_taken_for_counts(self):
        for name, first in [("a", 10), ("b", 15)]:
            self.write(name, "".join(f"main;f{n} {1001001 * (n or first)}\n" for n in range(12)))
        self.profconv("diff", "a", "b", "--fail-above", "10%")

    def test_unknown_noise_is_said(self):
        self.write("a", "main;f 100\n")
        self.write("b", "main;f 115\n")
        done = self.profconv("diff", "a", "b", "--type-unit", "bytes", "--fail-above", "10%", status=3)
        self.assertIn(b"warning: the noise is unknown", done.stderr)
        self.assertEqual(self.rows("a", "b", "--type-unit", "bytes")["f"]["noise_percent"], "")
        self.assertIn(b"\nf,100,115,15,,", self.profconv("--to", "csv", input=b"main;f 100 115\nmain;g 1 1\n").stdout)

    def test_only_changes_beyond_the_noise_have_a_colour(self):
        def colours(after):
            boxes = boxes_of(self.profconv("diff", "before", after, "--to", "svg").stdout)
            return {path[-1]: "red" if box["colour"][0] > box["colour"][2] else "blue"
                    for path, box in boxes.items() if len(set(box["colour"])) > 1}

        self.assertEqual(colours("again"), {})
        self.assertEqual(colours("after"), {"parse": "red", "emit": "blue"})

    def test_a_run_that_cannot_be_read_is_no_pass(self):
        self.write("again/README", "Five runs.\n")
        self.profconv("diff", "before", "again", "--fail-above", "10%", "-o", "comment.md", status=1)
        self.assertFalse((self.folder / "comment.md").exists())
        self.profconv("diff", "before", "again", "--fail-above", "10%", "--exclude", "README")
        for value in ["much", "-1", "nan"]:
            self.profconv("diff", "before", "after", "--fail-above", value, status=2)

    def test_the_recipe_for_a_ci_job(self):
        recipe = re.search(r"(?s)## A CI job.*?```sh\n(.*?)```", (ROOT / "docs/regressions.md").read_text())[1]
        self.write("bin/perf", PERF).chmod(0o755)
        path = f"{self.folder}/bin:{Path(PROFCONV).parent}:{os.environ['PATH']}"
        for change, status, finding in [("again", 0, "Passed"), ("after", 3, "Failed")]:
            for build, runs in [("base", "before"), ("head", change)]:
                # Each call prints the next of the runs.
                self.write(f"{build}/next", "0")
                self.write(f"{build}/benchmark", f"#!/bin/bash\nn=$(<{build}/next)\necho $((n + 1)) > {build}/next\n"
                                                 f"cat {runs}/$((n % 5)).folded\n").chmod(0o755)
            self.run_command("bash", "-c", recipe, env={"PATH": path}, status=status)
            self.assertIn(f"\n{finding}: ", (self.folder / "comment.md").read_text())
            self.assertIn(("main", "parse"), boxes_of((self.folder / "diff.svg").read_bytes()))
