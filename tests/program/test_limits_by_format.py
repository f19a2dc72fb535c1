"""Small files that would take endless time or memory are refused, in each format, and a batch goes on."""

import json
import struct
import subprocess

from support import ProgramTest, address_space
from wire import varint

FRAMES = 65536  # The most that a stack may have.


def numbered(template, count):
    """`template` for each number from 0, with that number for {0} and the next for {1}."""
    return "".join(template.format(n, n + 1) for n in range(count))


def jfr(pools):
    """A chunk with these constant pools, and one sample that has stack trace 1."""
    strings = []

    def string(text):
        strings.append(b"\3" + varint(len(text)) + text.encode())
        return varint(len(strings) - 1)

    def element(tag, attributes, children=()):
        pairs = b"".join(string(key) + string(str(value)) for key, value in attributes.items())
        return string(tag) + varint(len(attributes)) + pairs + varint(len(children)) + b"".join(children)

    def event(body):
        size = len(body) + 3  # As a varint that is padded to three bytes.
        return bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + body

    classes = [("Method", {"name": "name", "class": 8}),
               ("Frame", {"name": "method", "class": 2, "constantPool": "true"}),
               ("Trace", {"name": "frames", "class": 3, "dimension": 1}),
               ("jdk.ExecutionSample", {"name": "stackTrace", "class": 4, "constantPool": "true"}),
               ("Loop", {"name": "next", "class": 6})]
    root = element("root", {}, [element("class", {"id": 8, "name": "java.lang.String"})] + [
        element("class", {"id": n, "name": name}, [element("field", field)])
        for n, (name, field) in enumerate(classes, 2)])
    metadata = event(b"\0\0\0\0" + varint(len(strings)) + b"".join(strings) + root)
    events = metadata + event(b"\1\0\0\0\0" + pools) + event(b"\5\1")
    return b"FLR\0\0\2\0\0" + struct.pack(">7QI", 68 + len(events), 68 + len(metadata), 68, 0, 0, 0, 10**9, 1) + events


def firefox(prefixes, **samples):
    return json.dumps({"meta": {"interval": 1, "stackwalk": 1}, "threads": [{
        "samples": {"stack": [len(prefixes) - 1], **samples}, "frameTable": {"location": [0]}, "stringTable": ["f"],
        "stackTable": {"prefix": prefixes, "frame": [0] * len(prefixes)}}]})


def perf_record(kind, body):
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


BPFTRACE = "@[\n    f+1\n"
GO_ROW = "goroutine profile: total 1\n1 @ 0x11\n"
HEAPTRACK = "v 10400 3\nX a\ns 1 m\ns 1 f\ni 10 1 2 1 1\n"
MASSIF = ("desc: x\ncmd: a\ntime_unit: B\n#-----------\nsnapshot=0\n#-----------\ntime=0\nmem_heap_B=8\n"
          "mem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\nn1: 8 (heap allocation functions) malloc\n")
STACKPROF = '{"mode": "cpu", "interval": 1, "samples": 1, "frames": {"1": {"name": "f"}}, "raw": ['
XCTRACE = '<trace-query-result><node><schema name="time-profile"/>'
BOX = '<g><title>f (1 samples, 100%)</title><rect x="0" y="{0}" width="9"/></g>'
V8_NODE = '{"callFrame": {"functionName": "f"}, "selfSize": 0, "children": ['
PSTATS = b"{)\3z\1ai\1\0\0\0z\1f"  # Up to the figures of the first function.
PERF_PIPE = b"PERFILE2" + struct.pack("<Q", 16)
PERF_EVENT = perf_record(64, struct.pack("<II7Q", 1, 64, 0, 1000, 32, 0, 0, 0, 0))  # Samples have call chains only.
ENTITIES = '<!ENTITY a0 "ha">' + numbered('<!ENTITY a{1} "' + "&a{0};" * 10 + '">', 12)

# Each of these gives a stack of so many frames.
STACKS = {
    "bpftrace": lambda n: "@[\n" + "    f+1\n" * n + "]: 1\n",
    "chrome-trace": lambda n: "[" + '{"ph": "X", "name": "f", "ts": 0, "dur": 5},' * n,
    "dtrace": lambda n: "    a`f+0x1\n" * n + "      1\n",
    "firefox": lambda n: firefox([None, *range(n - 1)]),
    "flamegraph": lambda n: "<svg>" + numbered(BOX, n + 1) + "</svg>",
    "gdb": lambda n: "Thread 1 (LWP 3):\n" + numbered("#{0}  0x0000000000000010 in f () at a.c:1\n", n),
    "goroutines": lambda n: "goroutine 1 [running]:\n" + "main.f()\n\t./a.go:1 +0x1\n" * n + "\n",
    "heapprofile": lambda n: '{"head": ' + V8_NODE * (n - 1) + V8_NODE.replace("0", "1") + "]}" * n + "}",
    "heaptrack": lambda n: HEAPTRACK + numbered("t 1 {0:x}\n", n) + f"a 1 {n:x}\n+ 0\n",
    "jemalloc": lambda n: "heap_v2/1\n  t*: 1: 80 [0: 0]\n@" + " 0x10" * n + "\n  t*: 1: 80 [0: 0]\n",
    "jfr": lambda n: jfr(b"\2\2\1\1\3\1f\4\1\1" + varint(n) + b"\1" * n),
    "jstack": lambda n: '"main" #1 prio=5 tid=0x1 nid=0x2 runnable\n' + "\tat a.B.f(B.java:1)\n" * n + "\n",
    "pprof-legacy": lambda n: GO_ROW + "#\t0x10\tmain.f+0x1\ta.go:1\n" * n,
    "stackprof": lambda n: STACKPROF + f"{n}," + "1," * n + "1]}",
    "xctrace": lambda n: (XCTRACE + '<row><weight>1</weight><backtrace><frame id="1" name="f"/>'
                          + '<frame ref="1"/>' * (n - 1) + "</backtrace></row></node></trace-query-result>"),
}


class LimitsByFormatTest(ProgramTest):
    def assert_all_refused(self, cases):
        """Each case is a part of the message, and a file. All are in one batch, with a good file last."""
        for number, (_, content) in enumerate(cases):
            self.write(f"in/{number:02}", content)
        self.write("in/good", "main;work 1\n")
        self.profconv("in", "--out-dir", "out", "--to", "folded", "--report", "report", "-j1", status=1,
                      preexec_fn=address_space(4_000_000))
        *refused, good = map(json.loads, (self.folder / "report").read_text().splitlines())
        self.assertEqual((len(refused), good["status"]), (len(cases), "converted"))
        for (cause, _), outcome in zip(cases, refused):
            with self.subTest(outcome["input"]):
                self.assertIn(cause, outcome.get("error", "no error"))
                self.assertLess(len(outcome["error"]), 300)

    def test_a_deep_stack_is_read(self):
        for name, stack in STACKS.items():
            with self.subTest(name):
                done = self.profconv("--from", name, self.write("in", stack(65000)))
                frames = done.stdout.removeprefix(b"main;").split(b";")  # jstack's thread is called main.
                self.assertEqual(len(frames), 65000)

    def test_a_deeper_stack(self):
        self.assert_all_refused([("more than 65536 frames", stack(FRAMES + 1)) for stack in STACKS.values()])

    def test_a_huge_table_that_is_only_declared(self):
        self.assert_all_refused([
            ("differ in length", firefox([None], length=4 * 10**9)),
            ("raw ends inside a stack", STACKPROF + "4000000000, 1, 1]}"),
            ("cut short", PSTATS + b"(\xff\xff\xff\x7f"),
            ("cut short", PSTATS + b"u\xff\xff\xff\x7f"),
            ("is damaged", jfr(b"\1\2" + varint(1 << 40))),
            (f"a stack has {1 << 40} frames", struct.pack("<8Q", 0, 3, 0, 1000, 0, 1, 1 << 40, 5)),
            ("fields are impossible", PERF_PIPE + PERF_EVENT + perf_record(9, struct.pack("<Q", 1 << 60))),
            ("outside the file", b"PERFILE2" + struct.pack("<12Q", 104, 80, 104, 1 << 50, *[0] * 8)),
            ("too many events", PERF_PIPE + PERF_EVENT * 5000),
        ])

    def test_deep_nesting(self):
        self.assert_all_refused([
            ("more than 256 deep", XCTRACE + "<a>" * 300),
            ("more than 256 deep", "<svg>" + numbered(BOX, 1) + "<g>" * 300),
            ("more than 256 deep", '{"traceEvents": [{"args": ' + "[" * 300 + "]" * 300 + "}]}"),
            ("more than 8 deep", firefox([None])[:-1] + ', "processes": [' + '{"processes": [' * 300),
            ("nested too deep", PSTATS + b")\1" * 300),
            ("deeper than massif's", MASSIF + "".join(" " * n + "n1: 8 0x1: f (a.c:1)\n" for n in range(1, 600))),
        ])

    def test_a_cycle(self):
        self.assert_all_refused([
            ("no earlier row", firefox([1, 0])),
            ("form a cycle", json.dumps({"traceEvents": [], "samples": [{"ts": 1, "sf": 1}],
                                         "stackFrames": {"1": {"parent": 2}, "2": {"parent": 1}}})),
            ("no earlier backtrace", XCTRACE + '<row><backtrace id="1"><backtrace ref="1"/>'),
            ("refers to nothing before it", HEAPTRACK + "t 1 1\n"),
            ("are damaged", PSTATS + b"\xa9\5" + b"r\0\0\0\0" * 5 + b"0"),
            ("is damaged", jfr(b"\1\6\1\1\1")),
        ])

    def test_xml_that_expands(self):
        cases = []
        for root, start in ("trace-query-result", XCTRACE), ("svg", "<svg>" + numbered(BOX, 1)):
            cases += [("declares entities", f"<!DOCTYPE {root} [{ENTITIES}]>{start}&a12;"),
                      ("declares entities", f'<!DOCTYPE {root} [<!ENTITY e SYSTEM "in/good">]>{start}&e;'),
                      ("declares attributes", f'<!DOCTYPE {root} [<!ATTLIST a b CDATA "c">]>{start}'),
                      ("longer than 256 bytes", f"{start}<{'a' * 257}/>")]
        self.assert_all_refused(cases)

    def test_many_labels(self):
        self.assert_all_refused([("more than 256 labels", text) for text in [
            BPFTRACE + ", a" * 300 + "]: 1\n",
            "dtrace: description 'p' matched 2 probes\n\n" + "  a" * 300 + "\n        a`f+0x5d\n          3\n",
            GO_ROW + "# labels: {" + '"a":"b", ' * 300 + "}\n",
        ]])

    def test_a_huge_name_that_is_used_very_often(self):
        name, uses = "n" * (1 << 20), 60000
        gecko = json.loads(firefox([None]))
        gecko["threads"][0].update(frameTable={"location": [0] * uses}, stringTable=[name])
        self.assert_all_refused([("too often for its size", content) for content in [
            HEAPTRACK + f"s {len(name):x} {name}\n" + numbered("i {0:x} 1 3\n", uses),
            XCTRACE + f'<row><thread id="2" fmt="{name}"/><weight>1</weight></row>'
            + '<row><thread ref="2"/><weight>1</weight></row>' * uses,
            json.dumps(gecko),
            f"# callgrind format\nevents: Ir\nfn=(1) {name}\n" + numbered("ob=o{0}\nfn=(1)\n1 1\n", uses),
        ]])

    def test_a_small_file_that_unpacks_to_much(self):
        def packed(start, unit, millions):
            return subprocess.run(["zstd", "-1"], input=start + unit * millions * 10**6, capture_output=True).stdout
        self.assert_all_refused([
            ("the input expands", packed(b'{"meta": {"interval": 1, "stackwalk": 1}, "threads": [', b"{},", 18)),
            ("the input unpacks", packed(PSTATS + b"\xa8\xff\xff\xff\x7f", b"r\0\0\0\0", 40)),
        ])
