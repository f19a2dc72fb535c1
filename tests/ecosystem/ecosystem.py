"""What the tests of profconv beside other software share."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from support import CORPUS, PROFCONV, ROOT, ProgramTest, read_perf_script

BUILD = Path(PROFCONV).parent
SOURCES = Path(__file__).parent / "viewers"
VIEWERS = BUILD / "viewers"
BAKERY = CORPUS / "perf-script/bakery.txt"


class EcosystemTest(ProgramTest):
    def install(self):
        """Installs the build, and moves it, so that no path can have been fixed. Returns the prefix."""
        self.run_command("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "prefix")

    def check_example(self, *options):
        """Builds the library's example outside the checkout, and runs it."""
        self.run_command("cp", "-r", ROOT / "tools/examples/library", "example")
        self.run_command("cmake", "-S", "example", "-B", "built", "-G", "Ninja", *options)
        # Ninja prints the compiler's errors to standard output, and a failure shows only the other.
        self.run_command("sh", "-c", "cmake --build built >&2")
        leaves = Counter()
        for _, _, period, frames in read_perf_script(BAKERY.read_text()):
            leaves[frames[-1]] += period
        for source in BAKERY.read_bytes(), self.profconv(BAKERY, "--to", "speedscope").stdout:
            rows = self.run_command("built/leaves", "tsv", input=source).stdout.decode().splitlines()
            self.assertCountEqual(rows, [f"{weight}\t{name}" for name, weight in leaves.items()])


class BrowserTest(EcosystemTest):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        VIEWERS.mkdir(exist_ok=True)
        shutil.copy(SOURCES / "package.json", VIEWERS)
        subprocess.run(["npm", "install", "--prefix", VIEWERS, "--ignore-scripts", "--no-audit", "--no-fund",
                        "--loglevel=error"], stdout=subprocess.DEVNULL, check=True)

    def drive(self, script, *arguments):
        """What a script of viewers/ prints about a page in Chromium."""
        browser = os.environ.get("CHROMIUM") or shutil.which("chromium")
        self.assertIsNotNone(browser, "put chromium on PATH, or name it in CHROMIUM")
        return json.loads(self.run_command("node", SOURCES / script, browser, *arguments,
                                           env={**os.environ, "NODE_PATH": str(VIEWERS / "node_modules")}).stdout)
