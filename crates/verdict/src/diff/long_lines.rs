//! Leaves out the unchanged parts of very long lines, such as those of generated or minified text.

use std::collections::VecDeque;
use std::ops::Range;

use memchr::memmem;

use crate::source::LONGEST_PIECE;
use crate::{Mark, Source};

/// Bytes that stay on each side of a change.
const KEPT: usize = 300;
/// After a change, both versions are taken to agree again once this many bytes match.
const PROBE: usize = 64;
/// How far that match is looked for. Past it, the rest of the line counts as changed.
const WINDOW: usize = 8192;

struct WholeLine {
    number: u32,
    mark: Mark,
    text: String,
    /// What the change leaves as it was, in order.
    unchanged: Vec<Range<usize>>,
}

/// The file with such parts replaced by a note, and how many bytes that left out.
pub(crate) fn shorten(file: &Source) -> Option<(Source, usize)> {
    let mut pairs = file.lines().zip(file.lines().skip(1));
    let is_one =
        |a: &crate::Line, b: &crate::Line| a.number > 0 && (a.number, a.mark) == (b.number, b.mark);
    // Only a line of more than one piece is long.
    pairs.find(|(a, b)| is_one(a, b))?;
    let pieces: Vec<_> = file.lines().collect();
    let whole = pieces.chunk_by(is_one).map(|pieces| WholeLine {
        number: pieces[0].number,
        mark: pieces[0].mark,
        text: pieces.iter().map(|piece| piece.text).collect(),
        unchanged: Vec::new(),
    });
    let mut lines: Vec<_> = whole.collect();
    find_unchanged(&mut lines);

    let (mut text, mut ends, mut left_out) = (String::new(), Vec::new(), 0);
    for line in &lines {
        left_out += append(&mut text, line);
        ends.push(text.len());
    }
    let mut short = Source::empty(file.path.clone(), file.role, text.into());
    short.is_change = true;
    let starts = std::iter::once(0).chain(ends.iter().copied());
    for (line, (start, &end)) in lines.iter().zip(starts.zip(&ends)) {
        short.push(line.number, line.mark, start..end);
    }
    (left_out > 0).then_some((short, left_out))
}

/// Compares each long added line with the next long line that the same edit removed.
fn find_unchanged(lines: &mut [WholeLine]) {
    let mut removed = VecDeque::new();
    for index in 0..lines.len() {
        let length = lines[index].text.len();
        match (lines[index].mark, length > LONGEST_PIECE) {
            (Mark::Removed, true) => removed.push_back(index),
            (Mark::Added, true) => {
                let Some(old) = removed.pop_front() else { continue };
                let shared = shared(lines[old].text.as_bytes(), lines[index].text.as_bytes());
                (lines[old].unchanged, lines[index].unchanged) = shared.into_iter().unzip();
            }
            (Mark::Plain, is_long) => {
                removed.clear();
                lines[index].unchanged.extend(is_long.then_some(0..length));
            }
            _ => {}
        }
    }
}

/// Runs of bytes that are equal in both, in the order of both.
fn shared(old: &[u8], new: &[u8]) -> Vec<(Range<usize>, Range<usize>)> {
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let (mut runs, mut next) = (Vec::new(), Some((0, 0)));
    while let Some((i, j)) = next {
        let length =
            old[i..old_end].iter().zip(&new[j..new_end]).take_while(|(a, b)| a == b).count();
        runs.push((i..i + length, j..j + length));
        let (i, j) = (i + length, j + length);
        let window = &old[i..old_end.min(i + WINDOW)];
        let mut probes = new[j..new_end.min(j + WINDOW)].chunks_exact(PROBE).enumerate();
        next =
            probes.find_map(|(n, probe)| Some((i + memmem::find(window, probe)?, j + n * PROBE)));
    }
    runs.push((old_end..old.len(), new_end..new.len()));
    runs
}

/// Gives how many bytes it left out.
fn append(short: &mut String, line: &WholeLine) -> usize {
    let (text, mut copied, mut left_out) = (&line.text, 0, 0);
    for run in line.unchanged.iter().filter(|run| run.len() > 3 * KEPT) {
        let boundary = |at| (at..).find(|&at| text.is_char_boundary(at)).unwrap_or(at);
        let (start, end) = (boundary(run.start + KEPT), boundary(run.end - KEPT));
        short.push_str(&text[copied..start]);
        short.push_str(&format!(" [… {} unchanged bytes left out …] ", end - start));
        (copied, left_out) = (end, left_out + end - start);
    }
    short.push_str(&text[copied..]);
    left_out
}
