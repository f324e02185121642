//! A model's Markdown as styled rows of a given width, which can stand in a column.

use anstyle::Style;

use super::blocks::{self, Block, Face, Kind};
use super::code;
use crate::page::{BOLD, DIM, PLACE, PLAIN, Page, Piece};
use crate::text::{self, first_row, plain, split_at_width};

/// The longest start of a CI command that could end one piece, to be completed by the next.
const SEAM: usize = "##vso".len();

/// Harmless text, whatever was pushed.
#[derive(Debug, Clone, Default)]
pub struct Row {
    text: String,
    /// Each style, and where in the text it ends.
    styles: Vec<(Style, usize)>,
}

impl Row {
    pub fn of(pieces: &[Piece]) -> Self {
        let mut row = Self::default();
        pieces.iter().for_each(|(style, piece)| row.push(*style, piece));
        row
    }

    pub fn push(&mut self, style: Style, piece: &str) {
        let piece = plain(piece);
        let tail = self.text.char_indices().rev().take(SEAM).last().map_or(0, |(at, _)| at);
        let seam = format!("{}{piece}", &self.text[tail..]);
        let last = self.styles.last().map(|last| last.0);
        let splits_colons =
            last != Some(style) && self.text.ends_with(':') && piece.starts_with(':');
        if plain(&seam) != seam || splits_colons {
            self.text.push(' ');
        }
        self.text += &piece;
        self.styles.pop_if(|last| last.0 == style);
        self.styles.push((style, self.text.len()));
    }

    pub fn append(&mut self, other: &Self) {
        other.pieces(0, other.text.len()).for_each(|(style, piece)| self.push(style, piece));
    }

    pub fn width(&self) -> usize {
        text::width(&self.text)
    }

    pub fn pad(&mut self, width: usize) {
        self.push(PLAIN, &" ".repeat(width.saturating_sub(self.width())));
    }

    pub fn write(&self, page: &mut Page) {
        page.row(&self.pieces(0, self.text.trim_end().len()).collect::<Vec<_>>());
    }

    fn pieces(&self, mut start: usize, end: usize) -> impl Iterator<Item = Piece<'_>> {
        let first = self.styles.partition_point(|style| style.1 <= start);
        self.styles[first..].iter().map_while(move |&(style, until)| {
            let from = std::mem::replace(&mut start, until);
            (from < end).then(|| (style, &self.text[from..until.min(end)]))
        })
    }

    /// At least one row. `split` gives the first row of a text, and the rest.
    fn cut(&self, split: impl Fn(&str) -> (&str, &str)) -> Vec<Self> {
        let (mut rows, mut rest) = (Vec::new(), &*self.text);
        while rows.is_empty() || !rest.is_empty() {
            let start = self.text.len() - rest.len();
            let row;
            (row, rest) = split(rest);
            rows.push(Self::of(&self.pieces(start, start + row.len()).collect::<Vec<_>>()));
        }
        rows
    }

    pub fn wrap(&self, width: usize) -> Vec<Self> {
        self.cut(|text| first_row(text, width))
    }
}

/// Puts `lead` before the first row, and `indent` before the others.
fn hang(lead: &str, indent: &str, rows: Vec<Row>) -> Vec<Row> {
    let marks = std::iter::once(lead).chain(std::iter::repeat(indent));
    let hung = marks.zip(rows).map(|(mark, row)| {
        let mut hung = Row::of(&[(if mark.trim().is_empty() { PLAIN } else { DIM }, mark)]);
        hung.append(&row);
        hung
    });
    hung.collect()
}

/// Code keeps its spaces, and a line that is too long goes on after a mark.
fn code(text: &str, language: &str, width: usize) -> Vec<Row> {
    let lines = text.lines().flat_map(|line| {
        let rows = Row::of(&code::colour(line, language)).cut(|text| {
            match split_at_width(text, width - 2) {
                ("", _) => first_row(text, 0),
                split => split,
            }
        });
        hang("  ", "↪ ", rows)
    });
    lines.collect()
}

/// In columns if they fit, and else as a list for each row.
fn table(cells: &[Vec<String>], width: usize) -> Vec<Row> {
    const GAP: usize = 2;
    let Some((head, body)) = cells.split_first() else { return Vec::new() };
    let widest =
        |n| cells.iter().filter_map(|row| row.get(n)).map(|c: &String| text::width(c)).max();
    let widths: Vec<_> = (0..head.len()).map(|n| widest(n).unwrap_or(0) + GAP).collect();
    if widths.iter().sum::<usize>() <= width + GAP {
        let line = |(n, cells): (usize, &Vec<String>)| {
            let (mut row, mut end) = (Row::default(), 0);
            for (cell, width) in cells.iter().zip(&widths) {
                row.pad(end);
                row.push(if n == 0 { BOLD.underline() } else { PLAIN }, cell);
                end += width;
            }
            row
        };
        return cells.iter().enumerate().map(line).collect();
    }
    let listed = body.iter().flat_map(|cells| {
        let lines = head.iter().zip(cells).flat_map(|(name, cell)| {
            let name = if name.is_empty() { String::new() } else { format!("{name}: ") };
            Row::of(&[(BOLD, &name), (PLAIN, cell)]).wrap(width - 2)
        });
        hang("• ", "  ", lines.collect())
    });
    listed.collect()
}

fn style(face: Face) -> Style {
    match face {
        Face::Plain => PLAIN,
        Face::Italic => PLAIN.italic(),
        Face::Bold => BOLD,
        Face::Code => PLACE,
    }
}

/// `width` is at least that of the narrowest page.
pub fn markdown(text: &str, width: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    for Block { kind, lead, indent, spaced } in blocks::parse(text) {
        let marks = |marks: &str| {
            marks[marks.len().saturating_sub(width / 2)..].replace('-', "•").replace('>', "│")
        };
        let room = width - lead.len().min(width / 2);
        let body = match kind {
            Kind::Text(spans) => {
                let pieces = spans.iter().map(|(face, text)| (style(*face), &**text));
                Row::of(&pieces.collect::<Vec<_>>()).wrap(room)
            }
            Kind::Heading(text) => Row::of(&[(BOLD.underline(), &text)]).wrap(room),
            Kind::Code { language, text } => code(&text, &language, room),
            Kind::Table(cells) => table(&cells, room),
            Kind::Rule => vec![Row::of(&[(DIM, "· · ·")])],
        };
        rows.extend(spaced.then(Row::default));
        rows.extend(hang(&marks(&lead), &marks(&indent), body));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, width: usize) -> String {
        markdown(text, width).iter().map(|row| format!("{}\n", row.text.trim_end())).collect()
    }

    #[test]
    fn lists_quotations_links_and_code_keep_their_shape() {
        let text = "# Plan\n1. **Measure** the [hot path](http://a.test)\n   - then `tune`\n\n\
            > Why?\n\n```py\nif x:\n\treturn \"a long string of text\"\n```";
        assert_eq!(
            shown(text, 24),
            "Plan\n\n1. Measure the hot path\n   (http://a.test)\n   • then tune\n\n│ Why?\n\n  \
             if x:\n      return \"a long str\n↪ ing of text\"\n"
        );
    }

    #[test]
    fn a_table_that_is_too_wide_becomes_a_list() {
        let text = "| 语言 | Cost |\n|-|-|\n| Rust | six months of work, at least |";
        assert_eq!(shown(text, 40), "语言  Cost\nRust  six months of work, at least\n");
        assert_eq!(shown(text, 24), "• 语言: Rust\n  Cost: six months of\n  work, at least\n");
    }

    #[test]
    fn no_start_of_a_hostile_text_acts_or_passes_the_width() {
        let text = "a\x1b]0;t\x07 &#27;[2J #**#[x]** ✓\n\n> > > 1. - - - - - - 搬迁期间不得中断客户服务\n\n\
            ```sh\n##[error] \u{9b}31m \u{202e}搬迁期间不得中断客户服务 'a\n```";
        for (end, _) in text.char_indices() {
            for row in markdown(&text[..end], 24) {
                assert!(row.width() <= 24 && row.text == plain(&row.text), "{row:?}");
            }
        }
    }
}
