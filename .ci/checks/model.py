"""A `command` backend that objects to one step. Its argument is a file that counts its calls."""

import json
import re
import sys

FLAW = "Delete the old database right after the switch"


def reply(prompt):
    evidence = [{"line": 7, "quote": FLAW}]
    if '"ranking"' in prompt:
        shown = dict(re.findall(r"^([A-Z])\. (.*)$", prompt.rpartition("The options:\n")[2], re.M))
        seen = {"strength": "It handles the load.", "weakness": "It is one more thing to learn."}
        return {
            "assessments": [{"option": label, **seen, "blocker": None} for label in shown],
            "ranking": sorted(shown, key=shown.get, reverse=True),
            "reason": "It is the least work to run.",
        }
    # The review of an edit asks for both shapes at once.
    answer = {}
    if '"rulings":' in prompt:
        ids = re.findall(r"^(o\d+) \{", prompt, re.M)
        ruling = {"evidence": evidence, "reason": "No copy is kept.", "ruling": "confirmed"}
        answer["rulings"] = [{"ids": ids, **ruling, "severity": "high"}]
    objection = {
        "evidence": evidence,
        "failure": "A fault found later leaves nothing to restore.",
        "title": "No rollback once the old database is deleted",
        "tag": "no_fallback",
        "severity": "high",
        "fix": "Keep it for thirty days.",
    }
    if '"steelman":' in prompt:
        answer |= {"steelman": "The goal is clear.", "objections": [objection] if FLAW in prompt else []}
    return answer


if __name__ == "__main__":
    with open(sys.argv[1], "a") as calls:
        calls.write("call\n")
    print(json.dumps(reply(sys.stdin.read())))
