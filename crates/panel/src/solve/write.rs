//! The generator's side: the outline, the pieces of the text, and their revisions.

use std::ops::Range;

use futures_util::future::join_all;
use minijinja::context;
use record::Purpose;
use record::solve::{Mode, Round, Section};
use record::{Failure, Objection};
use schemars::JsonSchema;
use serde::Deserialize;
use verdict::Family;

use super::{Job, Roles};
use crate::prompt::{self, one_line, template};
use crate::revise::parts::line_of;
use crate::schema::Shape;
use crate::{Member, Panel, Query, reply};

/// With three rounds, this many usually stay within the default limit on calls.
const MOST_SECTIONS: usize = 12;

#[derive(Deserialize, JsonSchema)]
struct Outline {
    sections: Vec<Section>,
}

fn read_outline(text: &str) -> Result<Vec<Section>, String> {
    let Outline { sections } = reply::parse(text, "sections")?;
    match sections.len() {
        1..=MOST_SECTIONS => Ok(sections),
        _ => Err(format!("it must have from 1 to {MOST_SECTIONS} sections")),
    }
}

fn read_piece(text: &str) -> Result<String, String> {
    Ok(text.replace("\r\n", "\n").trim_start_matches('\n').trim_end().into())
}

struct Piece {
    text: String,
    by: Vec<Family>,
}

pub(super) struct Generator<'a> {
    panel: &'a Panel,
    job: &'a Job,
    line_up: Vec<&'a Member>,
    pub outline: Vec<Section>,
    /// One for each section, or one in all.
    pieces: Vec<Piece>,
    pub failures: Vec<Failure>,
}

fn describe(objection: &Objection) -> String {
    let Objection { title, failure, fix, passages, false_quotes, .. } = objection;
    let severity = objection.severity;
    let found = passages.iter().map(|passage| format!(" ({}: “{}”)", passage.path, passage.text()));
    let missing = false_quotes.iter().map(|quote| format!(" (not found in the text: “{quote}”)"));
    let quotes: String = found.chain(missing).collect();
    one_line(&format!("[{severity}] {title}: {failure}{quotes} Suggested fix: {fix}"))
}

/// What is wrong with these lines. An objection that quotes none of the draft is about them all.
fn faults(round: &Round, lines: Range<u32>) -> Vec<String> {
    let objections = round.standing().filter(|o| line_of(o).is_none_or(|n| lines.contains(&n)));
    let hits = round.hits().iter().filter(|hit| lines.contains(&hit.line));
    let mut banned: Vec<_> =
        hits.map(|hit| format!("“{}” is banned.", one_line(&hit.found))).collect();
    banned.sort();
    banned.dedup();
    objections.map(describe).chain(banned).collect()
}

impl<'a> Generator<'a> {
    pub fn new(panel: &'a Panel, job: &'a Job, roles: &'a Roles) -> Self {
        let line_up = roles.line_up(&roles.generator, &panel.roster);
        Self { panel, job, line_up, outline: Vec::new(), pieces: Vec::new(), failures: Vec::new() }
    }

    /// The pieces, assembled by code so that nothing changes on the way.
    pub fn text(&self) -> String {
        let pieces = self.pieces.iter().map(|piece| format!("{}\n", piece.text));
        pieces.collect::<Vec<_>>().join("\n")
    }

    pub fn families(&self) -> Vec<Family> {
        let mut families: Vec<_> = self.pieces.iter().flat_map(|piece| piece.by.clone()).collect();
        families.sort();
        families.dedup();
        families
    }

    fn query(&self, label: String, is_outline: bool, rest: &str) -> Query {
        let Job { task, on_behalf_of, constitution, checklist, banned, language, .. } = self.job;
        let system = context! {
            department => one_line(on_behalf_of),
            outline => is_outline,
            most => MOST_SECTIONS,
            language => match language {
                Some(language) => format!("Unless the task names a language, use: {}.", one_line(language)),
                None => "Unless the task names a language, use the task's own.".into(),
            },
        };
        let banned = banned.iter().flat_map(|lexicon| lexicon.entries());
        let banned: String = banned.map(|banned| one_line(&banned.entry) + "\n").collect();
        let brief = context! {
            task => task.trim(),
            constitution => constitution.trim(),
            checklist => checklist.clone(),
            // Code finds the rest, and the revision is told of them.
            banned => prompt::clipped(banned, self.line_up[0].room() / 8),
        };
        let brief = prompt::render(template!("solve-brief.md"), brief);
        Query {
            purpose: Purpose::Write,
            label,
            system: prompt::render(template!("solve-write.md"), system),
            text: format!("{brief}\n\n{rest}").trim_end().into(),
            schema: is_outline.then(|| Shape::of::<Outline>().strict()),
            ..Query::default()
        }
    }

    fn piece_query(&self, piece: usize, round: usize, draft: &str, faults: Vec<String>) -> Query {
        let number = piece + 1;
        let entry = |(n, section): (usize, &Section)| {
            one_line(&format!("{n}. {}: {}", section.heading, section.brief)) + "\n"
        };
        let outline: String = (1..).zip(&self.outline).map(entry).collect();
        let section =
            if outline.is_empty() { String::new() } else { format!(", section {number}") };
        let values = context! { outline, number, draft, faults };
        let rest = prompt::render(template!("solve-piece.md"), values);
        self.query(format!("draft {round}{section}"), false, &rest)
    }

    pub fn first_query(&self, mode: Mode) -> Query {
        match mode {
            Mode::Standard => self.piece_query(0, 1, "", Vec::new()),
            Mode::Segmented => self.query("outline".into(), true, ""),
        }
    }

    async fn ask<T>(
        &self,
        query: Query,
        read: fn(&str) -> Result<T, String>,
    ) -> (Option<(&'a Member, T)>, Vec<Failure>) {
        let query = |member: &Member| Query {
            label: format!("{}:{}", member.family, query.label),
            // The second is the highest that every vendor takes.
            temperatures: Some([0.7, 1.0]),
            ..query.clone()
        };
        self.panel.call_any(&self.line_up, query, read).await
    }

    /// Whoever took over is asked first from now on, so that a failure is paid for once.
    fn note<T>(
        &mut self,
        (answer, failures): (Option<(&Member, T)>, Vec<Failure>),
    ) -> Option<(Family, T)> {
        self.failures.extend(failures);
        let (member, value) = answer?;
        self.line_up.sort_by_key(|other| other.name != member.name);
        Some((member.family.clone(), value))
    }

    /// Whether every piece was written.
    pub async fn draft(&mut self, mode: Mode) -> bool {
        if mode == Mode::Segmented {
            let answer = self.ask(self.first_query(mode), read_outline).await;
            let Some((_, outline)) = self.note(answer) else { return false };
            self.outline = outline;
        }
        let wanted = self.outline.len().max(1);
        let queries = (0..wanted).map(|piece| self.piece_query(piece, 1, "", Vec::new()));
        for answer in join_all(queries.map(|query| self.ask(query, read_piece))).await {
            let piece = self.note(answer).map(|(family, text)| Piece { text, by: vec![family] });
            self.pieces.extend(piece);
        }
        self.pieces.len() == wanted
    }

    /// Has the pieces that `round` finds fault with written again, and says whether all were.
    pub async fn revise(&mut self, round: &Round, number: usize) -> bool {
        let (mut start, mut faulty, mut queries) = (1, Vec::new(), Vec::new());
        for (n, Piece { text, .. }) in self.pieces.iter().enumerate() {
            let end = start + text.split('\n').count() as u32 + 1;
            let faults = faults(round, start..end);
            if !faults.is_empty() {
                faulty.push(n);
                queries.push(self.piece_query(n, number, text, faults));
            }
            start = end;
        }
        let answers = join_all(queries.into_iter().map(|query| self.ask(query, read_piece))).await;
        let mut is_whole = true;
        for (n, answer) in faulty.into_iter().zip(answers) {
            match self.note(answer) {
                Some((family, text)) => {
                    self.pieces[n].text = text;
                    self.pieces[n].by.push(family);
                }
                None => is_whole = false,
            }
        }
        is_whole
    }
}
