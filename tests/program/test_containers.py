"""Compressed files as their own tools write them, encodings, and files that change while they are read."""

import gzip
import os
import random
import struct
import subprocess
import zlib

from support import PROFCONV, ProgramTest

STACKS = b"main;load 3\nmain;save 4\n"


class ContainersTest(ProgramTest):
    def zstd(self, *flags):
        return self.run_command("zstd", "-c", *flags, input=STACKS).stdout

    def test_gzip_padded_with_zeros(self):
        self.assertEqual(self.profconv(input=gzip.compress(STACKS) + bytes(70000)).stdout, STACKS)
        self.assertIn(b"damaged", self.profconv(input=gzip.compress(STACKS) + b"\0\0more text", status=1).stderr)

    def test_gzip_of_many_members_with_long_headers(self):
        """As bgzip and `cat *.gz` make them. Headers fall across every place where the input is read in steps."""
        def member(index):
            packed = gzip.compress(STACKS, mtime=0)
            extra_and_name = b"\x64\0" + bytes(100) + b"n" * (index % 700) + b"\0"
            return packed[:3] + b"\x0c" + packed[4:10] + extra_and_name + packed[10:]
        packed = b"".join(map(member, range(5000)))
        self.assertEqual(gzip.decompress(packed), STACKS * 5000)
        self.assertEqual(self.profconv(input=packed).stdout, b"main;load 15000\nmain;save 20000\n")

    def test_gzip_with_a_wrong_checksum_or_length(self):
        for place in [-8, -1]:
            packed = bytearray(gzip.compress(STACKS))
            packed[place] ^= 1
            self.assertIn(b"its checksum or its length is wrong", self.profconv(input=packed, status=1).stderr)

    def test_a_large_output_is_one_gzip_member_and_always_the_same(self):
        chance = random.Random(1)
        text = "".join(f"main;{chance.randbytes(40).hex()}_{i:05};run 1\n" for i in range(80000)).encode()
        self.write("in.folded", text)
        outputs = {self.profconv("in.folded", "--compress", "gzip", f"-j{j}").stdout for j in [1, 2, 2, 2, 3, 9]}
        self.assertEqual(len(outputs), 1)
        member = zlib.decompressobj(wbits=31)
        self.assertEqual(member.decompress(outputs.pop()).splitlines(), sorted(text.splitlines()))
        self.assertEqual((member.eof, member.unused_data), (True, b""))

    def test_zstd_after_any_skippable_frame(self):
        for magic in [0x184D2A50, 0x184D2A57, 0x184D2A5F]:
            self.assertEqual(self.profconv(input=struct.pack("<II", magic, 2) + b"hi" + self.zstd()).stdout, STACKS)

    def test_zstd_with_a_long_window(self):
        self.assertEqual(self.profconv(input=self.zstd("--long=28")).stdout, STACKS)
        # The window of 2 GiB that the header asks for is more than an input may take.
        frame = bytearray(self.zstd("--long=28"))
        frame[5] = (31 - 10) << 3
        self.assertIn(b"`zstd -dc --long=31`", self.profconv(input=frame, status=1).stderr)
        self.assertEqual(self.run_command("zstd", "-dc", "--long=31", input=frame).stdout, STACKS)

    def test_utf16_with_pairs_across_buffers(self):
        text = "".join(f"main;\U0001f525{i:05} 1\n" for i in range(9000))
        for encoding in ["utf-16-le", "utf-16-be", "utf-32-le"]:
            lines = self.profconv(input=("\ufeff" + text).encode(encoding)).stdout.splitlines()
            self.assertEqual(lines, sorted(text.encode().splitlines()))
        done = self.profconv(input="\ufeffmain;\ud800 1\n".encode("utf-16-le", "surrogatepass"), status=1)
        self.assertIn(b"UTF-16LE text is cut short or damaged", done.stderr)

    def test_a_file_that_shrinks_while_it_is_read(self):
        path = self.write("in.txt", STACKS * 2_000_000)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with path.open("rb") as file, subprocess.Popen([PROFCONV, "-j1"], stdin=file, **pipes) as run:
            # The child shares this descriptor's position, which shows when it has begun.
            while os.lseek(file.fileno(), 0, os.SEEK_CUR) == 0:
                pass
            os.truncate(path, 0)
            output, said = run.communicate()
        if run.returncode == 0:  # It was quicker than this test.
            self.assertEqual(output, b"main;load 6000000\nmain;save 8000000\n")
        else:
            self.assertIn(b"the file was cut short while it was read", said)
