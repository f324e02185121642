//! Results that are short enough for an agent's context, and that say what they leave out.
//!
//! Every string in them is one harmless line of bounded length.

mod reply;
mod review;
mod weigh;

use record::Record;
use record::words::count;
use report::text::plain;
use serde::Serialize;

pub use reply::ReplyBrief;
pub use review::{Point, ReviewBrief};
pub use weigh::WeighBrief;

use crate::Session;

/// In bytes, which bound both the characters and the tokens that hosts count.
const LABEL: usize = 160;
const SENTENCE: usize = 300;
const PARAGRAPH: usize = 600;
const MOST_NOTES: usize = 6;

/// At most `bytes` of a text, and then `…` if there was more.
pub fn clip(text: &str, bytes: usize) -> String {
    let text = plain(text);
    let past = text.char_indices().find(|(at, c)| at + c.len_utf8() > bytes);
    match past {
        Some((at, _)) => format!("{}…", text[..at].trim_end()),
        None => text,
    }
}

/// One of our own sentences, for a reader who can pass no flag.
fn advice(sentence: &str) -> String {
    clip(&crate::Audience::Hosted.adapt(sentence), SENTENCE)
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.len())
}

/// The first items, as many as fit in `room` bytes of JSON.
fn fitting<T: Serialize>(items: impl Iterator<Item = T>, room: usize) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        used += size(item) + 1;
        used <= room
    };
    items.take_while(fits).collect()
}

/// What was missing from the panel, and then the run's own notices.
fn notes(gaps: impl Iterator<Item = String>, record: &Record) -> Vec<String> {
    let billed = record.backends.iter().filter(|backend| backend.per_token);
    let billed = billed.map(|backend| format!("{} bills per token.", backend.name));
    let unable = record.unable_to_read().into_iter().map(|unable| unable.to_string());
    let mut all = gaps.chain(billed).chain(unable).chain(record.notices.iter().cloned());
    let mut notes: Vec<_> = all.by_ref().take(MOST_NOTES).map(|note| advice(&note)).collect();
    if let more @ 1.. = all.count() {
        notes.push(format!("{} left out.", count(more, "more note")));
    }
    notes
}

fn missing(who: &str, failures: &[record::Failure]) -> String {
    let causes: Vec<_> = failures.iter().map(ToString::to_string).collect();
    format!("Missing: {who}. {}", causes.join("; "))
}

/// Says how many items were left out, if any were, and where they are.
fn cut(left_out: usize, noun: &str, record: &Record, session: &Session) -> Option<String> {
    let whole = match session.store() {
        Some(_) => format!("`challenge-plans history show {} --sink markdown` has all", record.id),
        None => "history is off, so only the command line's own report would have all".into(),
    };
    (left_out > 0).then(|| format!("{} left out; {whole}.", count(left_out, noun)))
}
