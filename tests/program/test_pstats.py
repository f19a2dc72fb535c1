"""Files of cProfile and profile, against Python's own pstats module."""

import pstats
import sys
from collections import Counter

from support import CORPUS, ProgramTest, read_folded


class PstatsTest(ProgramTest):
    def check(self, path):
        calls, own, cumulative = Counter(), Counter(), Counter()
        for (_, _, name), (_, count, own_time, total_time, _) in pstats.Stats(str(path)).stats.items():
            calls[name] += count
            own[name] += round(own_time * 1e9)
            cumulative[name] += total_time * 1e9
        for sample_type, expected in ("calls", calls), ("time", own):
            stacks = read_folded(self.profconv(path, "--strict", "--sample-type", sample_type).stdout)
            leaves = Counter()
            for stack, weight in stacks.items():
                leaves[stack[-1]] += weight
            self.assertEqual(leaves, +expected)
        for name in "main", "weave", "dye", "spin":
            found = sum(weight for stack, weight in stacks.items() if name in stack)
            self.assertAlmostEqual(found, cumulative[name], delta=cumulative["main"] / 100, msg=name)

    def test_the_corpus(self):
        # Python 3 would read the names in a file of Python 2 as bytes.
        for name in "python3.7.prof", "python3.13.prof":
            with self.subTest(name):
                self.check(CORPUS / "pstats" / name)

    def test_the_profile_module_which_does_not_time_each_caller(self):
        self.check(CORPUS / "pstats/profile-module.prof")

    def test_a_run_of_this_python(self):
        self.run_command(sys.executable, "-B", CORPUS / "programs/loom.py", "cProfile", "run.prof")
        self.check(self.folder / "run.prof")

    def test_a_file_of_python_2_has_the_programs_calls(self):
        stacks = read_folded(self.profconv(CORPUS / "pstats/python2.7.prof", "--sample-type", "calls").stdout)
        self.assertEqual(sum(calls for stack, calls in stacks.items() if stack[-1] == "spin"), 20 + 1 + 10)
