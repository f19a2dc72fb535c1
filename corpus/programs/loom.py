"""Profiles itself, in any Python 3: python3 loom.py cProfile|profile OUTPUT"""

import sys
import time


def spin(turns: int) -> int:
    total = 0
    while turns > 0:
        total += turns * turns
        turns -= 1
    return total


def unpick(rows: int) -> int:
    return spin(2000) + (unpick(rows - 1) if rows else 0)


def weave() -> "list[int]":
    return sorted([spin(9000) for _ in range(20)])


def dye() -> int:
    time.sleep(0.01)
    return spin(60000)


def main() -> None:
    weave()
    dye()
    unpick(9)


if __name__ == "__main__":
    __import__(sys.argv[1]).run("main()", sys.argv[2])
