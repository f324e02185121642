//! What stands beside the artifact: context files, the repository, and references into it.

mod reading;

use crate::support::*;

const BACKUPS: &str = "Backups are kept for ninety days";

/// One reviewer objects, and the verifier refutes it with this quote from that file.
fn refuting(path: &'static str, quote: &'static str) -> Sandbox {
    let sandbox = one_objection(no_rollback().path("plan.md"), move |call| {
        call.rule(testkit::Ruling::Refuted, Some(path), 1, quote)
    });
    sandbox.write("ops/backups.md", format!("# Backups\n{BACKUPS}.\n"));
    sandbox.write(".env", "Backups are kept in the vault\n");
    sandbox
}

#[test]
fn context_can_be_quoted_and_changes_the_cache_key() {
    let sandbox = refuting("ops/backups.md", BACKUPS);
    assert_eq!(sandbox.review("--no-history").verdict(), "inconclusive");
    let run = sandbox.review("--context ops/backups.md");
    let quote = &run.concerns()[0]["objections"][0]["ruling"]["quotes"][0];
    assert_eq!(
        (run.verdict(), &quote["source"], &quote["line_start"]),
        ("approve".into(), &json!("context"), &json!(2))
    );
    sandbox.write("ops/backups.md", format!("{BACKUPS}, or fewer.\n"));
    assert_eq!(sandbox.review("--context ops/backups.md").calls.len(), 4);
    assert_refused(&sandbox.review("--context .env"), "secrets");
}

#[test]
fn a_quote_from_the_repository_is_checked_as_strictly_as_any() {
    for (path, quote, verdict) in [
        ("ops/backups.md", BACKUPS, "approve"),
        ("ops/backups.md", "Backups are kept for sixty days", "inconclusive"),
        (".env", "Backups are kept in the vault", "inconclusive"),
        ("../project/ops/backups.md", BACKUPS, "inconclusive"),
    ] {
        let sandbox = refuting(path, quote);
        sandbox.commit_and_branch();
        assert_eq!(sandbox.review("--repo").verdict(), verdict, "{path}: {quote}");
        assert!(sandbox.leftovers().is_empty());
    }
}

#[test]
fn broken_references_are_shown_and_handed_to_reviewers() {
    const LEAD: &str = "plan.md:2 changes src/redis.ts: not found; nearest is src/lib/redis.ts";
    let sandbox = sandbox(clean);
    sandbox.write(
        "plan.md",
        "1. Create `src/limit.ts`.\n2. Modify `src/redis.ts`.\n3. Modify `src/limit.ts`.\n",
    );
    sandbox.write("src/lib/redis.ts", "");
    assert_refused(&sandbox.review("--offline"), "inside one");
    sandbox.commit_and_branch();
    let offline = sandbox.review("--offline --sink terminal");
    assert_eq!((offline.code, sandbox.spawns().len()), (0, 0));
    assert_says(&offline.stdout, &format!("{LEAD} 1 broken reference"));
    let run = sandbox.review("--sink terminal");
    assert_says(&run.stdout, LEAD);
    assert!(run.calls.iter().all(|call| call.mentions(LEAD)));
}
