//! Stores a run's prompts without repeating a line that its record holds already.
//!
//! A prompt becomes a list of pieces: new text, or a range of known lines. The known lines start
//! as the record's own texts, numbered as prompts show them, and each new line joins them. This
//! is part of format 2, so [`record_lines`] must never change.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use record::{Record, TextPool};
use serde::{Deserialize, Serialize};
use verdict::{Line, Mark};

/// A shorter range takes more room than its text.
const FEWEST_BYTES: usize = 24;
/// After so many known lines, a range can start at only a few of the short ones. An
/// entry for each would take more memory than they do.
const ALL_INDEXED: usize = 4096;
const ONE_IN: u32 = 16;

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Piece {
    New(String),
    /// The first line, and how many.
    Known(usize, usize),
}

/// The system prompt and then the prompt of each call.
pub(super) type Packed = Vec<Vec<Piece>>;

/// The lines that are known before the first prompt.
fn record_lines(record: &Record, mut learn: impl FnMut(&str)) {
    let texts = record.reviews().into_iter().flat_map(|review| &review.texts);
    for Line { number, mark, text } in texts.flat_map(|text| text.lines.iter()) {
        let sign = match mark {
            Mark::Added => "+",
            Mark::Removed => "-",
            _ => "",
        };
        format!("{sign}{number}|{text}").split('\n').for_each(&mut learn);
    }
    for attachment in record.exchange().iter().flat_map(|exchange| &exchange.attachments) {
        attachment.text.split('\n').for_each(&mut learn);
    }
    learn("");
}

#[derive(Default)]
struct Known {
    /// Each line has its line feed.
    text: String,
    starts: Vec<u32>,
}

impl Known {
    fn learn(&mut self, line: &str) {
        self.starts.push(self.text.len() as u32);
        self.text.extend([line, "\n"]);
    }

    /// This line and those after it.
    fn since(&self, line: usize) -> impl Iterator<Item = &str> {
        let start = self.starts.get(line).map_or(self.text.len(), |&start| start as usize);
        self.text[start..].split_terminator('\n')
    }
}

#[derive(Default)]
struct Packer {
    known: Known,
    /// The first known line with each hash.
    first_at: HashMap<u32, u32>,
}

fn hash(line: &str) -> u32 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(line) as u32
}

impl Packer {
    fn learn(&mut self, line: &str) {
        let (at, hash) = (self.known.starts.len(), hash(line));
        if line.len() >= FEWEST_BYTES || at < ALL_INDEXED || hash.is_multiple_of(ONE_IN) {
            self.first_at.entry(hash).or_insert(at as u32);
        }
        self.known.learn(line);
    }

    /// The known range with which `lines` begin, if it is worth naming.
    fn range<'a>(&self, lines: impl Iterator<Item = &'a str> + Clone) -> Option<(usize, usize)> {
        let start = *self.first_at.get(&hash(lines.clone().next()?))? as usize;
        let known = self.known.since(start);
        let same = known.zip(lines).take_while(|(a, b)| a == b);
        let (count, bytes) =
            same.fold((0, 0), |(n, bytes), (line, _)| (n + 1, bytes + line.len() + 1));
        (bytes >= FEWEST_BYTES).then_some((start, count))
    }

    fn pack<'a>(&mut self, mut lines: impl Iterator<Item = &'a str> + Clone) -> Vec<Piece> {
        let mut pieces = Vec::new();
        loop {
            if let Some((start, count)) = self.range(lines.clone()) {
                pieces.push(Piece::Known(start, count));
                lines.nth(count - 1);
                continue;
            }
            let Some(line) = lines.next() else { return pieces };
            match pieces.last_mut() {
                Some(Piece::New(text)) => text.extend(["\n", line]),
                _ => pieces.push(Piece::New(line.into())),
            }
            self.learn(line);
        }
    }
}

pub(super) fn pack(record: &Record) -> Packed {
    if record.calls.is_empty() {
        return Packed::new();
    }
    let mut packer = Packer::default();
    record_lines(record, |line| packer.learn(line));
    let calls = record.calls.iter();
    calls
        .flat_map(|call| [packer.pack(call.system.split('\n')), packer.pack(call.prompt.lines())])
        .collect()
}

/// Gives the record's calls their prompts again. None if the two do not belong together.
pub(super) fn unpack(record: &mut Record, packed: &Packed) -> Option<()> {
    let mut known = Known::default();
    record_lines(record, |line| known.learn(line));
    let mut ranges_of = |pieces: &Vec<Piece>| {
        let ranges = pieces.iter().map(|piece| match piece {
            Piece::New(new) => {
                let start = known.starts.len();
                new.split('\n').for_each(|line| known.learn(line));
                Some(start..known.starts.len())
            }
            Piece::Known(start, count) => {
                Some(*start..start.checked_add(*count).filter(|&end| end <= known.starts.len())?)
            }
        });
        ranges.collect::<Option<Vec<_>>>()
    };
    let texts: Vec<_> = packed.iter().map(&mut ranges_of).collect::<Option<_>>()?;
    let mut texts = texts.into_iter().map(|ranges| {
        ranges.into_iter().flat_map(|range| known.since(range.start).take(range.len()))
    });
    let mut pool = TextPool::default();
    for call in &mut record.calls {
        call.system = texts.next()?.collect::<Vec<_>>().join("\n");
        call.prompt = pool.share_lines(texts.next()?);
    }
    Some(())
}
