//! An exchange for a person at a terminal: whole, or in the two parts in which it arrives.

use anstyle::{AnsiColor, Style};
use record::Record;
use record::ask::{Answer, Exchange, Judgement, Role};

use super::rows::{self, Row};
use super::{Look, manner, notes, speaker, tally, title, why_none};
use crate::page::{BOLD, DIM, PLAIN, Page, WARN};
use crate::text::{self, head};

/// A longer one would wrap in the scrollback when a window is narrowed.
const LONGEST_RULE: usize = 54;
const GUTTER: &str = " │ ";

fn colour(role: Role) -> Style {
    match role {
        Role::Original => AnsiColor::Cyan.on_default().bold(),
        Role::Challenger => AnsiColor::Magenta.on_default().bold(),
        Role::Judge | Role::Classifier => AnsiColor::Blue.on_default().bold(),
    }
}

/// The line above a role's text.
pub(super) fn banner(role: Role, detail: &str, width: usize) -> Row {
    let room = width - title(role).len() - 2;
    let detail = head(&text::plain(detail), room);
    let mut row = Row::of(&[(colour(role), title(role)), (PLAIN, "  "), (PLAIN, &detail)]);
    if let Some(rule) = width.min(LONGEST_RULE).checked_sub(row.width() + 1) {
        row.push(DIM, &format!(" {}", "─".repeat(rule)));
    }
    row
}

/// Where one or two texts stand on a page.
pub(super) struct Columns {
    /// Of each text.
    pub width: usize,
    pub side_by_side: bool,
}

impl Columns {
    pub fn new(texts: usize, look: Look, page: &Page) -> Self {
        let whole = page.width();
        let side_by_side = texts == 2 && look.is_side_by_side();
        let width = if side_by_side { (whole - text::width(GUTTER)) / 2 } else { whole };
        Self { width, side_by_side }
    }

    pub fn write(&self, texts: &[Vec<Row>], page: &mut Page) {
        let (true, [left, right]) = (self.side_by_side, texts) else {
            for rows in texts {
                page.blank();
                rows.iter().for_each(|row| row.write(page));
            }
            return;
        };
        page.blank();
        for n in 0..left.len().max(right.len()) {
            let mut row = left.get(n).cloned().unwrap_or_default();
            row.pad(self.width);
            row.push(DIM, GUTTER);
            right.get(n).into_iter().for_each(|right| row.append(right));
            row.write(page);
        }
    }
}

fn side(role: Role, detail: &str, answer: &Answer, width: usize) -> Vec<Row> {
    let body = match &answer.reply {
        Some(text) => rows::markdown(text, width),
        None => Row::of(&[(WARN, &why_none(answer))]).wrap(width),
    };
    [banner(role, detail, width)].into_iter().chain(body).collect()
}

fn write_answers(exchange: &Exchange, look: Look, page: &mut Page) {
    let Exchange { original, challenger, .. } = exchange;
    // A failure is short, and would leave half the page empty.
    let texts = exchange.answer().iter().chain(&exchange.challenge()).count();
    let columns = Columns::new(texts, look, page);
    let mut sides = vec![side(Role::Original, &speaker(original), original, columns.width)];
    sides.extend(challenger.iter().map(|challenger| {
        side(Role::Challenger, &manner(exchange, challenger), challenger, columns.width)
    }));
    columns.write(&sides, page);
}

fn write_judgement(judgement: &Judgement, page: &mut Page) {
    let score = format!("Agreement {}/100", judgement.agreement);
    page.paragraph(0, &[(BOLD, &score), (DIM, ", as the judge estimates it")]);
    for point in &judgement.disagreements {
        page.blank();
        page.paragraph(0, &[(BOLD, &point.topic)]);
        for (role, position) in
            [(Role::Original, &point.original), (Role::Challenger, &point.challenger)]
        {
            page.hanging(&[(colour(role), &format!("  {:10}", title(role)))], &[(PLAIN, position)]);
        }
    }
    let parts =
        [("Synthesis", Some(&judgement.synthesis)), ("Blind spot", judgement.blind_spot.as_ref())];
    for (name, text) in parts {
        let Some(text) = text else { continue };
        page.blank();
        page.row(&[(colour(Role::Judge), name)]);
        rows::markdown(text, page.width()).iter().for_each(|row| row.write(page));
    }
}

fn write_end(exchange: &Exchange, record: &Record, look: Look, said: &[String], page: &mut Page) {
    if let Some(judge) = &exchange.judge {
        page.blank();
        banner(Role::Judge, &speaker(judge), page.width()).write(page);
        match &judge.reply {
            Some(judgement) => write_judgement(judgement, page),
            None => page.paragraph(0, &[(WARN, &why_none(judge))]),
        }
    }
    page.blank();
    let notes = notes(exchange, record).into_iter().filter(|note| !said.contains(note));
    notes.chain(tally(record, look.stats)).for_each(|line| page.paragraph(0, &[(DIM, &line)]));
}

pub(super) fn write(exchange: &Exchange, record: &Record, look: Look, page: &mut Page) {
    for line in exchange.question.lines() {
        page.hanging(&[(DIM, "> ")], &[(BOLD, line)]);
    }
    for file in &exchange.attachments {
        page.hanging(&[(DIM, "+ ")], &[(DIM, &file.path)]);
    }
    write_answers(exchange, look, page);
    write_end(exchange, record, look, &[], page);
}

fn on_page(look: Look, write: impl FnOnce(&mut Page)) -> String {
    let mut page = Page::new(look.width);
    write(&mut page);
    page.finish()
}

/// All of it, the question included.
pub fn whole(exchange: &Exchange, record: &Record, look: Look) -> String {
    on_page(look, |page| write(exchange, record, look, page))
}

/// The answer and the challenge, which can be read while the judge is at work.
pub fn answers(exchange: &Exchange, look: Look) -> String {
    on_page(look, |page| write_answers(exchange, look, page))
}

/// What follows [`answers`], without the notes that were `said` already.
pub fn end(exchange: &Exchange, record: &Record, look: Look, said: &[String]) -> String {
    on_page(look, |page| write_end(exchange, record, look, said, page))
}
