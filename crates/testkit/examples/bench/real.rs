//! A plan and a repository that the user names, so that nobody has tuned to them.

use std::path::Path;

use challenge_plans_testkit::Sandbox;

use crate::cost::{Cost, cost};
use crate::script::{any_text, shell};

/// The words of a command, and what its output must hold if it did the work.
const COMMANDS: &[(&str, &str)] = &[
    ("run PLAN.md --dry-run", "claude"),
    ("run PLAN.md --offline", "checked"),
    ("run PLAN.md", "\"complete\": true"),
    ("run PLAN.md", "\"calls\": 0"),
    ("history show --sink html", "</html>"),
    ("run --base main", "\"complete\": true"),
    ("run --base main --against PLAN.md", "\"steps\""),
];

/// Makes a branch that adds 20 of the files, since a shallow clone has no change of its own.
const NEW_FILES: &str = "git grep -Ic '' | awk -F: '$NF > 100 && $NF < 1000 {print $1}' | head -20 >../new \
    && git rm -q --cached --pathspec-from-file=../new && git commit -qm Before \
    && git checkout -qb change && git add -f --pathspec-from-file=../new && git commit -qm After";

pub fn run(binary: &Path, repository: &Path, plan: &str) {
    let sandbox = Sandbox::fake(any_text);
    let mut clone = sandbox.command("git");
    let run = sandbox
        .run_command(clone.args(["clone", "-q", "--no-hardlinks"]).arg(repository).arg("."), "");
    assert_eq!(run.code, 0, "{}", run.stderr);
    shell(&sandbox, "git checkout -qB main && echo /PLAN.md >>.git/info/exclude");
    shell(&sandbox, NEW_FILES);
    sandbox.write("PLAN.md", plan);
    let files = sandbox.run("git", &["ls-files"]).stdout.lines().count();
    println!("A plan of {} bytes, and a repository of {files} files\n", plan.len());
    println!("| Command | Calls | ms | Own CPU ms | Own peak MiB |\n|---|--:|--:|--:|--:|");
    for (words, expected) in COMMANDS {
        let arguments: Vec<_> = words.split(' ').collect();
        let (Cost { calls, wall_ms, cpu_ms, peak_mib, .. }, _) =
            cost(&sandbox, binary, &arguments, "", expected);
        println!("| `{words}` | {calls} | {wall_ms:.0} | {cpu_ms:.0} | {peak_mib:.0} |");
    }
}
