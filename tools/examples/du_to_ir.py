"""Writes the sizes of the files below a folder as profconv's IR: a reader in another language.

protoc -I /usr/share/profconv --python_out=. ir.proto
PYTHONPATH=. python3 du_to_ir.py FOLDER | profconv -o sizes.pb.gz
"""

import struct
import sys
from pathlib import Path

import ir_pb2  # type: ignore

# Row 0 of each table stands for "none".
profile = ir_pb2.Profile(
    strings=[b"", b"size", b"bytes"], sample_types=[{"name": 1, "unit": 2}],
    functions={"name": [0]}, locations={"function": [0]}, stacks={"parent": [0], "location": [0]})

root = Path(sys.argv[1])
rows = {root: 0}
for path in sorted(root.rglob("*")):
    # Each path is a function, a location and a stack, so it has the same row in all three.
    row = rows[path] = len(rows)
    profile.functions.name.append(len(profile.strings))
    profile.strings.append(bytes(path.relative_to(path.parent)))
    profile.locations.function.append(row)
    profile.stacks.parent.append(rows[path.parent])
    profile.stacks.location.append(row)
    if not path.is_dir():
        profile.samples.stack.append(row)
        profile.samples.values.append(path.lstat().st_size)

message = profile.SerializeToString()
sys.stdout.buffer.write(b"\x89PCIR\r\n\x1a" + struct.pack("<II", 1, len(message)) + message + b"\xff\xff\xff\xff")
