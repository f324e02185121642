"""A throwaway user with a repository and two scripted models, who can reach no real CLI."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from model import FLAW

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "target/integrations"
PROGRAM = Path(os.environ["PROGRAM"])
FIXTURES = ROOT / "tests/cli/sinks"
EVERY_FIELD = FIXTURES / "every-field.json"
HOSTILE = json.loads((FIXTURES / "hostile.json").read_text())

SAFE = "# Paint the shed\n\n1. Buy green paint.\n2. Paint it on a dry day.\n"
RISKY = f"# Move the orders\n\nNo order may be lost.\n\n1. Copy the tables.\n2. Switch over.\n3. {FLAW}.\n"
OPTIONS = """question: Which queue should the orders use?
criteria: [Little work to run]
options: [Kafka on our own servers, SQS, Postgres as a queue]
"""
# Linked one by one, since their folders may also hold the user's own CLIs.
BASICS = "bash cat cp curl env git gzip mkdir mktemp node sh sha256sum tar uname"


class Case(unittest.TestCase):
    def setUp(self):
        self.top = Path(tempfile.mkdtemp(prefix="integration-")).resolve()
        self.addCleanup(shutil.rmtree, self.top)
        self.project, self.bin, self.calls = (self.top / name for name in ("project", "bin", "calls"))
        for folder in self.project, self.bin, self.top / "home":
            folder.mkdir()
        for name in BASICS.split():
            (self.bin / name).symlink_to(shutil.which(name))
        self.env = {"HOME": str(self.top / "home"), "PATH": str(self.bin), "LANG": "C.UTF-8"}
        self.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.test\n")
        command = [sys.executable, "-S", str(ROOT / ".ci/checks/model.py"), str(self.calls)]
        backends = {name: {"kind": "command", "command": command, "family": name} for name in ("north", "south")}
        self.settings = json.dumps({"backends": backends})
        self.git("init", "--initial-branch=main")
        self.base = self.commit({"README.md": "A shop.\n"})
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.git("checkout", "-b", "work")

    def write(self, path, text):
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def stub(self, name, script):
        self.write(self.bin / name, f"#!/bin/sh\nset -e\n{script}\n").chmod(0o755)

    def run_command(self, *words, code=0, **env):
        words = [str(word) for word in words]
        done = subprocess.run(
            words, cwd=self.project, env=self.env | env, text=True, capture_output=True, stdin=subprocess.DEVNULL
        )
        if code is not None:
            self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def git(self, *words):
        return self.run_command("git", *words).stdout.strip()

    def commit(self, files):
        for path, text in files.items():
            self.write(path, text)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def log_in(self):
        self.write("../home/.config/challenge-plans/config.yaml", self.settings)

    def cli(self, *words, **options):
        return self.run_command(PROGRAM, *words, **options).stdout

    def new_calls(self):
        count = len(self.calls.read_text().split()) if self.calls.exists() else 0
        self.calls.unlink(missing_ok=True)
        return count

    def tool(self, name, *words, **options):
        folders = f"{TOOLS}/venv/bin:{TOOLS}/actionlint/bin:{self.bin}"
        return self.run_command(shutil.which(name, path=folders), *words, PATH=folders, **options)
