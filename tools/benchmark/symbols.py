"""Naming frames from a large debug file: that of the JVM, as Debian builds it."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

import samply
from jobs import Bench, Row, _beside, _size
from measure import Command, check_equal, measure, output_of


def _library(root: Path) -> Path:
    return next(root.glob("usr/lib/jvm/java-17-*/lib/server/libjvm.so"))


def _unpack_jvm(root: Path) -> None:
    """The debug file is decompressed, and linked to the library so that every tool finds it."""
    root.mkdir()
    subprocess.run(["apt-get", "download", "openjdk-17-jre-headless", "openjdk-17-dbg"], check=True, cwd=root)
    for package in list(root.glob("*.deb")):
        subprocess.run(["dpkg", "-x", package, root], check=True)
        package.unlink()
    library = _library(root)
    build_id = output_of(["readelf", "-n", library]).decode().partition("Build ID: ")[2].split()[0]
    debug = library.with_suffix(".debug")
    packed = root / f"usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"
    subprocess.run(["objcopy", "--decompress-debug-sections", packed, debug], check=True)
    subprocess.run(["objcopy", "--remove-section=.gnu_debuglink", library], check=True)
    subprocess.run(["objcopy", f"--add-gnu-debuglink={debug}", library], check=True)


def _record_start(library: Path, data: Path) -> None:
    """With -Xcomp, starting up runs much of the JVM's compiler."""
    java: Command = [library.parents[2] / "bin/java", "-Xcomp", "-XX:-TieredCompilation", "-version"]
    output_of(["perf", "record", "-N", "-e", "cpu-clock", "-F", "8000", "-g", "-o", data, *java])


def _addresses(bench: Bench, data: Path, scratch: Path) -> list[str]:
    output_of([bench.profconv, data, "--no-debug-info", "-o", scratch / "raw.pb.gz"])
    raw = output_of(["go", "tool", "pprof", "-symbolize=none", "-raw", scratch / "raw.pb.gz"]).decode()
    mapping = re.findall(r"(?m)^(\d+): \S+ \S+/libjvm\.so", raw)[0]
    return re.findall(rf"(0x\w+) M={mapping} ", raw)


def symbols(bench: Bench) -> Iterator[Row]:
    library = _library(bench.workloads._kept("jvm", _unpack_jvm))
    data = bench.workloads._kept("jvm.data", lambda path: _record_start(library, path))
    ours = [*bench.convert("pprof", data), "--inlines"]
    with tempfile.TemporaryDirectory(dir=bench.workloads.folder) as out:
        addresses = _addresses(bench, data, Path(out))
        peers: dict[str, Command] = {}
        if bench.llvm_symbolizer:
            peers["llvm-symbolizer"] = [bench.llvm_symbolizer, f"--obj={library}", *addresses]
            check_equal("symbols", len(addresses), output_of(peers["llvm-symbolizer"]).count(b"\n\n"))
        if bench.samply:
            peers["samply, naming frames"] = samply.importing_and_naming(bench.samply, data, Path(out))
        cost, *theirs = measure([ours, *peers.values()], bench.runs)
    job = f"lines and inlined calls of {len(addresses):,} addresses, from {_size(library.with_suffix('.debug'))}"
    for index, (peer, other) in enumerate(zip(peers, theirs)):
        yield _beside("" if index else job, cost, peer, other)
