"""Merging recordings of many machines: rates, labels, and the advice that a refusal gives."""

import json
import re

from support import ProgramTest, read_folded


def recording(event, period, count, function="work", host=None):
    """The text of `perf script`. A period of None is not printed."""
    header = f"# ========\n# hostname : {host}\n# ========\n#\n" if host else ""
    weight = "" if period is None else f"{period} "
    return header + "".join(f"app 7 {100 + n}.000001: {weight}{event}: \n\t10 {function} (/bin/app)\n\n"
                            for n in range(count))


def advice(done):
    """Each run of flags in a message, such as ["--type-name", "cpu", "--type-unit", "UNIT"]."""
    runs = re.findall(r"--[a-z-]+ (?!with)'?[\w-]+'?(?: --[a-z-]+ \w+)?", done.stderr.decode())
    return [run.replace("'", "").split() for run in runs]


class FleetTest(ProgramTest):
    def setUp(self):
        super().setUp()
        # Both were busy for a second.
        self.write("fleet/web1/perf.txt", recording("cpu-clock", 10101010, 99, "slow", host="alpha"))
        self.write("fleet/web2/perf.txt", recording("task-clock:u", 1003009, 997, "fast", host="beta"))

    def stacks(self, *arguments):
        """The merged stacks, which must come without a warning."""
        done = self.profconv(*arguments)
        self.assertNotIn(b"warning", done.stderr)
        return {";".join(stack): weight for stack, weight in read_folded(done.stdout).items()}

    def follow(self, flags, **values):
        return [values.get(word, word) for word in flags]

    def test_cpu_time_merges_whatever_it_is_called(self):
        self.assertEqual(self.stacks("fleet"), {"app;slow": 99 * 10101010, "app;fast": 997 * 1003009})
        done = self.profconv("fleet", "-o", "all.pb.gz")
        self.assertRegex(done.stderr.decode(), r"note: took 'cpu-clock', 'task-clock:u' as CPU time.*\[merged-types\]")
        self.assertEqual(self.pprof_top("all.pb.gz"), {"slow": (99 * 10101010,) * 2, "fast": (997 * 1003009,) * 2})
        # The counts of samples would weigh the hosts 1 to 10.
        types = json.loads(self.profconv("info", "--json", "all.pb.gz").stdout)["sample_types"]
        self.assertEqual([entry["name"] for entry in types], ["cpu"])
        self.assertIn(b"app;slow 999999990 0\n", self.profconv("diff", "fleet/web1", "fleet/web2").stdout)

    def test_order_and_grouping_do_not_change_a_merge_of_clocks(self):
        self.write("third.txt", recording("cpu-clock", 1000000, 5, host="gamma"))
        a, b = "fleet/web1/perf.txt", "fleet/web2/perf.txt"
        self.profconv(a, b, "third.txt", "-o", "once.pb")
        self.profconv("third.txt", a, "-o", "shard.pcir")
        self.profconv(b, "shard.pcir", "-o", "twice.pb")
        self.assertEqual((self.folder / "once.pb").read_bytes(), (self.folder / "twice.pb").read_bytes())

    def test_counts_at_different_rates_get_a_warning(self):
        for command in [["fleet"], ["diff", "fleet/web1", "fleet/web2"]]:
            self.assertRegex(self.profconv(*command, "--sample-type", "samples").stderr.decode(),
                             r"warning: .* 1.00 ms in some inputs and 10.1 ms in others \[unlike-weights\]")
        self.write("same.txt", recording("task-clock", 10000000, 3, "slow"))
        self.assertEqual(self.stacks("fleet/web1", "same.txt", "--sample-type", "samples"), {"app;slow": 102})

    def test_samples_without_periods_are_refused_beside_periods(self):
        self.write("bare.txt", recording("cycles", None, 2))
        self.write("timed.txt", recording("cycles", 50000, 3))
        self.assertIn(b"weighs 1 in some inputs", self.profconv("diff", "timed.txt", "bare.txt", status=1).stderr)
        done = self.profconv("bare.txt", "timed.txt", status=1)
        (flags,) = advice(done)
        self.assertEqual(self.stacks("bare.txt", "timed.txt", *flags), {"app;work": 5})
        self.assertEqual(self.stacks("bare.txt", "bare.txt"), {"app;work": 4})

    def test_advice_for_folded_stacks_beside_cpu_time(self):
        self.write("old.folded", "app;old 250\n")
        inputs = ["fleet/web1", "old.folded"]
        by_rate, by_unit = advice(self.profconv(*inputs, status=1))
        self.assertEqual(self.stacks(*inputs, *self.follow(by_rate, HZ="250")),
                         {"app;slow": 999999990, "app;old": 10**9})
        self.assertEqual(self.stacks(*inputs, *self.follow(by_unit, UNIT="milliseconds")),
                         {"app;slow": 999999990, "app;old": 250 * 10**6})

    def test_advice_for_other_events_beside_cpu_time(self):
        for event, period in [("cpu-clock", None), ("cycles", 30000000)]:
            with self.subTest(event):
                self.write("other.txt", recording(event, period, 50))
                (flags,) = advice(self.profconv("fleet/web1", "other.txt", status=1))
                self.assertEqual(self.stacks("fleet/web1", "other.txt", *self.follow(flags, HZ="100")),
                                 {"app;slow": 999999990, "app;work": 500 * 10**6})

    def test_advice_for_two_counted_events(self):
        self.write("a.txt", recording("cycles", 1000, 2))
        self.write("b.txt", recording("cpu-cycles", 1000, 3))
        by_name, by_count = advice(self.profconv("a.txt", "b.txt", status=1))
        self.assertEqual(self.stacks("a.txt", "b.txt", *self.follow(by_name, NAME="cycles")), {"app;work": 5000})
        self.assertEqual(self.stacks("a.txt", "b.txt", *by_count), {"app;work": 5})

    def test_advice_for_a_shared_event(self):
        self.write("a.txt", recording("cycles", 10, 2) + recording("branches", 7, 1))
        self.write("b.txt", recording("branches", 5, 3))
        (flags,) = advice(self.profconv("a.txt", "b.txt", status=1))
        self.assertEqual(self.stacks("a.txt", "b.txt", *flags), {"app;work": 22})

    def test_advice_for_counts_beside_another_unit(self):
        self.write("a.folded", "main;f 3\n")
        self.profconv("a.folded", "--type-name", "wall", "--type-unit", "ms", "-o", "wall.pcir")
        (flags,) = advice(self.profconv("wall.pcir", "a.folded", status=1))
        self.assertEqual(self.stacks("wall.pcir", "a.folded", *self.follow(flags, NAME="wall", UNIT="s")),
                         {"main;f": 3003})

    def test_a_rate_for_counts_that_are_a_time_already(self):
        self.write("in.folded", "".join(f"main;f{n} {n * 1001001}\n" for n in range(1, 20)))
        done = self.profconv("in.folded", "--rate", 999)
        self.assertIn(b"[unlike-weights]", done.stderr)
        self.assertIn(b"190 ms of cpu", self.profconv("in.folded", *advice(done)[-1]).stderr)
        for rate in ["0", "-5", "fast", "nan"]:
            self.profconv("in.folded", "--rate", rate, status=2)

    def test_labels_from_paths_and_from_the_header(self):
        slow, fast = 99 * 10101010, 997 * 1003009
        self.assertEqual(self.stacks("fleet", "--group-by", "host"), {"host=alpha;slow": slow, "host=beta;fast": fast})
        self.assertEqual(self.stacks("fleet", "--focus-label", "host=beta"), {"app;fast": fast})
        done = self.profconv("fleet", "--label", "host={dir}", "--label", "run=x-{file}", "--group-by", "host,run")
        self.assertEqual(done.stdout.decode(),
                         f"host=web1;run=x-perf.txt;slow {slow}\nhost=web2;run=x-perf.txt;fast {fast}\n")
        self.assertNotIn(b"labels", done.stderr)
        self.profconv("fleet", "-o", "all.pb.gz")
        self.assertEqual(self.pprof_top("-tagfocus=host=alpha", "all.pb.gz"), {"slow": (slow, slow)})

    def test_advice_for_a_missing_host(self):
        self.write("db.folded", "main;f 1\n")
        self.assertIn(b"--label 'host={file}'", self.profconv("db.folded", "--group-by", "host", status=1).stderr)
        self.assertEqual(self.stacks("db.folded", "--group-by", "host,dir", "--label", "host={file}",
                                     "--label", "dir={dir}"), {f"host=db.folded;dir={self.folder.name};main;f": 1})
        for label in ["host", "=x", "host={host}"]:
            self.profconv("db.folded", "--label", label, status=2)
