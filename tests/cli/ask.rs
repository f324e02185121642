//! `ask` and `chat`, with the script and the shorthands that their tests share.

mod chat;
mod failures;
mod real_clis;
mod reports;
mod roles;
mod routing;
mod terminal;

use crate::support::*;

const QUESTION: &str = "Should we rewrite this in Rust?";
const ANSWER: &str = "Port only the hot path.";
const CHALLENGE: &str = "The database is what is slow.";
const SYNTHESIS: &str = "Measure before porting.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    Original,
    Classifier,
    Challenger,
    Judge,
}

fn job(call: &Call) -> Job {
    let jobs = [
        ("You sort a question", Job::Classifier),
        ("You challenge", Job::Challenger),
        ("You judge", Job::Judge),
    ];
    jobs.into_iter().find(|(cue, _)| call.mentions(cue)).map_or(Job::Original, |(_, job)| job)
}

fn intent(category: &str, confidence: Value) -> Reply {
    Reply::json(json!({"reason": "So it reads.", "category": category, "confidence": confidence}))
}

fn judgement(agreement: Value) -> Reply {
    Reply::json(json!({
        "disagreements": [{"topic": "The cause", "a": "What A says.", "b": "What B says."}],
        "synthesis": SYNTHESIS,
        "blind_spot": "Nobody set a target.",
        "agreement": agreement,
    }))
}

/// The question is advice, and everybody answers.
fn usual(call: &Call) -> Reply {
    match job(call) {
        Job::Original => Reply::text(ANSWER),
        Job::Classifier => intent("opinion_advice", json!(0.9)),
        Job::Challenger => Reply::text(CHALLENGE),
        Job::Judge => judgement(json!(40)),
    }
}

/// As [`usual`], but for one job.
fn except(odd: Job, reply: Reply) -> Sandbox {
    sandbox(move |call| if job(call) == odd { reply.clone() } else { usual(call) })
}

fn ask_this(sandbox: &Sandbox, question: &str, flags: &str) -> Run {
    let words = ["ask", question].into_iter().chain(flags.split_whitespace());
    sandbox.run(BINARY, &words.collect::<Vec<_>>())
}

fn ask(sandbox: &Sandbox, flags: &str) -> Run {
    ask_this(sandbox, QUESTION, flags)
}

/// Who did what, in the order of [`Job`].
fn cast(run: &Run) -> Vec<(Job, Family)> {
    let mut cast: Vec<_> = run.calls.iter().map(|call| (job(call), call.family)).collect();
    cast.sort();
    cast
}

fn jobs(run: &Run) -> Vec<Job> {
    cast(run).into_iter().map(|(job, _)| job).collect()
}

/// The last call for a job.
#[track_caller]
fn call(calls: &[Call], wanted: Job) -> &Call {
    calls.iter().rfind(|call| job(call) == wanted).unwrap()
}
