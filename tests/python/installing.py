"""`make test-python-install`: installs the package as its users would, and runs an example on it elsewhere."""

import shutil
import subprocess
import sys
import unittest

from support import CLEAN_ENVIRONMENT, ROOT, DaemonTest, daemon_url, token

OFFLINE = ["--quiet", "--no-index", "--no-build-isolation", "--no-cache-dir"]


class Installing(DaemonTest):
    def setUp(self):
        super().setUp()
        self.source = self.folder / "source"
        shutil.copytree(ROOT / "api/python", self.source / "api/python", ignore=shutil.ignore_patterns("build"))
        self.call(sys.executable, "-m", "venv", "--system-site-packages", "venv")

    def call(self, *command):
        environment = CLEAN_ENVIRONMENT | {"PYTHONPATH": "", "VOXELD_URL": daemon_url(), "VOXELD_TOKEN": token()}
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True)

    def install(self, requirement):
        self.call("venv/bin/pip", "install", *OFFLINE, requirement)
        shutil.rmtree(self.source)
        self.assertEqual(len(list(self.folder.glob("venv/lib/*/site-packages/voxeld/py.typed"))), 1)
        self.assertIn(
            "overbreak", self.call("venv/bin/python", shutil.copy(ROOT / "api/python/examples/mine.py", self.folder))
        )

    def test_from_a_wheel(self):
        self.call("venv/bin/pip", "wheel", *OFFLINE, "--no-deps", self.source / "api/python")
        self.install(*self.folder.glob("voxeld-*.whl"))

    def test_from_a_git_url(self):
        git = ["git", "-C", self.source, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for command in ["init", "-q"], ["add", "."], ["commit", "-qm", "The package"]:
            self.call(*git, *command)
        self.install(f"git+{self.source.as_uri()}#subdirectory=api/python")


if __name__ == "__main__":
    unittest.main()
