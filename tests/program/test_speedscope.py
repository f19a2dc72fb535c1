"""profconv's JSON against the text that it came from."""

import json
from collections import defaultdict

from support import CORPUS, ProgramTest, read_perf_script


class SpeedscopeTest(ProgramTest):
    def tracks(self, *arguments, **options):
        file = json.loads(self.profconv(*arguments, "--to", "speedscope", **options).stdout)
        names = [frame["name"] for frame in file["shared"]["frames"]]
        self.assertEqual(len(names), len(set(names)))
        for profile in file["profiles"]:
            self.assertEqual(profile["endValue"], sum(profile["weights"]))
        return {
            profile["name"]: [(tuple(names[i] for i in s), w) for s, w in zip(profile["samples"], profile["weights"])]
            for profile in file["profiles"]
        }

    def test_each_thread_is_a_profile_in_the_order_of_the_text(self):
        source = CORPUS / "perf-script/bakery.txt"
        threads = defaultdict(list)
        for _, tid, period, frames in read_perf_script(source.read_text()):
            threads[tid].append((frames, period))
        self.assertEqual(len(threads), 2)
        self.assertEqual({name.split("/")[1][:-1]: samples for name, samples in self.tracks(source).items()}, threads)

    def test_samples_are_sorted_by_time(self):
        text = b"t 1 2.000000: 5 cycles:\n\t1 late (/t)\n\nt 1 1.000000: 6 cycles:\n\t1 early (/t)\n\n"
        self.assertEqual(self.tracks(input=text), {"t (1)": [(("early",), 6), (("late",), 5)]})

    def test_fractions_and_odd_names_survive(self):
        self.assertEqual(self.tracks(input=b'a;"q\\\xff 1.5\na 2\n'), {"samples": [(("a", '"q\\\\xff'), 1.5),
                         (("a",), 2)]})

    def test_negative_weights_are_refused(self):
        done = self.profconv("-o", "out.json", input=b"a;b -1\na;c 2\n", status=1)
        self.assertIn(b"negative weights", done.stderr)
        self.assertEqual(self.files(), [])
