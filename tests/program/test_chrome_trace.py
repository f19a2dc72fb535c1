"""Real traces, against the figures that their producers put into them."""

import gzip
import json
from collections import Counter

from support import CORPUS, ProgramTest, read_folded

TRACES = CORPUS / "chrome-trace"


class ChromeTraceTest(ProgramTest):
    def stacks(self, name, *options):
        return read_folded(self.profconv(TRACES / name, "--strict", *options).stdout)

    def test_clangs_own_totals(self):
        events = json.loads((TRACES / "clang.json").read_text())["traceEvents"]
        stacks = self.stacks("clang.json")
        for name in "ExecuteCompiler", "Frontend", "Backend":
            total = next(event for event in events if event["name"] == f"Total {name}")
            found = sum(weight for stack, weight in stacks.items() if name in stack) / 1000
            self.assertAlmostEqual(found, total["dur"], delta=total["dur"] / 100, msg=name)
        self.assertEqual({stack[1] for stack in stacks}, {"ExecuteCompiler"})

    def test_cmakes_begins_and_ends(self):
        expected, names, now = Counter(), [], 0
        for event in json.loads(gzip.decompress((TRACES / "cmake.json.gz").read_bytes())):
            if names:
                expected[tuple(names)] += (event["ts"] - now) * 1000
            now = event["ts"]
            names = names + [event["name"]] if event["ph"] == "B" else names[:-1]
        self.assertEqual(self.stacks("cmake.json.gz"), +expected)

    def test_the_samples_of_devtools(self):
        events = json.loads(gzip.decompress((TRACES / "devtools.json.gz").read_bytes()))["traceEvents"]
        pieces = [event["args"]["data"].get("cpuProfile", {}) for event in events if event["name"] == "ProfileChunk"]
        names = {node["id"]: node["callFrame"]["functionName"] for piece in pieces for node in piece.get("nodes", [])}
        counts = Counter(names[node] for piece in pieces for node in piece.get("samples", []))
        stacks = self.stacks("devtools.json.gz", "--sample-type", "samples")
        self.assertEqual(sum(stacks.values()), sum(counts.values()))
        self.assertGreater(counts["swell"], 0)
        self.assertEqual(sum(weight for stack, weight in stacks.items() if stack[-1] == "swell"), counts["swell"])
