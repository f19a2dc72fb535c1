"""callgrind files, against valgrind's own callgrind_annotate."""

import re
from collections import Counter

from support import CORPUS, ProgramTest, read_folded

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
        for stack, weight in read_folded(self.profconv(path, "--sample-type", event).stdout).items():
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
