"""What is measured. Each job gives rows of the table, and first checks that its commands agree on the total."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator, Optional

import generate
import samply
from measure import Command, Cost, check_equal, folded_total, measure, output_of, total_in
from workloads import MB, Workloads

Row = tuple[str, str, str, str]


@dataclass
class Bench:
    profconv: Path
    inferno: Optional[Path]
    pprof: Optional[Path]
    samply: Optional[Path]
    llvm_symbolizer: Optional[Path]
    workloads: Workloads
    runs: int

    def convert(self, to: str, *inputs: Path) -> Command:
        return [self.profconv, *inputs, "--to", to]


def _cost(cost: Cost) -> str:
    return f"{cost.seconds * 1000:,.{1 if cost.seconds < 0.01 else 0}f} ms, {cost.mebibytes:,.0f} MiB"


def _size(path: Path) -> str:
    return f"{path.stat().st_size / MB:,.0f} MB"


def _beside(job: str, ours: Cost, peer: str, theirs: Cost) -> Row:
    speed, memory = theirs.seconds / ours.seconds, ours.mebibytes / theirs.mebibytes
    return job, _cost(ours), f"{peer}: {_cost(theirs)}", f"{speed:.1f} times as fast, in {memory:.2f} of the memory"


def _script(bench: Bench, name: str, dump: Path, formats: list[str]) -> Iterator[Row]:
    commands = [bench.convert(to, dump) for to in formats]
    folded = output_of(bench.convert("folded", dump))
    totals = [total_in(bench.profconv, output_of(command)) for command in commands]
    commands.append(["wc", "-l", dump])
    if bench.inferno:
        commands.append([bench.inferno, "-n", "2", dump])
        # inferno drops the samples that have no frame.
        frameless = b"\n".join(line for line in folded.splitlines() if b";" not in line)
        totals.append(folded_total(output_of(commands[-1])) + folded_total(frameless))
    check_equal(name, folded_total(folded), *totals)
    costs = measure(commands, bench.runs)
    for to, cost in zip(formats, costs):
        job = f"{name} script to {to}, {_size(dump)}, {len(folded.splitlines()):,} stacks"
        counting = costs[len(formats)].seconds
        yield job, _cost(cost), f"wc -l: {counting * 1000:.0f} ms", f"{cost.seconds / counting:.1f} times the time"
        if bench.inferno and to != "chrome-trace":
            yield _beside("", cost, "inferno", costs[-1])


def varied(bench: Bench) -> Iterator[Row]:
    return _script(bench, "varied", bench.workloads.varied(), ["folded", "pprof", "chrome-trace"])


def repetitive(bench: Bench) -> Iterator[Row]:
    return _script(bench, "repetitive", bench.workloads.repetitive(), ["folded"])


def _perf_data(bench: Bench, name: str, data: Path) -> Iterator[Row]:
    periods = list(map(int, output_of(["perf", "script", "-i", data, "-G", "-F", "period"]).split()))
    with tempfile.TemporaryDirectory(dir=bench.workloads.folder) as out:
        written = Path(out) / "cpu.pb.gz"
        peers: dict[str, Command] = {"perf script --no-inline": ["perf", "script", "--no-inline", "-i", data]}
        if bench.samply:
            peers["samply import"] = samply.importing(bench.samply, data, Path(out))
            peers["samply, naming frames"] = samply.importing_and_naming(bench.samply, data, Path(out))
        ours, *theirs = measure([[bench.profconv, data, "-o", written], *peers.values()], bench.runs)
        check_equal(name, sum(periods), total_in(bench.profconv, written.read_bytes()))
    job = f"perf.data {name} to pprof, {_size(data)}, {len(periods):,} samples"
    for index, (peer, cost) in enumerate(zip(peers, theirs)):
        yield _beside("" if index else job, ours, peer, cost)


def chains(bench: Bench) -> Iterator[Row]:
    return _perf_data(bench, "with frame pointers", bench.workloads.chains())


def dwarf(bench: Bench) -> Iterator[Row]:
    for compiler in "g++", "clang++":
        yield from _perf_data(bench, f"with DWARF stacks of {compiler}", bench.workloads.compilation(compiler))


def _rate(bench: Bench, job: str, text: Path) -> Row:
    cost, counting = measure([bench.convert("pprof", text), ["wc", "-l", text]], bench.runs)
    rate = text.stat().st_size / MB / cost.seconds
    result = f"{rate:,.0f} MB/s, {cost.seconds / counting.seconds:.1f} times the time"
    return f"{job}, {_size(text)}", _cost(cost), f"wc -l: {counting.seconds * 1000:.0f} ms", result


def folded(bench: Bench) -> Iterator[Row]:
    text = bench.workloads.generated("folded", 100_000)
    written = output_of(bench.convert("pprof", text))
    check_equal("folded", folded_total(text.read_bytes()), total_in(bench.profconv, written))
    yield _rate(bench, "folded to pprof, 100,000 stacks", text)


def log(bench: Bench) -> Iterator[Row]:
    for kind in generate.LOGS:
        text = bench.workloads.log(kind)
        check_equal("log", folded_total(generate.STACKS_AFTER_LOG), folded_total(output_of([bench.profconv, text])))
        yield _rate(bench, f"passing over a log, {kind}", text)


def serial(bench: Bench) -> Iterator[Row]:
    """Profiles the main job on one thread, where nothing waits, and adds up the steps that any thread may take."""
    parallel = re.compile(
        rb"BlockParser::Parse|ReadDescriptorAt|isal_|_deflate_|InvokeObject<profconv::Output::WriteInParallel")
    with tempfile.TemporaryDirectory(dir=bench.workloads.folder) as out:
        job = [*bench.convert("pprof", bench.workloads.varied()), "-j1"]
        output_of(["perf", "record", "-F", "3000", "--call-graph", "dwarf,16384", "-m", "32M", "-o", f"{out}/data",
                   "sh", "-c", '"$@" >/dev/null', "sh", *job])
        stacks = output_of([bench.profconv, f"{out}/data"])
    in_turn = b"\n".join(line for line in stacks.splitlines() if not parallel.search(line))
    share = folded_total(in_turn) / folded_total(stacks)
    yield "varied script to pprof", "", "", f"{share:.0%} of the CPU time is serial"


def report(bench: Bench) -> Iterator[Row]:
    text = bench.workloads.report()
    declared = int(text.read_bytes().partition(b"(approx.): ")[2].split(maxsplit=1)[0])
    found = total_in(bench.profconv, output_of(bench.convert("pprof", text)))
    check_equal("report", 1000, round(1000 * found / declared))
    yield _rate(bench, "perf report to pprof", text)


def _beside_pprof(bench: Bench, job: str, inputs: list[Path]) -> Row:
    ours = bench.convert("pprof", *inputs)
    if not bench.pprof:
        return job, _cost(measure([ours], bench.runs)[0]), "", ""
    theirs: Command = [bench.pprof, "-symbolize=none", "-proto", "-output=/dev/stdout", *inputs]
    check_equal(job, *(total_in(bench.profconv, output_of(command)) for command in (ours, theirs)))
    costs = measure([ours, theirs], bench.runs)
    return _beside(job, costs[0], "pprof", costs[1])


def pprof(bench: Bench) -> Iterator[Row]:
    yield _beside_pprof(bench, "pprof to pprof, 500,000 samples", [bench.workloads.generated("pprof", 500_000)])


def merge(bench: Bench) -> Iterator[Row]:
    yield _beside_pprof(bench, "merge 100 pprof files of 10,000 samples", sorted(bench.workloads.shards().iterdir()))


def batch(bench: Bench) -> Iterator[Row]:
    files = bench.workloads.small_files()
    with tempfile.TemporaryDirectory(dir=bench.workloads.folder) as out:
        converting = [*bench.convert("pprof", files), "--out-dir", out]
        cost, copying = measure([converting, ["cp", "-r", files, out]], bench.runs)
        written = sorted(Path(out).glob("*.pb.gz"))
        check_equal("batch", *(folded_total(output_of(bench.convert("folded", *some))) for some in ([files], written)))
    rate = f"{10_000 / cost.seconds:,.0f} files/s"
    yield "10,000 small files to pprof", _cost(cost), f"cp -r: {_cost(copying)}", rate


def start(bench: Bench) -> Iterator[Row]:
    cost, idle = measure([bench.convert("pprof", bench.workloads.generated("folded", 10)), ["true"]], 50 * bench.runs)
    yield "start-up, ten lines to pprof", _cost(cost), f"true: {_cost(idle)}", ""


def scaling(bench: Bench) -> Iterator[Row]:
    def row(name: str, commands: list[Command]) -> Row:
        small, large = measure(commands, bench.runs)
        time, memory = large.seconds / small.seconds, large.mebibytes / small.mebibytes
        ratios = f"{time:.1f} times the time, {memory:.1f} times the memory"
        return f"ten times the input: {name}", _cost(large), f"a tenth: {_cost(small)}", ratios

    dumps = [bench.workloads.repeated(times) for times in (1, 10)]
    yield row("perf-script, repeated", [bench.convert("folded", dump) for dump in dumps])
    yield row("the same through a pipe", [["sh", "-c", 'cat "$1" | "$0"', bench.profconv, dump] for dump in dumps])
    for name in ["folded", "perf-script", "perf-report", "haiku", "pprof", "ir", "speedscope", *generate.TEXTS]:
        inputs = [bench.workloads.generated(name, count) for count in (10_000, 100_000)]
        yield row(name, [bench.convert("folded", path) for path in inputs])


JOBS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    job.__name__: job
    for job in (varied, serial, repetitive, chains, dwarf, folded, log, report, pprof, merge, batch, start, scaling)
}
