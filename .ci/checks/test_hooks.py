"""The hooks, built and run by the real pre-commit."""

import json
import os
import shutil
import subprocess

from support import RISKY, ROOT, SAFE, TOOLS, Case


class Hooks(Case):
    def publish(self):
        """A repository of the working tree as it is, since pre-commit installs only a commit."""
        source = self.top / "source"
        listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listed, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, source / name)
        for words in "init", "add --all", "commit --message=Release":
            self.git("-C", source, *words.split())
        return {"repo": str(source), "rev": self.git("-C", source, "rev-parse", "HEAD")}

    def test_both_hooks_install_and_gate(self):
        hooks = [{"id": name, "language_version": "system"} for name in ("challenge-plans", "challenge-plans-staged")]
        self.commit({".pre-commit-config.yaml": json.dumps({"repos": [self.publish() | {"hooks": hooks}]})})
        self.env["PRE_COMMIT_HOME"] = str(self.top / "pre-commit")
        # Only the build gets this user's toolchain. It is not optimised, and its dependencies are kept.
        build = os.environ | {
            "PRE_COMMIT_HOME": self.env["PRE_COMMIT_HOME"],
            "CARGO_TARGET_DIR": str(TOOLS / "hook-build"),
            "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
            "CARGO_PROFILE_RELEASE_LTO": "off",
        }
        subprocess.run([TOOLS / "venv/bin/pre-commit", "install-hooks"], cwd=self.project, env=build, check=True)
        self.log_in()

        def run(*words, code):
            return self.tool("pre-commit", "run", *words, code=code).stdout

        self.commit({"plans/shed.md": SAFE, "notes.md": RISKY})
        pushed = ["--hook-stage=pre-push", "--from-ref=main", "--to-ref=HEAD"]
        self.assertIn("APPROVE  plans/shed.md", run(*pushed, code=0))
        self.commit({"docs/orders-plan.md": RISKY})
        self.assertIn("2 artifacts · strictest verdict: request_changes", run(*pushed, code=1))
        self.assertEqual(self.new_calls(), 8)

        self.git("add", self.write("steps.txt", RISKY))
        run(code=0)
        self.assertEqual(self.new_calls(), 0)
        self.assertIn("REQUEST CHANGES  staged changes", run("--hook-stage=manual", "challenge-plans-staged", code=1))
