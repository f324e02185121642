//! The figures of the judged cases: a table for each set, with a column for each way.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use record::words::count;
use report::text::plain;

use super::case::{Case, Set, Weight};
use super::judge::{Judged, JudgedFinding, Problem};
use super::review::{Reviewed, Revised, Way};
use crate::files::read_optional_json;
use crate::table;

/// One way's review of one case.
struct Scored<'a> {
    case: &'a Case,
    judged: &'a Judged,
    review: &'a Reviewed<JudgedFinding>,
}

impl Scored<'_> {
    /// Of every problem that any review has raised, now or before.
    fn weights(&self) -> BTreeMap<String, Weight> {
        let raised = self.judged.problems.iter().map(|(id, problem)| (id.clone(), problem.weight));
        raised.chain(self.case.known_problems().map(|(id, known)| (id, known.weight))).collect()
    }

    fn problems_of<'a>(&'a self, finding: &'a JudgedFinding) -> impl Iterator<Item = &'a Problem> {
        finding.problems.iter().filter_map(|id| self.judged.problems.get(id))
    }

    /// That of its weightiest problem.
    fn weight(&self, finding: &JudgedFinding) -> Option<Weight> {
        self.problems_of(finding).map(|problem| problem.weight).max()
    }

    /// Whether each serious or real problem was found.
    fn problems(&self) -> Vec<bool> {
        let is_found = |id: &String| self.review.findings.iter().any(|f| f.problems.contains(id));
        let weighty = self.weights().into_iter().filter(|(_, weight)| *weight >= Weight::Real);
        weighty.map(|(id, _)| is_found(&id)).collect()
    }

    /// Whether each known defect was found.
    fn defects(&self) -> Vec<bool> {
        let found = || self.review.findings.iter().flat_map(|finding| self.problems_of(finding));
        let defects = self.case.key.defects.iter();
        defects.map(|defect| found().any(|problem| problem.defects.contains(&defect.id))).collect()
    }

    /// Whether each of the chosen findings has this weight.
    fn findings(&self, chosen: fn(&JudgedFinding) -> bool, weight: Weight) -> Vec<bool> {
        let findings = self.review.findings.iter().filter(|finding| chosen(finding));
        findings.map(|finding| self.weight(finding) == Some(weight)).collect()
    }

    /// Whether it was blocked, if it `counts`.
    fn blocked_if(&self, counts: bool) -> Vec<bool> {
        Vec::from_iter(counts.then(|| self.review.findings.iter().any(|finding| finding.blocks)))
    }

    fn has_serious_problem(&self) -> bool {
        self.weights().values().any(|weight| *weight == Weight::Serious)
    }

    fn is_presumed_clean(&self) -> bool {
        self.case.is_change() && self.case.key.defects.is_empty()
    }
}

fn column(scored: &[Scored]) -> Vec<(&'static str, String)> {
    let share = |hits: &dyn Fn(&Scored) -> Vec<bool>| {
        let hits: Vec<_> = scored.iter().flat_map(hits).collect();
        let (part, whole) = (hits.iter().filter(|hit| **hit).count(), hits.len());
        match (200 * part + whole).checked_div(2 * whole) {
            Some(percent) => format!("{part} of {whole} ({percent}%)"),
            None => "-".into(),
        }
    };
    let plans = |s: &Scored, hits| if s.case.is_change() { Vec::new() } else { hits };
    let changes = |s: &Scored, hits| if s.case.is_change() { hits } else { Vec::new() };
    vec![
        ("Plans: serious or real problems found", share(&|s| plans(s, s.problems()))),
        ("Plans: known defects found", share(&|s| plans(s, s.defects()))),
        ("Changes: serious or real problems found", share(&|s| changes(s, s.problems()))),
        ("Changes: known defects found", share(&|s| changes(s, s.defects()))),
        ("False findings, of those shown", share(&|s| s.findings(|_| true, Weight::False))),
        ("Minor findings, of those shown", share(&|s| s.findings(|_| true, Weight::Minor))),
        ("Blocking findings judged serious", share(&|s| s.findings(|f| f.blocks, Weight::Serious))),
        ("Cases with a serious problem blocked", share(&|s| s.blocked_if(s.has_serious_problem()))),
        ("Presumed-clean changes blocked", share(&|s| s.blocked_if(s.is_presumed_clean()))),
        ("Calls", scored.iter().map(|s| s.review.calls).sum::<usize>().to_string()),
    ]
}

fn set_table(name: &str, cases: &[&(&Case, Judged)], ways: &[Way]) -> Vec<String> {
    let changes = cases.iter().filter(|(case, _)| case.is_change()).count();
    let (plans, changes) = (count(cases.len() - changes, "plan"), count(changes, "change"));
    let columns = ways.iter().map(|way| {
        let scored = cases.iter().filter_map(|(case, judged)| {
            Some(Scored { case, judged, review: judged.reviews.get(way)? })
        });
        (way.as_str(), column(&scored.collect::<Vec<_>>()))
    });
    table::render(&format!("{name}: {plans}, {changes}"), &columns.collect::<Vec<_>>())
}

fn rounds(Revised { ending, calls, blocking }: &Revised) -> String {
    let outcome = match blocking.iter().position(|open| *open == 0) {
        Some(0) => "nothing blocked".into(),
        Some(rounds) => format!("no blocking finding after {}", count(rounds, "round")),
        None => format!("still blocked after {}", count(blocking.len().saturating_sub(1), "round")),
    };
    format!("{outcome}; by round {blocking:?}, {ending}, {}", count(*calls, "call"))
}

/// Only cases that have a whole review in each of `ways` count, so that the columns compare.
pub fn render(cases: &[Case], ways: &[Way]) -> anyhow::Result<String> {
    ensure!(!ways.contains(&Way::Revise), "revise has no column; its rounds are always listed");
    let (mut compared, mut left_out, mut revisions) = (Vec::new(), Vec::new(), Vec::new());
    for case in cases {
        let judged: Option<Judged> = read_optional_json(&case.judged)?;
        if let Some(revised) = judged.as_ref().and_then(|judged| judged.revised.as_ref()) {
            revisions.push(format!("- `revise` on {}: {}", case.name, rounds(revised)));
        }
        match judged.filter(|judged| ways.iter().all(|way| judged.reviews.contains_key(way))) {
            Some(judged) => compared.push((case, judged)),
            None => left_out.push(case.name.as_str()),
        }
    }
    ensure!(!compared.is_empty(), "no case was judged in all of these ways; run `real judge`");

    let mut blocks = Vec::new();
    for set in Set::ALL {
        let of_set: Vec<_> = compared.iter().filter(|(case, _)| case.set == *set).collect();
        blocks.extend((!of_set.is_empty()).then(|| set_table(set.as_str(), &of_set, ways)));
    }
    if blocks.len() > 1 {
        blocks.push(set_table("all", &compared.iter().collect::<Vec<_>>(), ways));
    }
    let sources: BTreeSet<_> = compared.iter().map(|(_, judged)| &judged.source).collect();
    let mut notes: Vec<_> =
        sources.iter().map(|source| format!("Replies: {}", plain(source))).collect();
    let reviews = compared
        .iter()
        .flat_map(|(_, judged)| ways.iter().filter_map(|way| judged.reviews.get(way)));
    if let reworded @ 1.. = reviews.map(|review| review.reworded).sum::<usize>() {
        notes.push(format!("Replies to an earlier wording of their prompts: {reworded}."));
    }
    if !left_out.is_empty() {
        notes.push(format!(
            "Not judged in all of these ways, so in no table: {}.",
            left_out.join(", ")
        ));
    }
    blocks.extend([revisions, notes]);
    Ok(table::paragraphs(&blocks))
}
