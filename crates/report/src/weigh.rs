//! The report of `weigh`, and the words that its sinks share.

pub mod json;
mod markdown;
mod terminal;

use record::weigh::{Blocker, Case, Tally, Vote, Weighing};
use record::words::{count, list};
use record::{Passage, Record};
use verdict::{Answer, State};

use crate::page::Page;
use crate::text::{head, plain};
use crate::{Summary, View, footer};

/// Columns of an id where it stands for its option, since an id may be a whole sentence.
const NAME: usize = 32;
const BAR: usize = 20;

impl View for Weighing {
    fn summary(&self) -> Summary {
        let result = match self.recommendation() {
            Some(choice) => format!("{}: {}", self.status, choice.id),
            None => self.status.to_string(),
        };
        Summary { mode: "weigh", subject: self.brief.question.clone(), result }
    }

    fn terminal(&self, record: &Record, page: &mut Page) {
        terminal::write(self, record, page);
    }

    fn markdown(&self, record: &Record) -> String {
        markdown::write(self, record)
    }

    fn json(&self, record: &Record) -> String {
        crate::json::to_string(&json::Report::new(self, record))
    }
}

/// An id, cut short unless another option would then look the same.
pub(crate) fn name(weighing: &Weighing, id: &str) -> String {
    let short = |id: &str| head(&plain(id), NAME);
    let alike = weighing.options.iter().filter(|tally| short(&tally.choice.id) == short(id));
    if alike.count() > 1 { plain(id) } else { short(id) }
}

/// The filled part of an option's bar, and the rest.
fn bar(weighing: &Weighing, tally: &Tally) -> (String, String) {
    let filled = ((tally.score / weighing.top_score * BAR as f64).round() as usize).min(BAR);
    ("█".repeat(filled), "░".repeat(BAR - filled))
}

/// Such as `3.5 points · 3 first choices · proposed by gpt`.
pub(crate) fn figures(weighing: &Weighing, tally: &Tally) -> String {
    let mut figures = Vec::new();
    if tally.removed {
        figures.push("removed".into());
    } else if tally.rank.is_some() {
        figures.push(format!("{} of {} points", tally.score, weighing.top_score));
    }
    if tally.first_choices > 0 {
        figures.push(count(tally.first_choices, "first choice"));
    }
    figures.extend(tally.choice.proposed_by.iter().map(|by| format!("proposed by {by}")));
    figures.join(" · ")
}

pub(crate) fn ranking(weighing: &Weighing, vote: &Vote) -> String {
    let names = vote.ranking.iter().map(|assessment| name(weighing, &assessment.option));
    names.collect::<Vec<_>>().join(" > ")
}

/// The case for the first option and against it, each after a short label.
pub(crate) fn arguments(weighing: &Weighing) -> Vec<(&'static str, String)> {
    let Some(top) = weighing.options.first().filter(|top| top.rank.is_some() && !top.removed)
    else {
        return Vec::new();
    };
    let id = &top.choice.id;
    let why = if weighing.recommendation().is_some() { "Why" } else { "For" };
    let case = |Case { by, prefers, reason }: &Case| {
        format!("{by} prefers {}: {reason}", name(weighing, prefers))
    };
    let mut arguments: Vec<_> = weighing.support.iter().map(|c| (why, case(c))).collect();
    let own = weighing.votes().filter_map(|(voter, vote)| {
        Some((voter.name(), vote.ranking.iter().find(|assessment| assessment.option == *id)?))
    });
    // A compromise can win without being anyone's first choice.
    if let Some((by, seen)) = own.clone().next().filter(|_| arguments.is_empty()) {
        arguments.push((why, format!("{by} on {}: {}", name(weighing, id), seen.strength)));
    }
    let remains = |rival: &str| weighing.options.iter().any(|t| t.choice.id == rival && !t.removed);
    let duels = top.head_to_head.iter().filter(|duel| remains(&duel.rival));
    let duels: Vec<_> = duels
        .map(|duel| {
            format!("{} to {} against {}", duel.won, duel.lost, name(weighing, &duel.rival))
        })
        .collect();
    if !duels.is_empty() {
        arguments.push(("Head to head", format!("{}: {}", name(weighing, id), duels.join("; "))));
    }
    let weakness = own.clone().find(|(_, seen)| !seen.weakness.is_empty());
    arguments.push(match (&weighing.dissent, weakness) {
        (Some(dissent), _) => ("Dissent", case(dissent)),
        (None, Some((by, seen))) => {
            ("Dissent", format!("None. Its weakness, by {by}: {}", seen.weakness))
        }
        (None, None) => ("Dissent", "None.".into()),
    });
    arguments
}

/// What voters thought was missing from the ballot, each wording once.
pub(crate) fn missing_options(weighing: &Weighing) -> Vec<(String, &str)> {
    let mut missing: Vec<(String, &str)> = Vec::new();
    for (voter, vote) in weighing.votes() {
        let text = vote.missing_option.as_deref();
        let new =
            text.filter(|text| missing.iter().all(|known| !known.1.eq_ignore_ascii_case(text)));
        missing.extend(new.map(|text| (voter.name(), text)));
    }
    missing
}

/// Blockers with one option and one standing, the weightiest group first. Each has its first
/// blocker, and a sentence for each of the rest.
pub(crate) fn grouped(weighing: &Weighing) -> Vec<(&Blocker, Vec<String>)> {
    let mut groups: Vec<(&Blocker, Vec<String>)> = Vec::new();
    for blocker in &weighing.blockers {
        let kind = |blocker: &Blocker| (blocker.option.clone(), blocker.state, blocker.removes);
        match groups.iter_mut().find(|(lead, _)| kind(lead) == kind(blocker)) {
            Some((lead, also)) if lead.failure == blocker.failure => {
                also.push(format!("Also raised by {}", blocker.by))
            }
            Some((_, also)) => also.push(format!("Also {}: {}", blocker.by, blocker.failure)),
            None => groups.push((blocker, Vec::new())),
        }
    }
    groups.sort_by_key(|(lead, _)| std::cmp::Reverse((lead.removes, lead.state)));
    groups
}

/// Such as `blocker ✓`.
pub(crate) fn badge(blocker: &Blocker) -> &'static str {
    match (blocker.state, blocker.removes) {
        (State::Verified, true) => "blocker ✓",
        (State::Verified, false) => "drawback ✓",
        (State::SelfConfirmed, true) => "blocker ~",
        (State::SelfConfirmed, false) => "drawback ~",
        (State::Open | State::Unanswered, _) => "blocker ?",
        (State::Refuted, _) => "refuted",
    }
}

/// The voter's quote and the verifier's, each once.
pub(crate) fn passages(blocker: &Blocker) -> Vec<&Passage> {
    let mut passages: Vec<_> = blocker.passage.iter().collect();
    for passage in blocker.ruling.iter().flat_map(|ruling| &ruling.passages) {
        if passages.iter().all(|known| !known.text().contains(&passage.text())) {
            passages.push(passage);
        }
    }
    passages
}

/// Who raised it, who checked it and what they said.
pub(crate) fn checked(blocker: &Blocker) -> String {
    let ruling = match &blocker.ruling {
        None => format!("no ruling ({})", footer::causes(&blocker.failures)),
        Some(ruling) => {
            let by = match ruling.by == blocker.family {
                true if blocker.state == State::Open => "its own family, which is only advice",
                true => "its own family",
                false => ruling.by.as_str(),
            };
            let answer =
                if ruling.answer == Answer::Unsure { "left open" } else { ruling.answer.as_str() };
            format!("{answer} by {by}: {}", ruling.reason)
        }
    };
    format!("Raised by {} · {ruling}", blocker.by)
}

/// What else bears on the result, each after a short label.
pub(crate) fn remarks(weighing: &Weighing) -> Vec<(&'static str, String)> {
    let mut remarks = Vec::new();
    for (by, text) in missing_options(weighing) {
        remarks.push(("Not listed", format!("{text} ({by})")));
    }
    for family in weighing.swayed_by_order() {
        let text = format!("{family} changed its first choice when the options were reversed.");
        remarks.push(("Order", text));
    }
    for voter in weighing.voters.iter().filter(|voter| !voter.failures.is_empty()) {
        let causes = footer::causes(&voter.failures);
        remarks.push(match voter.vote {
            Some(_) => {
                ("Moved", format!("The {} ballot went to {}. {causes}", voter.order, voter.backend))
            }
            None => ("Missing", format!("{}. {causes}", voter.name())),
        });
    }
    for proposer in &weighing.proposers {
        let (family, causes) = (&proposer.family, footer::causes(&proposer.failures));
        if !proposer.answered {
            remarks.push(("Missing", format!("The proposals of {family}. {causes}")));
        } else if !proposer.failures.is_empty() {
            remarks.push(("Moved", format!("A call for proposals went to {family}. {causes}")));
        }
        if !proposer.left_out.is_empty() {
            let names = list(&proposer.left_out);
            remarks.push(("Not added", format!("{family} also proposed {names}, which the ballot had already or had no room for.")));
        }
    }
    remarks
}

/// Such as `4 of 4 ballots · claude, gpt · 4 calls · 3k tokens · 21 s`.
pub(crate) fn totals(weighing: &Weighing, record: &Record) -> String {
    let ballots = count(weighing.voters.len(), "ballot");
    let families: Vec<_> = weighing.families().into_iter().map(|family| family.as_str()).collect();
    let mut totals =
        vec![format!("{} of {ballots}", weighing.votes().count()), families.join(", ")];
    totals.extend(footer::cost(record));
    totals.retain(|part| !part.is_empty());
    totals.join(" · ")
}
