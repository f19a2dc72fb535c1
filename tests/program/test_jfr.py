"""Recordings of the Flight Recorder, against what the JDK's own `jfr print` finds in them."""

import gzip
import json
import re
from collections import Counter, defaultdict

from support import CORPUS, ProgramTest, read_folded, unqualified

# From an event to its sample types, each with the field that has its weight.
TYPES = {
    "jdk.ExecutionSample": {"samples": None},
    "jdk.CPUTimeSample": {"cpu_samples": None, "cpu": "samplingPeriod"},
    "jdk.ObjectAllocationSample": {"alloc_space": "weight"},
    "jdk.ObjectAllocationInNewTLAB": {"tlab_space": "tlabSize"},
    "jdk.ObjectAllocationOutsideTLAB": {"tlab_space": "allocationSize"},
    "jdk.JavaMonitorEnter": {"contentions": None, "delay": "duration"},
    "jdk.ThreadPark": {"park": "duration"},
}


def weight_of(value):
    return round(float(re.fullmatch(r"PT([\d.]+)S", value)[1]) * 1e9) if isinstance(value, str) else value


def stack_of(event):
    """The thread, then the frames from the root."""
    trace = event["stackTrace"] or {"frames": [], "truncated": False}
    methods = [frame["method"] for frame in reversed(trace["frames"])]
    names = [f"{method['type']['name'].replace('/', '.')}.{method['name']}" for method in methods]
    thread = event.get("sampledThread") or event["eventThread"]
    return (thread["javaName"], *["[not shown]"] * trace["truncated"], *names)


class JfrTest(ProgramTest):
    def check(self, recording):
        printed = self.run_command("jfr", "print", "--json", "--stack-depth", "999", "--events", ",".join(TYPES),
                                   recording).stdout
        weights, events = defaultdict(Counter), defaultdict(Counter)
        for event in json.loads(printed)["recording"]["events"]:
            for name, field in TYPES[event["type"]].items():
                weights[name][stack_of(event["values"])] += weight_of(event["values"][field]) if field else 1
                events[name][stack_of(event["values"])] += 1
        self.assertGreater(len(weights), 1)
        for name, expected in weights.items():
            found = read_folded(unqualified(self.profconv(recording, "--strict", "--sample-type", name).stdout))
            self.assertEqual(set(found), set(+expected), name)
            for stack in found:
                # Each duration is rounded from ticks to nanoseconds.
                slack = events[name][stack] if name in ("delay", "park", "cpu") else 0
                self.assertAlmostEqual(found[stack], expected[stack], delta=slack, msg=(name, stack))

    def test_the_corpus(self):
        for packed in sorted((CORPUS / "jfr").glob("*.gz")):
            with self.subTest(packed.name):
                self.check(self.write(packed.stem, gzip.decompress(packed.read_bytes())))
