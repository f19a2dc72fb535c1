"""Records the benchmark's workloads with real perf."""

import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"


def _record(command: list[str], scratch: Path, output: Path, hertz: int, printer: str = "script") -> None:
    """Runs a command under perf, and appends the text that `printer` makes of its samples to `output`."""
    data = scratch / "perf.data"
    environment = {**os.environ, "GOCACHE": str(scratch / "go-cache")}
    record = ["perf", "record", "-q", "-N", "-g", "-e", "cpu-clock", "-F", str(hertz), "-o", str(data), "--"]
    subprocess.run(record + command, check=True, cwd=scratch, env=environment, stdout=subprocess.DEVNULL)
    with output.open("ab") as text:
        subprocess.run(["perf", *printer.split(), "-i", str(data)], check=True, stdout=text, stderr=subprocess.DEVNULL)


def _go_commands(scratch: Path) -> list[list[str]]:
    """Go's compiler and formatter, built anew since a distribution's have no symbols."""
    subprocess.run(["go", "build", "-o", scratch, "cmd/compile", "cmd/gofmt"], check=True, cwd=scratch)
    chooser = scratch / "choose-tool"
    chooser.write_text(f'case $1 in */compile) shift; exec {scratch}/compile "$@";; *) exec "$@";; esac\n')
    root = subprocess.run(["go", "env", "GOROOT"], check=True, capture_output=True, text=True).stdout.strip()
    return [
        ["go", "build", "-a", "-toolexec", f"sh {chooser}", "net/http", "go/types", "text/template", "encoding/xml"],
        [str(scratch / "gofmt"), "-l", *(f"{root}/src/{package}/" for package in ("net", "runtime", "crypto"))],
    ]


def _varied_commands(scratch: Path) -> list[list[str]]:
    """Compilers and runtimes, each with some seconds of work."""
    source = str(PROGRAMS / "templates.cc")
    return [
        ["g++", "-O2", "-c", source, "-o", "a.o"],
        ["clang++", "-std=c++17", "-O2", "-c", source, "-o", "a.o"],
        ["node", "--perf-basic-prof", "--no-turbo-inlining", str(PROGRAMS / "documents.js")],
        [sys.executable, "-X", "pycache_prefix=cache", "-m", "compileall", "-qf", "-l", str(Path(os.__file__).parent)],
        *_go_commands(scratch),
    ]


def _record_until(size: int, commands: list[list[str]], scratch: Path, output: Path, hertz: int) -> None:
    output.write_bytes(b"")
    for command in itertools.cycle(commands):
        before = output.stat().st_size
        if before >= size:
            return
        _record(command, scratch, output, hertz)
        if output.stat().st_size == before:
            raise RuntimeError("perf recorded no samples; see /proc/sys/kernel/perf_event_paranoid")


def record_varied(output: Path, size: int) -> None:
    """At least `size` bytes from several compilers and runtimes: most stacks occur once."""
    with tempfile.TemporaryDirectory() as scratch:
        _record_until(size, _varied_commands(Path(scratch)), Path(scratch), output, hertz=4000)


def record_repetitive(output: Path, size: int) -> None:
    """At least `size` bytes from one small program: a few hundred stacks, over and over."""
    with tempfile.TemporaryDirectory() as scratch:
        program = str(Path(scratch) / "loops")
        subprocess.run(["g++", "-O0", "-fno-omit-frame-pointer", str(PROGRAMS / "loops.cc"), "-o", program], check=True)
        _record_until(size, [[program]], Path(scratch), output, hertz=20000)


def _record_data(flags: str, command: list[str], output: Path) -> None:
    subprocess.run(["perf", "record", "-q", "--no-bpf-event", "-e", "cpu-clock", *flags.split(), "-o", output, "--",
                    *command], check=True)


def record_chains(program: Path, output: Path) -> None:
    """200,000 call chains of an optimised program, which is built at this path."""
    subprocess.run(["g++", "-O2", "-g", "-fno-omit-frame-pointer", PROGRAMS / "orders.cc", "-o", program], check=True)
    _record_data("-F 25000 -g", [str(program), "8"], output)


def record_compilation(compiler: str, output: Path) -> None:
    """DWARF stacks of a real compiler."""
    command = [compiler, "-std=c++17", "-O2", "-c", str(PROGRAMS / "templates.cc"), "-o", os.devnull]
    _record_data("-F 4000 --call-graph dwarf -m 512", command, output)


def record_report(output: Path) -> None:
    """An unpruned report of the Go compiler, with Children: each sample stands under every one of its functions."""
    output.write_bytes(b"")
    with tempfile.TemporaryDirectory() as scratch:
        build = _go_commands(Path(scratch))[0]
        _record(build, Path(scratch), output, hertz=250, printer="report --stdio --no-inline -g graph,0")
