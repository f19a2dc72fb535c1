"""Two jobs on large recordings: a Chrome trace, and a file of the Flight Recorder beside `jfr print`."""

import json
import random
import subprocess
from pathlib import Path
from typing import Callable, Iterator

from jobs import Bench, Row, _beside, _cost, _size
from measure import Command, Cost, check_equal, measure, output_of, total_in
from workloads import MB

TASK_MICROSECONDS = 1000


def write_trace(path: Path, size: int) -> None:
    """Tasks on eight threads, each a tree of X events, written as clang does: when they end."""
    chance = random.Random(1)

    def events(name: int, start: int, length: int, depth: int) -> Iterator[tuple[int, int, int]]:
        parts = chance.randint(1, 3) if depth < 5 else 0
        for part in range(parts):
            share = length // parts
            yield from events((name * 7 + chance.randrange(4)) % 2000, start + part * share + 1, share - 2, depth + 1)
        yield name, start, length

    shapes = [list(events(chance.randrange(10), 0, TASK_MICROSECONDS, 0)) for _ in range(500)]
    with path.open("w") as out:
        out.write('{"traceEvents":[\n')
        tasks = 0
        while out.tell() < size:
            tasks += 1
            out.writelines(
                f'{{"pid":4100,"tid":{4100 + tasks % 8},"ph":"X","cat":"work","name":"Stage{name}::Run",'
                f'"ts":{tasks * TASK_MICROSECONDS + start},"dur":{length},"args":{{"n":{tasks}}}}},\n'
                for name, start, length in chance.choice(shapes))
        out.write(f'{{}}],"tasks":{tasks}}}')


def record_flight(path: Path, size: int) -> None:
    """Allocations from many stacks, for a recording of about this size."""
    program = Path(__file__).parent / "programs/Churn.java"
    subprocess.run(["java", "-XX:-UseTLAB", "-XX:+UseG1GC", program, path, str(size)], check=True)


def _speed(path: Path, cost: Cost, counting: Cost) -> str:
    return f"{path.stat().st_size / MB / cost.seconds:,.0f} MB/s, {cost.seconds / counting.seconds:.1f} times the time"


def trace(bench: Bench) -> Iterator[Row]:
    path = bench.workloads._kept("trace.json", lambda path: write_trace(path, 500 * MB))
    tasks = int(output_of(["tail", "-c", "30", path]).rpartition(b":")[2].rstrip(b"}"))
    ours = bench.convert("pprof", path)
    check_equal("trace", tasks * TASK_MICROSECONDS * 1000, total_in(bench.profconv, output_of(ours)))
    cost, counting = measure([ours, ["wc", "-l", path]], bench.runs)
    yield (f"Chrome trace to pprof, {_size(path)}", _cost(cost), f"wc -l: {counting.seconds * 1000:.0f} ms",
           _speed(path, cost, counting))


def jfr(bench: Bench) -> Iterator[Row]:
    path = bench.workloads._kept("flight.jfr", lambda path: record_flight(path, 200 * MB))
    ours = bench.convert("pprof", path)
    # jfr parses the whole file, but prints only the few CPU samples, which is the least it can do.
    theirs: Command = ["jfr", "print", "--json", "--events", "jdk.ExecutionSample", path]
    samples = len(json.loads(output_of(theirs))["recording"]["events"])
    check_equal("jfr", samples, total_in(bench.profconv, output_of(ours)))
    cost, printing, counting = measure([ours, theirs, ["wc", "-l", path]], bench.runs)
    yield (f"JFR to pprof, {_size(path)}", _cost(cost), f"wc -l: {counting.seconds * 1000:.0f} ms",
           _speed(path, cost, counting))
    yield _beside("", cost, "jfr print", printing)


JOBS: dict[str, Callable[[Bench], Iterator[Row]]] = {job.__name__: job for job in (trace, jfr)}
