"""Usage: pack.py PROCESSOR VERSION WORK OUTPUT

Adds the shared libraries and their notices to the installed tree in WORK, and packs it as an archive and as a wheel.
"""

import base64
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread)\.so|ld-linux).*")
NEWEST_GLIBC = (2, 28)


def add_libraries(tree: Path, libraries: Path) -> list[str]:
    """Copies all that the program loads but glibc, and returns the names."""
    folder = tree / "lib/profconv"
    folder.mkdir(parents=True)
    waiting = [tree / "bin/profconv"]
    for binary in waiting:
        facts = subprocess.run(["readelf", "-dVW", binary], check=True, capture_output=True, text=True).stdout
        if any((2, int(minor)) > NEWEST_GLIBC for minor in re.findall(r"Name: GLIBC_2\.(\d+)", facts)):
            sys.exit(f"{binary.name} needs a newer glibc than 2.{NEWEST_GLIBC[1]}")
        for name in re.findall(r"\(NEEDED\).*\[(.*)\]", facts):
            if not GLIBC.fullmatch(name) and not (folder / name).exists():
                waiting.append(Path(shutil.copy(libraries / "lib" / name, folder)))
    return [binary.name for binary in waiting[1:]]


def add_notices(tree: Path, work: Path, names: list[str]) -> None:
    """Of the packages that have these libraries, or code that is linked statically."""
    folder = tree / "share/doc/profconv/licences"
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        if old.name != "libiberty-dev":
            old.unlink()
    for record in [*work.glob("libraries/conda-meta/*.json"), *work.glob("tools/conda-meta/cli11-*.json")]:
        package = json.loads(record.read_text())
        if package["name"] in ("cli11", "expat", "isa-l", "zstd") or any(f"lib/{name}" in package["files"]
                                                                         for name in names):
            texts = Path(package["extracted_package_dir"], "info/licenses")
            parts = [f"{package['name']} {package['version']} from conda-forge: {package['license']}\n"]
            parts += [path.read_text(errors="replace") for path in sorted(texts.rglob("*")) if path.is_file()]
            (folder / package["name"]).write_text("\n".join(parts))
    for notice in work.glob("libraries/usr/share/doc/*/copyright"):
        shutil.copy(notice, folder / notice.parent.name)
    for name in "LGPL-2.1", "LGPL-3", "GPL-3":
        shutil.copy(f"/usr/share/common-licenses/{name}", folder)


def digest_of(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def write_wheel(tree: Path, version: str, processor: str, output: Path) -> None:
    """pip puts `scripts` into bin/ and `data` beside that, so the tree keeps its shape."""
    name = f"profconv-{version}"
    tag = f"py3-none-manylinux_2_{NEWEST_GLIBC[1]}_{processor}"
    files = {f"{name}.data/scripts/profconv": (tree / "bin/profconv").read_bytes()}
    for path in sorted(tree.rglob("*")):
        if path.is_file() and path.parent != tree / "bin":
            files[f"{name}.data/data/{path.relative_to(tree)}"] = path.read_bytes()
    files[f"{name}.dist-info/METADATA"] = (f"Metadata-Version: 2.1\nName: profconv\nVersion: {version}\n"
                                           "Summary: Converts, merges and compares profiles\n").encode()
    files[f"{name}.dist-info/WHEEL"] = ("Wheel-Version: 1.0\nGenerator: profconv\nRoot-Is-Purelib: false\n"
                                        f"Tag: {tag}\n").encode()
    record = [f"{path},sha256={digest_of(data)},{len(data)}\n" for path, data in files.items()]
    files[f"{name}.dist-info/RECORD"] = "".join([*record, f"{name}.dist-info/RECORD,,\n"]).encode()
    with zipfile.ZipFile(output / f"{name}-{tag}.whl", "w") as wheel:
        for member, data in files.items():
            entry = zipfile.ZipInfo(member)
            entry.external_attr = (0o100755 if "/scripts/" in member else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def main(processor: str, version: str, work: Path, output: Path) -> None:
    tree = work / "tree"
    add_notices(tree, work, add_libraries(tree, work / "libraries"))
    output.mkdir(exist_ok=True)
    name = f"profconv-{version}-linux-{processor}"
    with tarfile.open(output / f"{name}.tar.gz", "w:gz") as archive:
        archive.add(tree, name, filter=anonymous)
    write_wheel(tree, version, processor, output)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
