"""Whatever bytes a name holds, it is only text to the program that opens the output."""

import csv
import html
import io
import json
import re
from collections import Counter

from support import ProgramTest
from wire import field, varint

# Each name, and how it is shown where only printable text is allowed.
UNPRINTABLE = {
    b"two\nlines": r"two\x0alines", b"cr\rlf": r"cr\x0dlf", b"\t=tab": r"\x09=tab", b"nul\0": r"nul\x00",
    b"\x1b[2Jescape": r"\x1b[2Jescape", b"c1\xc2\x9b": r"c1\xc2\x9b", b"bad\xff": r"bad\xff", b"bad\xfe": r"bad\xfe",
    b"x\nfn=forged\n0 999": r"x\x0afn=forged\x0a0 999",
}
FORMULAS = ["=1+2", "+1", "-[View draw]", "@SUM(A1)", "'quote"]
MARKUP = ["</script><b>", "&lt;", "a|b", r"a\|b", "`tick`", "``", "**bold**", "[a](b)", "end\\", 'a,"b";c',
          '"}]}', "é€"]
CALLGRIND = ["(12)", "(1) main", "fn=x", "# hash", "calls=1 0", "totals: 5"]
SHOWN = UNPRINTABLE | {name.encode(): name for name in FORMULAS + MARKUP + CALLGRIND}
WEIGHTS = {name: 100 + n for n, name in enumerate(SHOWN)}
TYPE = b"<b>*t*\n\x1b\xff=|[a](b) http://a.b www.a.b a@b.c"


def number(key, value):
    return varint(key << 3) + varint(value)


def pprof(scale=1):
    """`main` calls each name, which is also the name of its file, of its binary and of its thread."""
    strings = [b"", TYPE, b"comm", b"main", *WEIGHTS]
    message = field(1, number(1, 1) + number(2, 1)) + b"".join(field(6, text) for text in strings)
    for n in range(3, len(strings)):
        message += field(3, number(1, n) + number(5, n))
        message += field(5, number(1, n) + number(2, n) + number(4, n))
        message += field(4, number(1, n) + number(2, n) + field(4, number(1, n)))
    for n, weight in enumerate(WEIGHTS.values(), 4):
        message += field(2, number(1, n) + number(1, 3) + number(2, weight * scale)
                         + field(3, number(1, 2) + number(2, n)))
    return message


def in_json(name):
    return name.decode(errors="backslashreplace")


class NamesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in", pprof())
        self.write("twice", pprof(2))

    def output(self, *arguments):
        """The output must be UTF-8, and neither it nor a message may hold a control character."""
        done = self.profconv(*arguments, "-v")
        for text in done.stdout.decode(), done.stderr.decode():
            self.assertEqual(re.findall(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", text), [])
        return done.stdout.decode()

    def tables(self, to):
        """Each kind of table, with a row for every name."""
        for command in ["in"], ["in", "--tree"], ["in", "--peek", "^main$"], ["diff", "in", "twice"]:
            yield self.output(*command, "--to", to, "--top", "99", "--title", "<i>\n|")

    def test_top(self):
        for text in self.tables("top"):
            for shown in SHOWN.values():
                self.assertRegex(text, rf"(?m)^ *\d.* {re.escape(shown)}$")

    def test_markdown(self):
        for text in self.tables("markdown"):
            page = self.run_command("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough",
                                    input=text.encode()).stdout.decode()
            names = map(html.unescape, re.findall(r"<code>(.*)</code></td>", page))
            self.assertEqual(set(names) - {"main"}, set(SHOWN.values()))
            self.assertEqual(set(re.findall(r"<(\w+)", page)),
                             {"h3", "p", "table", "thead", "tbody", "tr", "th", "td", "code"})

    def test_csv(self):
        expected = {"'" * (SHOWN[name] in FORMULAS) + SHOWN[name]: weight for name, weight in WEIGHTS.items()}
        for command, column in (["in"], "self"), (["diff", "in", "twice"], "before"):
            rows = csv.DictReader(io.StringIO(self.output(*command, "--to", "csv")), strict=True)
            self.assertEqual({row["function"]: int(row[column]) for row in rows if row[column] != "0"}, expected)

    def test_the_gate_names_its_regressions_on_a_line_each(self):
        done = self.profconv("diff", "in", "twice", "--fail-above", "1%", "-q", status=3)
        for line in done.stderr.decode().split("\n")[:-1]:
            self.assertTrue(line.startswith("profconv: ") and line.isprintable(), line)

    def test_chrome_trace(self):
        events = json.loads(self.profconv("in", "--to", "chrome-trace").stdout.decode())["traceEvents"]
        threads = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        self.assertEqual({(threads[event["tid"]], event["name"]): event["dur"] for event in events
                          if event["ph"] == "X" and event["name"] != "main"},
                         {(in_json(name), in_json(name)): weight for name, weight in WEIGHTS.items()})

    def test_firefox(self):
        found = Counter()
        for thread in json.loads(self.profconv("in", "--to", "firefox").stdout.decode())["threads"]:
            for stack, weight in zip(thread["samples"]["stack"], thread["samples"]["weight"]):
                function = thread["frameTable"]["func"][thread["stackTable"]["frame"][stack]]
                found[thread["name"], thread["stringArray"][thread["funcTable"]["name"][function]]] += weight
        self.assertEqual(found,
                         {(in_json(name), in_json(name)): weight for name, weight in WEIGHTS.items()})

    def test_callgrind(self):
        self.profconv("in", "-o", "out.callgrind")
        done = self.run_command("callgrind_annotate", "--threshold=100", "--auto=no", "out.callgrind")
        self.assertEqual(done.stderr, b"")
        costs = re.findall(rb"(?m)^ *([\d,]+) \( *[\d.]+%\)  (.*)$", done.stdout)
        self.assertCountEqual([int(cost.replace(b",", b"")) for cost, _ in costs],
                              [sum(WEIGHTS.values()), *WEIGHTS.values()])
        for name in CALLGRIND + FORMULAS:
            self.assertIn((b"%d" % WEIGHTS[name.encode()], f"{name}:{name} [{name}]".encode()), costs)
        rows = csv.DictReader(io.StringIO(self.output("out.callgrind", "--to", "csv")))
        # callgrind cannot write a blank at the start of a name, and "&lt;" would be repaired when it is read.
        changed = {b"\t=tab": "=tab", b"&lt;": r"\x26lt;"}
        self.assertEqual({row["function"].removeprefix("'"): int(row["self"]) for row in rows if row["self"] != "0"},
                         {(SHOWN | changed)[name]: weight for name, weight in WEIGHTS.items()})
