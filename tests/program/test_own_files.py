"""No file of the user's is replaced, nothing is counted twice, and --update is right."""

import json
import os
import shutil
import subprocess

from support import CORPUS, PROFCONV, ProgramTest


class OwnFilesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("runs/1.txt", "main;a 10\n")
        self.write("runs/2.txt", "main;a 10\n")

    def merged(self, *arguments):
        return self.profconv(*arguments, "--group-by", "none").stdout.decode()

    def statuses(self, *flags, status=0):
        done = self.profconv("runs", "--out-dir", "out", "--update", "--report", "-", *flags, status=status)
        return [json.loads(line)["status"] for line in done.stdout.splitlines()]

    def test_a_batch_replaces_only_what_it_wrote(self):
        for folder in "runs", "out":
            precious = self.write(f"{folder}/1.folded", "main;precious 1\n")
            for flags in [], ["--update"]:
                self.profconv("runs", "--out-dir", folder, "--to", "folded", *flags, status=2
                              if folder == "runs" else 1)
                self.assertEqual(precious.read_text(), "main;precious 1\n")
            precious.unlink()

    def test_an_output_that_was_edited_is_the_users(self):
        self.statuses("--to", "folded")
        facts = (self.folder / "out/1.folded").stat()
        edited = self.write("out/1.folded", "main;b 10\n")
        os.utime(edited, ns=(facts.st_atime_ns, facts.st_mtime_ns))
        self.assertEqual(self.statuses("--to", "folded", status=1), ["failed", "up-to-date"])
        self.assertEqual(edited.read_text(), "main;b 10\n")

    def test_no_output_replaces_a_file_of_an_input_folder(self):
        for flags in ["-o", "runs/1.txt", "--to", "folded"], ["--out-dir", "o", "--to", "ir", "--report", "runs/1.txt"]:
            self.assertIn(b"would replace the input",
                          self.profconv("runs", *flags, status=2 if "o" in flags else 1).stderr)
            self.assertEqual((self.folder / "runs/1.txt").read_text(), "main;a 10\n")

    def test_outputs_beside_their_inputs_are_not_read(self):
        for _ in range(2):
            for name in "all.folded", "all.pb.gz", "all.svg", "all.csv":
                self.profconv("runs", "-o", f"runs/{name}")
            with open(self.folder / "runs/shell.folded", "wb") as file:
                self.profconv("runs", stdout=file)
            self.profconv("-o", "runs/piped.pcir", input=b"main;a 10\n")
            self.assertIn(b"2 files ->", self.profconv("runs", "--out-dir", "runs", "--to", "pprof").stderr)
            self.profconv("runs", "--out-dir", "runs/sub", "--to", "ir", "--report", "runs/report")
            self.assertEqual(self.merged("runs"), "main;a 20\n")
        self.assertRegex(self.profconv("runs").stderr, rb"note: .*earlier output.*\[repeated-input\]")
        self.assertEqual(self.merged("runs", "runs/all.svg"), "main;a 40\n")

    def test_outputs_without_their_inputs_are_read_once(self):
        for name in "ir", "pprof":
            self.profconv("runs", "--out-dir", "shards", "--to", name)
        self.profconv("shards", "-o", "shards/all.folded")
        self.assertEqual(self.merged("shards"), "main;a 20\n")
        self.assertEqual(self.merged("runs", "shards"), "main;a 20\n")
        self.write("shards/other.txt", "main;a 1\n")
        self.assertEqual(self.merged("shards"), "main;a 21\n")

    def test_links_and_perfs_old_recording_are_left_out(self):
        (self.folder / "runs/0-latest").symlink_to("1.txt")
        os.link(self.folder / "runs/2.txt", self.folder / "runs/3.txt")
        self.assertEqual(self.merged("runs", "runs/1.txt", "--label", "f={file}", "--ignore-label", "f=0.*"),
                         "main;a 20\n")
        self.write("runs/perf.data.old", "main;old 1\n")
        self.assertIn("old", self.merged("runs"))
        self.write("runs/perf.data", "main;new 1\n")
        self.assertEqual(self.merged("runs"), "main;a 20\nmain;new 1\n")

    def test_update_goes_by_the_input_the_format_and_the_flags(self):
        self.assertEqual(self.statuses("--to", "firefox"), ["converted"] * 2)
        self.assertEqual(self.statuses("--to", "firefox", "-j", "1", "-v"), ["up-to-date"] * 2)
        for flags in ["--to", "chrome-trace"], ["--to", "folded"], ["--to", "folded", "--hide", "main"]:
            self.assertEqual(self.statuses(*flags), ["converted"] * 2)
        os.utime(self.write("runs/2.txt", "main;b 10\n"), (1000, 1000))
        self.assertEqual(self.statuses(*flags), ["up-to-date", "converted"])
        self.assertEqual((self.folder / "out/2.folded").read_text(), "b 10\n")

    def test_a_file_system_without_extended_attributes(self):
        (self.folder / "ram").mkdir()
        script = (f"mount -t ramfs none ram || exit 77; cp -r runs ram; cd ram; for i in 1 2; do "
                  f"{PROFCONV} runs --out-dir runs --to pprof --update && {PROFCONV} runs -o runs/all.folded; done; "
                  "cat runs/all.folded")
        done = subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=self.folder, capture_output=True)
        if done.returncode == 77 or done.stderr.startswith(b"unshare:"):
            self.skipTest("no file system can be mounted here")
        self.assertIn(b"2 up to date", done.stderr)
        self.assertEqual(done.stdout, b"main;a 20\n")

    def test_a_reversed_graph_is_not_read_upside_down(self):
        shutil.copy(CORPUS / "perf-script/bakery.txt", self.folder)
        self.profconv("bakery.txt", "--reverse", "-o", "r.svg")
        self.assertIn(b"drawn with --reverse", self.profconv("r.svg", status=1).stderr)

    def test_top_writes_only_tables(self):
        self.assertIn(b"top writes a table", self.profconv("top", "runs", "-o", "t.json", status=2).stderr)
