"""The portable archives and the wheel, outside the checkout. This builds them, and needs micromamba and root."""

import os
import shutil
import subprocess
from pathlib import Path

from ecosystem import BAKERY, BUILD, EcosystemTest
from support import CORPUS, ROOT

INPUTS = sorted(path for path in CORPUS.glob("*/*") if path.parent.name != "programs")
FORMATS = "folded", "pprof", "ir", "speedscope", "otlp", "firefox", "csv"


class PortableTest(EcosystemTest):
    @classmethod
    def setUpClass(cls):
        subprocess.run([ROOT / "tools/install-packages", "portable"], check=True)
        for processor in "x86_64", "aarch64":
            subprocess.run([ROOT / "tools/package", processor], check=True, stdout=subprocess.DEVNULL)

    def package(self, pattern):
        version = self.profconv("--version").stdout.split()[1].decode()
        [path] = (BUILD / "packages").glob(f"profconv-{version}-{pattern}")
        return path

    def bare_root(self, release, architecture, processor):
        """A root with nothing but that Debian's glibc, the archive and the corpus."""
        cache = BUILD / "portable" / f"{release}-{architecture}"
        if not list(cache.glob("var/cache/apt/archives/libc6_*")):
            self.run_command("debootstrap", "--download-only", f"--arch={architecture}", "--variant=minbase", release,
                             cache)
        root = self.folder / cache.name
        self.run_command("dpkg-deb", "--extract", *cache.glob("var/cache/apt/archives/libc6_*"), root)
        for name in "lib", "lib64":
            if not (root / name).exists():
                (root / name).symlink_to(f"usr/{name}")
        (root / "tmp").mkdir()
        (root / "proc/self").mkdir(parents=True)
        (root / "proc/self/exe").symlink_to("/opt/bin/profconv")  # For $ORIGIN, with no need to mount /proc.
        (root / "opt").mkdir()
        self.run_command("tar", "-C", root / "opt", "--strip-components=1", "-xf",
                         self.package(f"linux-{processor}.tar.gz"))
        shutil.copytree(CORPUS, root / "corpus", ignore=shutil.ignore_patterns("programs", "README.md"))
        (root / "corpus/utf-16.txt").write_text(BAKERY.read_text(), encoding="utf-16")
        return root

    def outputs(self, root, *emulator):
        for to in FORMATS:
            self.run_command("chroot", root, *emulator, "/opt/bin/profconv", "/corpus", "--out-dir", f"/out/{to}",
                             "--to", to, "--compress", "none", "-q")
        return {path.relative_to(root): path.read_bytes() for path in root.glob("out/**/*") if path.is_file()}

    def test_each_archive_gives_the_same_outputs_in_a_bare_root(self):
        expected = self.outputs(self.bare_root("bullseye", "amd64", "x86_64"))
        self.assertEqual(len(expected), len(FORMATS) * (len(INPUTS) + 1))
        self.assertEqual(expected[Path("out/folded/utf-16.folded")], self.profconv(BAKERY).stdout)
        arm = self.bare_root("bullseye", "arm64", "aarch64")
        shutil.copy(shutil.which("qemu-aarch64-static"), arm / "qemu")
        for found in self.outputs(self.bare_root("trixie", "amd64", "x86_64")), self.outputs(arm, "/qemu"):
            self.assertEqual([path for path in expected if found.get(path) != expected[path]], [])

    def test_pipx_installs_the_wheel(self):
        places = {"PIPX_HOME": str(self.folder / "pipx"), "PIPX_BIN_DIR": str(self.folder / "bin"), "PIP_NO_INDEX": "1"}
        self.run_command("pipx", "install", self.package("*_x86_64.whl"), env={**os.environ, **places})
        self.assertEqual(self.run_command("bin/profconv", BAKERY, env={}).stdout, self.profconv(BAKERY).stdout)
