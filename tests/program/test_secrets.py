"""No output but the IR holds a command line's arguments, or where the kernel was loaded."""

import gzip
import os
import re

from support import CORPUS, ProgramTest

SLIDE = 0x1C600000
SCRIPT = """# ========
# hostname : db1
# cmdline : /usr/bin/perf record -g ./app --password=hunter2
# ========
#
app 7/7 [000] 10.000001: 1000000 cpu-clock:
\t{0:x} vfs_read+0x1 ([kernel.kallsyms])
\t{1:x} do_syscall_64+0x1 ([kernel.kallsyms])
\t402000 main+0x1 (/bin/app)

"""


def script(slide):
    return SCRIPT.format(0xFFFFFFFF812D09FF + slide, 0xFFFFFFFF8100013E + slide)


def with_secret(name, pattern):
    data = (CORPUS / name).read_bytes()
    changed = re.sub(pattern, rb"\g<0> --password=hunter2", data, count=1)
    assert changed != data
    return changed


class SecretsTest(ProgramTest):
    def outputs(self, data):
        rows = [row.split() for row in self.profconv("formats").stdout.decode().splitlines()[1:-2]]
        return {row[0]: self.profconv("--to", row[0], "--compress", "none", input=data).stdout
                for row in rows if row[2] == "yes"}

    def test_only_the_ir_has_the_arguments(self):
        heaptrack = next((CORPUS / "heaptrack").iterdir())
        for data in [
            script(0).encode(),
            with_secret("callgrind/leaky.out", rb"(?m)^cmd:.*"),
            with_secret("massif/threshold.out", rb"(?m)^cmd:.*"),
            re.sub(rb"(?m)^X .*", rb"\g<0> hunter2", self.run_command("zstdcat", "-f", heaptrack).stdout),
            b" Performance counter stats for './app --password=hunter2':\n\n"
            b"   9  cycles\n\n  1.0 seconds time elapsed\n",
            b'process 7:"python app.py --password=hunter2";main (app.py:1) 3\n',
        ]:
            with self.subTest(data[:30]):
                self.assertEqual([name for name, out in self.outputs(data).items() if b"hunter2" in out], ["ir"])

    def test_a_harmless_header_stays(self):
        self.assertIn(b"# hostname : db1",
                      gzip.decompress(self.profconv("--to", "pprof", input=script(0).encode()).stdout))

    def test_only_the_ir_shows_where_the_kernel_was(self):
        usual, moved = self.outputs(script(0).encode()), self.outputs(script(SLIDE).encode())
        self.assertEqual([name for name in usual if usual[name] != moved[name]], ["ir"])

    def test_the_ir_is_as_private_as_its_inputs(self):
        self.write("open.txt", script(0)).chmod(0o644)
        self.write("team.txt", script(0)).chmod(0o640)
        self.write("own.txt", script(0)).chmod(0o600)
        for inputs, name, mode in [(["open.txt"], "a.pcir", 0o644), (["team.txt"], "a.pcir", 0o640),
                                   (["open.txt", "own.txt"], "b.pcir.zst", 0o600), (["own.txt"], "c.pb.gz", 0o644)]:
            self.profconv(*inputs, "-o", name, preexec_fn=lambda: os.umask(0o022))
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, mode)
        with open(self.folder / "d.pcir", "wb") as file:
            self.profconv("own.txt", "--to", "ir", stdout=file)
        self.assertEqual((self.folder / "d.pcir").stat().st_mode & 0o777, 0o600)
