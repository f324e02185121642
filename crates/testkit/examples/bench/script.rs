//! The generated plan, the scripted models and the repository that the sections share.

use challenge_plans_testkit::{Call, Objection, Reply, Role, Sandbox, json};

pub fn plan(bytes: usize) -> String {
    let mut text = String::new();
    for n in 0.. {
        if n % 20 == 0 {
            text += &format!("\n## Batch {n}\n");
        }
        text += &format!("- Compare the row counts of table_{n} and note them in the log.\n");
        if text.len() >= bytes {
            break;
        }
    }
    text
}

/// Each reviewer objects three times to what it was shown, and each verifier confirms.
pub fn model(true_quotes: bool, call: &Call) -> Reply {
    let steps: Vec<_> = call
        .prompt
        .lines()
        .filter_map(|line| line.split_once("|- "))
        .map(|(_, step)| step)
        .collect();
    if call.role != Role::Review {
        return call.confirm(1, steps[0]);
    }
    call.review([0, steps.len() / 2, steps.len() - 1].map(|n| {
        let quote =
            if true_quotes { steps[n].to_owned() } else { steps[n].replace("Compare", "Ignore") };
        Objection::new(1, &quote, &format!("Nobody checks {}", steps[n].split(' ').nth(5).unwrap()))
    }))
}

/// The number and text of each numbered line of the artifact that has something to quote.
fn quotable(call: &Call) -> impl Iterator<Item = (u32, &str)> {
    call.prompt.lines().filter_map(|line| {
        let (number, text) = line.split_once('|')?;
        let end = text.char_indices().nth(200).map_or(text.len(), |(at, _)| at);
        let is_quotable = text.chars().filter(|c| c.is_alphanumeric()).nth(1).is_some();
        Some((number.trim_start_matches('+').parse().ok()?, &text[..end])).filter(|_| is_quotable)
    })
}

/// Answers any call about any text. A reviewer objects to the first line that it can quote.
pub fn any_text(call: &Call) -> Reply {
    let first = quotable(call).next();
    match (call.role, first) {
        (Role::Review, _) => {
            call.review(first.map(|(line, quote)| Objection::new(line, quote, "Nobody checks it")))
        }
        (Role::Verify, Some((line, quote))) => call.confirm(line, quote),
        (Role::Vote, _) => call.ballot(&["SQS"]),
        _ if call.wants("edits") => call.fit(json!({"edits": [], "questions": []})),
        _ if call.wants("steps") => {
            let step = |id| json!({"id": id, "reason": "It is done by hand.", "status": "manual"});
            let steps: Vec<_> = call.allowed(&["steps", "id"]).into_iter().map(step).collect();
            call.fit(json!({"steps": steps}))
        }
        _ => Reply::text("Because it is slow."),
    }
}

pub fn shell(sandbox: &Sandbox, line: &str) {
    let run = sandbox.run("sh", &["-c", line]);
    assert_eq!(run.code, 0, "{line}: {}", run.stderr);
}

/// A project whose `main` has one empty commit.
pub fn repository(script: fn(&Call) -> Reply) -> Sandbox {
    let sandbox = Sandbox::fake(script);
    shell(&sandbox, "git init -q && git commit -q --allow-empty -m Start");
    sandbox
}
