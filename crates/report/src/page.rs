//! Styled text, wrapped to a terminal's width.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use crate::text::{self, first_row, plain};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const PLACE: Style = AnsiColor::Cyan.on_default();

/// Longer lines are hard to read, and narrower ones leave no room for a quote.
const WIDTHS: (usize, usize) = (24, 110);

pub type Piece<'a> = (Style, &'a str);

pub struct Page {
    width: usize,
    out: String,
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { width: width.clamp(WIDTHS.0, WIDTHS.1), out: String::new() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Leaves one empty line, however often it is called.
    pub fn blank(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    /// One line, as it is. Untrusted pieces must have been through [`plain`].
    pub fn row(&mut self, pieces: &[Piece]) {
        let mut first = true;
        for (style, piece) in pieces.iter().filter(|piece| !piece.1.is_empty()) {
            let piece = if first { text::not_a_command(piece) } else { (*piece).into() };
            first &= piece.trim().is_empty();
            let _ = write!(self.out, "{style}{piece}{style:#}");
        }
        self.out.push('\n');
    }

    /// Untrusted pieces, run together and wrapped.
    pub fn paragraph(&mut self, indent: usize, pieces: &[Piece]) {
        self.hanging(&[(PLAIN, &" ".repeat(indent))], pieces);
    }

    /// A trusted label, and untrusted pieces wrapped beside it.
    pub fn hanging(&mut self, label: &[Piece], pieces: &[Piece]) {
        let mut indent: usize = label.iter().map(|piece| text::width(piece.1)).sum();
        let mut label = label.to_vec();
        if indent > self.width / 2 {
            self.row(&std::mem::take(&mut label));
            indent = 2;
        }
        let margin = " ".repeat(indent);
        let mut all = String::new();
        let mut ranges = Vec::new();
        for (style, piece) in pieces {
            let start = all.len();
            all += &plain(piece);
            ranges.push((*style, start..all.len()));
        }
        let mut rest = all.trim_start();
        loop {
            let start = all.len() - rest.len();
            let row;
            (row, rest) = first_row(rest, self.width - indent);
            let within = |at: usize| at.clamp(start, start + row.len());
            let mut line =
                if label.is_empty() { vec![(PLAIN, &*margin)] } else { std::mem::take(&mut label) };
            line.extend(
                ranges
                    .iter()
                    .map(|(style, range)| (*style, &all[within(range.start)..within(range.end)])),
            );
            self.row(&line);
            if rest.is_empty() {
                return;
            }
        }
    }

    pub fn finish(self) -> String {
        self.out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_wraps_by_columns_and_never_starts_a_command() {
        let mut page = Page::new(24);
        page.hanging(
            &[(PLAIN, "Fix  ")],
            &[(PLAIN, "搬迁期间不得中断客户服务 and other ::error::x ##[y]")],
        );
        assert_eq!(
            page.finish(),
            "Fix  搬迁期间不得中断客\n     户服务 and other\n     : :error::x ## [y]\n"
        );
    }
}
