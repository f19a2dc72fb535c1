"""callgrind files, against valgrind's own callgrind_annotate."""

import csv
import io
import re
from collections import Counter

from support import CORPUS, ProgramTest, read_folded, unqualified

LEAKY = CORPUS / "callgrind" / "leaky.out"


class CallgrindTest(ProgramTest):
    def annotated(self, path, event, *options):
        """From each function to its cost, over all the files that its lines are in."""
        text = self.run_command(
            "callgrind_annotate", "--threshold=100", "--auto=no", f"--show={event}", f"--sort={event}", *options, path
        ).stdout.decode()
        costs = Counter()
        for cost, name in re.findall(r"(?m)^ *([\d,]+) \( ?[\d.]+%\) +\S+?:(.*?)(?: \[[/?][^]]*\])?$", text):
            costs[name] += int(cost.replace(",", ""))
        self.assertTrue(costs)
        return costs

    def own_costs(self, path, event):
        costs = Counter()
        for stack, weight in read_folded(unqualified(self.profconv(path, "--sample-type", event).stdout)).items():
            costs[stack[-1]] += weight
        return costs

    def test_own_costs_are_exact(self):
        for event in ["Ir", "Dw", "D1mw"]:
            self.assertEqual(self.own_costs(LEAKY, event), self.annotated(LEAKY, event))

    def test_a_whole_run(self):
        self.run_command("c++", "-O0", CORPUS / "programs" / "leaky.cc", "-o", "leaky")
        self.run_command("valgrind", "--tool=callgrind", "--callgrind-out-file=out", "./leaky")
        self.assertEqual(self.own_costs("out", "Ir"), self.annotated("out", "Ir"))

    def test_estimated_stacks_give_the_costs_with_callees(self):
        stacks = read_folded(self.profconv(LEAKY).stdout)
        expected = self.annotated(LEAKY, "Ir", "--inclusive=yes")
        found = sum(weight for stack, weight in stacks.items() if "operator new(unsigned long)" in stack)
        self.assertAlmostEqual(found, expected["operator new(unsigned long)"], delta=len(stacks))

    def test_a_table_has_the_costs_with_callees(self):
        expected = self.annotated(LEAKY, "Ir", "--inclusive=yes")
        rows = csv.DictReader(io.StringIO(self.profconv(LEAKY, "--to", "csv").stdout.decode()))
        totals = {row["function"]: int(row["total"]) for row in rows}
        for name in "operator new(unsigned long)", "main":
            self.assertEqual(totals[name], expected[name])

    def test_written_costs_are_those_of_the_stacks(self):
        folded = "main;a;b;a;c 8\nmain;a;a 4\nmain;(1) odd name 16\nc;d 2\nc 1\n"
        self.profconv(self.write("in.folded", folded), "-o", "out.callgrind")
        own, inclusive = Counter(), Counter()
        for stack, weight in read_folded(folded).items():
            own[stack[-1]] += weight
            inclusive.update(dict.fromkeys(stack, weight))
        self.assertEqual(self.annotated("out.callgrind", "samples"), own)
        found = self.annotated("out.callgrind", "samples", "--inclusive=yes")
        del found["[root]"]
        self.assertEqual(found, inclusive)

    def test_a_written_profile_agrees_with_pprof(self):
        source = CORPUS / "pprof" / "go-cpu.pb.gz"
        self.profconv(source, "-o", "out.callgrind")
        self.assertEqual(self.run_command("callgrind_annotate", "--auto=no", "out.callgrind").stderr, b"")
        top = self.pprof_top(source)
        self.assertEqual(self.annotated("out.callgrind", "cpu"), {name: own for name, (own, _) in top.items() if own})
        self.assertEqual(
            self.annotated("out.callgrind", "cpu", "--inclusive=yes"), {name: total for name, (_, total) in top.items()}
        )

    def test_the_file_that_pprof_writes(self):
        source = CORPUS / "pprof" / "go-cpu.pb.gz"
        self.write("out", self.pprof("-callgrind", "-sample_index=samples", source))
        expected = self.own_costs(source, "samples")
        self.assertEqual(self.own_costs("out", "samples(count)"), expected)

    def test_the_table_of_callgrind_annotate_has_the_costs_of_the_file(self):
        for options in [[], ["--tree=both"], ["--show-percs=no"], ["--auto=yes"]]:
            self.write("table", self.run_command("callgrind_annotate", "--threshold=100", *options, LEAKY).stdout)
            self.assertEqual(self.own_costs("table", "Ir"), self.own_costs(LEAKY, "Ir"), options)
