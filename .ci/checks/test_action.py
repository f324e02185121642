"""The steps of action.yml, with the real program, against a mock of GitHub."""

import json
import re
from pathlib import Path

from mock_github import BOT, TOKEN, Api, Job
from support import PROGRAM, RISKY, ROOT, SAFE, Case

LABEL = "accept-dismissals"
DISMISSALS = ".challenge-plans/dismissed.yaml"


class Action(Case):
    def setUp(self):
        super().setUp()
        self.api, self.caches, self.jobs = Api(), {}, 0
        self.addCleanup(self.api.server_close)
        self.addCleanup(self.api.shutdown)
        self.stub("cargo", f'echo "built in $PWD"; for root; do :; done; mkdir -p "$root/bin"\n'
                  f'/bin/ln -s "{PROGRAM}" "$root/bin/challenge-plans"')

    def push(self, files):
        self.api.head = self.commit(files)

    def job(self, inputs=None, *, head=None, source="shop/orders", env=None, body=None, **event):
        request = {
            "number": 7,
            "body": body,
            "user": {"login": "author"},
            "base": {"ref": "main", "sha": self.base, "repo": {"full_name": "shop/orders"}},
            "head": {"sha": head or self.api.head, "repo": {"full_name": source}},
        }
        event = {"action": "synchronize", "pull_request": request} | event
        env = (env or {}) | {
            "GITHUB_EVENT_PATH": str(self.write("../event.json", json.dumps(event))),
            "GITHUB_API_URL": self.api.url,
            "GITHUB_GRAPHQL_URL": f"{self.api.url}/graphql",
            "GITHUB_SERVER_URL": self.api.url,
            "GITHUB_REPOSITORY": "shop/orders",
        }
        self.jobs += 1
        inputs = {"settings": self.settings, "plans": "plans/**/*.md"} | (inputs or {})
        return Job(self, self.top / str(self.jobs), self.caches, inputs, env)

    def assert_ends(self, job, verdict, code, says=""):
        self.assertEqual((job.outputs["verdict"], job.code), (verdict, code), job.log)
        self.assertIn(says, job.log)

    def comment(self):
        [ours] = [c for c in self.api.comments if c["user"]["login"] == BOT and "For commit" in c["body"]]
        return ours["body"]

    def label(self, login):
        self.api.labels = [LABEL]
        return self.job(action="labeled", label={"name": LABEL}, sender={"login": login})

    def test_a_failed_gate_keeps_its_history_so_a_rerun_is_free_and_a_push_is_a_rereview(self):
        self.push({"plans/a b/$(id).md": RISKY, "plans/safe.md": SAFE, "notes.md": RISKY})
        job = self.job()
        self.assert_ends(job, "request_changes", 1, "::error file=plans/a b/$(id).md,line=7,")
        self.assertIn(f"built in {ROOT}\n", job.log)
        self.assertIn("2 artifacts", job.summary)
        self.assertTrue(all(Path(job.outputs[sink]).stat().st_size for sink in ("json", "sarif", "html")))
        self.assertEqual((self.new_calls(), self.git("status", "--short")), (8, ""))

        job = self.job()
        self.assert_ends(job, "request_changes", 1)
        self.assertEqual((self.new_calls(), "built in" in job.log), (0, False))

        self.push({"plans/a b/$(id).md": RISKY + "4. Tell support.\n"})
        self.assert_ends(self.job(), "request_changes", 1)
        self.assertIn("0 fixed, 1 still open, 0 new", self.comment())
        self.assertIn(self.api.head, self.comment())

    def test_without_plans_it_reviews_the_diff_even_from_the_merge_commit(self):
        self.push({"steps.txt": RISKY})
        self.git("checkout", "--detach", "main")
        self.git("merge", "--no-ff", "--no-edit", "work")
        job = self.job({"plans": "", "gate": "none"}, env={"GITHUB_SHA": self.git("rev-parse", "HEAD")})
        self.assert_ends(job, "request_changes", 0, "::error file=steps.txt,line=7,")

    def test_what_earlier_steps_left_in_the_workspace_is_not_sent(self):
        self.push({"steps.txt": SAFE})
        for path in "login.txt", "README.md":
            self.write(path, RISKY)
            job = self.job({"plans": ""})
            self.assert_ends(job, "approve", 0)
            files = json.loads(Path(job.outputs["json"]).read_text())["files"]
            self.assertEqual([file["path"] for file in files], ["steps.txt"])

    def test_discuss_passes_by_default_and_fails_under_enforce(self):
        self.push({"plans/a.md": RISKY})
        one_family = {"args": "--families=north\n--min-families=1"}
        self.assert_ends(self.job(one_family), "request_changes", 1)
        self.push({"plans/a.md": SAFE})
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.push({"Cargo.lock": "version = 4\n"})
        self.assert_ends(self.job({"plans": ""}), "discuss", 0)
        self.assert_ends(self.job({"plans": "", "gate": "enforce"}), "discuss", 4)
        self.assert_ends(self.job({"plans": "", "gate": "off"}), "unreviewed", 2, "`gate` must be one of")

    def test_it_edits_only_its_own_comment_on_any_page(self):
        marker = "<!-- challenge-plans review accepted=none -->"
        self.api.add_comment("author", marker)
        self.api.add_comment(BOT, f"Another workflow quotes {marker}")
        self.api.add_comment(BOT, marker.replace("review", "review-2"))
        for _ in range(100):
            self.api.add_comment("author", "Thanks")
        others = json.dumps(self.api.comments)
        self.push({"plans/a.md": SAFE})
        for _ in range(2):
            self.assert_ends(self.job(), "approve", 0)
        self.assertEqual(json.dumps(self.api.comments[:-1]), others)
        self.assertIn("verdict: approve", self.comment())

    def test_a_long_report_still_fits_in_the_comment(self):
        self.push({"plans/a.md": SAFE})
        checks = "\n".join(f"--verify=printf 'line {n} %0500d\\n' 1 2 3 4 5 6 7; exit 1" for n in range(40))
        self.assert_ends(self.job({"args": checks}), "request_changes", 1)
        self.assertIn("was cut to fit", self.comment())

    def test_a_comment_that_cannot_be_written_or_is_out_of_date_changes_no_verdict(self):
        self.push({"plans/a.md": RISKY})
        self.api.is_read_only = True
        self.assert_ends(self.job(), "request_changes", 1, "::warning::The comment was not written")
        self.api.is_read_only, reviewed, self.api.head = False, self.api.head, "newer"
        self.assert_ends(self.job(head=reviewed), "request_changes", 1)
        self.assertEqual(self.api.comments, [])

    def test_only_a_maintainers_label_accepts_dismissals_and_only_as_they_were(self):
        self.push({"plans/a.md": RISKY})
        [report] = json.loads(Path(self.job().outputs["json"]).read_text())
        file = self.write("../report.json", json.dumps(report))
        self.cli("dismiss", report["concerns"][0]["key"], "--reason=We have snapshots", "--from", file)
        self.push({})
        self.assert_ends(self.job(), "request_changes", 1)
        blob = self.git("rev-parse", f"HEAD:{DISMISSALS}")
        self.api.comments[0].update(user={"login": "author"}, body=f"<!-- challenge-plans review accepted={blob} -->")
        self.api.labels = [LABEL]
        self.assert_ends(self.job(), "request_changes", 1, "The label does not count")
        self.assert_ends(self.label("triager"), "request_changes", 1, "The label does not count")
        self.assert_ends(self.label("maintainer"), "approve", 0)
        self.push({"README.md": "A bigger shop.\n"})
        self.assert_ends(self.job(), "approve", 0)

        self.push({DISMISSALS: (self.project / DISMISSALS).read_text().replace("snapshots", "luck")})
        self.assert_ends(self.job(), "request_changes", 1, "The label does not count")
        self.assert_ends(self.label("maintainer"), "approve", 0)
        self.api.labels = []
        self.assert_ends(self.job(action="unlabeled"), "request_changes", 1)

    def test_a_fork_without_secrets_fails_or_says_that_it_was_skipped(self):
        self.push({"plans/a.md": SAFE})
        keyed = "backends: {api: {kind: anthropic, model: m, api_key_env: ANTHROPIC_API_KEY}}"
        job = self.job({"settings": keyed}, source="stranger/orders")
        self.assert_ends(job, "unreviewed", 3, "::error::challenge-plans: NOT REVIEWED. GitHub gives no secrets")
        job = self.job({"settings": "", "forks": "skip"}, source="stranger/orders")
        self.assert_ends(job, "skipped", 0, "::warning::challenge-plans: NOT REVIEWED")
        self.assertIn("NOT REVIEWED", job.summary)
        self.assert_ends(self.job({"settings": "", "forks": "skip"}), "unreviewed", 3, "There is no login")
        self.assertEqual(self.caches, {})

    def test_an_approval_does_not_outlive_a_run_that_could_not_review(self):
        self.push({"plans/a.md": SAFE})
        self.job()
        self.assert_ends(self.job({"args": "--profile=thorough"}), "unreviewed", 2, "thorough")
        self.assertNotIn("approve", self.comment())

    def test_a_wrong_checkout_or_a_link_is_refused(self):
        (self.project / "plans").mkdir()
        (self.project / "plans/a.md").symlink_to(self.write("../private", "A secret"))
        self.push({})
        self.assert_ends(self.job(), "unreviewed", 2, "symbolic link")
        self.git("checkout", "main")
        self.assert_ends(self.job({"plans": ""}), "unreviewed", 2, "does not hold this pull request's commit")
        self.assertEqual(self.new_calls(), 0)

    def test_with_no_changed_plan_nothing_is_built_or_posted(self):
        self.push({"src/pay.py": "pass\n"})
        self.assert_ends(self.job(), "nothing_to_review", 0, "No file in the repository matches")
        self.assertEqual((self.api.comments, self.caches), ([], {}))

    def test_each_login_reaches_its_own_cli_and_no_cache(self):
        self.push({"plans/a.md": SAFE})
        seen = self.top / "seen"
        cli = f'#!/bin/sh\\n(env; cat "$CODEX_HOME/auth.json") >> {seen}-${{0##*/}}; exit 1'
        self.stub("npm", f'echo "npm $*"; mkdir -p node_modules/.bin; cd node_modules/.bin\n'
                  f"printf '{cli}' > claude; /bin/chmod +x claude; cp claude codex")
        auth = json.dumps({"tokens": {"access_token": "made-up-codex"}, "last_refresh": "2020-01-01T00:00:00Z"})
        logins = {"settings": "", "claude-token": "made-up-claude", "codex-auth": auth}
        job = self.job(logins, repository={"private": False})
        self.assertRegex(job.log, "::warning::.*public repository.*\n::warning::.*over a week old")
        self.assert_ends(job, "inconclusive", 3, "::add-mask::made-up-codex")
        self.assertRegex(job.log, r"npm install .*claude-code@\S+ @openai/codex@")
        secrets = ["made-up-claude", "made-up-codex", TOKEN]
        for name in "claude", "codex":
            self.assertEqual([s for s in secrets if s in Path(f"{seen}-{name}").read_text()], [f"made-up-{name}"])
        self.assertEqual(list(self.top.rglob("auth.json")), [])

    def test_another_event_can_only_install(self):
        self.assert_ends(self.job(pull_request=None), "unreviewed", 2, "install-only")
        job = self.job({"install-only": "true"}, pull_request=None)
        self.assert_ends(job, "", 0, "built in")
        self.assertTrue((Path((job.temp / "PATH").read_text().strip()) / "challenge-plans").exists())

    def test_a_release_is_downloaded_and_checked_in_place_of_a_build(self):
        self.push({"plans/a.md": SAFE})
        self.api.release()
        job = self.job()
        self.assert_ends(job, "approve", 0)
        self.assertNotIn("built in", job.log)
        self.new_calls()
        self.api.release(is_damaged=True)
        self.assert_ends(self.job(), "", 3, "does not match its checksum")
        self.assertEqual(self.new_calls(), 0)

    def test_a_features_folder_is_one_artifact(self):
        feature = {f"plans/001-shed/{name}.md": SAFE for name in ("spec", "tasks", "contracts/api")}
        self.push(feature | {"plans/other.md": SAFE})
        reports = json.loads(Path(self.job().outputs["json"]).read_text())
        self.assertEqual(len(reports), 2)
        self.assertIn("001-shed", reports[0]["artifact"])

    def test_a_diff_is_held_to_the_plan_that_it_changes_or_names(self):
        def held_to(body=None, **inputs):
            job = self.job({"plans": "", "gate": "none"} | inputs, body=body)
            return re.findall(r"## Held to `(.*)`", job.summary)

        self.push({"docs/old plan.md": SAFE})
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.push({"plans/shed.md": SAFE})
        self.assertEqual(held_to(), [])
        self.push({"src/paint.py": "colour = 'green'\n"})
        self.assertEqual(held_to("Plan: paint it and/or sell it\n<!-- Plan: a/b.md -->"), ["plans/shed.md"])
        self.assertEqual(held_to("Hello\r\n**Plan:** `docs/old plan.md`\r\n"), ["docs/old plan.md"])
        self.assertEqual([held_to("Plan: none"), held_to(against="none")], [[], []])
        for path in ".git/config", "../event.json", "plans/gone.md":
            self.assert_ends(self.job({"plans": ""}, body=f"Plan: {path}"), "unreviewed", 2, "names nothing")
