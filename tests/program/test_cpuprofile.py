"""A profile that Node.js records now, against real pprof's reading of the result."""

import json
from collections import Counter

from support import CORPUS, ProgramTest


class CpuprofileTest(ProgramTest):
    def test_a_run_of_node(self):
        self.run_command("node", "--cpu-prof", "--cpu-prof-name=run.cpuprofile", CORPUS / "programs/primes.js")
        run = json.loads((self.folder / "run.cpuprofile").read_text())
        names = {node["id"]: node["callFrame"]["functionName"] for node in run["nodes"]}
        counts = Counter(names[node] for node in run["samples"])
        self.profconv("run.cpuprofile", "--strict", "-o", "run.pb.gz")

        top = self.pprof_top("-sample_index=samples", "run.pb.gz")
        self.assertEqual(sum(flat for flat, _ in top.values()), len(run["samples"]))
        self.assertGreater(counts["fibonacci"], 0)
        self.assertEqual(top["fibonacci"], (counts["fibonacci"], counts["fibonacci"]))
        self.assertGreaterEqual(top["main"][1], counts["fibonacci"] + counts["isPrime"])
        self.assertNotIn("(root)", top)

        deltas = run["timeDeltas"]
        times = [run["startTime"] + sum(deltas[:i + 1]) for i in range(len(deltas))]
        span = max(run["endTime"], *times) - min(times)
        self.assertEqual(sum(flat for flat, _ in self.pprof_top("run.pb.gz").values()), span * 1000)
