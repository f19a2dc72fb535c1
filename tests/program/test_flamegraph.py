"""The flame graph, as XML and in Chromium."""

import html
import json
import os
import re
import shutil
from collections import Counter
from xml.etree import ElementTree

from support import CORPUS, ROOT, ProgramTest, read_perf_script

SVG = "{http://www.w3.org/2000/svg}"
SCRIPT = CORPUS / "perf-script/bakery.txt"
MARKUP = ["<script>parent.ran=1</script>", "]]><image href='x' onerror='parent.ran=1'/>", "&amp\"$0", "日本語\U0001f525"]

# The graph is a document of its own, as when it is opened. Steps go by what is drawn at a point.
PAGE = """<!doctype html><meta charset="utf-8"><pre id="result"></pre>
<iframe src="graph.svg" style="border: 0; width: 1020px; height: 400px"></iframe>
<script>
onload = () => {
  const graph = frames[0].document;
  const boxes = Array.from(graph.querySelectorAll("#boxes g"));
  const nameOf = box => box.firstElementChild.textContent.split("\\n")[0];
  const area = box => box.querySelector("rect").getBoundingClientRect();
  const named = name => boxes.find(box => nameOf(box) === name);
  const text = id => graph.getElementById(id).textContent;
  const point = (type, {x, y, width, height}) => graph.elementFromPoint(x + width / 2, y + height / 2)
      .dispatchEvent(new MouseEvent(type, {bubbles: true}));
  const widths = () => Object.fromEntries(
      boxes.filter(box => area(box).width > 0).map(box => [nameOf(box), Math.round(area(box).width / 10)]));
  const search = term => {
    const input = graph.getElementById("search");
    input.value = term;
    input.dispatchEvent(new Event("input"));
    return [text("matched"), boxes.filter(box => box.matches(".match")).map(nameOf)];
  };
  const seen = [];
  STEPS
  result.textContent = JSON.stringify(seen);
};
</script>"""


def boxes_of(svg):
    """From the path of names to each box, found from where the boxes lie."""
    boxes, path = {}, []
    for group in ElementTree.fromstring(svg).find(f"{SVG}g[@id='boxes']"):
        title, rect, label, *_ = group
        name, *facts = title.text.split("\n")
        x, y, width = (float(rect.get(key)) for key in ["x", "y", "width"])
        while path and path[-1]["y"] <= y:
            path.pop()
        assert not path or path[-1]["x"] - 0.02 <= x <= path[-1]["x"] + path[-1]["width"] - width + 0.6
        path.append({"name": name, "facts": facts, "x": x, "y": y, "width": width, "weight": int(group.get("data-w")),
                     "label": label.text, "class": group.get("class"),
                     "colour": tuple(bytes.fromhex(rect.get("fill")[1:]))})
        boxes[tuple(box["name"] for box in path[1:])] = path[-1]
    return boxes


class FlameGraphTest(ProgramTest):
    def draw(self, *arguments, **options):
        return boxes_of(self.profconv(*arguments, "--to", "flamegraph", **options).stdout)

    def in_chromium(self, folded, steps):
        self.profconv("-o", "graph.svg", input=folded.encode())
        page = self.write("page.html", PAGE.replace("STEPS", steps))
        done = self.run_command(
            os.environ.get("CHROMIUM") or shutil.which("chromium") or "chromium-browser",
            "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--disable-sync", "--allow-file-access-from-files", "--window-size=1200,800",
            f"--user-data-dir={self.folder}/browser", *(["--no-sandbox"] if os.geteuid() == 0 else []),
            "--dump-dom", page.as_uri())
        return json.loads(html.unescape(re.search(r'<pre id="result">(.*?)</pre>', done.stdout.decode())[1]))

    def test_boxes_have_the_weights_of_the_input(self):
        expected = Counter()
        for comm, _, period, frames in read_perf_script(SCRIPT.read_text()):
            expected.update({(comm, *frames)[:depth]: period for depth in range(len(frames) + 2)})
        boxes = self.draw(SCRIPT)
        self.assertEqual({path: box["weight"] for path, box in boxes.items()}, expected)
        for path, box in boxes.items():
            self.assertAlmostEqual(box["width"], 1180 * expected[path] / expected[()], delta=0.6)
        self.assertEqual({box["class"] for path, box in boxes.items() if "vfs_read" in path}, {"kernel"})

    def test_hidden_weight_is_set_apart_and_fractions_are_kept(self):
        boxes = self.draw(input=b"main;[not shown] 0.5\nmain;work 1.25\nmain 0.25\n")
        self.assertEqual([boxes["main", name]["class"] for name in ["[not shown]", "work"]], ["not-shown", None])
        self.assertEqual(boxes["main", ]["facts"], ["total 2 (100.00%)", "self 0.25 (12.50%)"])

    def test_a_difference_is_red_and_blue(self):
        self.write("a", "m;gone 1000\nm;grew 1000\nm;same 1000\n")
        self.write("b", "m;grew 1500\nm;same 1000\n")
        self.profconv("diff", "a", "b", "-o", "signed.pb")
        both = self.draw("diff", "a", "b")
        for boxes in [both, self.draw("signed.pb")]:
            (red, _, blue), (less_red, _, more_blue) = boxes["m", "grew"]["colour"], boxes["m", "gone"]["colour"]
            self.assertTrue(red > blue + 50 and more_blue > less_red + 50)
        self.assertEqual(len(set(both["m", "same"]["colour"])), 1)
        self.assertEqual(both["m", "grew"]["facts"][0], "total 1000 → 1500 (+50.00%)")

    def test_size_is_bounded_and_does_not_follow_the_order_of_the_input(self):
        lines = [f"main;part{n % 100};f{n} {1 + n % 7}\n" for n in range(60000)]
        lines += [";".join(["deep"] * 5000) + " 1000\n", f"main;{'é' * 100000} 1000\n"]
        done = self.profconv("--to", "flamegraph", input="".join(lines).encode())
        self.assertIn(b"[not-expressed]", done.stderr)
        self.assertLess(len(done.stdout), 5 << 20)
        boxes = boxes_of(done.stdout)
        self.assertTrue(15000 < len(boxes) <= 20000)
        self.assertEqual(boxes[()]["weight"], sum(int(line.split()[-1]) for line in lines))
        self.assertEqual(self.profconv("--to", "flamegraph", input="".join(lines[::-1]).encode()).stdout, done.stdout)

    def test_a_label_keeps_the_functions_own_name_with_and_without_the_script(self):
        name = "store::Table<" + "Key, " * 100 + "Value>::find_slot(Key const&)"
        widths = [(200, "store::Table::find_slot"), (130, "…Table::find_slot"), (80, "…find_slot"), (45, "find…")]
        folded = "".join(f"{n};{name} {width}\n" for n, (width, _) in enumerate(widths)) + "rest 545\n"
        drawn = self.draw(input=folded.replace("545", "725").encode())
        self.assertEqual([box["label"] for path, box in drawn.items() if len(path) == 2], [text for _, text in widths])
        (labels,) = self.in_chromium(folded, """
            seen.push(boxes.filter(box => nameOf(box).startsWith("store"))
                           .map(box => box.querySelector("text").textContent));""")
        self.assertEqual(labels, [text for _, text in widths])

    def test_a_title(self):
        svg = ElementTree.fromstring(self.profconv("--to", "svg", "--title", "a <b> $1", input=b"m;f 1\n").stdout)
        self.assertEqual(svg.find(f".//{SVG}text[@id='title']").text, "a <b> $1")

    def test_percent_limit(self):
        self.assertEqual(list(self.draw("--percent-limit", 5, input=b"a;b 96\na;c 4\n")),
                         [(), ("a",), ("a", "[not shown]"), ("a", "b")])

    def test_bytes_that_xml_cannot_hold_are_spelled_out(self):
        self.assertIn(("a", r"\x01\xff\xef\xbf\xbf"), self.draw(input=b"a;\x01\xff\xef\xbf\xbf 1\n"))

    def test_the_picture_in_the_manual_is_current(self):
        pictured = boxes_of((ROOT / "docs/flamegraph.svg").read_bytes())
        self.assertEqual(pictured, self.draw(SCRIPT))

    def test_zoom_search_and_tooltips_in_chromium(self):
        whole, zoomed, status, reset, nested, literal = self.in_chromium(
            "main;parse;lex 10\nmain;parse;tree;retree 30\nmain;render(int 60\n", """
            seen.push(widths());
            point("click", area(named("parse")));
            seen.push(widths());
            point("mouseover", area(named("lex")));
            seen.push(text("status"));
            point("click", graph.getElementById("reset").getBoundingClientRect());
            seen.push(widths(), search("tree$|lex"), search("r(i"));""")
        self.assertEqual(whole, {"all": 100, "main": 100, "parse": 40, "lex": 10, "tree": 30, "retree": 30,
                                 "render(int": 60})
        self.assertEqual(zoomed, {"all": 100, "main": 100, "parse": 100, "lex": 25, "tree": 75, "retree": 75})
        self.assertEqual(status, "lex  total 10 (10.00%); self 10 (10.00%)")
        self.assertEqual(reset, whole)
        self.assertEqual(nested, ["40.00% matched", ["lex", "tree", "retree"]])
        self.assertEqual(literal, ["60.00% matched", ["render(int"]])

    def test_names_stay_text_in_chromium(self):
        labels, elements, ran = self.in_chromium(";".join(["main", *MARKUP]) + " 1\n", """
            for (const box of boxes) ["mouseover", "click"].forEach(type => point(type, area(box)));
            seen.push(boxes.map(box => box.querySelector("text").textContent),
                      graph.querySelectorAll("script, image").length, "ran" in window);""")
        self.assertEqual((labels, elements, ran), (["all", "main", *MARKUP], 1, False))

    def test_a_deep_graph_opens_at_its_root_in_chromium(self):
        root, heading = self.in_chromium(";".join(f"f{n}" for n in range(100)) + " 1\n", """
            seen.push(area(named("all")).y, graph.getElementById("heading").getBoundingClientRect().y);""")
        self.assertTrue(0 < heading < root < 400)
