"""The script of the GitLab job, with the real program."""

import json

import yaml
from mock_github import Api
from support import PROGRAM, RISKY, ROOT, SAFE, Case

JOB = yaml.safe_load((ROOT / "ci/gitlab.yml").read_text())["challenge-plans"]


class GitLab(Case):
    def setUp(self):
        super().setUp()
        self.api = Api()
        self.addCleanup(self.api.server_close)
        self.addCleanup(self.api.shutdown)

    def job(self, code, **variables):
        self.log_in()
        self.stub("cargo", f'echo built; mkdir -p "$8/bin"; /bin/ln -s "{PROGRAM}" "$8/bin/challenge-plans"')
        given = {"CI_PROJECT_DIR": str(self.project), "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.base, "REVIEW_CLIS": ""}
        given["REVIEW_SOURCE"] = f"{self.api.url}/maker/challenge-plans"
        script = "".join(JOB["script"])
        return self.run_command("bash", "-eo", "pipefail", "-c", script, code=code, **JOB["variables"] | given | variables)

    def flagged(self):
        report = self.project / JOB["artifacts"]["reports"]["codequality"]
        return [issue["location"]["path"] for issue in json.loads(report.read_text())]

    def test_it_gates_on_the_diff_and_a_retry_is_free(self):
        self.commit({"steps.txt": RISKY})
        for calls in 5, 0:
            self.job(1)
            self.assertEqual((self.flagged(), self.new_calls()), (["steps.txt"], calls))

    def test_what_earlier_steps_left_in_the_project_is_not_sent(self):
        self.commit({"steps.txt": RISKY})
        self.write("login.txt", RISKY)
        self.job(1)
        files = json.loads((self.project / ".review/reports/report.json").read_text())["files"]
        self.assertEqual([file["path"] for file in files], ["steps.txt"])

    def test_it_reviews_only_the_changed_plans(self):
        self.commit({"notes.md": RISKY})
        self.assertIn("nothing to review", self.job(0, REVIEW_PLANS="plans/*.md").stdout)
        self.commit({"plans/a b.md": RISKY, "plans/safe.md": SAFE})
        self.job(1, REVIEW_PLANS="plans/*.md")
        self.assertEqual(self.flagged(), ["plans/a b.md"])

    def test_a_change_cannot_bring_its_own_history(self):
        self.commit({".review/store/x": ""})
        self.assertIn("must not be committed", self.job(2).stderr)

    def test_a_release_is_downloaded_and_checked_in_place_of_a_build(self):
        self.commit({"steps.txt": SAFE})
        self.api.release(is_damaged=True)
        self.assertIn("did NOT match", self.job(1).stderr)
        self.api.release()
        self.assertNotIn("built", self.job(0).stdout)

    def test_a_merged_results_pipeline_leaves_other_peoples_changes_alone(self):
        self.commit({"mine.txt": SAFE})
        self.git("checkout", "main")
        target = self.commit({"theirs.txt": RISKY})
        self.git("merge", "--no-ff", "--no-edit", "work")
        self.job(0, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target)
        self.assertEqual(self.flagged(), [])
