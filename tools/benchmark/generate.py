"""Makes seeded workloads of any size, for the formats that perf cannot be made to print in bulk."""

import json
import random
from typing import Callable, Iterable, Iterator

Stack = tuple[str, ...]


def stacks(count: int, seed: int = 1) -> list[Stack]:
    """Distinct stacks of about 1,000 bytes, among 20,000 functions. Each branches off an earlier one."""
    choice = random.Random(seed)
    names = [f"service::Module{i % 97}::handle_request_{i:05}" for i in range(20000)]
    found: list[Stack] = [("main",)]
    seen = set(found)
    while len(found) < count:
        trunk = choice.choice(found)[:choice.randint(17, 29)]
        stack = trunk + tuple(choice.choices(names, k=choice.randint(1, 6)))
        if stack not in seen:
            seen.add(stack)
            found.append(stack)
    return found


def folded(some: Iterable[Stack]) -> str:
    """Sorted, as the folding tools write it."""
    return "".join(sorted(f"{';'.join(stack)} {len(stack[-1]) + len(stack)}\n" for stack in some))


_PLAIN_LINES = [
    "INFO worker {small}: handled request /api/v1/items/{serial} in {medium} ms, status ok",
    "  compiling module foo_{serial}.cc",
    "[ {small}%] Building CXX object src/CMakeFiles/core.dir/part_{serial}.cc.o",
    "test_case_{serial} (tests.unit.StoreTest) ... ok",
    "src/part_{serial}.cc:{medium}:7: warning: unused variable 'total' [-Wunused-variable]",
    "request took about {medium}",
    "    at com.example.Store.load(Store.java:{medium})",
]
# The shapes of the lines in two kinds of log. Timestamps are removed from each line before it is looked at.
LOGS = {
    "plain": _PLAIN_LINES,
    "with timestamps": ["2026-03-04T10:11:12.{serial:07}Z " + line for line in _PLAIN_LINES],
}
STACKS_AFTER_LOG = b"main;load 3\nmain;save 4\n"


def log(kind: str, count: int) -> bytes:
    choice = random.Random(1)
    lines = (choice.choice(LOGS[kind]).format(serial=i, small=choice.randrange(10, 99), medium=choice.randrange(999))
             for i in range(count))
    return "\n".join(lines).encode() + b"\n$ cat stacks\n" + STACKS_AFTER_LOG


def _callgrind(count: int) -> Iterator[str]:
    yield "# callgrind format\nevents: Ir\n"
    costs = [10] * count
    for i in reversed(range(count)):
        yield f"fn=f{i}\n1 10\n"
        for callee in range(2 * i + 1, min(2 * i + 3, count)):
            costs[i] += costs[callee]
            yield f"cfn=f{callee}\ncalls=1 1\n2 {costs[callee]}\n"


def _lsan(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"Direct leak of {i + 1} byte(s) in 1 object(s) allocated from:\n"
        yield from (f"    #{depth} 0x{i >> depth:x} in f{i >> depth} /src/f.cc:{depth + 1}\n" for depth in range(6))
        yield "\n"


def _annotate(count: int) -> Iterator[str]:
    for i in range(count):
        yield " Percent |\tSource code & Disassembly of t for cycles (40 samples, percent: local period)\n"
        yield f"         : 5    {i * 64:016x} <f{i}>:\n"
        yield from (f"   25.00 :   {i * 64 + at:x}:   cmp    %rax,%rdx\n" for at in range(4))


def _stat(count: int) -> Iterator[str]:
    for i in range(count):
        yield from (f"{i + 1}.000000000,{i + 7},,{event},1000,100.00,,\n" for event in ("cycles", "instructions"))


def _kvm_stat(count: int) -> Iterator[str]:
    yield "Analyze events for all VMs, all VCPUs:\n\n MMIO Access  Samples  Samples%  Time%  Avg time\n\n"
    yield from (f"  0x{i:x}:W  40  0.00%  0.00%  4.50us ( +-   3.20% )\n" for i in range(count))


def _cpuprofile(count: int) -> Iterator[str]:
    nodes = [
        {"id": i, "callFrame": {"functionName": f"f{i}"}, "children": [c for c in (2 * i, 2 * i + 1) if c <= count]}
        for i in range(1, count + 1)
    ]
    samples = list(range(1, count + 1))
    yield json.dumps({"nodes": nodes, "startTime": 0, "endTime": count, "samples": samples, "timeDeltas": [1] * count})


# For each format that profconv does not write, a text with so many records.
TEXTS: dict[str, Callable[[int], Iterator[str]]] = {
    "callgrind": _callgrind,
    "lsan": _lsan,
    "perf-annotate": _annotate,
    "perf-stat": _stat,
    "perf-kvm-stat": _kvm_stat,
    "cpuprofile": _cpuprofile,
}
