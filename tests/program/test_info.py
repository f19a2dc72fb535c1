"""profconv info."""

import json
import re

from support import CORPUS, ROOT, ProgramTest


class InfoTest(ProgramTest):
    def info(self, *arguments, **options):
        return json.loads(self.profconv("info", "--json", *arguments, **options).stdout)

    def test_weights_agree_with_pprof(self):
        source = CORPUS / "pprof/go-cpu.pb.gz"
        expected = self.pprof_top(source)
        info = self.info(source, "--top", 1000)
        self.assertEqual({row["name"]: (row["self"], row["total"]) for row in info["top_total"]}, expected)
        self.assertEqual([row["self"] for row in self.info(source, "--top", 3)["top_self"]],
                         sorted((flat for flat, _ in expected.values()), reverse=True)[:3])
        self.assertEqual(info["sample_types"][1], {"name": "cpu", "unit": "nanoseconds", "accuracy": "exact",
                                                   "total": sum(flat for flat, _ in expected.values())})

    def test_sections_and_diagnostics(self):
        info = self.info(input=b"Before:\nmain;f;f 3\nmain;g 2\n\nAfter:\nmain;f;g;f 10\nmain;f\nmain;g 5.5\n")
        self.assertEqual((info["input"], info["format"], info["section"]), ("-", "folded", 2))
        self.assertEqual([(s["first_line"], s["last_line"], s["error"]) for s in info["sections"]],
                         [(2, 3, None), (6, 8, None)])
        self.assertEqual(info["top_self"],
                         [{"name": "f", "self": 10, "total": 10}, {"name": "g", "self": 5.5, "total": 15.5}])
        self.assertIn(("damaged-record", "warning", 1, 7),
                      [(d["code"], d["level"], d["count"], d["line"]) for d in info["diagnostics"]])

    def test_the_manual_names_every_key(self):
        documented = re.findall(r"(?m)^\| `(\w+)` \|", (ROOT / "docs/info.md").read_text())
        info = self.info(CORPUS / "perf-script/bakery.txt")
        self.assertEqual(list(info), documented)
        self.assertEqual(info["labels"], {"comm": 2, "cpu": 2, "host": 1, "pid": 1, "tid": 2})

    def test_text_is_safe_for_a_terminal(self):
        self.write("in", b"main;bell\x07\xff 3\nmain;work 1\n")
        self.profconv("in", "-o", "in.pcir")
        text = self.profconv("info", "in.pcir").stdout.decode()
        self.assertIn("samples: 4 (default)", text)
        self.assertRegex(text, r"3 +75.00% +3 +75.00% +bell\\x07\\xff\n")
        self.assertEqual(self.info("in.pcir")["top_self"][0]["name"], "bell\x07\\xff")

    def test_several_inputs(self):
        self.write("in/a.txt", "main;f 1\n")
        self.write("in/b.txt", "prose")
        self.write("in/c.txt", "main;g 2\n")
        done = self.profconv("info", "in", "--json", status=1)
        infos = map(json.loads, done.stdout.splitlines())
        self.assertEqual([(info["input"], info["top_self"][0]["name"]) for info in infos],
                         [("in/a.txt", "f"), ("in/c.txt", "g")])
        self.assertRegex(done.stderr, b"^profconv: in/b.txt.*\n$")
        text = self.profconv("info", "in/a.txt", "in/c.txt").stdout
        self.assertEqual(re.findall(rb"(?m)^(\S+): folded$", text), [b"in/a.txt", b"in/c.txt"])

    def test_no_profile_is_a_failure(self):
        self.assertEqual(self.profconv("info", "--json", input=b"hello\n", status=1).stdout, b"")
