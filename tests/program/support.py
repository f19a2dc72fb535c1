"""Runs the program, and the tools that its output is checked with."""

import os
import re
import resource
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "corpus"
PROFCONV = str(Path(os.environ.get("PROFCONV", ROOT / "build" / "profconv")).resolve())


class ProgramTest(unittest.TestCase):
    """Each test has an empty folder, `self.folder`, in which its commands run."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_command(self, *command, status=0, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(list(map(str, command)), cwd=self.folder, stderr=subprocess.PIPE, timeout=300, **options)
        self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        return done

    def profconv(self, *arguments, **options):
        return self.run_command(PROFCONV, *arguments, **options)

    def pprof(self, *arguments):
        """The output of real pprof, which must warn of nothing."""
        done = self.run_command("go", "tool", "pprof", *arguments)
        self.assertEqual(done.stderr.decode(), "")
        return done.stdout.decode()

    def pprof_top(self, *arguments):
        """From each function to its own weight and its weight with callees, as real pprof sums them."""
        text = self.pprof("-top", "-nodefraction=0", "-unit=ns", *arguments)
        rows = re.findall(r"(?m)^ *(-?\d+)\w* +\S+% +\S+% +(-?\d+)\w* +\S+%  (.*?)(?: \((?:partial-)?inline\))?$", text)
        return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def files(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if not path.is_dir())


def address_space(kilobytes):
    """For `preexec_fn`: a cap on the memory of the command."""
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (kilobytes * 1024, kilobytes * 1024))


def read_folded(text):
    """From each stack, as a tuple of names, to its weight."""
    stacks = Counter()
    for line in (text.decode() if isinstance(text, bytes) else text).splitlines():
        stack, _, weight = line.rpartition(" ")
        stacks[tuple(stack.split(";"))] += int(weight)
    return stacks


def unqualified(folded):
    """Folded stacks without the qualifiers that tell functions of one name apart."""
    return re.sub(rb"(?m)(?<=[^;]) \([^;()]*\)(?=;| \d+$)", b"", folded)


def read_perf_script(text):
    """(comm, tid, period, frames from the root) for each record of a plain dump with call chains."""
    for record in re.sub(r"(?m)^#.*\n", "", text).strip("\n").split("\n\n"):
        head, *lines = record.strip("\n").split("\n")
        comm, tid, period = re.match(r"(.*?) +(?:\d+/)?(\d+) +(?:\[\d+\] +)?[\d.]+: +(\d+) ", head).groups()
        frames = []
        for line in reversed(lines):
            name, binary = re.fullmatch(r"\s*\w+ (.*?)(?:\+0x\w+)? \((.*)\)", line).groups()
            frames.append(f"[{Path(binary).name}]" if name == "[unknown]" and binary[0] == "/" else name)
        yield comm, tid, int(period), tuple(frames)
