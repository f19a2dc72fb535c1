"""profconv's pprof output in real pprof."""

import re
from collections import Counter

from support import CORPUS, ProgramTest, read_perf_script


class PprofTest(ProgramTest):
    def test_perf_script_has_the_weights_of_its_text(self):
        source = CORPUS / "perf-script/bakery.txt"
        own, total, threads = Counter(), Counter(), Counter()
        for comm, _, period, frames in read_perf_script(source.read_text()):
            own[frames[-1]] += period
            total.update(dict.fromkeys(frames, period))
            threads[comm] += period
        self.profconv(source, "-o", "out.pb.gz")
        self.assertEqual(self.pprof_top("out.pb.gz"), {name: (own[name], total[name]) for name in total})
        night = self.pprof_top("-tagfocus=comm=night shift 2", "out.pb.gz")
        self.assertEqual(sum(flat for flat, _ in night.values()), threads["night shift 2"])
        self.assertRegex(self.pprof("-top", "out.pb.gz"), r"File: bakery\nType: cpu-clock\n")

    def test_haiku_keeps_its_names_and_percentages(self):
        self.profconv(CORPUS / "haiku/two-threads.txt", "-o", "out.pb.gz")
        top = self.pprof_top("-sample_index=samples", "out.pb.gz")
        self.assertEqual(top["Channel::Resample(float const*, unsigned long)"], (380, 380))
        self.assertEqual(top["Bus::Sum() [clone .localalias]"], (120, 120))
        self.assertRegex(self.pprof("-top", "out.pb.gz"), r"141ms 28.20% .* memcpy")

    def test_folded_needs_no_binary(self):
        self.profconv(CORPUS / "folded/service.folded", "-o", "out.pprof")
        top = self.pprof_top("out.pprof")
        self.assertEqual(top["render (views/page.py:56)"], (410, 625))
        self.assertEqual(top["escape<char, 2>"], (215, 215))

    def test_fractions_show_their_power_of_ten(self):
        self.profconv(CORPUS / "folded/fractions.folded", "-o", "out.pb")
        self.assertRegex(self.pprof("-top", "out.pb"), r"10125e-3 63.78% .* paint")

    def test_a_go_profile_keeps_every_field_through_the_ir(self):
        for name in ["go-cpu.pb.gz", "go-heap.pb.gz"]:
            with self.subTest(name):
                source = CORPUS / "pprof" / name
                self.profconv(source, "-o", "stored.pcir.zst")
                self.profconv("stored.pcir.zst", "-o", "out.pb.gz")
                original = self.pprof("-raw", "-symbolize=none", source)
                self.assertTrue(re.search(r"size:\[large\]|bytes:\[\d+\]", original), "labels are part of the test")
                self.assertEqual(self.pprof("-raw", "-symbolize=none", "out.pb.gz"), original)
