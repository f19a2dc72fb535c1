"""How quickly the HTML report of the varied dump opens and answers, in Chromium. Run tools/test first."""

import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Iterator

from jobs import Bench, Row, _size
from measure import output_of

ROOT = Path(__file__).resolve().parents[2]
STEPS = [["zoom", 0.1, 1], ["drag", 0.1, 0.9], ["select", "view", "up"], ["drag", 0.05, 0.95]]


def html(bench: Bench) -> Iterator[Row]:
    report = bench.workloads.folder / "varied.html"
    output_of([bench.profconv, bench.workloads.varied(), "-o", report])
    browser = output_of(["sh", "-c", "command -v chromium"]).decode().strip()
    command = ["node", str(ROOT / "tests/ecosystem/viewers/report.js"), browser, str(report), *map(json.dumps, STEPS)]
    environment = {**os.environ, "NODE_PATH": str(ROOT / "build/viewers/node_modules")}
    runs = [json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)
            for _ in range(bench.runs)]
    load, zoom, drag, _, upward = (statistics.median(shown["milliseconds"] for shown in step) for step in zip(*runs))
    yield (f"HTML report of the varied dump, {_size(report)}", f"shown after {load:.0f} ms", "",
           f"a zoom takes {zoom:.0f} ms, a drag {drag:.0f} ms, and from the callees up {upward:.0f} ms")
