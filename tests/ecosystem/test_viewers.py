"""What real speedscope and the real Firefox Profiler show, against the text that it came from."""

import csv
import json
import os
import shutil
import subprocess
import time
from collections import Counter, defaultdict

from ecosystem import BAKERY, VIEWERS, BrowserTest
from support import CORPUS, read_folded, read_perf_script

# Names that a viewer could take for markup, a source position, a binary or its own root.
ODD_NAMES = ['<T>"x"', "send(a.js:12)", "port:80", "f (in g)", "(root)", "\u00e9\\n"]


def sums(samples):
    """The total and the self weight of each frame."""
    total, own = Counter(), Counter()
    for period, frames in samples:
        total.update(dict.fromkeys(frames, period))
        own[frames[-1]] += period
    return total, own


def table(samples):
    """From each frame to its total and its self time, as speedscope prints them."""
    total, own = sums(samples)
    return {name: [f"{span / 1e6:.2f}ms" if span else "0.00ns" for span in (total[name], own[name])] for name in total}


def counts(samples):
    """From each frame to its total and its self count, as the Firefox Profiler gives them."""
    total, own = sums(samples)
    return {name: (total[name], own[name]) for name in total}


def threads_of_bakery():
    threads = defaultdict(list)
    for comm, _, period, frames in read_perf_script(BAKERY.read_text()):
        threads[comm].append((period, frames))
    return threads


class ViewersTest(BrowserTest):
    def firefox(self, file):
        """For the id of each thread, its name and its counts."""
        environment = {**os.environ, "PROFILER_CLI_SESSION_DIR": str(self.folder), "PROFILER_CLI_NO_SYMBOLICATE": "1"}

        def cli(*arguments):
            return subprocess.run([VIEWERS / "node_modules/.bin/profiler-cli", *arguments, "--session", "test"],
                                  cwd=self.folder, env=environment, capture_output=True, text=True, timeout=300)

        # On a busy machine, `load` gives up waiting for its daemon, which starts all the same.
        loaded = cli("load", file)
        try:
            for _ in range(30):
                if (listed := cli("thread", "list", "--json")).returncode == 0:
                    break
                time.sleep(1)
            self.assertEqual(listed.returncode, 0, loaded.stderr + listed.stderr)
            shown = {}
            for thread in json.loads(listed.stdout)["threads"]:
                done = cli("thread", "functions", "--json", "--limit=0", "--include-idle",
                           "--thread", thread["threadHandle"])
                rows = json.loads(done.stdout)["functions"]
                own = Counter()
                for row in rows:
                    own[row["name"]] += row["selfSamples"]
                shown[str(thread["tid"])] = thread["name"], {
                    row["name"]: (row["totalSamples"], own[row["name"]]) for row in rows}
            return shown
        finally:
            cli("stop")

    def speedscope(self, *files):
        """For each file and each of its profiles, the table. Screenshots stay in build/viewers."""
        shown = self.drive("speedscope.js", *files)
        for file in files:
            shutil.copy(self.folder / f"{file}.png", VIEWERS)
        return {
            file: {title: {name: [total.split()[0], own.split()[0]] for total, own, name in rows}
                   for title, rows in profiles.items()}
            for file, profiles in shown.items()
        }

    def test_speedscope_shows_every_frame_with_its_times(self):
        threads = threads_of_bakery()
        for name in "bakery.pb.gz", "bakery.json":
            self.profconv(BAKERY, "-o", name)
        self.profconv(BAKERY, "--to", "chrome-trace", "-o", "trace.json")
        shown = self.speedscope("bakery.pb.gz", "bakery.json", "trace.json")

        self.assertEqual(shown["bakery.pb.gz"], {"": table(sum(threads.values(), []))})
        for name in "bakery.json", "trace.json":
            self.assertEqual({title.rpartition(" (")[0]: rows for title, rows in shown[name].items()},
                             {comm: table(samples) for comm, samples in threads.items()})

    def test_the_firefox_profiler_counts_every_frame(self):
        self.profconv(BAKERY, "--to", "firefox", "-o", "bakery.json")
        self.assertEqual(dict(self.firefox("bakery.json").values()),
                         {comm: counts((period / 1e6, frames) for period, frames in samples)
                          for comm, samples in threads_of_bakery().items()})

    def test_the_firefox_profiler_has_the_totals_of_other_profilers(self):
        for name in "jfr/jdk17.jfr.gz", "cpuprofile/primes.cpuprofile", "pprof/go-cpu.pb.gz":
            with self.subTest(name):
                self.profconv(CORPUS / name, "--to", "firefox", "-o", "out.json")
                shown = sum(own for _, rows in self.firefox("out.json").values() for _, own in rows.values())
                rows = list(csv.DictReader(self.profconv(CORPUS / name, "--to", "csv").stdout.decode().splitlines()))
                scale = 1e6 if rows[0]["unit"] == "nanoseconds" else 1
                self.assertAlmostEqual(shown, sum(int(row["self"]) for row in rows) / scale, places=3)

    def test_the_firefox_profiler_keeps_odd_names(self):
        self.write("odd.folded", "".join(f"main;{name} 3\n" for name in ODD_NAMES))
        self.profconv("odd.folded", "--to", "firefox", "-o", "odd.json")
        [(_, shown)] = self.firefox("odd.json").values()
        self.assertEqual(shown, counts((3, ("main", name)) for name in ODD_NAMES))

    def test_profconv_reads_what_the_firefox_profiler_reads(self):
        for name in "gecko.json.gz", "samply.json":
            with self.subTest(name):
                theirs, ours = Counter(), Counter()
                for _, rows in self.firefox(CORPUS / "firefox" / name).values():
                    theirs.update({function: own for function, (_, own) in rows.items()})
                for stack, count in read_folded(self.profconv(CORPUS / "firefox" / name).stdout).items():
                    ours[stack[-1] if len(stack) > 1 else "(root)"] += count
                self.assertEqual(ours, +theirs)
