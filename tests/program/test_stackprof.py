"""stackprof's dumps, against the stacks that stackprof itself prints."""

from support import CORPUS, ProgramTest, read_folded

COLLAPSE = """
dump = JSON.parse(File.read(ARGV[0]), symbolize_names: true)
dump[:frames].transform_keys! { |id| id.to_s.to_i }
StackProf::Report.new(dump).print_stackcollapse
"""


class StackprofTest(ProgramTest):
    def test_the_corpus(self):
        for name in "cpu.json", "object.json":
            with self.subTest(name):
                path = CORPUS / "stackprof" / name
                expected = read_folded(self.run_command("ruby", "-rjson", "-rstackprof", "-e", COLLAPSE, path).stdout)
                done = self.profconv(path, "--strict")
                self.assertEqual(read_folded(done.stdout), expected)
                self.assertNotIn(b"warning", done.stderr)
