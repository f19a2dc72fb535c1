"""Several inputs into one output."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from support import CORPUS, PROFCONV, ROOT, ProgramTest, read_folded, read_perf_script

SCRIPT = CORPUS / "perf-script/bakery.txt"
GO_CPU = CORPUS / "pprof/go-cpu.pb.gz"


class MergeTest(ProgramTest):
    def go_variants(self, source):
        """Different profiles of one program, which pprof itself cuts from one."""
        for n, flag in enumerate(["-focus=partition", "-ignore=pdqsort", "-hide=runtime", "-focus=main"]):
            self.run_command("go", "tool", "pprof", "-proto", "-symbolize=none", flag, f"-output={n}.pb.gz", source)
            yield f"{n}.pb.gz"

    def test_it_agrees_with_pprof(self):
        inputs = list(self.go_variants(GO_CPU))
        self.profconv(*inputs, "-o", "all.pb.gz")
        for flags in [[], ["-sample_index=samples"], ["-lines"], ["-addresses"], ["-tagfocus=large"]]:
            with self.subTest(flags):
                expected = self.pprof_top(*flags, *inputs)
                self.assertGreater(len(expected), 5)
                self.assertEqual(self.pprof_top(*flags, "all.pb.gz"), expected)
        self.assertEqual(*(re.search("Duration: .*", self.pprof("-top", *files))[0]
                           for files in [inputs, ["all.pb.gz"]]))

    def test_formats_mix_and_units_are_converted(self):
        self.write("wall.folded", "main;sleep 1.5\n")
        merged = self.profconv(GO_CPU, CORPUS / "haiku/two-threads.txt", "wall.folded", "--type-name", "cpu",
                               "--type-unit", "milliseconds")
        stacks = read_folded(merged.stdout)
        self.assertEqual(stacks["main", "sleep"], 1_500_000)
        self.assertEqual(sum(weight for stack, weight in stacks.items() if stack[-1] == "sort.partition"),
                         self.pprof_top(GO_CPU)["sort.partition"][0])

    def test_unlike_events_are_not_added(self):
        self.write("a.txt", "app 7 1.000001: 100 cycles:\n\t10 f (/bin/app)\n\n")
        self.write("b.txt", "app 7 1.000001: 30 branches:\n\t10 f (/bin/app)\n\n")
        for flags in [[], ["--keep-going"]]:
            self.assertIn(b"--type-name", self.profconv("a.txt", "b.txt", *flags, status=1).stderr)
        self.assertEqual(self.profconv("a.txt", "b.txt", "--type-name", "events").stdout, b"app;f 130\n")
        self.assertEqual(self.profconv("a.txt", "b.txt", "--sample-type", "samples").stdout, b"app;f 2\n")

    def test_a_bad_input_fails_it_unless_told_to_keep_going(self):
        self.write("a.txt", "a;b 1\n")
        self.write("cut.pb.gz", GO_CPU.read_bytes()[:-20])
        inputs = ["a.txt", "cut.pb.gz", "a.txt", "missing"]
        done = self.profconv(*inputs, "-o", "all.pb.gz", status=1)
        self.assertRegex(done.stderr, b"^profconv: cut.pb.gz: .*cut short\n$")
        self.assertEqual(self.files(), ["a.txt", "cut.pb.gz"])
        done = self.profconv(*inputs, "--keep-going")
        self.assertEqual(done.stdout, b"a;b 2\n")
        self.assertRegex(done.stderr, rb"(?s)cut.pb.gz: .*missing: .*\(2 times\).*\[skipped-input\].*2 files")
        self.profconv("cut.pb.gz", "missing", "--keep-going", status=1)

    def test_an_output_that_is_named_as_an_input_is_kept(self):
        self.write("in/a.txt", "a;b 1\n")
        self.profconv("in", "-o", "in/all.folded")
        self.profconv("in/a.txt", "in/all.folded", "-o", "in/all.folded", status=1)
        self.assertEqual((self.folder / "in/all.folded").read_text(), "a;b 1\n")
        self.profconv("-", "-", status=2)

    def test_the_recipe_for_many_machines(self):
        records = re.sub(r"(?m)^#.*\n", "", SCRIPT.read_text()).strip("\n").split("\n\n")
        for n in range(23):
            self.write(f"profiles/host {n}.txt", "\n\n".join(records[n::23]) + "\n\n")
        recipe = re.search(r"(?s)## Many machines.*?```\n(.*?)```", (ROOT / "docs/pipelines.md").read_text())[1]
        environment = {"PATH": f"{Path(PROFCONV).parent}:{os.environ['PATH']}", "HOME": str(self.folder)}
        self.run_command("bash", "-eo", "pipefail", "-c",
                         recipe.replace("1000", "5").replace("--sshloginfile hosts", ""),
                         env=environment)
        self.assertEqual(len(os.listdir(self.folder / "shards")), 5)
        self.profconv("profiles", "-o", "once.pb.gz")
        self.assertEqual((self.folder / "all.pb.gz").read_bytes(), (self.folder / "once.pb.gz").read_bytes())
        own = Counter()
        for _, _, period, frames in read_perf_script(SCRIPT.read_text()):
            own[frames[-1]] += period
        self.assertEqual({name: flat for name, (flat, _) in self.pprof_top("all.pb.gz").items() if flat}, own)

    def test_memory_follows_the_result(self):
        self.write("a.txt", "".join(f"main;module{n % 50};function{n} 1\n" for n in range(5000)))

        def peak(count):
            # A sanitizer would otherwise hold on to what is freed.
            process = subprocess.Popen([PROFCONV, "-q", "-j2", "-o", "all.pcir", *["a.txt"] * count], cwd=self.folder,
                                       env={**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0"})
            _, process.returncode, usage = os.wait4(process.pid, 0)
            self.assertEqual(process.returncode, 0)
            return usage.ru_maxrss

        self.assertLess(peak(300), peak(10) * 1.5)
