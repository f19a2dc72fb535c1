"""Has samply name the frames of a profile that it has imported.

`samply import` of version 0.13.1 ignores --unstable-presymbolicate. It names frames only as the server of
`samply load`, when the viewer asks.
"""

import json
from pathlib import Path

from measure import Command, output_of

NAMING = Path(__file__).parent / "programs/name-with-samply.sh"


def importing(samply: Path, data: Path, scratch: Path) -> Command:
    return [samply, "import", "-s", "--unstable-presymbolicate", "-o", scratch / "profile.json", data]


def _request(profile_file: Path) -> str:
    """What the viewer sends: each address of each binary, once."""
    profile = json.loads(profile_file.read_text())
    places = set()
    for thread in profile["threads"]:
        for address, function in zip(thread["frameTable"]["address"], thread["frameTable"]["func"]):
            resource = thread["funcTable"]["resource"][function]
            if address >= 0 and resource >= 0:
                places.add((thread["resourceTable"]["lib"][resource], address))
    binaries = [[library["debugName"], library["breakpadId"]] for library in profile["libs"]]
    return json.dumps({"memoryMap": binaries, "stacks": [sorted(places)]})


def importing_and_naming(samply: Path, data: Path, scratch: Path) -> Command:
    """The command prints the server's answer."""
    output_of(importing(samply, data, scratch))
    (scratch / "request.json").write_text(_request(scratch / "profile.json"))
    command: Command = ["bash", NAMING, samply, data, scratch]
    if b'"function"' not in output_of(command):
        raise RuntimeError("samply named no frame")
    return command
