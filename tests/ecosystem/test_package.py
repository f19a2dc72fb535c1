"""What is installed, and the Debian packages, used from outside the checkout."""

import os
import re
import shutil
import sys
import unittest

from ecosystem import BAKERY, BUILD, EcosystemTest
from support import CORPUS, read_folded

# Types a line and a tab into an interactive zsh, and prints what the line has become.
ZSH_TYPIST = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D; profconv() { print \"<\$*\"'>'; }"
zpty -w shell "$2"$'\t'
zpty -w shell exit
zpty -r shell
"""


class InstallTest(EcosystemTest):
    def test_the_example_builds_against_only_the_public_headers(self):
        prefix = self.install()
        public = ["converter", "error", "profile", "transforms"]
        self.assertEqual([name for name in self.files() if name.endswith(".h")],
                         [f"prefix/include/profconv/{name}.h" for name in public])
        self.check_example(f"-DCMAKE_PREFIX_PATH={prefix}")

    def test_python_writes_ir_into_a_pipe(self):
        prefix = self.install()
        sizes = {("src", "main.c"): 120, ("src", "lib", "main.c"): 7, ("notes",): 4000}
        for parts, size in sizes.items():
            self.write("/".join(("tree", *parts)), b"x" * size)
        self.run_command("protoc", "-I", prefix / "share/profconv", "--python_out=.", "ir.proto")
        # Debian's protobuf is for Debian's Python, whichever comes first on PATH.
        python = "/usr/bin/python3" if os.path.exists("/etc/debian_version") else sys.executable
        pipe = 'PYTHONPATH=. "$0" "$1"/share/profconv/du_to_ir.py tree | "$1"/bin/profconv'
        done = self.run_command("bash", "-o", "pipefail", "-c", pipe, python, prefix)
        self.assertEqual(read_folded(done.stdout), sizes)

    def test_the_man_page_has_every_flag_of_the_help(self):
        done = self.run_command("man", "--warnings", "-M", self.install() / "share/man", "profconv",
                                env={**os.environ, "MANWIDTH": "120", "LC_ALL": "C"})
        self.assertEqual(done.stderr, b"")
        flags = re.compile(rb"--[a-z][a-z-]+")
        for command in [], ["diff"], ["info"], ["collapse"]:
            offered = set(flags.findall(self.profconv(*command, "--help").stdout))
            self.assertIn(b"--help", offered)
            self.assertEqual(offered - set(flags.findall(done.stdout)), set())

    def test_bash_completes(self):
        script = self.install() / "share/bash-completion/completions/profconv"
        self.write("my cpu.txt", "")
        driver = ('source "$0"; COMP_WORDS=(profconv "$@"); COMP_CWORD=$#;'
                  '_profconv profconv "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf "%s\\n" "${COMPREPLY[@]}"')
        for words, expected in [
            (["--comp"], ["--compress"]), (["--compress", ""], ["gzip", "none", "zstd"]), (["di"], ["diff"]),
            (["--to", "=", "sp"], ["speedscope"]), (["--from", "cpu"], ["cpuprofile"]), (["--to", "cpu"], [""]),
            (["-o", "my"], ["my cpu.txt"]), (["info", "--js"], ["--json"]), (["--out-dir", ""], ["prefix"]),
        ]:
            self.assertCountEqual(self.run_command("bash", "-c", driver, script, *words).stdout.decode().splitlines(),
                                  expected)

    def test_zsh_completes(self):
        folder = self.install() / "share/zsh/site-functions"
        self.write("cpu.txt", "")
        for typed, completed in [("--compress gz", "--compress gzip"), ("info --js", "info --json"), ("di", "diff"),
                                 ("--to=sp", "--to=speedscope"), ("cp", "cpu.txt")]:
            screen = self.run_command("zsh", "-f", "-c", ZSH_TYPIST, "zsh", folder, f"profconv {typed}").stdout
            self.assertIn(f"<{completed}>", screen.decode())


@unittest.skipUnless(shutil.which("dpkg"), "this system does not use Debian's packages")
class DebianTest(EcosystemTest):
    def test_the_packages_hold_a_working_program_and_declare_what_it_loads(self):
        self.run_command("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        program, = self.folder.glob("profconv_*.deb")
        library, = self.folder.glob("libprofconv-dev_*.deb")
        self.run_command("apt-get", "install", "--simulate", program, library)
        for package in program, library:
            self.run_command("dpkg-deb", "--extract", package, "root")
        for name in ("share/man/man1/profconv.1.gz", "share/zsh/vendor-completions/_profconv",
                     "share/profconv/ir.proto", "include/profconv/converter.h"):
            self.assertIn(f"root/usr/{name}", self.files())

        self.run_command("root/usr/bin/profconv", BAKERY, "-o", "bakery.pb.gz")
        self.assertEqual(self.pprof_top("bakery.pb.gz")["bakery::Sweep"], (3_000_000, 3_000_000))

        depends = self.run_command("dpkg-deb", "--field", program, "Depends").stdout.decode()
        declared = [entry.split()[0] for entry in depends.split(",")]
        provided = {os.path.basename(path) for path in self.run_command("dpkg", "-L", *declared).stdout.split()}
        loaded = self.loaded_by(CORPUS / "cpuprofile/primes.cpuprofile")
        self.assertTrue(any(b"simdjson" in name for name in loaded), loaded)
        # elfutils is under the LGPL, so it must be a shared library. Its own package brings the compressors.
        self.assertIn(b"libdw.so.1", loaded & provided)
        self.assertLessEqual(loaded - provided, {b"libz.so.1", b"libbz2.so.1.0", b"liblzma.so.5"})

    def loaded_by(self, profile):
        done = self.run_command("root/usr/bin/profconv", profile, env={"LD_DEBUG": "files"})
        return set(re.findall(rb"file=(?:\S*/)?(\S+) ", done.stderr))
