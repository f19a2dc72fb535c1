"""The gate's action as GitHub runs it, and the manual's recipe for many machines, over ssh."""

import getpass
import os
import re
import socket
import subprocess
import time
from pathlib import Path

from ecosystem import EcosystemTest
from support import PROFCONV, ROOT

HOSTS = "first", "second"


class ActionTest(EcosystemTest):
    def gate(self, after, status):
        self.write("runs/base one.folded", "main;parse 10000\nmain;draw 10000\n")
        self.write("runs/head.folded", after)
        files = {name: self.write(name, "") for name in ("GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        self.run_command(ROOT / "tools/gate-action", status=status, env={
            **os.environ, **files, "RUNNER_TEMP": self.folder, "ARCHIVE": "archive.tar.gz", "FAIL_ABOVE": "10%",
            "BEFORE": "runs/base one.folded", "AFTER": "runs/head.folded", "FLAGS": "--title\nCPU time\n"})
        return files["GITHUB_STEP_SUMMARY"].read_text(), dict(re.findall("(.*)=(.*)",
                                                                         files["GITHUB_OUTPUT"].read_text()))

    def test_the_summary_has_the_verdict_and_the_step_its_status(self):
        self.run_command("tar", "-czf", "archive.tar.gz", self.install().name)
        self.assertRegex(self.gate("main;parse 10000\nmain;draw 10010\n", 0)[0], "(?s)CPU time.*Passed")
        summary, outputs = self.gate("main;parse 15000\nmain;draw 10000\n", 3)
        self.assertRegex(summary, "Failed.*parse")
        self.assertEqual(Path(outputs["comment"]).read_text(), summary)
        self.assertIn("<!DOCTYPE html>", Path(outputs["report"]).read_text())
        self.assertIn("could not compare", self.gate("no profile\n", 1)[0])


class ManyMachinesTest(EcosystemTest):
    def start_host(self, name, path):
        """An sshd on the loopback address, whose commands get this PATH. Returns its line for parallel."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        settings = self.write(f"{name}.conf", f"""
            ListenAddress 127.0.0.1:{port}
            HostKey {self.folder}/key
            AuthorizedKeysFile {self.folder}/key.pub
            PidFile none
            StrictModes no
            PasswordAuthentication no
            ForceCommand touch {self.folder}/{name}.used; PATH={path} /bin/bash -c "$SSH_ORIGINAL_COMMAND"
            """)
        server = subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", settings])
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        for _ in range(100):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        options = "-F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error"
        return f"1/ssh {options} -i {self.folder}/key -p {port} {getpass.getuser()}@127.0.0.1\n"

    def run_recipe(self, paths, **options):
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self.run_command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key")
        self.write("hosts", "".join(map(self.start_host, HOSTS, paths)))
        for number in range(24):
            self.write(f"profiles/{number}.folded", f"main;task{number % 5} {number + 1}\n")
        [recipe] = re.findall(r"(?s)```\n([^`]*--sshloginfile[^`]*)```", (ROOT / "docs/pipelines.md").read_text())
        return subprocess.run(["bash", "-c", recipe.replace("-N 1000", "-N 4")], cwd=self.folder, capture_output=True,
                              env={"PATH": paths[0], "HOME": self.folder}, timeout=120, **options)

    def test_shards_over_ssh_equal_one_merge(self):
        done = self.run_recipe([f"{Path(PROFCONV).parent}:/usr/bin:/bin"] * 2)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertLessEqual({f"{name}.used" for name in HOSTS}, set(self.files()))
        self.assertEqual((self.folder / "all.pb.gz").read_bytes(), self.profconv("profiles", "--to", "pprof").stdout)

    def test_a_host_that_fails_is_an_error(self):
        done = self.run_recipe([f"{Path(PROFCONV).parent}:/usr/bin:/bin", "/usr/bin:/bin"])
        self.assertIn(b"profconv: command not found", done.stderr)
        self.assertNotEqual(done.returncode, 0)
        self.assertNotIn("all.pb.gz", self.files())
