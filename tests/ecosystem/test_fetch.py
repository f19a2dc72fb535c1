"""FetchContent, on what is committed. It compiles the whole library again."""

from ecosystem import EcosystemTest
from support import ROOT


class FetchTest(EcosystemTest):
    def test_the_example_builds_from_a_git_url(self):
        commit = self.run_command("git", "-C", ROOT, "rev-parse", "HEAD").stdout.decode().strip()
        self.check_example(f"-DPROFCONV_URL={ROOT.as_uri()}", f"-DPROFCONV_TAG={commit}",
                           "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=64")
        self.assertFalse((self.folder / "built/_deps/profconv-build/cli").exists())
