//! Quoted lines, underlined as a compiler would.

use anstyle::Style;
use record::{Passage, QuotedLine};
use verdict::Role;

use crate::page::{DIM, PLACE, PLAIN, Page};
use crate::text::{first_row, head, plain, tail, width};

const INDENT: usize = 2;
/// Columns of the line that are kept before a quote that needs the whole row.
const LEAD_IN: usize = 12;

fn heading(passage: &Passage) -> String {
    let gone = match passage.role {
        Role::Deleted => " (earlier version)",
        _ if passage.removed => " (removed lines)",
        _ => "",
    };
    plain(&format!("{}{gone}", passage.path))
}

fn number(line: &QuotedLine) -> String {
    if line.number == 0 { String::new() } else { line.number.to_string() }
}

pub(super) fn write(page: &mut Page, passages: &[&Passage], style: Style) {
    let lines = passages.iter().flat_map(|passage| &passage.lines);
    let gutter = lines.map(|line| number(line).len()).max().unwrap_or(0).max(3);
    let mut shown = None;
    for passage in passages {
        let heading = heading(passage);
        if shown.as_ref() != Some(&heading) {
            // `path:line` in one piece, which terminals and editors make a link of.
            let start =
                passage.range().map(|range| format!(":{}", range.start())).unwrap_or_default();
            let (path, gone) = heading.split_at(plain(&passage.path).len());
            page.paragraph(INDENT, &[(PLACE, path), (PLACE, &start), (DIM, gone)]);
        }
        shown = Some(heading);
        passage.lines.iter().for_each(|line| write_line(page, line, gutter, style));
    }
}

fn write_line(page: &mut Page, line: &QuotedLine, gutter: usize, style: Style) {
    let room = page.width().saturating_sub(INDENT + gutter + 3).max(4);
    let (before, quoted, after) = (plain(&line.before), plain(&line.quoted), plain(&line.after));
    let mut before = tail(
        before.trim_start(),
        room.saturating_sub(width(&quoted) + 1).max(LEAD_IN.min(room / 4)),
    );
    // What was cut starts at a word.
    if let Some((_, words)) = before.strip_prefix('…').and_then(|cut| cut.split_once(' ')) {
        before = format!("… {words}");
    }
    let blank = format!("{:1$} │ ", "", INDENT + gutter);
    let mut margin = format!("{:>1$} │ ", number(line), INDENT + gutter);
    let mut rest = &*quoted;
    while !rest.is_empty() {
        let row;
        (row, rest) = first_row(rest, room.saturating_sub(width(&before)));
        let left = room.saturating_sub(width(&before) + width(row));
        let after = if rest.is_empty() { head(after.trim_end(), left) } else { String::new() };
        page.row(&[(DIM, &margin), (DIM, &before), (PLAIN, row), (DIM, &after)]);
        page.row(&[
            (DIM, &blank),
            (PLAIN, &" ".repeat(width(&before))),
            (style, &"^".repeat(width(row).max(1))),
        ]);
        (before, margin) = (String::new(), blank.clone());
    }
}
