//! The report of `revise`: a patch, and the finding that each edit answers.

use std::collections::BTreeMap;

use record::revise::{Edit, Ending, Question, Revision};
use record::words::count;
use record::{Finding, Record};
use schemars::JsonSchema;
use serde::Serialize;
use verdict::Verdict;

use crate::json::Common;
use crate::markdown::{block, prose};
use crate::page::{BAD, DIM, GOOD, PLACE, PLAIN, Page, WARN};
use crate::review::{gaps, mark};
use crate::solve::json::Failed;
use crate::solve::{markdown_footer, objection_item, write_objection};
use crate::text::{not_a_command, plain};
use crate::{Summary, View, footer};

/// A line for each finding of each edit, such as `Line 7 answers [k3f9a2] No rollback (fixed)`.
fn answers(revision: &Revision) -> Vec<String> {
    let mut answers = Vec::new();
    for (number, round) in (1..).zip(&revision.rounds) {
        let when = if number > 1 { format!(" in round {number}") } else { String::new() };
        for edit in &round.edits {
            let file = edit.path.as_ref().map(|path| format!(" of {path}")).unwrap_or_default();
            for Finding { key, lead, .. } in
                edit.findings.iter().filter_map(|key| revision.finding(key))
            {
                let state = match lead.status() {
                    record::Status::Live => "still open",
                    status => status.as_str(),
                };
                answers.push(format!(
                    "The edit of line {}{file}{when} answers [{key}] {} ({state})",
                    edit.line, lead.title
                ));
            }
        }
    }
    answers
}

/// The diff, under comments that `git apply` and `patch` pass over. Empty if nothing changed.
pub fn patch(revision: &Revision) -> String {
    under_comments(revision, &revision.diff)
}

/// As [`patch`], with any secrets that its lines hold. It is for the user's own file only.
pub fn exact_patch(revision: &Revision) -> String {
    under_comments(revision, revision.unmasked_diff.as_ref().unwrap_or(&revision.diff))
}

fn under_comments(revision: &Revision, diff: &str) -> String {
    if diff.is_empty() {
        return String::new();
    }
    let warning = (!revision.is_reviewed()).then(|| "These edits were not fully reviewed.".into());
    let comments = answers(revision).into_iter().chain(warning);
    comments.map(|line| format!("# {}\n", plain(&line))).collect::<String>() + diff
}

/// The patch, harmless and in colour.
pub fn write_patch(revision: &Revision, page: &mut Page) {
    for line in patch(revision).lines() {
        let style = match line.as_bytes() {
            [b'+', ..] => GOOD,
            [b'-', ..] => BAD,
            [b'@', ..] => PLACE,
            _ => PLAIN,
        };
        page.row(&[(style, &not_a_command(&plain(line)))]);
    }
    page.blank();
}

fn reason(revision: &Revision) -> String {
    let (last, name) = (revision.last(), &revision.first.name);
    let edits: usize = revision.rounds.iter().map(|round| round.edits.len()).sum();
    let left = count(last.standing().count(), "finding");
    let why = match revision.ending {
        Ending::Approved if edits == 0 => format!("{name} is approved as it is."),
        Ending::Approved => format!("It is approved after {}.", count(edits, "edit")),
        Ending::OutOfRounds => format!("The rounds ran out with {left} left."),
        Ending::NeedsAnswers => {
            let questions = count(revision.questions.len(), "question");
            format!("It takes your answer to {questions}: edit {name}, or pass each with --fact.")
        }
        Ending::EditorFailed => format!("No editor gave usable edits for {left}."),
        Ending::NothingToEdit | Ending::ReviewFailed => {
            format!("{} {}", last.reason, last.next_step)
        }
    };
    match &revision.not_written {
        Some(fault) => format!("{why} {name} was not written: {fault}."),
        None if revision.written => format!("{why} {name} was written."),
        None if revision.diff.is_empty() => why,
        None => format!("{why} {name} is unchanged: apply the patch, or run again with --write."),
    }
}

/// The questions, what an editor may have made up, and the failures, each after a one-word label.
fn remarks(revision: &Revision) -> Vec<(&'static str, String)> {
    let questions =
        revision.questions.iter().map(|q| ("Question", format!("{} [{}]", q.question, q.finding)));
    let failures = revision.failures.iter().map(|failure| ("Failed", format!("editor. {failure}")));
    let edits = revision.rounds.iter().flat_map(|round| &round.edits);
    let unsourced = edits.filter(|edit| !edit.unsourced.is_empty()).map(|edit| {
        let file = edit.path.as_ref().map(|path| format!(" of {path}")).unwrap_or_default();
        let words: Vec<_> = edit.unsourced.iter().map(|word| format!("“{word}”")).collect();
        let words = record::words::list(&words);
        (
            "Check",
            format!("The edit of line {}{file} adds {words}, which you did not give.", edit.line),
        )
    });
    questions.chain(unsourced).chain(failures).chain(gaps(revision.last())).collect()
}

fn tally(revision: &Revision, record: &Record) -> String {
    let verdicts: Vec<_> = revision.reviews().map(|review| review.verdict.as_str()).collect();
    let mut tally = vec![verdicts.join(" → ")];
    match &revision.last().families[..] {
        [] => {}
        [only] => tally.push(format!("{only} alone, in a fresh call for each role")),
        families => tally.push(record::words::list(families)),
    }
    tally.extend(footer::cost(record));
    tally.join(" · ")
}

fn badge(finding: &Finding) -> String {
    format!("{} {}", finding.lead.severity, mark(&finding.lead)).trim_end().into()
}

/// All of the terminal report but the patch, to go beside it on stderr.
pub fn write_status(revision: &Revision, record: &Record, page: &mut Page) {
    if revision.ending != Ending::Approved {
        for finding in revision.last().standing() {
            write_objection(page, &badge(finding), &format!("  [{}]", finding.key), &finding.lead);
        }
    }
    page.blank();
    for (label, text) in remarks(revision) {
        page.hanging(&[(WARN, &format!("{label:10}"))], &[(PLAIN, &text)]);
    }
    page.blank();
    footer::notes(record).iter().for_each(|note| page.paragraph(0, &[(DIM, note)]));
    page.paragraph(0, &[(DIM, &tally(revision, record))]);
    let style = if revision.ending == Ending::Approved { GOOD } else { WARN };
    let verdict = revision.last().verdict.as_str().replace('_', " ").to_uppercase();
    page.paragraph(0, &[(style, &verdict), (PLAIN, "  "), (PLAIN, &reason(revision))]);
}

/// The report of `challenge-plans revise --sink json`.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "challenge-plans revise")]
pub struct Report<'a> {
    /// Always `revise`.
    mode: &'static str,
    /// Of the revised text, which is the file's only if `written` is true or `patch` is empty.
    verdict: Verdict,
    ending: Ending,
    reason: String,
    written: bool,
    /// For `git apply` or `patch -p1`. Empty if nothing changed.
    patch: String,
    /// The whole document after the last round, with LF line ends and `[masked]` for each secret.
    /// Of several documents, the first.
    text: &'a str,
    /// The same for the other documents, by their paths.
    other_texts: BTreeMap<&'a str, &'a str>,
    /// Of the document as it was given.
    first_verdict: Verdict,
    rounds: Vec<Round<'a>>,
    questions: &'a [Question],
    /// The editors', including those that another made good.
    failures: Vec<Failed<'a>>,
    /// The review of `text`, as `run` reports it.
    review: crate::review::json::Report<'a>,
    #[serde(flatten)]
    common: Common<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Round<'a> {
    edits: &'a [Edit],
    verdict: Verdict,
    /// The keys of the findings that these edits fixed.
    fixed: Vec<&'a str>,
    persisting: Vec<&'a str>,
    new: Vec<&'a str>,
}

impl<'a> Report<'a> {
    fn new(revision: &'a Revision, record: &'a Record) -> Self {
        let rounds = revision.rounds.iter().map(|round| {
            let keys = |change| {
                let findings = round.review.findings.iter().filter(|f| f.change == Some(change));
                findings.map(|finding| &*finding.key).collect()
            };
            Round {
                edits: &round.edits,
                verdict: round.review.verdict,
                fixed: keys(record::Change::Fixed),
                persisting: keys(record::Change::Persisting),
                new: keys(record::Change::New),
            }
        });
        Self {
            mode: "revise",
            verdict: revision.last().verdict,
            ending: revision.ending,
            reason: reason(revision),
            written: revision.written,
            patch: patch(revision),
            text: &revision.text,
            other_texts: revision.others.iter().map(|other| (&*other.path, &*other.text)).collect(),
            first_verdict: revision.first.verdict,
            rounds: rounds.collect(),
            questions: &revision.questions,
            failures: revision.failures.iter().map(Failed::of).collect(),
            review: crate::review::json::Report::new(revision.last(), record),
            common: Common::of(record),
        }
    }
}

impl View for Revision {
    fn summary(&self) -> Summary {
        Summary {
            mode: "revise",
            subject: self.first.name.clone(),
            result: self.ending.to_string(),
        }
    }

    fn terminal(&self, record: &Record, page: &mut Page) {
        write_patch(self, page);
        write_status(self, record, page);
    }

    fn markdown(&self, record: &Record) -> String {
        let mut blocks = vec![
            format!("# challenge-plans · revise · verdict: {}\n", self.last().verdict),
            format!("Result: {}\n", prose(&reason(self))),
        ];
        blocks.extend((!self.diff.is_empty()).then(|| block(&patch(self), "")));
        let findings = self
            .last()
            .standing()
            .map(|f| objection_item(&badge(f), &format!(" `{}`", f.key), &f.lead));
        let remarks =
            remarks(self).into_iter().map(|(label, text)| format!("- {label}: {}\n", prose(&text)));
        blocks.push(findings.chain(remarks).collect());
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n") + &markdown_footer(footer::notes(record), tally(self, record))
    }

    fn json(&self, record: &Record) -> String {
        crate::json::to_string(&Report::new(self, record))
    }
}
