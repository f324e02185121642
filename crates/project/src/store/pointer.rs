//! A replay, stored as what sets it apart from the run that it replays.
//!
//! It leaves out its texts, prompts and replies, which are that run's, and its outcome too if
//! that is the same. A new dismissal, another file name or a check can make the outcome differ.

use std::collections::HashMap;
use std::mem::take;

use record::{Call, Outcome, Record, Text};
use serde_json::Value;

const OUTCOME: &str = "outcome";
/// The field that marks a pointer.
const MARK: &str = "is_pointer";

fn texts(record: &mut Record) -> &mut [Text] {
    match &mut record.outcome {
        Outcome::Review(review) => &mut review.texts,
        _ => &mut [],
    }
}

fn take_lines(record: &mut Record) -> Vec<Vec<(u32, verdict::Mark, String)>> {
    texts(record).iter_mut().map(|text| take(&mut text.lines)).collect()
}

/// The last with each key, which is the one that a replay uses.
fn by_key(calls: &[Call]) -> HashMap<&str, &Call> {
    calls.iter().map(|call| (&*call.key, call)).collect()
}

/// None if the replay has a text or reply that `source` lacks.
pub(super) fn pack(mut replay: Record, mut source: Record) -> Option<Value> {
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
    let mut pointer = serde_json::to_value(&replay).ok()?;
    let fields = pointer.as_object_mut()?;
    if replay.outcome == source.outcome {
        fields.shift_remove(OUTCOME);
    }
    fields.insert(MARK.into(), true.into());
    Some(pointer)
}

pub(super) fn unpack(mut pointer: Value, mut source: Record) -> serde_json::Result<Record> {
    let lines = take_lines(&mut source);
    if let Some(fields) = pointer.as_object_mut().filter(|fields| !fields.contains_key(OUTCOME)) {
        fields.insert(OUTCOME.into(), serde_json::to_value(&source.outcome)?);
    }
    let mut replay: Record = serde_json::from_value(pointer)?;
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
