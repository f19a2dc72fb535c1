"""The readers of printed tables and thread dumps, against the figures in their texts."""

import csv
import io
import pstats
import re
import sys

from support import CORPUS, ProgramTest, read_folded


class PastedTablesTest(ProgramTest):
    def table(self, path):
        rows = csv.DictReader(io.StringIO(self.profconv(path, "--to", "csv", "--strict").stdout.decode()))
        return {row["function"]: (int(row["self"]), int(row["total"])) for row in rows}

    def stacks(self, path, *flags):
        return read_folded(self.profconv(CORPUS / path, "--strict", *flags).stdout)

    def test_pprofs_top_has_flat_and_cum_of_each_row(self):
        path = CORPUS / "pprof-top/go-cpu.txt"
        table = self.table(path)
        rows = re.findall(r"(?m)^ +(\d+)ms .*% +(\d+)ms +\S+  (\S+)", path.read_text())
        self.assertEqual(len(rows), 6)
        for flat, cumulative, name in rows:
            self.assertEqual(table[name], (int(flat) * 10**6, int(cumulative) * 10**6))
        self.assertEqual(table["[not shown]"][0], (1460 - 1300) * 10**6)

    def test_cprofiles_table_has_tottime_and_cumtime_of_each_row(self):
        path = CORPUS / "cprofile/loom.txt"
        table = self.table(path)
        rows = re.findall(r"(?m)^ +\S+ +0\.(\d+) +\S+ +0\.(\d+) +\S+ loom.py:\d+\((.*)\)", path.read_text())
        self.assertEqual(len(rows), 6)
        for own, cumulative, name in rows:
            self.assertEqual(table[name], (int(own) * 10**6, int(cumulative) * 10**6))

    def test_a_pstats_file_has_tottime_and_cumtime_of_each_function_in_a_cycle(self):
        self.write("imports.py", "import email.mime.text, json, unittest\n")
        self.run_command(sys.executable, "-m", "cProfile", "-o", "run.prof", "imports.py")
        stated = [(round(own * 1e9), round(cumulative * 1e9))
                  for _, _, own, cumulative, _ in pstats.Stats(str(self.folder / "run.prof")).stats.values()]
        self.assertCountEqual(self.table("run.prof").values(), [row for row in stated if row != (0, 0)])

    def test_gprofs_flat_profile(self):
        self.assertEqual(self.stacks("gprof/orchard.txt"), {("Press()",): 130 * 10**6, ("Sort()",): 50 * 10**6})

    def test_memcheck_counts_indirect_leaks_once(self):
        table = self.table(CORPUS / "memcheck/leaky.txt")
        self.assertEqual((table["main"], table["Drop(Crumb*)"], table["malloc"]), ((0, 460), (0, 160), (300, 300)))

    def test_ms_print_gives_the_peak(self):
        table = self.table(CORPUS / "ms-print/orchard.txt")
        self.assertEqual((table["main"][1], table["PickApples()"][1]), (1_300_000, 200 * 4000))

    def test_lldb_names_have_no_values(self):
        stacks = self.stacks("lldb/orchard.txt")
        self.assertEqual(stacks["keeper", "__clone3", "start_thread", "Keeper", *["Doze"] * 3, "__libc_pause"], 1)
        self.assertEqual([count for stack, count in stacks.items() if "Picker" in stack], [2])
        self.assertEqual([name for stack in stacks for name in stack if "=" in name], [])

    def test_coredumpctl(self):
        self.assertEqual(self.stacks("coredumpctl/orchard.txt", "--demangle", "--short-names"),
                         {("Keeper", "Doze", "pause"): 1, ("main", "0x55d0a1b23c9e", "abort", "raise"): 1})

    def test_py_spy_dump(self):
        self.assertEqual(self.stacks("py-spy-dump/doze.txt"), {
            ("MainThread", "<module>", "doze"): 1,
            ("keeper", "_bootstrap", "_bootstrap_inner", "run", "doze", "doze"): 1})

    def test_jcmd_has_the_virtual_threads(self):
        for path in "jcmd/doze.txt", "jcmd-json/doze.json":
            stacks = self.stacks(path, "--focus", "Doze.doze")
            self.assertEqual({stack[0]: count for stack, count in stacks.items()}, {"keeper": 2, "main": 1})

    def test_functions_of_one_name_that_have_only_totals_stay_apart(self):
        table = self.table(self.write("in.txt", "ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n"
                                                "1 0.000 0.000 9.000 9.000 game.py:183(run)\n"
                                                "1 0.000 0.000 8.000 8.000 menu.py:15(run)\n"
                                                "1 8.000 8.000 8.000 8.000 menu.py:30(draw)\n"))
        self.assertEqual((table["run (game.py)"], table["run (menu.py)"]), ((0, 9 * 10**9), (0, 8 * 10**9)))

    def test_a_goroutine_that_is_cut_after_a_call_keeps_that_call(self):
        text = b"goroutine 1 [running]:\nmain.leaf(0x1)\n\t/a/main.go:3 +0x1\nmain.outer(0x2)\n...\n"
        self.assertEqual(read_folded(self.profconv(input=text).stdout), {("[not shown]", "main.outer", "main.leaf"): 1})
