//! The tool `read`.

use super::{Found, Refusal, TreeReader, heading, shown};

/// A longer line is minified, or data.
const LONGEST_LINE: usize = 4000;
/// Room for the line that says where to go on.
const CLOSING: usize = 80;

impl TreeReader {
    pub(super) fn read(
        &self,
        path: &str,
        from: Option<u32>,
        to: Option<u32>,
        most_bytes: usize,
    ) -> Result<Found, Refusal> {
        let entry = self.entry(path)?;
        let whole = self.text(entry)?;
        let count = whole.lines().count();
        let first = from.unwrap_or(1).max(1) as usize;
        let last = to.map_or(count, |to| count.min(to as usize));
        if first > last && count > 0 {
            return Err(Refusal::NoSuchLines(count));
        }
        let mut text = heading(&entry.path);
        let room = most_bytes.saturating_sub(CLOSING);
        let longest = LONGEST_LINE.min(room.saturating_sub(text.len()) / 2);
        for (number, line) in (1..=last).zip(whole.lines()).skip(first - 1) {
            let line = format!("{number}|{}\n", shown(line, longest));
            if text.len() + line.len() > room {
                text += &format!("There is no room for more. Go on from {number}, of {count}.\n");
                break;
            }
            text += &line;
        }
        if count == 0 {
            text += "The file is empty.\n";
        }
        Ok(Found { text, paths: vec![entry.path.to_string()], essence: None })
    }
}
