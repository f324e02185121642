//! The reviewed text, with each quote highlighted and its finding beside it.

use std::collections::BTreeMap;
use std::ops::Range;

use maud::{Markup, html};
use record::words::count;
use record::{Review, Text};
use verdict::Mark;

use super::card::Card;
use super::markup::{block, concat, text};
use crate::review::rows::{self, File, Row};

/// Lines that stay in view on each side of a quote.
const CONTEXT: usize = 8;
/// A shorter stretch without a quote is not worth folding.
const LEAST_FOLDED: usize = 40;
/// In a longer text, what is far from any quote is plain: markup for each row would be many times
/// its size, and more than a browser can lay out.
const MOST_STYLED: usize = 20_000;

/// What one row has beside its text.
#[derive(Default)]
struct Notes<'a> {
    /// The weightiest first.
    quotes: Vec<(Range<usize>, &'a Card<'a>)>,
    cards: Vec<Markup>,
}

struct Sheet<'a> {
    file: &'a File<'a>,
    notes: BTreeMap<usize, Notes<'a>>,
    /// Lines that are new since the last review, in order.
    edited: Vec<u32>,
    is_styled: bool,
}

/// Where quotes overlap, the weightiest finding has the text.
fn highlighted(line: &str, quotes: &[(Range<usize>, &Card)]) -> Markup {
    let mut cuts: Vec<_> = quotes.iter().flat_map(|(at, _)| [at.start, at.end]).collect();
    cuts.extend([0, line.len()]);
    cuts.sort_unstable();
    cuts.dedup();
    let piece = |cut: &[usize]| {
        let words = text(&line[cut[0]..cut[1]]);
        let Some((_, card)) = quotes.iter().find(|(at, _)| at.contains(&cut[0])) else {
            return words;
        };
        html! {
            mark class=(card.classes()) { (words) }
            @for (_, card) in quotes.iter().filter(|(at, _)| at.end == cut[1]) {
                a.finding.number.(card.classes())
                    href={ "#" (card.id()) }
                    aria-label={ "Finding " (card.number) } { (card.number) }
            }
        }
    };
    concat(cuts.windows(2).map(piece))
}

fn line(row: &Row, class: &str, content: Markup) -> Markup {
    html! {
        div.line.(class) {
            span { @if row.number > 0 && row.mark != Mark::Gap { (row.number) } }
            span { (content) }
        }
        "\n"
    }
}

fn sign(mark: Mark) -> &'static str {
    match mark {
        Mark::Added => "+ ",
        Mark::Removed => "- ",
        _ => "",
    }
}

/// Rows as one block, each after its number.
fn plain(file: &File, rows: Range<usize>) -> Markup {
    let line = |Row { number, mark, text }| match mark {
        Mark::Gap => format!("… {text}\n"),
        Mark::Header => format!("{text}\n"),
        _ => format!("{number} {}{text}\n", sign(mark)),
    };
    // A few rows at a time, since making text harmless copies it.
    let starts = rows.clone().step_by(MOST_STYLED);
    concat(
        starts.map(|at| {
            block(&file.rows(at..rows.end).take(MOST_STYLED).map(line).collect::<String>())
        }),
    )
}

fn is_styled(texts: &[Text]) -> bool {
    texts.iter().map(|text| text.lines.len()).sum::<usize>() <= MOST_STYLED
}

impl Sheet<'_> {
    fn row(&self, at: usize) -> Markup {
        let row = &self.file.row(at);
        let class = match row.mark {
            Mark::Plain if self.edited.binary_search(&row.number).is_ok() => "edited",
            Mark::Plain if !self.file.is_change && is_heading(&row.text) => "heading",
            Mark::Plain => "",
            mark => mark.as_str(),
        };
        let quotes = self.notes.get(&at).map_or(&[][..], |notes| &notes.quotes);
        line(row, class, highlighted(&row.text, quotes))
    }

    fn rows(&self, rows: Range<usize>) -> Markup {
        concat(rows.map(|at| self.row(at)))
    }

    /// With the long stretches between quotes folded.
    fn stretch(&self, rows: Range<usize>) -> Markup {
        let quoted = self.notes.range(rows.clone()).map(|(&at, _)| at).chain([rows.end]);
        let mut from = rows.start;
        let piece = |to: usize| {
            let start = std::mem::replace(&mut from, to);
            if to - start < LEAST_FOLDED + 2 * CONTEXT {
                return self.rows(start..to);
            }
            let middle = start + CONTEXT..to - CONTEXT;
            html! {
                (self.rows(start..middle.start))
                details.fold {
                    summary { (count(middle.len(), "line")) " without a finding" }
                    @if self.is_styled { (self.rows(middle.clone())) } @else { (plain(self.file, middle.clone())) }
                }
                (self.rows(middle.end..to))
            }
        };
        concat(quoted.map(piece))
    }

    /// A band runs from a line that has cards to the next such line. On a narrow screen its
    /// cards follow that first line.
    fn write(&self, is_only: bool) -> Markup {
        if !self.is_styled && self.notes.is_empty() {
            let rows = plain(self.file, self.file.all());
            return html! { details.sheet open[is_only] { summary { (text(self.file.path)) } (rows) } "\n" };
        }
        let total = self.file.all().end;
        let carded: Vec<_> = self.notes.iter().filter(|(_, n)| !n.cards.is_empty()).collect();
        let start = |n: usize| carded.get(n).map_or(total, |(at, _)| **at);
        html! {
            details.sheet.code[self.file.is_change].noted[!carded.is_empty()]
                open[is_only || !self.notes.is_empty()]
            {
                summary { (text(self.file.path)) }
                div.band { div { (self.stretch(0..start(0))) } }
                @for (n, (at, notes)) in carded.iter().enumerate() {
                    div.band {
                        div { (self.row(**at)) }
                        div.cards { @for card in &notes.cards { (card) } }
                        div { (self.stretch(**at + 1..start(n + 1))) }
                    }
                }
            }
            "\n"
        }
    }
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

pub struct Document {
    pub sheets: Markup,
    /// The cards of the findings that quote no line of it.
    pub elsewhere: Markup,
}

pub fn write(review: &Review, cards: &[Card]) -> Document {
    let files: Vec<_> = review.texts.iter().map(File::new).collect();
    let edited = |file: &File| {
        let added = review.baseline.iter().filter(|_| !file.is_change).flat_map(|b| &b.added);
        let added = added.filter(|text| text.path == file.path);
        let numbers = added.flat_map(|text| text.lines.iter()).map(|line| line.number);
        numbers.filter(|&number| number > 0).collect()
    };
    let is_styled = is_styled(&review.texts);
    let mut sheets: Vec<_> = files
        .iter()
        .map(|file| Sheet { file, notes: BTreeMap::new(), edited: edited(file), is_styled })
        .collect();
    let mut elsewhere = Vec::new();
    for card in cards {
        let mut is_placed = false;
        for passage in &card.finding.lead.passages {
            let Some(found) = rows::find(&files, passage) else { continue };
            let notes = &mut sheets[found.file].notes;
            if !std::mem::replace(&mut is_placed, true) {
                notes.entry(found.spans[0].0).or_default().cards.push(card.write(Some(passage)));
            }
            for (at, bytes) in found.spans {
                notes.entry(at).or_default().quotes.push((bytes, card));
            }
        }
        elsewhere.extend((!is_placed).then(|| card.write(None)));
    }
    Document {
        sheets: concat(sheets.iter().map(|sheet| sheet.write(files.len() == 1))),
        elsewhere: concat(elsewhere),
    }
}

/// Lines that the author took out or put in since the last review.
pub fn edit(texts: &[Text], mark: Mark) -> Markup {
    let is_styled = is_styled(texts);
    let lines = |source: &Text| {
        let file = File::new(source);
        let rows = file.rows(file.all()).filter(|row| row.mark != Mark::Gap);
        // In a diff, it is the change itself that changed.
        let rows =
            rows.map(|row| line(&row, mark.as_str(), html! { (sign(row.mark)) (text(&row.text)) }));
        html! {
            @if texts.len() > 1 || source.is_change {
                div.line.header { span {} span { (text(&source.path)) } }
            }
            @if is_styled { (concat(rows)) } @else { div.(mark.as_str()) { (plain(&file, file.all())) } }
        }
    };
    concat(texts.iter().map(lines))
}
