"""What real speedscope shows of profconv's output, against the text that it came from."""

import json
import os
import shutil
from collections import Counter, defaultdict
from pathlib import Path

from ecosystem import BAKERY, BUILD, EcosystemTest
from support import read_perf_script

SOURCES = Path(__file__).parent / "viewers"
VIEWERS = BUILD / "viewers"


def table(samples):
    """From each frame to its total and its self time, as speedscope prints them."""
    total, own = Counter(), Counter()
    for period, frames in samples:
        total.update(dict.fromkeys(frames, period))
        own[frames[-1]] += period
    return {name: [f"{time / 1e6:.2f}ms" if time else "0.00ns" for time in (total[name], own[name])] for name in total}


class ViewersTest(EcosystemTest):
    def speedscope(self, *files):
        """For each file and each of its profiles, the table. Screenshots stay in build/viewers."""
        VIEWERS.mkdir(exist_ok=True)
        shutil.copy(SOURCES / "package.json", VIEWERS)
        self.run_command("npm", "install", "--prefix", VIEWERS, "--ignore-scripts", "--no-audit", "--no-fund")
        browser = os.environ.get("CHROMIUM") or shutil.which("chromium")
        self.assertIsNotNone(browser, "put chromium on PATH, or name it in CHROMIUM")
        done = self.run_command("node", SOURCES / "speedscope.js", browser, *files,
                                env={**os.environ, "NODE_PATH": str(VIEWERS / "node_modules")})
        for file in files:
            shutil.copy(self.folder / f"{file}.png", VIEWERS)
        return {
            file: {title: {name: [total.split()[0], own.split()[0]] for total, own, name in rows}
                   for title, rows in profiles.items()}
            for file, profiles in json.loads(done.stdout).items()
        }

    def test_speedscope_shows_every_frame_with_its_times(self):
        threads = defaultdict(list)
        for comm, _, period, frames in read_perf_script(BAKERY.read_text()):
            threads[comm].append((period, frames))
        for name in "bakery.pb.gz", "bakery.json":
            self.profconv(BAKERY, "-o", name)
        shown = self.speedscope("bakery.pb.gz", "bakery.json")

        self.maxDiff = None
        self.assertEqual(shown["bakery.pb.gz"], {"": table(sum(threads.values(), []))})
        self.assertEqual({title.rpartition(" (")[0]: rows for title, rows in shown["bakery.json"].items()},
                         {comm: table(samples) for comm, samples in threads.items()})
