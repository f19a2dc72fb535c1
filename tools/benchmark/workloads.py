"""The benchmark's inputs. Each is made when it is first needed, and kept."""

import random
import shutil
import subprocess
from pathlib import Path
from typing import Callable

import generate
import recording

MB = 1_000_000


class Workloads:
    def __init__(self, folder: Path, profconv: Path) -> None:
        self.folder = folder
        self.profconv = profconv
        folder.mkdir(parents=True, exist_ok=True)

    def _kept(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            partial = self.folder / f"partial-{name}"
            shutil.rmtree(partial, ignore_errors=True)
            make(partial)
            partial.rename(path)
        return path

    def _convert(self, folded: str, to: str, path: Path) -> None:
        subprocess.run([self.profconv, "-q", "--to", to, "-o", path], input=folded.encode(), check=True)

    def varied(self) -> Path:
        return self._kept("varied.txt", lambda path: recording.record_varied(path, 500 * MB))

    def repetitive(self) -> Path:
        return self._kept("repetitive.txt", lambda path: recording.record_repetitive(path, 200 * MB))

    def report(self) -> Path:
        return self._kept("report.txt", recording.record_report)

    def log(self, kind: str) -> Path:
        return self._kept(f"log {kind}.txt", lambda path: path.write_bytes(generate.log(kind, 1_000_000)))

    def chains(self) -> Path:
        """The program stays where it was recorded, so that every reader finds its symbols."""
        return self._kept("chains.data", lambda path: recording.record_chains(self.folder / "orders", path))

    def compilation(self, compiler: str) -> Path:
        return self._kept(f"{compiler}.data", lambda path: recording.record_compilation(compiler, path))

    def repeated(self, times: int) -> Path:
        """The first 50 MB of the varied dump, so many times over."""
        def make(path: Path) -> None:
            with self.varied().open("rb") as whole:
                text = whole.read(50 * MB)
            path.write_bytes(text[:text.rindex(b"\n\n") + 2] * times)
        return self._kept(f"repeated-{times}.txt", make)

    def generated(self, format_name: str, count: int) -> Path:
        """So many distinct stacks or records."""
        def make(path: Path) -> None:
            if format_name in generate.TEXTS:
                path.write_text("".join(generate.TEXTS[format_name](count)))
            elif format_name == "folded":
                path.write_text(generate.folded(generate.stacks(count)))
            elif format_name == "haiku":
                self._convert(generate.folded((f"f{i}",) for i in range(count)), format_name, path)
            else:
                self._convert(self.generated("folded", count).read_text(), format_name, path)
        return self._kept(f"{format_name}-{count}", make)

    def shards(self) -> Path:
        """100 pprof files, each with 10,000 of the same 100,000 stacks."""
        def make(folder: Path) -> None:
            folder.mkdir()
            pool = generate.stacks(100_000)
            for i in range(100):
                self._convert(generate.folded(random.Random(i).sample(pool, 10_000)), "pprof", folder / f"{i}.pb.gz")
        return self._kept("shards", make)

    def small_files(self) -> Path:
        """10,000 files of 5 kB of perf script."""
        def make(folder: Path) -> None:
            folder.mkdir()
            with self.varied().open("rb") as dump:
                for i in range(10_000):
                    text = dump.read(5000)
                    while not text.endswith(b"\n\n"):
                        text += dump.readline()
                    (folder / f"{i}.txt").write_bytes(text)
        return self._kept("small-files", make)
