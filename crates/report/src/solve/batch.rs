//! The report of a batch: each task, and a tally.

use record::Record;
use record::solve::{Solution, Status};
use record::words::count;
use serde::Serialize;

use super::{json, markdown_body, markdown_footer, style, write_faults, write_text};
use crate::markdown::code;
use crate::page::{BOLD, DIM, PLAIN, Page};
use crate::text::{head, plain};
use crate::{Sink, footer};

/// A task's id, and its run.
pub type Task<'a> = (&'a str, &'a Record);

#[derive(Serialize)]
pub struct Tally {
    total: usize,
    passed: usize,
    /// They ran to their end, and did not pass.
    pending_review: usize,
    /// A failure cut them short.
    failed: usize,
    /// An earlier run had finished them.
    resumed: usize,
    calls: usize,
}

fn solved<'a>(tasks: &[Task<'a>]) -> impl Iterator<Item = (&'a str, &'a Record, &'a Solution)> {
    tasks.iter().filter_map(|&(id, record)| Some((id, record, record.solution()?)))
}

impl Tally {
    pub fn of(tasks: &[Task]) -> Self {
        let number = |is: fn(&Solution) -> bool| solved(tasks).filter(|task| is(task.2)).count();
        Self {
            total: tasks.len(),
            passed: number(|solution| solution.status == Status::Pass),
            pending_review: number(|solution| solution.status != Status::Pass && solution.complete),
            failed: number(|solution| solution.status != Status::Pass && !solution.complete),
            resumed: tasks.iter().filter(|task| task.1.replay_of.is_some()).count(),
            calls: tasks.iter().map(|task| task.1.usage().calls).sum(),
        }
    }

    pub fn all_passed(&self) -> bool {
        self.passed == self.total
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { total, passed, pending_review, failed, resumed, calls } = *self;
        let (total, calls) = (count(total, "task"), count(calls, "call"));
        write!(
            f,
            "{total}: {passed} passed, {pending_review} pending review, {failed} failed · {calls}"
        )?;
        if resumed > 0 {
            write!(f, " · {resumed} finished earlier (--fresh asks again)")?;
        }
        Ok(())
    }
}

/// Each once, and of a usage window only the last word.
fn notes(tasks: &[Task]) -> Vec<String> {
    let paid = tasks.iter().map(|task| task.1).filter(|record| record.replay_of.is_none());
    let last = paid.max_by_key(|record| record.created_at).map(footer::notes);
    let mut notes = Vec::new();
    for note in
        tasks.iter().flat_map(|task| task.1.notices.clone()).chain(last.into_iter().flatten())
    {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes
}

#[derive(Serialize)]
struct Report<'a> {
    mode: &'static str,
    tally: Tally,
    tasks: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    #[serde(flatten)]
    report: json::Report<'a>,
}

/// As [`crate::render`], for a batch.
pub fn render(tasks: &[Task], sink: Sink, width: usize) -> String {
    let tally = Tally::of(tasks);
    match sink {
        Sink::Json => {
            let entry =
                |(id, record, solution)| Entry { id, report: json::Report::new(solution, record) };
            crate::json::to_string(&Report {
                mode: "batch",
                tally,
                tasks: solved(tasks).map(entry).collect(),
            })
        }
        Sink::Markdown => {
            let sections = solved(tasks).map(|(id, _, solution)| {
                format!("\n## {}: {}\n\n{}", code(id), solution.status, markdown_body(solution))
            });
            let footer = markdown_footer(notes(tasks), tally.to_string());
            format!("# challenge-plans · solve · batch\n{}{footer}", sections.collect::<String>())
        }
        Sink::Terminal => {
            let mut page = Page::new(width);
            for (id, _, solution) in solved(tasks) {
                let (status, task) = (solution.status, head(&plain(&solution.task), 60));
                page.paragraph(
                    0,
                    &[(style(status), status.as_str()), (BOLD, &format!("  {id}  ")), (DIM, &task)],
                );
                if status != Status::Pass {
                    page.paragraph(0, &[(PLAIN, &solution.reason)]);
                }
                solution.text().into_iter().for_each(|text| write_text(&mut page, text));
                write_faults(solution, &mut page);
            }
            notes(tasks).iter().for_each(|note| page.paragraph(0, &[(DIM, note)]));
            page.paragraph(0, &[(BOLD, &tally.to_string())]);
            page.finish()
        }
        _ => {
            let records: Vec<_> = tasks.iter().map(|task| task.1.clone()).collect();
            crate::Batch { records: &records, is_list: true, from_root: &|_, path| path.into() }
                .render(sink, width)
        }
    }
}
