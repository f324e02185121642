//! The reviewed text, with each quote highlighted and its finding beside it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use record::words::count;
use record::{Review, Text};
use verdict::Mark;

use super::card::Card;
use super::markup::{Html, html};
use crate::review::rows::{self, File, Row};

/// Lines that stay in view on each side of a quote.
const CONTEXT: usize = 8;
/// A shorter stretch without a quote is not worth folding.
const LEAST_FOLDED: usize = 40;

/// What one row has beside its text.
#[derive(Default)]
struct Notes<'a> {
    /// The weightiest first.
    quotes: Vec<(Range<usize>, &'a Card<'a>)>,
    cards: Vec<Html>,
}

struct Sheet<'a> {
    file: &'a File<'a>,
    notes: BTreeMap<usize, Notes<'a>>,
    /// Lines that are new since the last review.
    edited: HashSet<u32>,
}

fn text(text: &str) -> Html {
    html!("{}", text.replace('\t', "    "))
}

/// Where quotes overlap, the weightiest finding has the text.
fn highlighted(line: &str, quotes: &[(Range<usize>, &Card)]) -> Html {
    let mut cuts: Vec<_> = quotes.iter().flat_map(|(at, _)| [at.start, at.end]).collect();
    cuts.extend([0, line.len()]);
    cuts.sort_unstable();
    cuts.dedup();
    let piece = |cut: &[usize]| {
        let words = text(&line[cut[0]..cut[1]]);
        let Some((_, card)) = quotes.iter().find(|(at, _)| at.contains(&cut[0])) else {
            return words;
        };
        let ending = quotes.iter().filter(|(at, _)| at.end == cut[1]).map(|(_, card)| {
            html!(
                r##"<a class="finding number {}" href="#{}" aria-label="Finding {}">{}</a>"##,
                card.classes(),
                card.id(),
                card.number,
                card.number
            )
        });
        html!(r#"<mark class="{}">{}</mark>{}"#, card.classes(), words, ending.collect::<Html>())
    };
    cuts.windows(2).map(piece).collect()
}

fn line(row: &Row, class: &str, content: Html) -> Html {
    let number = (row.number > 0 && row.mark != Mark::Gap).then_some(row.number as usize);
    html!("<div class=\"line {}\"><span>{}</span><span>{}</span></div>\n", class, number, content)
}

impl Sheet<'_> {
    fn row(&self, at: usize) -> Html {
        let row = &self.file.rows[at];
        let class = match row.mark {
            Mark::Plain if self.edited.contains(&row.number) => "edited",
            Mark::Plain if !self.file.is_change && is_heading(&row.text) => "heading",
            Mark::Plain => "",
            mark => mark.as_str(),
        };
        let quotes = self.notes.get(&at).map_or(&[][..], |notes| &notes.quotes);
        line(row, class, highlighted(&row.text, quotes))
    }

    fn rows(&self, rows: Range<usize>) -> Html {
        rows.map(|at| self.row(at)).collect()
    }

    /// With the long stretches between quotes folded.
    fn stretch(&self, rows: Range<usize>) -> Html {
        let quoted = self.notes.range(rows.clone()).map(|(&at, _)| at).chain([rows.end]);
        let mut from = rows.start;
        let piece = |to: usize| {
            let start = std::mem::replace(&mut from, to);
            if to - start < LEAST_FOLDED + 2 * CONTEXT {
                return self.rows(start..to);
            }
            let middle = start + CONTEXT..to - CONTEXT;
            html!(
                r#"{}<details class="fold"><summary>{} without a finding</summary>{}</details>{}"#,
                self.rows(start..middle.start),
                count(middle.len(), "line"),
                self.rows(middle.clone()),
                self.rows(middle.end..to)
            )
        };
        quoted.map(piece).collect()
    }

    /// A band runs from a line that has cards to the next such line. On a narrow screen its
    /// cards follow that first line.
    fn write(&self, is_only: bool) -> Html {
        let total = self.file.rows.len();
        let carded: Vec<_> = self.notes.iter().filter(|(_, n)| !n.cards.is_empty()).collect();
        let start = |n: usize| carded.get(n).map_or(total, |(at, _)| **at);
        let bands = carded.iter().enumerate().map(|(n, (at, notes))| {
            html!(
                r#"<div class="band"><div>{}</div><div class="cards">{}</div><div>{}</div></div>"#,
                self.row(**at),
                notes.cards.iter().cloned().collect::<Html>(),
                self.stretch(**at + 1..start(n + 1))
            )
        });
        html!(
            "<details class=\"sheet {} {}\" {}><summary>{}</summary>\
             <div class=\"band\"><div>{}</div></div>{}</details>\n",
            self.file.is_change.then_some("code"),
            (!carded.is_empty()).then_some("noted"),
            (is_only || !self.notes.is_empty()).then_some("open"),
            self.file.path,
            self.stretch(0..start(0)),
            bands.collect::<Html>()
        )
    }
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

pub struct Document {
    pub sheets: Html,
    /// The cards of the findings that quote no line of it.
    pub elsewhere: Html,
}

pub fn write(review: &Review, cards: &[Card]) -> Document {
    let files: Vec<_> = review.texts.iter().map(File::new).collect();
    let edited = |file: &File| {
        let added = review.baseline.iter().filter(|_| !file.is_change).flat_map(|b| &b.added);
        let added = added.filter(|text| text.path == file.path);
        added.flat_map(|text| &text.lines).map(|line| line.0).collect()
    };
    let mut sheets: Vec<_> = files
        .iter()
        .map(|file| Sheet { file, notes: BTreeMap::new(), edited: edited(file) })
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
        sheets: sheets.iter().map(|sheet| sheet.write(files.len() == 1)).collect(),
        elsewhere: elsewhere.into_iter().collect(),
    }
}

/// Lines that the author took out or put in since the last review.
pub fn edit(texts: &[Text], mark: Mark) -> Html {
    let lines = |source: &Text| {
        let rows = File::new(source).rows.into_iter().filter(|row| row.mark != Mark::Gap);
        let rows = rows.map(|row| {
            // In a diff, it is the change itself that changed.
            let sign = match row.mark {
                Mark::Added => "+ ",
                Mark::Removed => "- ",
                _ => "",
            };
            line(&row, mark.as_str(), html!("{}{}", sign, text(&row.text)))
        });
        let path = (texts.len() > 1 || source.is_change).then(|| {
            html!(r#"<div class="line header"><span></span><span>{}</span></div>"#, source.path)
        });
        html!("{}{}", path, rows.collect::<Html>())
    };
    texts.iter().map(lines).collect()
}
