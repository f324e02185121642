//! What a run cost, and what else to know about it, in plain sentences for any sink.

use jiff::tz::TimeZone;
use record::words::{count, list};
use record::{BackendUse, Failure, Record};

pub const CANNED: &str = "This is a demo: the replies are canned, and no model was asked.";

/// Each cause once.
pub fn causes(failures: &[Failure]) -> String {
    failures.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

/// Such as `5 calls`, `14k tokens` and `48 s`.
pub fn cost(record: &Record) -> Vec<String> {
    let usage = record.usage();
    let mut cost = vec![count(usage.calls, if record.canned { "canned call" } else { "call" })];
    if usage.cached_calls > 0 {
        cost[0] += &format!(" ({} reused)", usage.cached_calls);
    }
    if usage.turns > usage.calls as u64 {
        cost.push(count(usage.turns as usize, "turn"));
    }
    match usage.input_tokens.saturating_add(usage.output_tokens) {
        0 => {}
        tokens @ ..1000 => cost.push(format!("{tokens} tokens")),
        tokens => cost.push(format!("{}k tokens", (tokens - 500) / 1000 + 1)),
    }
    if record.elapsed_ms >= 500 {
        cost.push(format!("{} s", (record.elapsed_ms + 500) / 1000));
    }
    cost
}

fn replay_note(record: &Record) -> Option<String> {
    let id = record.replay_of.as_ref()?;
    let age = match (record.created_at.as_second() - record.asked_at().as_second()) / 86_400 {
        days @ 1.. => format!(", from {} ago,", count(days as usize, "day")),
        _ => String::new(),
    };
    Some(format!("Nothing changed, so run {id}{age} was replayed. --fresh asks again."))
}

/// Such as `Models: claude-opus-5-6 at default effort; gpt-6-sol at high effort.`
fn models_note(record: &Record) -> Option<String> {
    let of_backend = |backend: &BackendUse| {
        let models = Some(record.models_of(&backend.name)).filter(|models| !models.is_empty())?;
        let effort = record.answers_of(&backend.name).find_map(|call| call.effort.as_deref());
        Some(format!("{} at {} effort", list(&models), effort.unwrap_or("default")))
    };
    let models: Vec<_> = record.backends.iter().filter_map(of_backend).collect();
    (!models.is_empty() && !record.canned).then(|| format!("Models: {}.", models.join("; ")))
}

pub fn notes(record: &Record) -> Vec<String> {
    let mut notes = record.notices.clone();
    notes.extend(crate::reading::notes(record));
    notes.extend(replay_note(record));
    notes.extend(models_note(record));
    for backend in
        record.backends.iter().filter(|b| record.calls.iter().any(|call| call.backend == b.name))
    {
        let name = &backend.name;
        if backend.declared {
            notes.push(format!("The family of {name} ({}) is as you declared it.", backend.family));
        }
        if backend.per_token {
            notes.push(format!("{name} bills per token."));
        }
        if let calls @ 1.. = record.answers_of(name).filter(|call| call.extra_usage).count() {
            let calls = count(calls, "call");
            notes.push(format!("{name} billed {calls} to extra usage, on top of your plan."));
        }
        if let Some(window) = &backend.window {
            let left = ((1.0 - window.used) * 100.0).max(0.0);
            let resets = window.resets_at.map(|at| {
                format!(
                    ", resets {}",
                    at.to_zoned_datetime(TimeZone::system()).strftime("%a %H:%M")
                )
            });
            notes.push(format!(
                "{name} has {left:.0}% of its {} window left{}.",
                window.name,
                resets.unwrap_or_default()
            ));
        }
    }
    notes
}
