"""The parts of GitHub that the action uses: its API, and a runner for composite steps."""

import hashlib
import io
import json
import platform
import re
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml
from support import PROGRAM, ROOT

BOT = "github-actions[bot]"
TOKEN = "made-up-github-token"
PERMISSIONS = {"maintainer": "write", "triager": "read"}


class Api(ThreadingHTTPServer):
    """Pull request 7 of shop/orders."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.comments, self.labels, self.head, self.is_read_only = [], [], None, False
        self.downloads = {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def add_comment(self, login, body):
        self.comments.append({"id": len(self.comments), "user": {"login": login}, "body": body})
        return self.comments[-1]

    def release(self, *, is_damaged=False):
        """Publishes the program under test, as `dist` names and packs it."""
        name = f"challenge-plans-{platform.machine()}-unknown-linux-gnu"
        script, archive = f'#!/bin/sh\nexec "{PROGRAM}" "$@"\n'.encode(), io.BytesIO()
        entry = tarfile.TarInfo(f"{name}/challenge-plans")
        entry.size, entry.mode = len(script), 0o755
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            tar.addfile(entry, io.BytesIO(script))
        checksum = hashlib.sha256(archive.getvalue() + b"x" * is_damaged).hexdigest()
        path = f"/maker/challenge-plans/releases/download/v0.2.0/{name}.tar.gz"
        self.downloads = {path: archive.getvalue(), f"{path}.sha256": f"{checksum} *{name}.tar.gz\n".encode()}

    def answer(self, request, body):
        request = request.replace("/repos/shop/orders", "")
        if request == "POST /graphql":
            return 200, {"data": {"viewer": {"login": BOT}}}
        if request == "GET /pulls/7":
            return 200, {"head": {"sha": self.head}, "labels": [{"name": name} for name in self.labels]}
        if found := re.fullmatch(r"GET /collaborators/(\w+)/permission", request):
            return 200, {"permission": PERMISSIONS[found[1]]}
        if found := re.fullmatch(r"GET /issues/7/comments\?per_page=100&page=(\d+)", request):
            return 200, self.comments[100 * (int(found[1]) - 1) :][:100]
        if self.is_read_only:
            return 403, {}
        if len(body["body"]) > 65_536:
            return 422, {}
        if request == "POST /issues/7/comments":
            return 201, self.add_comment(BOT, body["body"])
        if found := re.fullmatch(r"PATCH /issues/comments/(\d+)", request):
            self.comments[int(found[1])].update(body)
            return 200, {}
        return 404, {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if "/releases/" in self.path:
            self.send_response(200 if self.path in self.server.downloads else 404)
            self.end_headers()
            self.wfile.write(self.server.downloads.get(self.path, b""))
            return
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
        is_known = self.headers["authorization"] == f"Bearer {TOKEN}"
        status, answer = self.server.answer(f"{self.command} {self.path}", body) if is_known else (401, {})
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


class Job:
    """One run of action.yml on a new machine. Only `caches` outlives it."""

    def __init__(self, case, temp, caches, inputs, env):
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        self.case, self.temp, self.caches, self.code, self.log = case, temp, caches, 0, ""
        self.values = {"github.token": TOKEN, "github.run_id": temp.name, "github.run_attempt": "1"}
        self.values |= {"github.action_ref": "v0.2.0", "github.action_repository": "maker/challenge-plans"}
        for name, declared in action["inputs"].items():
            self.values[f"inputs.{name}"] = inputs.pop(name, self.expand(declared["default"]))
        assert not inputs, f"unknown inputs: {inputs}"
        self.env = env | {"RUNNER_TEMP": str(temp), "GITHUB_ACTION_PATH": str(ROOT), "GITHUB_RUN_ID": temp.name}
        self.env |= {"RUNNER_OS": "Linux", "RUNNER_ARCH": "X64" if platform.machine() == "x86_64" else "ARM64"}
        self.env |= {f"GITHUB_{name}": str(case.write(temp / name, "")) for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        for step in action["runs"]["steps"]:
            outcome = self.run(step) if self.holds(step.get("if", "")) else "skipped"
            self.values[f"steps.{step.get('id')}.outcome"] = outcome
        self.outputs = {name: self.expand(output["value"]) for name, output in action["outputs"].items()}
        self.summary = (temp / "STEP_SUMMARY").read_text()

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.values.get(found[1], ""), text)

    def holds(self, condition):
        terms = re.findall(r"(\S+) ([=!])= '(.*?)'", condition)
        is_true = all((self.values.get(name, "") == text) == (sign == "=") for name, sign, text in terms)
        return is_true and (self.code == 0 or "always()" in condition)

    def run(self, step):
        outputs, code = self.use_cache(step) if "uses" in step else self.run_script(step)
        self.values |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs}
        self.code = self.code or code
        return "failure" if code else "success"

    def run_script(self, step):
        outputs = self.case.write(self.env["GITHUB_OUTPUT"], "")
        env = self.env | {name: self.expand(value) for name, value in step["env"].items()}
        done = self.case.run_command("bash", "-eo", "pipefail", "-c", step["run"], code=None, **env)
        self.log += done.stdout + done.stderr
        return [line.split("=", 1) for line in outputs.read_text().splitlines()], done.returncode

    def use_cache(self, step):
        given = {name: self.expand(value) for name, value in step["with"].items()}
        key, path = given["key"], Path(given["path"])
        if "/save@" in step["uses"]:
            if key not in self.caches and path.exists():
                self.caches[key] = shutil.copytree(path, f"{self.temp}-cache-{len(self.caches)}", symlinks=True)
            return [], 0
        known = [name for name in self.caches if name.startswith(given.get("restore-keys", key))]
        if known:
            shutil.copytree(self.caches[known[-1]], path, symlinks=True)
        return [("cache-hit", str(key in self.caches).lower())], 0
