"""OTLP messages that are put together here, field by field, in each layout and framing."""

import csv
import gzip
import io
import json
import struct

from support import ProgramTest, read_folded


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """From pairs of a number and a value: an integer, bytes, or a list of integers to pack."""
    def encode(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        value = b"".join(map(varint, value)) if isinstance(value, list) else value
        return varint(number << 3 | 2) + varint(len(value)) + value
    return b"".join(encode(*field) for field in fields)


def times(*nanoseconds):
    return 5, struct.pack(f"<{len(nanoseconds)}Q", *nanoseconds)


def profiles(*samples, attribute=b"thread.name", stacks=True, dictionary_first=False):
    strings = [b"", b"cpu", b"nanoseconds", b"main", b"work", attribute]
    dictionary = message(
        (1, b""), (2, b""), *((2, message((3, message((1, index))))) for index in (1, 2)),
        (3, b""), (3, message((1, 3))), (3, message((1, 4))),
        (4, b""), (4, message((1, b"\x01" * 16), (2, b"\x02" * 8))), *((5, text) for text in strings),
        (6, b""), (6, message((1, 5), (2, message((1, b"worker"))))), *[(7, b""), (7, message((1, [2, 1])))] * stacks)
    resource = message(*((1, message((1, key), (2, message((1, value))))) for key, value in
                         [(b"service.name", b"shop"), (b"team", b"tills"), (b"process.command_line",
                                                                            b"--key=hunter2")]))
    profile = message((1, message((1, 1), (2, 2))), *((2, message((1, 1), *sample)) for sample in samples))
    fields = [(1, message((1, resource), (2, message((2, profile))))), (2, dictionary)]
    return message(*fields[::-1 if dictionary_first else 1])


CURRENT = [(2, [1]), (3, 1), (4, [70, 30]), times(10**18, 10**18 + 5)]
OLD = [(2, [70, 30]), (3, [1]), (4, 1), times(10**18, 10**18 + 5)]


class OtlpTest(ProgramTest):
    def rows(self, data):
        return list(csv.DictReader(io.StringIO(self.profconv("--to", "samples-csv", input=data).stdout.decode())))

    def test_both_layouts_give_the_same_samples(self):
        for data in profiles(CURRENT), profiles(OLD), profiles(CURRENT, dictionary_first=True):
            rows = self.rows(data)
            self.assertEqual([(float(row["time"]), row["cpu"]) for row in rows], [(1e9, "70"), (1e9 + 5e-9, "30")])
            self.assertEqual([rows[1][key] for key in ("time", "comm", "service.name", "span_id", "stack")],
                             ["1000000000.000000005", "worker", "shop", "02" * 8, "main;work"])

    def test_a_round_trip_keeps_resources_and_links_but_no_command_line(self):
        for to in "otlp", "otlp-json":
            self.assertEqual(self.rows(self.profconv("--to", to, input=profiles(CURRENT)).stdout),
                             self.rows(profiles(CURRENT)))
        written = json.loads(self.profconv("--to", "otlp-json", input=profiles(CURRENT)).stdout)
        self.assertCountEqual([pair["key"] for pair in written["resourceProfiles"][0]["resource"]["attributes"]],
                              ["service.name", "team"])
        self.assertEqual(written["dictionary"]["linkTable"][1], {"traceId": "01" * 16, "spanId": "02" * 8})
        self.assertNotIn(b"hunter2", gzip.decompress(self.profconv("--to", "pprof", input=profiles(CURRENT)).stdout))

    def test_functions_on_one_line_of_a_bundle_stay_apart(self):
        nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]}]
        nodes += [{"id": n, "callFrame": {"functionName": "t", "url": "a.js", "lineNumber": 0, "columnNumber": n}}
                  for n in (2, 3)]
        source = {"nodes": nodes, "startTime": 0, "endTime": 3, "samples": [2, 3, 3], "timeDeltas": [0, 1, 1]}
        for to in "otlp", "firefox", "speedscope", "pprof":
            written = self.profconv("--to", to, "--sample-type", "samples", input=json.dumps(source).encode()).stdout
            self.assertEqual(sorted(read_folded(self.profconv(input=written).stdout).values()), [1, 2], to)

    def test_samples_that_are_only_times_weigh_one(self):
        self.assertEqual([row["cpu"] for row in self.rows(profiles([(2, [1]), times(5)]))], ["1"])

    def test_what_cannot_be_read_rightly_is_refused(self):
        for data, cause in [(profiles([(2, [1]), times(5)], attribute=b"tenant"), b"fit both"),
                            (profiles(CURRENT, stacks=False), b"older than version 1.8"),
                            (profiles(CURRENT)[:-3], b"cut short")]:
            self.assertIn(cause, self.profconv(input=data, status=1).stderr)

    def test_the_collectors_files(self):
        plain = profiles(CURRENT)
        line = self.profconv("--to", "otlp-json", input=plain).stdout
        packed = [self.run_command("zstd", input=data).stdout for data in (plain, line)]
        for data in [line, *(struct.pack(">I", len(frame)) + frame for frame in (plain, *packed))]:
            self.assertEqual(read_folded(self.profconv(input=data * 3).stdout), {("worker", "main", "work"): 300})
            self.assertIn(b"cut short", self.profconv(input=(data * 3)[:-9], status=1).stderr)
