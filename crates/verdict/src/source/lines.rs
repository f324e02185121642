//! Numbered lines, held once however many sources and records have them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Line, Mark};

/// A shorter excerpt has slots of its own, so that it does not keep all of a long text's.
const FEWEST_SHARED: usize = 1024;

/// Twelve bytes, since there is one for each line. No input comes near 4 GB, nor a line near 512 MB.
#[derive(Clone, Copy)]
struct Slot {
    number: u32,
    start: u32,
    length_and_mark: u32,
}

impl Slot {
    const MARK_BITS: u32 = 3;

    fn new(number: u32, mark: Mark, bytes: Range<usize>) -> Self {
        let length_and_mark = (bytes.len() as u32) << Self::MARK_BITS | mark as u32;
        Self { number, start: bytes.start as u32, length_and_mark }
    }

    fn mark(self) -> Mark {
        Mark::ALL[(self.length_and_mark % (1 << Self::MARK_BITS)) as usize]
    }

    fn bytes(self) -> Range<usize> {
        let start = self.start as usize;
        start..start + (self.length_and_mark >> Self::MARK_BITS) as usize
    }
}

/// A clone copies no line, and neither does a long excerpt without gaps. In JSON, each line is a list
/// of its number, mark and text.
#[derive(Clone)]
pub struct Lines {
    text: Arc<str>,
    slots: Arc<Vec<Slot>>,
    /// The slots that are its own.
    range: Range<u32>,
}

impl Lines {
    fn new(text: Arc<str>, mut slots: Vec<Slot>) -> Self {
        slots.shrink_to_fit();
        Self { text, range: 0..slots.len() as u32, slots: Arc::new(slots) }
    }

    /// None yet. [`Self::push`] adds them.
    pub(super) fn within(text: Arc<str>) -> Self {
        Self::new(text, Vec::new())
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Adds these bytes of the text as a line. It is not for excerpts.
    pub(super) fn push(&mut self, number: u32, mark: Mark, bytes: Range<usize>) {
        Arc::make_mut(&mut self.slots).push(Slot::new(number, mark, bytes));
        self.range.end += 1;
    }

    fn slots(&self) -> &[Slot] {
        &self.slots[self.range.start as usize..self.range.end as usize]
    }

    fn of_slot(&self, slot: Slot) -> Line<'_> {
        Line { number: slot.number, mark: slot.mark(), text: &self.text[slot.bytes()] }
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    pub fn line(&self, index: usize) -> Line<'_> {
        self.of_slot(self.slots()[index])
    }

    /// Where a line starts, in the document that it was read from.
    pub(crate) fn offset(&self, index: usize) -> usize {
        self.slots()[index].bytes().start
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Line<'_>> + Clone {
        self.slots().iter().map(|&slot| self.of_slot(slot))
    }

    pub(super) fn excerpt(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut indices = indices.into_iter().peekable();
        let start = indices.peek().copied().unwrap_or(0);
        let mut next = start;
        while indices.next_if_eq(&next).is_some() {
            next += 1;
        }
        let unbroken = &self.slots()[start..next];
        if indices.peek().is_none() && unbroken.len() >= FEWEST_SHARED.min(self.slots.len()) {
            let range = self.range.start + start as u32..self.range.start + next as u32;
            return Self { range, ..self.clone() };
        }
        let mut slots = unbroken.to_vec();
        for index in indices {
            if index != next {
                slots.push(Slot::new(0, Mark::Gap, 0..0));
            }
            slots.push(self.slots()[index]);
            next = index + 1;
        }
        Self::new(self.text.clone(), slots)
    }
}

/// Lines that bring their own text.
#[derive(Default)]
struct Builder {
    text: String,
    slots: Vec<Slot>,
}

impl Builder {
    fn push(&mut self, Line { number, mark, text }: Line) {
        self.slots.push(Slot::new(number, mark, self.text.len()..self.text.len() + text.len()));
        self.text.push_str(text);
    }

    fn finish(self) -> Lines {
        Lines::new(self.text.into(), self.slots)
    }
}

impl<'a> FromIterator<Line<'a>> for Lines {
    fn from_iter<I: IntoIterator<Item = Line<'a>>>(lines: I) -> Self {
        let mut builder = Builder::default();
        lines.into_iter().for_each(|line| builder.push(line));
        builder.finish()
    }
}

impl Default for Lines {
    fn default() -> Self {
        static NONE: LazyLock<Lines> = LazyLock::new(|| Lines::within("".into()));
        NONE.clone()
    }
}

impl PartialEq for Lines {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Lines {}

/// Only its own lines: the text that it shares may hold withheld files.
impl fmt::Debug for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl Serialize for Lines {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|line| (line.number, line.mark, line.text)))
    }
}

impl<'de> Visitor<'de> for Builder {
    type Value = Lines;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of lines")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut lines: A) -> Result<Lines, A::Error> {
        while let Some((number, mark, text)) = lines.next_element::<(u32, Mark, String)>()? {
            self.push(Line { number, mark, text: &text });
        }
        Ok(self.finish())
    }
}

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Builder::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_every_mark() -> Lines {
        (1..)
            .zip(Mark::ALL)
            .map(|(number, &mark)| Line { number, mark, text: mark.as_str() })
            .collect()
    }

    #[test]
    fn every_mark_is_stored_and_read_again() {
        let json = serde_json::to_string(&of_every_mark()).unwrap();
        assert!(json.starts_with(r#"[[1,"plain","plain"],[2,"added","added"],"#), "{json}");
        let read: Lines = serde_json::from_str(&json).unwrap();
        assert!(read.iter().map(|line| line.mark).eq(Mark::ALL.iter().copied()));
        assert_eq!(read, of_every_mark());
    }

    #[test]
    fn a_long_excerpt_copies_lines_only_if_it_has_a_gap() {
        let numbers = |lines: &Lines| lines.iter().map(|line| line.number).collect::<Vec<_>>();
        let all: Lines =
            (1..=3000).map(|number| Line { number, mark: Mark::Plain, text: "" }).collect();
        let unbroken = all.excerpt(1..2500).excerpt(1..2000);
        assert_eq!(numbers(&unbroken), Vec::from_iter(3..=2001));
        assert!(Arc::ptr_eq(&all.slots, &unbroken.slots));
        assert_eq!(numbers(&unbroken.excerpt([0, 2])), [3, 0, 5]);
        assert!(unbroken.excerpt([]).is_empty());
    }
}
