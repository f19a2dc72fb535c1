"""Fresh profiles of gperftools and jemalloc get their names from the binary, but only from the same build."""

import os

from support import CORPUS, ProgramTest, read_folded

SOURCE = CORPUS / "programs" / "orchard.cc"


class AddressNames(ProgramTest):
    def record(self, library, mode, **variables):
        self.build("-O0")
        self.run_command("./orchard", mode, env={**os.environ, "LD_PRELOAD": library, **variables})
        return next(self.folder.glob("out*"))

    def build(self, level):
        self.run_command("c++", level, "-g", "-fno-omit-frame-pointer", "-pthread", SOURCE, "-o", "orchard")

    def below_main(self, profile, *flags):
        stacks = read_folded(self.profconv(profile, *flags).stdout)
        return {stack[stack.index("main") + 1:]: weight for stack, weight in stacks.items() if "main" in stack}

    def test_heap_of_gperftools(self):
        profile = self.record("libtcmalloc.so.4", "heap", HEAPPROFILE="out")
        expected = {("PickApples", "Pluck", "Basket"): 800000, ("PickPears", "Basket"): 200000, ("BuildBarn",): 300000}
        self.assertEqual(self.below_main(profile), expected)

        self.build("-O1")
        self.assertEqual(self.below_main(profile), {})
        self.assertIn(b"[missing-symbols]", self.profconv(profile).stderr)

    def test_cpu_of_gperftools(self):
        profile = self.record("libprofiler.so.0", "cpu", CPUPROFILE="out", CPUPROFILE_FREQUENCY="1000")
        self.assertLessEqual({("Press",), ("Sort",)}, set(self.below_main(profile)))

    def test_jemalloc(self):
        settings = "prof:true,prof_final:true,lg_prof_sample:0,prof_prefix:out"
        profile = self.record("libjemalloc.so.2", "heap", MALLOC_CONF=settings)
        expected = {("PickApples", "Pluck", "Basket"): 200, ("PickPears", "Basket"): 100, ("BuildBarn",): 1}
        self.assertEqual(self.below_main(profile, "--sample-type", "inuse_objects"), expected)

    def test_pprof_can_name_the_frames_later(self):
        profile = self.record("libtcmalloc.so.4", "heap", HEAPPROFILE="out")
        (self.folder / "orchard").rename(self.folder / "away")
        self.profconv(profile, "-o", "heap.pb.gz")
        (self.folder / "away").rename(self.folder / "orchard")
        self.assertIn("PickPears", self.run_command("go", "tool", "pprof", "-top", "heap.pb.gz").stdout.decode())
