"""The commands of the README and docs/ work, and their links lead somewhere."""

import os
import re
import shutil
from pathlib import Path

from support import CORPUS, PROFCONV, ROOT, ProgramTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")
BAKERY = "perf-script/bakery.txt"

# The files that the manual's commands read, and the file of the corpus that stands in for each. A page under
# docs/formats/ also gets a file of its own format for any other name.
STAND_INS = {
    "cpu.pb.gz": "pprof/go-cpu.pb.gz", "web2.pb.gz": "pprof/go-cpu.pb.gz", "cpu.svg": "flamegraph/profconv.svg",
    "ci.log": "lsan/leaky.txt", "offcpu.folded": "folded/service.folded", "app.jfr": "jfr/jdk17.jfr.gz",
    "app.prof": "pstats/python3.13.prof", "run.cpuprofile": "cpuprofile/primes.cpuprofile",
    "cider.txt": "macos-sample/cider.txt", "mail.txt": "perf-report/default.txt",
    **dict.fromkeys(["perf.data", "perf.txt", "before.txt", "after.txt", "before/1", "after/1", "runs/1.perf",
                     "web1.txt", "cpu.otlp", "kept/1", "more/1", "fleet/web1/1", "fleet/web2/1"], BAKERY),
}
# test_gate.py and test_merge.py run the scripts of the first two. The others change the source or build it.
NOT_RUN = re.compile(r"runs/base|shards|tally|du_to_ir")
SYNOPSIS = re.compile(r"\b(INPUT|BEFORE)\b")


def parts_of(page):
    """Each part of a page, and a file of the corpus in the format that it describes."""
    pieces = re.split(r"(?m)^##? ([a-z-]+)$", page.read_text()) if page.parent.name == "formats" else [page.read_text()]
    yield pieces[0], CORPUS / BAKERY
    for name, text in zip(pieces[1::2], pieces[2::2]):
        yield text, min((CORPUS / name).iterdir()) if (CORPUS / name).exists() else CORPUS / BAKERY


def commands_of(text):
    """Each call of profconv, less the profiler before it and the reader of its output after it."""
    blocks = [block for language, block in BLOCK.findall(text) if language in ("", "sh") and not NOT_RUN.search(block)]
    lines = "\n".join(blocks).splitlines() + re.findall(r"`((?:build/)?profconv [^`]* [^`]*)`", BLOCK.sub("", text))
    for line in lines:
        found = re.search(r"(?:^|^\$ |\| |&& )(?:build/)?(profconv .*?)(?: \| .*)?$", line)
        if found and not SYNOPSIS.search(line):
            yield line if line.startswith("find ") else found[1]


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class ManualTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "corpus").symlink_to(CORPUS)
        (self.folder / "build").mkdir()
        (self.folder / "build/profconv").symlink_to(PROFCONV)

    def shell(self, command, **options):
        path = f"{self.folder / 'build'}{os.pathsep}{os.environ['PATH']}"
        return self.run_command("bash", "-o", "pipefail", "-c", command, env={"PATH": path}, **options)

    def test_the_commands_succeed(self):
        count = 0
        for page, text, sample in ((page, *part) for page in PAGES for part in parts_of(page)):
            for command in commands_of(text):
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                for name, source in STAND_INS.items():
                    self.write(name, (CORPUS / source).read_bytes())
                first = command.split()[1]
                if page.parent.name == "formats" and re.match(r"(?!diff|info|corpus/)\w", first):
                    if first not in STAND_INS:
                        self.write(first.replace("*", "1"), sample.read_bytes())
                with self.subTest(page=page.name, command=command):
                    self.shell(command, input=sample.read_bytes())
                count += 1
        self.assertGreater(count, 80)

    def test_the_readme_shows_what_is_printed(self):
        runs = re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |^```)", PAGES[0].read_text())
        self.assertTrue(runs)
        for command, shown in runs:
            self.assertEqual(self.shell(command + " 2>&1").stdout.decode(), shown)

    def test_the_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https:)([^)]+)\)", BLOCK.sub("", page.read_text())):
                with self.subTest(page=page.name, target=target):
                    name, _, anchor = target.partition("#")
                    path = page.parent / name if name else page
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(Path(path)))

    def test_the_manual_has_every_flag(self):
        manual = "".join(page.read_text() for page in PAGES) + " --output --jobs --quiet --version "
        for command in [], ["diff"], ["info"], ["collapse"]:
            for flag in set(re.findall(r"--[a-z][a-z-]+", self.profconv(*command, "--help").stdout.decode())):
                self.assertTrue(re.search(flag + r"(?![a-z-])", manual), flag)
