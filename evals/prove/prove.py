#!/usr/bin/env python3
"""Measures `run --prove` on findings whose truth is known. See docs/using/prove.md.

Each finding gets a review of its own, in which this script is both families' backend. It raises
the finding as high, and its verifier is unsure. The prompts that write and check a test go to
files, and their replies are read from beside them. Run it again until no prompt waits.
"""

import argparse
import collections
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve()
HEAD = """[exchange]
Answer the request below. Save your reply, which is one JSON object that fits the schema, as {reply}
You may read and search the repository at {checkout}. Give paths from that folder. Change nothing, \
run none of its code, and read nothing outside it.

"""


def answer(task):
    """One call, with its prompt on stdin."""
    prompt, finding = sys.stdin.read(), task["finding"]
    schema = json.loads(prompt.split("JSON Schema:\n", 1)[1].splitlines()[0])["properties"]
    evidence = [{key: finding[key] for key in ("path", "line", "quote")}]
    if "objections" in schema:
        tag = schema["objections"]["items"]["properties"]["tag"]["enum"][0]
        words = {key: finding[key] for key in ("title", "failure", "fix")}
        objection = {"evidence": evidence, "tag": tag, "severity": "high", **words}
        raised = [objection] if "Your angle (regression)" in prompt else []
        return json.dumps({"steelman": "It is a small change.", "objections": raised})
    if "rulings" in schema and "With the fix, it observed:" not in prompt:
        ruling = {"ids": ["o1"], "evidence": evidence, "reason": "It was not run.", "ruling": "unsure", "severity": "high"}
        return json.dumps({"rulings": [ruling]})
    role = "check" if "rulings" in schema else "retry" if "Your first try:" in prompt else "write"
    name = hashlib.sha256(re.sub(r"Today is .*", "", prompt).encode()).hexdigest()[:12]
    stem = Path(task["exchange"], role, f"{task['case']}.{name}")
    reply = Path(f"{stem}.reply.json")
    if reply.exists():
        return reply.read_text()
    stem.parent.mkdir(exist_ok=True)
    Path(f"{stem}.prompt.txt").write_text(HEAD.format(reply=reply, checkout=task["checkout"]) + prompt)
    sys.exit("the prompt waits for its reply")


def review(flags, case, command, finding):
    """The report on one finding. The home folder lasts, so that no test is run twice."""
    name = hashlib.sha256((case + finding["title"]).encode()).hexdigest()[:12]
    home, checkout = flags.results / name, flags.checkouts / case
    report = home / "report.json"
    if report.exists():
        return json.loads(report.read_text())
    home.mkdir(parents=True, exist_ok=True)
    task = {"case": case, "finding": finding, "exchange": str(flags.exchange), "checkout": str(checkout)}
    (home / "task.json").write_text(json.dumps(task))
    backend = [sys.executable, str(HERE), "answer", str(home / "task.json")]
    settings = {
        "panel": {"families": ["a", "b"]},
        "backends": {name: {"kind": "command", "family": name, "command": backend} for name in "ab"},
        "prove": {"mounts": flags.mount},
    }
    (home / "config.yaml").write_text(json.dumps(settings))
    with tempfile.TemporaryDirectory() as programs:
        for program in ("git", "sh", "bwrap"):
            os.symlink(shutil.which(program), Path(programs, program))
        variables = {"HOME": str(home), "PATH": f"{flags.venv}/bin:{programs}", "CHALLENGE_PLANS_CONFIG": str(home / "config.yaml")}
        words = [flags.binary, "run", "--commit", "HEAD", "--prove", command, "--sink", "json"]
        run = subprocess.run(words, cwd=checkout, env=variables, capture_output=True, text=True)
    if not run.stdout:
        sys.exit(run.stderr)
    if outcome(json.loads(run.stdout)) != "waiting":
        report.write_text(run.stdout)
    return json.loads(run.stdout)


def outcome(report):
    [concern] = report["concerns"]
    proof = concern["proof"]
    if proof["status"] == "not_tried" or proof["reproduction"] and not proof["check"]:
        return "waiting"
    return proof["status"] + (", verified" if concern["severity_verified"] else "")


def main():
    def path(text):
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=path, required=True)
    parser.add_argument("--checkouts", type=path, required=True, help="from `challenge-plans-eval real`")
    parser.add_argument("--venv", type=path, required=True, help="with the projects' test dependencies")
    parser.add_argument("--mount", action="append", default=[], help="such as the venv's own Python")
    parser.add_argument("--exchange", type=path, required=True, help="for prompts and replies")
    parser.add_argument("--results", type=path, required=True, help="for reports; it holds the labels")
    flags = parser.parse_args()
    flags.exchange.mkdir(parents=True, exist_ok=True)
    counts = collections.Counter()
    for file in sorted(HERE.parent.glob("*.json")):
        case = json.loads(file.read_text())
        for finding in case["findings"]:
            counts[finding["label"], outcome(review(flags, file.stem, case["command"], finding))] += 1
    for (label, result), count in sorted(counts.items()):
        print(f"{label:8} {result:22} {count}")
    prompts = sorted(flags.exchange.glob("*/*.prompt.txt"))
    for prompt in prompts:
        if not Path(str(prompt).replace(".prompt.txt", ".reply.json")).exists():
            print("waits:", prompt)
    return int(any(result == "waiting" for _, result in counts))


if __name__ == "__main__":
    if sys.argv[1:2] == ["answer"]:
        print(answer(json.loads(Path(sys.argv[2]).read_text())))
    else:
        sys.exit(main())
