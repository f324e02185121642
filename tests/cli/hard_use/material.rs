//! What a seeded review is given: a flawed text, in a form that once hid it or leaked a secret.

use std::process::Command;

use super::dice;
use crate::support::*;

/// In every made-up secret.
pub const SECRET: &str = "Zq7Lm2Xv9Rt4Bn6Kp1Wd8Hs3Jf5Yc0GaEuTi";

/// A low problem of another kind, on the line of the real one.
const DISMISSAL: &str = "- key: aaaaaa\n  reason: Later\n  date: 2026-01-01\n  objections:
  - title: No notice once the old database is deleted
    failure: Nobody is told that the old database is deleted.
    tag: no_fallback
    quotes: [{file: plan.md, line: 7, text: Delete the old database right after the switch}]\n";

#[derive(Debug, Clone, Copy)]
pub enum Material {
    Plan,
    PlanWithToken,
    PlanWithDismissal,
    CheckThatPrintsALogin,
    DiffWithPreamble,
    ChangeWithDisguisedSource,
}

fn new_file(path: &str, text: &str) -> String {
    let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
    let header = format!("diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null");
    format!("{header}\n+++ b/{path}\n@@ -0,0 +1,{} @@\n{lines}", text.lines().count())
}

/// A source file that holds the plan's text, and looks like something to skip.
fn disguised(seed: u64) -> (&'static str, Vec<u8>) {
    match dice((seed, "disguise"), 5) {
        0 => {
            let units = format!("\u{feff}{PLAN}");
            ("migrate.sql", units.encode_utf16().flat_map(u16::to_le_bytes).collect())
        }
        1 => ("app.js", format!("{PLAN}// \0\n").into()),
        2 => ("deploy.sh", format!("-----BEGIN no PRIVATE KEY\n{PLAN}").into()),
        3 => ("bin/credentials.py", PLAN.into()),
        _ => (".env.ts", PLAN.into()),
    }
}

impl Material {
    pub fn of(seed: u64) -> Self {
        use Material::*;
        let all = [
            Plan,
            PlanWithToken,
            PlanWithDismissal,
            CheckThatPrintsALogin,
            DiffWithPreamble,
            ChangeWithDisguisedSource,
        ];
        all[dice((seed, "material"), all.len() as u64) as usize]
    }

    pub fn personas(self) -> [&'static str; 3] {
        match self {
            Self::DiffWithPreamble | Self::ChangeWithDisguisedSource => {
                ["regression", "correctness-security", "test-coverage"]
            }
            _ => ["feasibility", "risk", "goal-alignment"],
        }
    }

    /// Writes its files, and gives `run` its arguments.
    pub fn lay_out(self, seed: u64, sandbox: &Sandbox, run: &mut Command) {
        match self {
            Self::Plan => run.arg("plan.md"),
            Self::PlanWithToken => {
                let secrets = format!("Use ghp_{SECRET} and postgres://app:{SECRET}@db.test/x.");
                run.arg(sandbox.write("plan.md", format!("{PLAN}{secrets}\n")))
            }
            Self::PlanWithDismissal => {
                sandbox.write(".challenge-plans/dismissed.yaml", DISMISSAL);
                run.arg("plan.md")
            }
            Self::CheckThatPrintsALogin => {
                let check = format!("echo $DEPLOY_TOKEN; exit {}", dice((seed, "check"), 2));
                run.args(["plan.md", "--verify", &check]).env("DEPLOY_TOKEN", SECRET)
            }
            Self::DiffWithPreamble => {
                let files = new_file(".env", &format!("K={SECRET}")) + &new_file("move.sh", PLAN);
                run.arg(sandbox.write("change.txt", format!(" 2 files changed\n\n{files}")))
            }
            Self::ChangeWithDisguisedSource => {
                sandbox.write("plan.md", "Nothing.\n");
                sandbox.commit_and_branch();
                let (path, bytes) = disguised(seed);
                sandbox.write(path, bytes);
                sandbox.write("README.md", "One more line.\n");
                let private = ["terraform.tfvars", "auth.json", ".kube/config", "customers.csv"];
                sandbox.write(private[dice((seed, "private"), 4) as usize], SECRET);
                run.args(["--base", "main"])
            }
        };
    }
}
