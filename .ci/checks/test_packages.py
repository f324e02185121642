"""The npm packages and the wheel, installed from their files on a machine without Rust."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from support import RISKY, Case

PACKAGES = Path(os.environ["PACKAGES"])


class Installed:
    """What each package must do. `install` returns the words that install it."""

    def setUp(self):
        super().setUp()
        self.log_in()
        self.write("plan.md", RISKY)
        began = time.monotonic()
        self.run_command(*self.install())
        print(f"installed in {time.monotonic() - began:.1f} s", end=" ", file=sys.stderr)
        self.program = self.bin / "challenge-plans"

    def start(self, *words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        child = subprocess.Popen([self.program, *words], cwd=self.project, env=self.env, text=True, **pipes)
        self.enterContext(child)
        return child

    def test_the_demo_and_a_review_give_their_exit_codes(self):
        self.assertIn("verdict: request_changes", self.run_command(self.program, "demo", "--sink=markdown").stdout)
        report = self.run_command(self.program, "run", "plan.md", "--enforce", code=1).stdout
        self.assertEqual(json.loads(report)["verdict"], "request_changes")
        self.run_command(self.program, "run", "gone.md", code=2)

    def test_the_hook_sends_a_plan_back(self):
        event = {"session_id": "a", "hook_event_name": "PreToolUse", "tool_name": "ExitPlanMode"}
        answer, _ = self.start("hook").communicate(json.dumps(event | {"tool_input": {"plan": RISKY}}))
        self.assertEqual(json.loads(answer)["hookSpecificOutput"]["permissionDecision"], "deny")

    def test_the_mcp_server_reviews_and_ends_with_its_input(self):
        server = self.start("mcp")

        def ask(number, method, params):
            print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        ask(1, "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin, flush=True)
        result = ask(2, "tools/call", {"name": "review", "arguments": {"files": ["plan.md"]}})
        self.assertEqual(result["structuredContent"]["verdict"], "request_changes")
        server.stdin.close()
        self.assertEqual(server.wait(), 0)

    def signal_a_review(self, number):
        """Returns the review, and the id of the process that it was waiting for."""
        mark = self.top / f"check-{number}"
        review = self.start("run", "plan.md", f"--verify=echo $$ > {mark}.new; /bin/mv {mark}.new {mark}; exec /bin/sleep 60")
        while not mark.exists():
            self.assertIsNone(review.poll())
            time.sleep(0.02)
        review.send_signal(number)
        return review, int(mark.read_text())

    def test_a_signal_ends_the_review_and_its_children(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            review, check = self.signal_a_review(number)
            self.assertEqual(review.wait(30), 130)
            with self.assertRaises(ProcessLookupError):
                os.kill(check, 0)

    def test_a_killed_review_does_not_run_to_its_end(self):
        review, _ = self.signal_a_review(signal.SIGKILL)
        self.assertEqual(review.stdout.read(), "")


class Npm(Installed, Case):
    def install(self):
        return [shutil.which("npm"), "install", "--global", "--offline", "--prefix", self.top, *PACKAGES.glob("*.tgz")]


class Wheel(Installed, Case):
    def install(self):
        self.env["UV_TOOL_BIN_DIR"] = str(self.bin)
        return [os.environ["UV"], "tool", "install", "--offline", "--python", sys.executable, *PACKAGES.glob("*.whl")]
