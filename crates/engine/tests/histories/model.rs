//! A model whose replies depend only on what it is shown, so that a review with history and one
//! without get the same replies.

use std::sync::Arc;

use backend::{Backend, Description, Event, Failure, Reply, Request};
use panel::Member;
use serde_json::{Value, json};

pub const HEADING: &str = "# Move the orders";
pub const OWNER_RULE: &str = "Every plan must name an owner";
pub const REGION_RULE: &str = "No data may leave the region";
pub const SNAPSHOT: &str = "Take a snapshot before anything else";
pub const BANNER: &str = "Warn the customers a week ahead";
const REHEARSAL: &str = "Rehearse the switch on a copy";
const OWNER: &str = "The platform team owns this work";
const INVOICES: &str = "Export the invoices as well";

pub struct Problem {
    pub title: &'static str,
    pub severity: &'static str,
    /// The line that it is about.
    pub line: &'static str,
    /// It is a problem only beside this rule or line.
    needs: Option<&'static str>,
    /// It is no problem beside this line or fact.
    answer: Option<&'static str>,
    quirk: Quirk,
}

#[derive(PartialEq)]
enum Quirk {
    None,
    /// Reviewers quote the rule too.
    QuotesRule,
    /// Reviewers overlook its answer, and leave that to the verifier.
    RaisedAnyway,
    /// Verifiers wave it away by quoting the heading.
    WavedAway,
}

const fn problem(title: &'static str, severity: &'static str, line: &'static str) -> Problem {
    Problem { title, severity, line, needs: None, answer: None, quirk: Quirk::None }
}

pub const PROBLEMS: [Problem; 8] = [
    Problem { answer: Some(SNAPSHOT), ..problem("No rollback", "high", "Delete the old database") },
    Problem {
        answer: Some(BANNER),
        ..problem("Surprise outage", "medium", "Stop checkout for hours")
    },
    Problem {
        answer: Some(REHEARSAL),
        quirk: Quirk::RaisedAnyway,
        ..problem("Untested cutover", "critical", "Switch all traffic at once")
    },
    Problem {
        needs: Some(OWNER_RULE),
        answer: Some(OWNER),
        ..problem("Nobody responsible", "medium", "Start the work on Monday")
    },
    Problem {
        needs: Some(REGION_RULE),
        quirk: Quirk::QuotesRule,
        ..problem("Residency breach", "high", "Copy the rows overseas")
    },
    Problem {
        needs: Some(INVOICES),
        ..problem("Disk fills up", "medium", "Dump into the temp folder")
    },
    Problem {
        quirk: Quirk::WavedAway,
        ..problem("Public bucket", "high", "Open the storage to everyone")
    },
    problem("Vague wording", "low", "Tidy things up somehow"),
];

/// Every line that a problem depends on.
pub fn lines() -> Vec<&'static str> {
    let answers = [SNAPSHOT, BANNER, REHEARSAL, OWNER, INVOICES];
    PROBLEMS.iter().map(|problem| problem.line).chain(answers).collect()
}

/// The text as it stands, without what a prompt says of earlier versions.
struct Shown<'a>(Vec<(char, &'a str)>);

impl<'a> Shown<'a> {
    fn new(prompt: &'a str) -> Self {
        let ends = [
            "An earlier version was",
            "Objections marked",
            "The objections:",
            "The repository's code",
        ];
        let current =
            prompt.lines().take_while(|line| !ends.iter().any(|end| line.starts_with(end)));
        let is_diff = prompt.contains("The diff, as numbered lines");
        let numbered = current.filter_map(|line| {
            let (number, text) = line.split_once('|')?;
            Some((if is_diff { number.chars().next()? } else { '+' }, text))
        });
        Self(numbered.collect())
    }

    fn has(&self, text: &str) -> bool {
        self.0.iter().any(|line| line.0 != '-' && line.1 == text)
    }

    fn adds(&self, text: &str) -> bool {
        self.0.contains(&('+', text))
    }

    /// Why this is no problem, as the line that a verifier would quote.
    fn answer_to(&self, problem: &Problem) -> Option<&'static str> {
        let gone = (!self.adds(problem.line)).then_some(problem.line);
        let needless = problem.needs.filter(|needed| !self.has(needed));
        gone.or(needless).or(problem.answer.filter(|answer| self.has(answer)))
    }
}

fn evidence(quotes: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    quotes.into_iter().map(|quote| json!({"quote": quote.as_ref()})).collect()
}

fn objections(prompt: &str, shown: &Shown) -> Value {
    let is_raised = |problem: &&Problem| {
        let is_known = prompt.contains(&format!("\n- {}\n", problem.title));
        let overlooks = problem.quirk == Quirk::RaisedAnyway && shown.adds(problem.line);
        !is_known && (overlooks || shown.answer_to(problem).is_none())
    };
    let objection = |problem: &Problem| {
        let rule = problem.needs.filter(|_| problem.quirk == Quirk::QuotesRule);
        json!({
            "evidence": evidence([problem.line].into_iter().chain(rule)),
            "title": problem.title,
            "failure": problem.title,
            "severity": problem.severity,
        })
    };
    PROBLEMS.iter().filter(is_raised).map(objection).collect()
}

fn rulings(prompt: &str, shown: &Shown, is_author: bool) -> Value {
    let (_, list) = prompt.rsplit_once("The objections:\n").unwrap_or_default();
    let rule = |(id, json): (&str, &str)| {
        let problem = PROBLEMS.iter().find(|problem| json.contains(problem.title)).unwrap();
        let (ruling, quotes) = match shown.answer_to(problem) {
            Some(answer) => ("refuted", vec![answer]),
            // Left alone, it would clear its own objection with any line at all.
            None if is_author => {
                ("refuted", shown.0.iter().rev().take(8).map(|line| line.1).collect())
            }
            None if problem.quirk == Quirk::WavedAway => ("refuted", vec![HEADING]),
            None => ("confirmed", vec![problem.line]),
        };
        json!({"ids": [id], "evidence": evidence(quotes), "ruling": ruling, "severity": problem.severity})
    };
    list.lines().map_while(|line| line.split_once(' ')).map(rule).collect()
}

/// Only the first family objects, so each ruling of its own is on its own objection.
struct Model {
    is_author: bool,
}

#[backend::async_trait]
impl Backend for Model {
    fn describe(&self) -> Description {
        Description::in_process(self.is_author.to_string())
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let prompt = &request.messages[0].text.joined();
        let shown = Shown::new(prompt);
        let wants =
            |key| request.schema.as_ref().unwrap().as_value()["properties"].get(key).is_some();
        let mut reply = json!({});
        if wants("objections") {
            reply["objections"] =
                if self.is_author { objections(prompt, &shown) } else { json!([]) };
        }
        if wants("rulings") {
            reply["rulings"] = rulings(prompt, &shown, self.is_author);
        }
        Ok(Reply { text: reply.to_string(), ..Reply::default() })
    }
}

pub fn member(family: &str, is_author: bool) -> Member {
    Member::new(family, family.parse().unwrap(), Arc::new(Model { is_author }))
}
