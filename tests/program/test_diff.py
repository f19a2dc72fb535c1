"""profconv diff."""

import json

from support import CORPUS, ProgramTest

GO_CPU = CORPUS / "pprof/go-cpu.pb.gz"


def changed(top):
    return {name: weights for name, weights in top.items() if weights != (0, 0)}


class DiffTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("before", "main;gone 10\nmain;parse 60\nmain;same 30\n")
        self.write("after", "main;new 20\nmain;parse 150\nmain;same 30\n")

    def test_folded_has_two_counts(self):
        self.assertEqual(self.profconv("diff", "before", "after").stdout,
                         b"main;gone 10 0\nmain;new 0 20\nmain;parse 60 150\nmain;same 30 30\n")

    def test_it_agrees_with_pprof(self):
        for name, flag in [("a", "-ignore=partition"), ("b", "-ignore=rand")]:
            self.run_command("go", "tool", "pprof", "-proto", "-symbolize=none", flag, f"-output={name}", GO_CPU)
        self.profconv("diff", "a", "b", "-o", "diff.pb.gz")
        for flags in [[], ["-sample_index=samples"]]:
            expected = changed(self.pprof_top(*flags, "-base=a", "b"))
            self.assertTrue(expected["sort.partition"][0] > 0 > expected["math/rand.Int"][1])
            self.assertEqual(changed(self.pprof_top(*flags, "diff.pb.gz")), expected)

        self.profconv("diff", "a", "b", "--normalize", "-o", "diff.pb.gz")
        expected, found = self.pprof_top("-normalize", "-base=a", "b"), self.pprof_top("diff.pb.gz")
        self.assertGreater(len(expected), 5)
        for name in expected.keys() | found.keys():
            # Each stack is rounded to a nanosecond, of tens of millions.
            self.assertAlmostEqual(found.get(name, [0])[0], expected.get(name, [0])[0], delta=100)
        self.assertEqual(sum(flat for flat, _ in found.values()), 0)

    def test_normalize_goes_by_the_totals_before_focus(self):
        self.assertEqual(self.profconv("diff", "before", "after", "--normalize").stdout,
                         b"main;gone 10 0\nmain;new 0 10\nmain;parse 60 75\nmain;same 30 15\n")
        self.assertEqual(self.profconv("diff", "before", "after", "--normalize", "--focus", "parse").stdout,
                         b"main;parse 60 75\n")
        self.assertEqual(self.profconv("diff", "before", "after", "--focus", "new").stdout, b"main;new 0 20\n")

    def test_frames_match_by_name_across_builds(self):
        self.write("v1", "app 7 1.000001: 100 cycles:\n\t10 f+0x1 (/v1/app)\n\t20 main (/v1/app)\n\n")
        self.write("v2", "app 9 5.000001: 130 cycles:\n\t77 f+0x9 (inlined)\n\t77 main (/v2/app)\n\n")
        self.assertEqual(self.profconv("diff", "v1", "v2").stdout, b"app;main;f 100 130\n")
        self.profconv("diff", "v1", "v2", "-o", "diff.pb")
        self.assertEqual(self.pprof_top("-addresses", "diff.pb"), {"f": (30, 30), "main": (0, 30)})

    def test_a_command_matches_the_root_frame_of_folded_stacks(self):
        self.write("new", "app 7 1.000001: 100 cycles:\n\t10 f (/app)\n\n")
        self.write("old", "app;f 80\n")
        for flags in [[], ["--group-by", "comm"]]:
            self.assertEqual(self.profconv("diff", "old", "new", "--sample-type", "samples", *flags).stdout,
                             b"app;f 80 1\n")
        self.assertEqual(self.profconv("old", "new", "--sample-type", "samples").stdout, b"app;f 81\n")
        self.profconv("diff", "old", "new", "--sample-type", "samples", "--group-by", "cpu", status=1)

    def test_speedscope_gets_both_sides(self):
        document = json.loads(self.profconv("diff", "before", "after", "--to", "speedscope").stdout)
        names = [frame["name"] for frame in document["shared"]["frames"]]
        self.assertEqual(
            {side["name"]: {names[stack[-1]]: weight for stack, weight in zip(side["samples"], side["weights"])}
             for side in document["profiles"]},
            {"before": {"gone": 10, "parse": 60, "same": 30}, "after": {"new": 20, "parse": 150, "same": 30}})

    def test_fractions_and_equal_profiles(self):
        self.write("half", "main;parse 0.5\n")
        self.assertIn(b"main;parse 60 0.5\n", self.profconv("diff", "before", "half").stdout)
        self.profconv("diff", "before", "before", "-o", "none.pb")
        self.assertEqual(changed(self.pprof_top("none.pb")), {})

    def test_failures(self):
        self.assertIn(b"--rate", self.profconv("diff", "before", GO_CPU, "-o", "d.svg", status=1).stderr)
        two_counts = CORPUS / "folded/comparison.folded"
        self.assertIn(b"a comparison itself", self.profconv("diff", two_counts, "after", status=1).stderr)
        self.assertIn(b"missing: cannot open", self.profconv("diff", "before", "missing", status=1).stderr)
        self.profconv("diff", "before", "after", "--focus", "nothing", status=1)
        self.profconv("diff", "before", status=2)
        self.profconv("diff", "-", "-", status=2)
        self.assertEqual(self.files(), ["after", "before"])
