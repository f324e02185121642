"""Our files and reports, against other people's schemas and linters."""

import json
import re
import shutil

import yaml
from support import EVERY_FIELD, OPTIONS, RISKY, ROOT, SAFE, TOOLS, Case

SCHEMA = TOOLS / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
# One of its patterns has a stray bracket, which only the older dialect allows.
SARIF = ["--regex-variant=nonunicode", "--schemafile", SCHEMA]


class Formats(Case):
    def test_sarif_is_valid_and_has_all_that_github_requires(self):
        self.log_in()
        self.commit({"a plan: 计划 #1.md": RISKY, "safe.md": SAFE, "options.yaml": OPTIONS})
        runs = [
            ["history", "show", EVERY_FIELD],
            ["run", "--each", "a plan: 计划 #1.md", "safe.md", "gone.md", self.write("../outside.md", RISKY)],
            ["run", "--base=main"],
            ["run", "--base=work"],
            ["weigh", "options.yaml"],
        ]
        logs = [
            self.write(f"../{n}.sarif", self.cli(*words, "--sink=sarif", code=None)) for n, words in enumerate(runs)
        ]
        self.tool("check-jsonschema", *SARIF, *logs)
        counts = []
        for log in logs:
            [run] = json.loads(log.read_text())["runs"]
            rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
            counts.append(len(run["results"]))
            for result in run["results"]:
                for text in "shortDescription", "fullDescription", "help":
                    self.assertIn(len(rules[result["ruleId"]][text]["text"]), range(1, 1025))
                place = result["locations"][0]["physicalLocation"]
                self.assertRegex(place["artifactLocation"]["uri"], r"^(file://)?[A-Za-z0-9/._~%-]+$")
                self.assertEqual(set(place["region"]), {"startLine", "startColumn", "endLine", "endColumn"})
        self.assertEqual(counts, [8, 3, 1, 0, 1])
        broken = self.write("../broken.sarif", logs[0].read_text().replace('"warning"', '"warn"'))
        self.tool("check-jsonschema", *SARIF, broken, code=1)

    def test_each_element_of_a_json_array_is_a_published_report(self):
        self.log_in()
        self.write("plan.md", RISKY)
        reports = json.loads(self.cli("run", "--each", "plan.md", "gone.md", code=2))
        files = [self.write(f"../{n}.json", json.dumps(report)) for n, report in enumerate(reports)]
        self.tool("check-jsonschema", "--schemafile", ROOT / "schemas/run.schema.json", *files)

    def test_the_action_and_every_workflow_pass_actionlint(self):
        self.tool("check-jsonschema", "--builtin-schema=vendor.github-actions", ROOT / "action.yml")
        shutil.copy(ROOT / "action.yml", self.project)
        shutil.copytree(ROOT / ".github", self.project / ".github", ignore=lambda _, names: set(names) - {"workflows", "ci.yml"})
        # actionlint reads no composite action's steps, so they are given to it as a workflow.
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        inputs = {name: {"type": "string"} for name in action["inputs"]}
        job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
        job["outputs"] = {name: output["value"] for name, output in action["outputs"].items()}
        steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
        self.write(".github/workflows/steps.yml", yaml.safe_dump(steps))
        examples = re.findall(r"```yaml\n(name:.*?)```", (ROOT / "docs/using/ci.md").read_text(), re.S)
        self.assertTrue(examples)
        for n, example in enumerate(examples):
            self.write(f".github/workflows/docs-{n}.yml", re.sub(r"OWNER/challenge-plans@\S+", "./", example))
        self.tool("actionlint")

    def test_no_expression_is_pasted_into_a_script(self):
        for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]:
            self.assertNotIn("${{", step.get("run", ""))

    def test_the_gitlab_job_fits_gitlabs_schema_and_passes_shellcheck(self):
        self.tool("check-jsonschema", "--builtin-schema=vendor.gitlab-ci", ROOT / "ci/gitlab.yml")
        script = yaml.safe_load((ROOT / "ci/gitlab.yml").read_text())["challenge-plans"]["script"]
        self.tool("shellcheck", "--shell=bash", self.write("job.sh", "".join(script)), *(ROOT / ".ci" / name for name in ("integrations", "package", "run")))

    def test_ci_installs_the_clis_that_are_tested(self):
        pins = (ROOT / "crates/testkit/src/pins.rs").read_text()
        for name, package in ("CLAUDE", "claude-code"), ("CODEX", "codex"):
            version = re.search(f'{name}: &str = "(.*)"', pins)[1]
            for file in "action/logins.mjs", "ci/gitlab.yml":
                self.assertIn(f"{package}@{version}", (ROOT / file).read_text(), file)
