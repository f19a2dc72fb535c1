"""Checks that each folder includes only what docs/dev/architecture.md allows. It takes the sources as arguments."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PLUGIN = {"plugin", "report", "model", "io", "text"}
COMMANDS = {"commands", "engine", "transforms", "common/json/writer.h", "common/writing", "symbols"} | PLUGIN

# Every folder may also include base/ and itself.
ALLOWED: dict[str, set[str]] = {
    "base": set(),
    "model": set(),
    "io": set(),
    "text": {"io"},
    "plugin": PLUGIN,
    "common": PLUGIN,
    "symbols": {"common/json", "common/lines"} | PLUGIN,
    "formats": {"common", "symbols"} | PLUGIN,
    "report": {"model"},
    "transforms": {"model", "report"},
    "engine": PLUGIN,
    "commands": {"formats/formats.def"} | COMMANDS,
    "api": COMMANDS,
    "cli": COMMANDS,
}

# The stages of a format, each of which includes only those before it.
STAGES = {"formats/perf_report": ["syntax", "table", "infer", "stacks", "writer"]}


def own_folder(path: str) -> str:
    """All that a file may include without asking: for a format, that format and no other."""
    parts = path.split("/")
    return "/".join(parts[:2]) if parts[0] == "formats" else parts[0]


def is_inside(path: str, place: str) -> bool:
    return path == place or path.startswith(place + "/")


def stage_of(path: str) -> int | None:
    stages = STAGES.get(own_folder(path), [])
    parts = path.split("/")
    return stages.index(parts[2]) if len(parts) > 3 and parts[2] in stages else None


def may_include(source: str, header: str) -> bool:
    if is_inside(header, own_folder(source)):
        own, other = stage_of(source), stage_of(header)
        return own is None or other is None or other <= own
    return any(is_inside(header, place) for place in ALLOWED[source.split("/")[0]] | {"base"})


def faults(path: str) -> Iterator[str]:
    source = path.removeprefix("converters/")
    if source.split("/")[0] not in ALLOWED or own_folder(source) == source:
        yield f"{path}: it is in no folder that docs/dev/architecture.md lists"
        return
    for number, line in enumerate(Path(path).read_text().splitlines(), 1):
        found = re.match(r'#include "(?:converters/|(?=cli/))(.*)"', line)
        if found and not may_include(source, found[1]):
            yield f"{path}:{number}: {own_folder(source)}/ may not include {found[1]}"


def main() -> int:
    found = [fault for path in sys.argv[1:] for fault in faults(path)]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
