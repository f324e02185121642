#!/usr/bin/env python3
"""Measures the judge of steps on real plans and the commits that carried them out.

    pairs.py checkout FOLDER CLONES   lay each pair out whole, and with one task undone
    pairs.py prompts FOLDER BINARY    write the judge's prompts beside each checkout
    pairs.py score FOLDER BINARY      feed the replies through the product, and score them

CLONES is the path of a clone, with {owner} and {name} in it. Each NN-….txt is answered in
NN-….json, by a model that sees only that prompt and its checkout.
"""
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
OWED = {"missing", "partial", "phantom", "contradicted"}
FIRST_STEP = re.compile(r"^The steps to judge.*\n(s\d+) ", re.M)


def variants():
    """Each checkout's folder name, which gives nothing away, its pair, and what is undone."""
    for file in sorted(HERE.parent.glob("*.json")):
        pair = json.loads(file.read_text()) | {"name": file.stem}
        for undone in (None, pair["undone"]):
            yield hashlib.sha256(f"{file.stem} {bool(undone)}".encode()).hexdigest()[:8], pair, undone


def files_of(clone, commit):
    """Its regular files, without those that the clone lacks."""
    git = ["git", "-C", clone]
    rows = subprocess.check_output([*git, "ls-tree", "-rz", commit], text=True).split("\0")
    files = {}
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as blobs:
        for row in rows:
            if row.startswith("100"):
                entry, path = row.split("\t", 1)
                blobs.stdin.write(entry.split()[2].encode() + b"\n")
                blobs.stdin.flush()
                header = blobs.stdout.readline().split()
                if header[1] != b"missing":
                    files[path] = blobs.stdout.read(int(header[2]) + 1)[:-1]
    return files


def checkout(folder, clones):
    for name, pair, undone in variants():
        owner, repository = pair["repo"].split("/")
        clone = clones.format(owner=owner, name=repository)
        before, after = files_of(clone, pair["base"]), files_of(clone, pair["head"])
        for path in undone["revert"] if undone else []:
            del after[path]
            after |= {path: before[path]} if path in before else {}
        for edit in undone["replace"] if undone else []:
            lines = after[edit["path"]].splitlines(keepends=True)
            lines[edit["lines"][0] - 1 : edit["lines"][1]] = [edit["with"].encode()]
            after[edit["path"]] = b"".join(lines)
        tree = folder / name / "repo"
        tree.mkdir(parents=True)

        def git(*arguments):
            settings = ["-c", "user.name=Case", "-c", "user.email=case@example.test", "-c", "core.safecrlf=false"]
            subprocess.run(["git", *settings, *arguments], cwd=tree, check=True)

        git("init", "-qb", "main")
        for files, message in ((before, "Before"), (after, "Carry out the plan")):
            git("rm", "-rqf", "--ignore-unmatch", ".")
            for path, content in files.items():
                (tree / path).parent.mkdir(parents=True, exist_ok=True)
                (tree / path).write_bytes(content)
            git("add", "-Af", ".")
            git("commit", "-qm", message)


def run(binary, tree, pair, backend, *flags):
    """Runs the product with none of the user's settings, logins or CLIs."""
    with tempfile.TemporaryDirectory() as home:
        settings, programs = Path(home, ".config/challenge-plans"), Path(home, "bin")
        settings.mkdir(parents=True)
        programs.mkdir()
        for program in ("git", "sh"):
            (programs / program).symlink_to(shutil.which(program))
        backends = {family: backend | {"family": family, "context_tokens": 200_000} for family in ("one", "two")}
        (settings / "config.yaml").write_text(json.dumps({"panel": {"families": list(backends)}, "backends": backends}))
        command = [binary, "run", "--commit", "HEAD", "--against", pair["plan"], "--no-history", "--sink", "json", "-q"]
        environment = {"HOME": home, "PATH": str(programs)}
        done = subprocess.run([*command, *flags], cwd=tree, env=environment, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(f"{tree}: {done.stderr}")
    return json.loads(done.stdout)


def prompts(folder, binary):
    # A dry run sends nothing. This kind of backend can read, so its prompts say so.
    backend = {"kind": "openai", "base_url": "http://127.0.0.1:9/v1", "model": "any"}
    for name, pair, _ in variants():
        with tempfile.TemporaryDirectory() as written:
            run(binary, folder / name / "repo", pair, backend, "--prompts", written)
            for prompt in Path(written).glob("*-steps*.txt"):
                shutil.copy(prompt, folder / name)


def reply(folder):
    """Stands in for a model. Only the judge's replies are real."""
    asked = sys.stdin.read()
    if not (first := FIRST_STEP.search(asked)):
        print(json.dumps({"steelman": "Not measured.", "objections": [], "rulings": []}))
        return
    for prompt in folder.glob("*.txt"):
        if re.search(rf"^{first[1]} line ", prompt.read_text(), re.M):
            print(prompt.with_suffix(".json").read_text())


def score(folder, binary):
    wrong = 0
    for name, pair, undone in sorted(variants(), key=lambda variant: bool(variant[2])):
        title = f"{pair['name']}, {undone['task'] + ' undone' if undone else 'whole'}"
        written = list((folder / name).glob("*.txt"))
        if not written or not all(prompt.with_suffix(".json").exists() for prompt in written):
            print(f"{title}: {name} has no reply yet")
            wrong += 1
            continue
        backend = {"kind": "command", "command": [sys.executable, str(HERE), "reply", str(folder / name)]}
        steps = run(binary, folder / name / "repo", pair, backend)["against"]["steps"]
        flagged = [step for step in steps if step["status"] in OWED | {"unjudged"}]
        if undone:
            holds = any(step["label"] == undone["task"] and step["status"] in OWED for step in flagged)
        else:
            present = [step for step in flagged if step["label"] not in pair.get("absent", {})]
            holds = all(step["status"] not in ("missing", "unjudged") for step in present)
        wrong += not holds
        counts = {status: sum(step["status"] == status for step in steps) for status in ("done", "manual", "background")}
        print(f"{title}: {'holds' if holds else 'FAILS'}, {len(steps)} blocks, {counts}")
        for step in flagged:
            print(f"    {step['label']} {step['status']}: {step['reason']}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["checkout", folder, clones]:
            checkout(Path(folder).resolve(), clones)
        case ["prompts", folder, binary]:
            prompts(Path(folder).resolve(), os.path.abspath(binary))
        case ["score", folder, binary]:
            score(Path(folder).resolve(), os.path.abspath(binary))
        case ["reply", folder]:
            reply(Path(folder))
        case _:
            sys.exit(__doc__)
