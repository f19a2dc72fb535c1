"""Files that are no profiles are refused."""

import io
import json
import tarfile
from pathlib import Path

from support import CORPUS, ProgramTest

# Every machine that builds profconv has these: headers, manuals, change logs, scripts and tables.
FOLDERS = ["/usr/include", "/usr/share/doc", "/usr/lib/python3", "/usr/share/perl", "/usr/share/zoneinfo"]
FILES_OF_EACH = 2500
LARGEST = 200_000

# These packages document profilers, with examples of their output.
PROFILERS = ("perf", "valgrind", "heaptrack", "gdb", "bpf", "bcc", "jemalloc", "asan", "lsan", "tsan", "sanitizer",
             "golang", "jdk", "jre", "stackprof", "profconv", "flame")


def machine_files():
    for folder in FOLDERS:
        paths = sorted(path for path in Path(folder).rglob("*") if not any(name in str(path) for name in PROFILERS))
        yield from (path for path in paths[::max(1, len(paths) // FILES_OF_EACH)]
                    if path.is_file() and path.stat().st_size <= LARGEST and "\n" not in str(path))


class NoProfileTest(ProgramTest):
    def test_the_headers_and_documents_of_this_machine(self):
        paths = list({path.stat().st_ino: path for path in machine_files()}.values())
        self.assertGreater(len(paths), 1000)
        for number, path in enumerate(paths):
            (self.folder / "in" / str(number)).mkdir(parents=True)
            (self.folder / "in" / str(number) / path.name.lstrip(".")).symlink_to(path)
        self.profconv("in", "--out-dir", "out", "--to", "folded", "--report", "report", "-q", status=1)
        outcomes = [json.loads(line) for line in (self.folder / "report").read_text().splitlines()]
        self.assertEqual(len(outcomes), len(paths))
        # A list of words and numbers could be a profile, and is read only with a warning.
        taken = [(str(paths[int(Path(outcome["input"]).parent.name)]), outcome["format"]) for outcome in outcomes
                 if outcome["status"] != "failed"
                 and not any(found["code"] == "guessed-format" for found in outcome["diagnostics"])]
        # Some change logs and guides quote a real report of a leak.
        self.assertEqual([found for found in taken
                          if not (found[1] in ("lsan", "memcheck") and "/share/doc/" in found[0])], [])

    def test_logs_code_and_tables(self):
        for text in [
            "step 1 0.693147: loss: 0.52\nstep 2 0.512034: loss: 0.41\nstep 3 0.441000: loss: 0.33\n",
            "def f():\n    if x:\n        with y:\n            try:\n                a = 1\n                b = 2\n",
            "int i=0;i<n;i+= 2\nint j=0;j<n;j+= 4\n",
            "name;born;score\nAda;1815;3 4\nAlan;1912;5 7\n",
            "#!/bin/sh\nexit 1\n",
            "SIGN ONE;06C7 0301\nSIGN TWO;06D0 0302\n",
            "Then run a;b 2\ntimes, as the manual says.\n",
        ]:
            with self.subTest(text):
                self.assertIn(b"no profile found", self.profconv(input=text.encode(), status=1).stderr)

    def test_a_list_of_names_and_numbers_needs_a_warning_or_a_name(self):
        text = b"apples 12\npears 30\n"
        self.assertIn(b"[guessed-format]", self.profconv("--strict", input=text).stderr)
        self.assertNotIn(b"warning", self.profconv("--from", "folded", input=text).stderr)
        self.assertNotIn(b"warning", self.profconv(self.write("fruit.folded", text)).stderr)

    def test_json_that_is_damaged_or_not_alone_gets_the_cause(self):
        text = (CORPUS / "stackprof/cpu.json").read_bytes()
        for changed, cause in [(b"```json\n" + text + b"\n```\n", b":2: no profile found: this looks like stackprof, "),
                               (text.replace(b"1.2", b"NaN", 1), b"malformed at 'NaN,")]:
            self.assertIn(cause, self.profconv(input=changed, status=1).stderr)

    def test_an_archive_is_refused_by_name(self):
        with tarfile.open(self.folder / "runs.tar.gz", "w:gz") as archive:
            member = tarfile.TarInfo("a.folded")
            member.size = 12
            archive.addfile(member, io.BytesIO(b"a;b 1\na;c 2\n"))
        self.assertIn(b"this is a tar archive", self.profconv("runs.tar.gz", status=1).stderr)
