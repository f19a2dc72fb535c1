"""The HTML report in Chromium, against the tables of the program and the text that it came from."""

import base64
import csv
import gzip
import json
import re

from ecosystem import BAKERY, BrowserTest
from support import CORPUS, read_perf_script


class ReportTest(BrowserTest):
    def report(self, arguments, *steps, status=0):
        self.profconv(*arguments, "-o", "report.html", status=status)
        return self.drive("report.js", "report.html", *map(json.dumps, steps))

    def assert_as_top(self, shown, *arguments):
        headings, *rows = shown["functions"]
        table = csv.DictReader(self.profconv(*arguments, "--to", "csv").stdout.decode().splitlines())
        expected = {row["function"].removeprefix("'"): row for row in table
                    if row["function"] not in ("", "[not shown]")}
        self.assertEqual(len(rows), min(len(expected), 200))
        for row in rows:
            for heading, cell in zip(headings[:-1], row):
                self.assertEqual(cell, expected[row[-1]][heading.rstrip("%")], row[-1])

    def test_each_choice_gives_the_figures_of_top(self):
        first, thread, dragged, counted, back, reloaded = self.report(
            [BAKERY], ["select", "label", "comm=bakery"], ["drag", 0.25, 0.6], ["select", "type", "samples"], ["back"],
            ["reload"])
        self.assertIn("205 ms of cpu-clock", first["heading"])
        self.assertTrue(first["hasGraph"] and first["fits"])
        self.assert_as_top(first, BAKERY)
        flags = ["--focus-label", "comm=bakery"]
        self.assert_as_top(thread, BAKERY, *flags)
        flags += ["--time", "+{from},+{to}".format_map(dragged["state"])]
        self.assertNotEqual(dragged["functions"], thread["functions"])
        self.assert_as_top(dragged, BAKERY, *flags)
        self.assert_as_top(counted, BAKERY, *flags, "--sample-type", "samples")
        self.assertEqual([back["functions"], reloaded["functions"]], [dragged["functions"]] * 2)

    def test_other_profilers(self):
        for name, has_graph in [("jfr/jdk17.jfr.gz", True), ("pprof/go-heap.pb.gz", True), ("cprofile/loom.txt", False),
                                ("perf-report/default.txt", True), (min((CORPUS / "haiku").iterdir()), False)]:
            with self.subTest(name):
                [shown] = self.report([CORPUS / name])
                self.assert_as_top(shown, CORPUS / name)
                self.assertEqual(shown["hasGraph"], has_graph)

    def test_the_graph_by_mouse_and_keys(self):
        self.write("in.folded", "main;a;leaf 50\nmain;b;leaf 20\nmain;b;b;other 30\n")
        _, hovered, zoomed, in_zoom, keyed, escaped, _, upward, searched, chosen, by_total, dark = self.report(
            ["in.folded"], ["hover", 0.9, 2], ["zoom", 0.9, 2], ["hover", 0.1, 3],
            ["keys", "ArrowDown", "ArrowDown", "Enter"], ["keys", "Escape"], ["select", "view", "up"], ["hover", 0.6,
                                                                                                        2],
            ["fill", "search", "^(b|other)$"], ["button", "b"], ["button", "total"], ["dark"])
        self.assertEqual([shown["details"].strip() for shown in (hovered, in_zoom, keyed, upward)],
                         ["50 (50.00%) b", "30 (30.00%) b", "30 (30.00%) other", "20 (20.00%) b"])
        self.assertEqual(["zoom" in shown["state"] for shown in (zoomed, escaped)], [True, False])
        self.assertEqual(searched["matched"], "50.00% matches")
        self.assertEqual([(row[0], row[2]) for row in chosen["neighbours"]],
                         [("total", "callers"), ("50", "main"), ("total", "callees"), ("30", "other"), ("20", "leaf")])
        self.assertEqual([[row[-1] for row in shown["functions"][1:]] for shown in (searched, by_total)],
                         [["other", "b"], ["b", "other"]])
        self.assertNotEqual(dark["background"], hovered["background"])

    def test_a_range_beside_the_rest(self):
        self.write("in.txt", "".join(f"app 7 {second}.000000: 1 cycles:\n\t10 {name} (/bin/app)\n  app.c:4\n"
                                     "\t20 main (/bin/app)\n\n"
                                     for second, name in enumerate(["serve"] * 4 + ["stall"] * 3 + ["serve"] * 3, 1)))
        *_, compared, hovered = self.report(["in.txt"], ["fill", "from", "4"], ["fill", "to", "8"], ["check",
                                                                                                     "compare"],
                                            ["hover", 0.9, 2])
        self.assertEqual(compared["functions"][1], ["75.00%", "+75.00%", "75.00%", "+75.00%", "stall"])
        self.assertEqual(hovered["details"], "3 (75.00%), in the rest 0 (0.00%) stall\napp.c:4 in /bin/app")
        self.assertEqual(compared["threads"], "app (7)")

    def test_threads_have_tracks(self):
        [shown] = self.report([BAKERY])
        self.assertCountEqual(shown["threads"].splitlines(),
                              {f"{comm} ({tid})" for comm, tid, _, _ in read_perf_script(BAKERY.read_text())})

    def test_a_diff_has_the_verdict_and_the_rows_of_the_table(self):
        self.write("a.folded", "main;parse 10000\nmain;draw 10000\n")
        self.write("b.folded", "main;parse 15000\nmain;draw 10010\n")
        arguments = ["diff", "a.folded", "b.folded", "--fail-above", "10%"]
        [shown] = self.report(arguments, status=3)
        table = " ".join(self.profconv(*arguments, status=3).stdout.decode().split())
        self.assertTrue(table.startswith(shown["heading"]) and "parse" in shown["heading"] + shown["selection"])
        self.assertIn("parse", [row[-1] for row in shown["functions"]])
        for row in shown["functions"]:
            self.assertIn(" ".join(" ".join(row).split()), table)

    def test_caveats_are_in_the_heading(self):
        self.assertIn("estimated", self.report([CORPUS / "pstats/python3.13.prof"])[0]["caveats"])

    def test_names_are_text_and_secrets_stay_behind(self):
        names = ["</script><script>planted=1</script>", "<img src=x onerror=planted=1>", "<!--", "$1"]
        self.write("in.txt", "# cmdline : /usr/bin/perf record app --key=hunter2\n" + "".join(
            f"app 7 1.000000: 1 cycles:\n\t10 {name} (/bin/app)\n\n" for name in names))
        [shown] = self.report(["in.txt", "--title", names[0]])
        self.assertCountEqual([row[-1] for row in shown["functions"][1:]], names)
        self.assertFalse(shown["isPlanted"])
        page = (self.folder / "report.html").read_text()
        self.assertIn("default-src 'none'", page)
        self.assertNotIn(b"hunter2", gzip.decompress(base64.b64decode(re.search(r'gzip">([^<]*)', page)[1])))
