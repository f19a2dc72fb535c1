"""Profiles itself, in any version of Python: python3 loom.py cProfile|profile OUTPUT"""

import sys
import time


def spin(turns):
    total = 0
    while turns > 0:
        total += turns * turns
        turns -= 1
    return total


def unpick(rows):
    return spin(2000) + (unpick(rows - 1) if rows else 0)


def weave():
    return sorted([spin(9000) for _ in range(20)])


def dye():
    time.sleep(0.01)
    return spin(60000)


def main():
    weave()
    dye()
    unpick(9)


if __name__ == "__main__":
    __import__(sys.argv[1]).run("main()", sys.argv[2])
