//! A replay, stored as what sets it apart from the run that it replays.
//!
//! It leaves out its texts, prompts and replies, which are that run's, and its outcome too if
//! that is the same. A new dismissal, another file name or a check can make the outcome differ.

use std::collections::HashMap;
use std::mem::take;

use record::{Call, Outcome, Record, Text};
use serde::Serialize;
use verdict::Lines;

/// Without an outcome, it has that of the run that it replays.
pub(super) type Replay = Record<Option<Outcome>>;

#[derive(Serialize)]
pub(super) struct Pointer {
    #[serde(flatten)]
    replay: Replay,
    is_pointer: bool,
}

fn texts(record: &mut Record) -> &mut [Text] {
    match &mut record.outcome {
        Outcome::Review(review) => &mut review.texts,
        _ => &mut [],
    }
}

fn take_lines(record: &mut Record) -> Vec<Lines> {
    texts(record).iter_mut().map(|text| take(&mut text.lines)).collect()
}

/// The last with each key, which is the one that a replay uses.
fn by_key(calls: &[Call]) -> HashMap<&str, &Call> {
    calls.iter().map(|call| (&*call.key, call)).collect()
}

/// None if the replay has a text or reply that `source` lacks.
pub(super) fn pack(mut replay: Record, mut source: Record) -> Option<Pointer> {
    if take_lines(&mut replay) != take_lines(&mut source) {
        return None;
    }
    let stored = by_key(&source.calls);
    for call in &mut replay.calls {
        if stored.get(&*call.key)?.reply != call.reply.take() {
            return None;
        }
        (call.system, call.prompt) = Default::default();
    }
    let replay = replay.map_outcome(|outcome| (outcome != source.outcome).then_some(outcome));
    Some(Pointer { replay, is_pointer: true })
}

pub(super) fn unpack(replay: Replay, mut source: Record) -> serde_json::Result<Record> {
    let lines = take_lines(&mut source);
    let mut replay = replay.map_outcome(|outcome| outcome.unwrap_or(source.outcome));
    for (text, lines) in texts(&mut replay).iter_mut().zip(lines) {
        text.lines = lines;
    }
    let stored = by_key(&source.calls);
    for call in &mut replay.calls {
        let Some(Call { system, prompt, reply, .. }) = stored.get(&*call.key) else {
            return Err(serde::de::Error::custom("the run that it replays lacks one of its calls"));
        };
        (call.system, call.prompt, call.reply) = (system.clone(), prompt.clone(), reply.clone());
    }
    Ok(replay)
}
