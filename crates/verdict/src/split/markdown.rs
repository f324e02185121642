//! The headings, code fences, tables and front matter of a document.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::Boundary;
use crate::{Role, Source};

/// The parser can take fifty times the size of its input, so it gets this many bytes at a time.
const WINDOW: usize = 32 * 1024;
/// A document of up to this many bytes is never cut for [`events`].
const UNCUT: usize = 4 * WINDOW;

/// What the parser finds in a document, with the bytes of each. A long one is parsed in pieces,
/// so a list or a paragraph that is longer than a window may come as several.
pub fn events(text: &str, options: Options) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    pieces(text).into_iter().flat_map(move |piece| {
        let events = Parser::new_ext(&text[piece.clone()], options).into_offset_iter();
        events
            .map(move |(event, bytes)| (event, piece.start + bytes.start..piece.start + bytes.end))
    })
}

/// The longer a piece grows, the worse a place will do for its end. Fences and tables stay whole.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    if text.len() > UNCUT {
        let source = Source::document("", Role::Artifact, text);
        for (index, boundary) in boundaries(&source).into_iter().enumerate() {
            let at = source.lines.offset(index);
            let windows = match boundary {
                Boundary::File | Boundary::Heading(_) => 1,
                Boundary::Block => 2,
                Boundary::Line => 3,
                Boundary::Inside => continue,
            };
            if at - start >= windows * WINDOW {
                pieces.push(std::mem::replace(&mut start, at)..at);
            }
        }
    }
    pieces.push(start..text.len());
    pieces
}

/// What each line starts.
pub(super) fn boundaries(source: &Source) -> Vec<Boundary> {
    let is_blank = |index| source.line(index).text.trim().is_empty();
    let starts_block = |index| !is_blank(index) && (index == 0 || is_blank(index - 1));
    let plain = |index| if starts_block(index) { Boundary::Block } else { Boundary::Line };
    let mut boundaries: Vec<_> = (0..source.len()).map(plain).collect();
    // The lines that open a block which is longer than a window, and the next line to read.
    let (mut opening, mut next) = (0..0, 0);
    while next < source.len() {
        let window = Window::new(source, opening.chain(next..source.len()));
        let end = window.lines.last().map_or(source.len(), |last| last + 1);
        let last_block = window.mark(&mut boundaries, next == 0);
        (opening, next) = match last_block {
            // It may go on in the next window, so that one starts with it.
            Some(block) if end < source.len() && block.start > next => (0..0, block.start),
            Some(block) => (block, end),
            None => (0..0, end),
        };
    }
    boundaries
}

struct Window {
    text: String,
    /// Each line's index in the source, and its start in `text`.
    lines: Vec<usize>,
    starts: Vec<usize>,
}

impl Window {
    fn new(source: &Source, indices: impl Iterator<Item = usize>) -> Self {
        let mut window = Self { text: String::new(), lines: Vec::new(), starts: Vec::new() };
        for index in indices {
            // An opening has two lines at most, and a window must get past it.
            if window.text.len() >= WINDOW && window.lines.len() > 2 {
                break;
            }
            window.lines.push(index);
            window.starts.push(window.text.len());
            window.text.extend([source.line(index).text, "\n"]);
        }
        window
    }

    /// The positions in `lines` that these bytes touch.
    fn rows(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.starts.partition_point(|&start| start <= bytes.start) - 1;
        first..self.starts.partition_point(|&start| start < bytes.end).max(first + 1)
    }

    /// Gives the lines that open the last outermost block: none, unless it is a fence or a table.
    fn mark(&self, boundaries: &mut [Boundary], is_first: bool) -> Option<Range<usize>> {
        let mut options = Options::ENABLE_TABLES;
        // The parser would take any two rules further down for front matter too.
        let has_front_matter = is_first && self.text.starts_with("---");
        options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, has_front_matter);
        let (mut depth, mut last_block) = (0, None);
        for (event, bytes) in Parser::new_ext(&self.text, options).into_offset_iter() {
            let Event::Start(tag) = event else {
                depth -= usize::from(matches!(event, Event::End(_)));
                continue;
            };
            let lines = &self.lines[self.rows(&bytes)];
            let opening = match tag {
                Tag::CodeBlock(CodeBlockKind::Fenced(_)) => 1,
                Tag::MetadataBlock(_) if bytes.start == 0 => 1,
                Tag::Table(_) => 2,
                Tag::Heading { level, .. } if depth == 0 => {
                    boundaries[lines[0]] = Boundary::Heading(level as u8);
                    0
                }
                _ => 0,
            };
            if opening > 0 {
                lines[1..].iter().for_each(|&line| boundaries[line] = Boundary::Inside);
            }
            if depth == 0 {
                last_block = Some(lines[0]..lines[0] + opening);
            }
            depth += 1;
        }
        last_block
    }
}
