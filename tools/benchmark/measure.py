"""Times commands in turn, so that a change in the machine's speed touches them all alike."""

import json
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence, Union

Command = Sequence[Union[str, Path]]


@dataclass
class Cost:
    seconds: float
    mebibytes: float


def _seconds(command: Command) -> float:
    words = [str(word) for word in command]
    discard = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0), (os.POSIX_SPAWN_DUP2, 1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=discard), 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"failed: {' '.join(words)}")
    return seconds


def _mebibytes(command: Command) -> float:
    """A child of Python would start from Python's own peak, so GNU time starts it."""
    done = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) / 1024


def measure(commands: Sequence[Command], runs: int) -> list[Cost]:
    """The median time and the peak memory of each. The run for memory comes first, and warms the cache."""
    peaks = [_mebibytes(command) for command in commands]
    rounds = [[_seconds(command) for command in commands] for _ in range(runs)]
    return [Cost(statistics.median(times), peak) for times, peak in zip(zip(*rounds), peaks)]


def output_of(command: Command) -> bytes:
    return subprocess.run(command, capture_output=True, check=True).stdout


def folded_total(folded: bytes) -> int:
    return sum(int(line.rpartition(b" ")[2]) for line in folded.splitlines())


def total_in(profconv: Path, profile: bytes) -> int:
    """Of the default sample type, in any format."""
    info = subprocess.run([profconv, "info", "--json"], input=profile, capture_output=True, check=True).stdout
    return int(json.loads(info)["sample_types"][-1]["total"])


def check_equal(what: str, *totals: int) -> None:
    if len(set(totals)) != 1:
        raise RuntimeError(f"{what}: the totals differ: {totals}")
