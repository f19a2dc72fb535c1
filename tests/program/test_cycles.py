"""Call graphs with cycles, from real programs, against the inclusive costs that their own tools give."""

import csv
import io
import pstats
import re
import sys

from support import ProgramTest

DISPATCHER = """
volatile long sink;
void dispatch(int what);
void heavy(void) { for (int i = 0; i < 400000; ++i) sink += i; }
void light(void) { for (int i = 0; i < 9000; ++i) sink += i; }
void open_door(void) { light(); dispatch(2); }
void cook(void) { dispatch(3); }
void dispatch(int what) { what == 0 ? open_door() : what == 1 ? cook() : what == 2 ? light() : heavy(); }
int main(void) { dispatch(0); dispatch(1); return 0; }
"""


class CyclesTest(ProgramTest):
    def totals(self, path):
        rows = csv.DictReader(io.StringIO(self.profconv(path, "--to", "csv").stdout.decode()))
        return {row["function"]: float(row["total"]) for row in rows}

    def test_python_imports(self):
        self.run_command(sys.executable, "-B", "-c", "import cProfile; cProfile.run('import asyncio, unittest', 'a')")
        stats, totals = pstats.Stats(str(self.folder / "a")), self.totals("a")
        names = [name for _, _, name in stats.stats]
        heavy = {name: row[3] for (_, _, name), row in stats.stats.items()
                 if row[3] > stats.total_tt / 100 and names.count(name) == 1}
        self.assertIn("_find_and_load", heavy)
        for name, seconds in heavy.items():
            self.assertAlmostEqual(totals[name] / 1e9, seconds, delta=stats.total_tt / 100, msg=name)

    def test_a_dispatcher_under_callgrind(self):
        self.run_command("gcc", "-g", self.write("a.c", DISPATCHER), "-o", "a")
        self.run_command("valgrind", "--tool=callgrind", "--separate-recs=1", "--callgrind-out-file=a.out", "./a")
        text = self.run_command("callgrind_annotate", "--inclusive=yes", "--auto=no", "a.out").stdout.decode()
        totals = self.totals("a.out")
        for name in "main", "cook", "open_door", "heavy", "light":
            stated = int(re.search(rf"(?m)^ *([\d,]+) .*a\.c:{name} ", text)[1].replace(",", ""))
            self.assertAlmostEqual(totals[name], stated, delta=totals["main"] / 200, msg=name)
