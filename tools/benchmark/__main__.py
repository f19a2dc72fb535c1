"""Times profconv beside its peers, on workloads that it makes, and prints a table in Markdown."""

import argparse
import subprocess
from pathlib import Path

import browser
import symbols
import traces
from jobs import JOBS, Bench
from workloads import Workloads

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    JOBS.update(traces.JOBS, html=browser.html, symbols=symbols.symbols)
    parser = argparse.ArgumentParser(prog="python3 tools/benchmark", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"all, or some of: {', '.join(JOBS)}")
    parser.add_argument("--profconv", type=Path, default=ROOT / "build/profconv")
    parser.add_argument("--inferno", type=Path, help="the path of inferno-collapse-perf")
    parser.add_argument("--pprof", type=Path, help="the path of pprof, as `go tool -n pprof` prints it")
    parser.add_argument("--samply", type=Path, help="the path of samply")
    parser.add_argument("--llvm-symbolizer", type=Path, help="the path of llvm-symbolizer")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/benchmark", help="keeps 4 GB of workloads")
    parser.add_argument("--runs", type=int, default=7, help="how many runs a median is of")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")

    subprocess.run([ROOT / "tools/install-packages", "test", "benchmark"], check=True)
    workloads = Workloads(options.folder.resolve(), options.profconv)
    bench = Bench(options.profconv, options.inferno, options.pprof, options.samply, options.llvm_symbolizer,
                  workloads, options.runs)
    print("| job | profconv | beside | result |\n|---|---|---|---|")
    for name in options.jobs or JOBS:
        for row in JOBS[name](bench):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
