//! Stores a run's prompts without repeating a line that its record holds already.
//!
//! A prompt becomes a list of pieces: new text, or a range of known lines. The known lines start
//! as the record's own texts, numbered as prompts show them, and each new line joins them. This
//! is part of format 2, so [`known_text`] must never change.

use std::collections::HashMap;
use std::fmt::Write;

use record::Record;
use serde::{Deserialize, Serialize};
use verdict::Mark;

/// A shorter range takes more room than its text.
const FEWEST_BYTES: usize = 24;

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Piece {
    New(String),
    /// The first line, and how many.
    Known(usize, usize),
}

/// The system prompt and then the prompt of each call.
pub(super) type Packed = Vec<Vec<Piece>>;

fn known_text(record: &Record) -> String {
    let mut known = String::new();
    let texts = record.reviews().into_iter().flat_map(|review| &review.texts);
    for (number, mark, text) in texts.flat_map(|text| &text.lines) {
        let sign = match mark {
            Mark::Added => "+",
            Mark::Removed => "-",
            _ => "",
        };
        let _ = writeln!(known, "{sign}{number}|{text}");
    }
    for attachment in record.exchange().iter().flat_map(|exchange| &exchange.attachments) {
        let _ = writeln!(known, "{}", attachment.text);
    }
    known
}

#[derive(Default)]
struct Packer<'a> {
    lines: Vec<&'a str>,
    first_at: HashMap<&'a str, usize>,
}

impl<'a> Packer<'a> {
    fn learn(&mut self, line: &'a str) {
        self.first_at.entry(line).or_insert(self.lines.len());
        self.lines.push(line);
    }

    /// The known range with which `lines` begin, if it is worth naming.
    fn range(&self, lines: &[&str]) -> Option<(usize, usize)> {
        let start = *self.first_at.get(lines.first()?)?;
        let count = self.lines[start..].iter().zip(lines).take_while(|(a, b)| a == b).count();
        let bytes: usize = lines[..count].iter().map(|line| line.len() + 1).sum();
        (bytes >= FEWEST_BYTES).then_some((start, count))
    }

    fn pack(&mut self, text: &'a str) -> Vec<Piece> {
        let lines: Vec<_> = text.split('\n').collect();
        let (mut pieces, mut rest) = (Vec::new(), &lines[..]);
        while let Some(&line) = rest.first() {
            if let Some((start, count)) = self.range(rest) {
                pieces.push(Piece::Known(start, count));
                rest = &rest[count..];
                continue;
            }
            match pieces.last_mut() {
                Some(Piece::New(text)) => text.extend(["\n", line]),
                _ => pieces.push(Piece::New(line.into())),
            }
            self.learn(line);
            rest = &rest[1..];
        }
        pieces
    }
}

pub(super) fn pack(record: &Record) -> Packed {
    if record.calls.is_empty() {
        return Packed::new();
    }
    let known = known_text(record);
    let mut packer = Packer::default();
    known.split('\n').for_each(|line| packer.learn(line));
    let texts = record.calls.iter().flat_map(|call| [&call.system, &call.prompt]);
    texts.map(|text| packer.pack(text)).collect()
}

/// Gives the record's calls their prompts again. None if the two do not belong together.
pub(super) fn unpack(record: &mut Record, packed: &Packed) -> Option<()> {
    let known = known_text(record);
    let mut known: Vec<_> = known.split('\n').collect();
    let mut packed = packed.iter();
    for text in record.calls.iter_mut().flat_map(|call| [&mut call.system, &mut call.prompt]) {
        let mut lines = Vec::new();
        for piece in packed.next()? {
            match piece {
                Piece::New(new) => {
                    lines.push(&**new);
                    known.extend(new.split('\n'));
                }
                Piece::Known(start, count) => lines.extend(known.get(*start..)?.get(..*count)?),
            }
        }
        *text = lines.join("\n");
    }
    Some(())
}
