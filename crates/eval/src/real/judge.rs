//! Has a model group, match and weigh the findings of all ways, without knowing whose they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use verdict::Severity;

use super::case::{Case, Weight};
use super::exchange::{Exchange, Role};
use super::review::{
    Folders, Outcome, Progress, Reviewed, Revised, Shown, Way, last_outcome, subject,
};
use super::waiting;
use crate::exchange::SOURCE;
use crate::files::{read_optional, write_json};

const PROMPT: &str = include_str!("../../prompts/judge.md");

/// What is kept of one case: all that its figures need.
#[derive(Serialize, Deserialize)]
pub(super) struct Judged {
    /// Which model answered, and how.
    pub source: String,
    /// Those that were raised, by id. A known problem keeps its id and its weight.
    pub problems: BTreeMap<String, Problem>,
    pub reviews: BTreeMap<Way, Reviewed<JudgedFinding>>,
    pub revised: Option<Revised>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Problem {
    pub title: String,
    pub weight: Weight,
    pub defects: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct JudgedFinding {
    pub title: String,
    pub severity: Option<Severity>,
    pub blocks: bool,
    pub problems: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Judgement {
    problems: Vec<Group>,
}

#[derive(Deserialize, JsonSchema)]
struct Group {
    findings: Vec<String>,
    title: String,
    known: Option<String>,
    defects: Vec<String>,
    /// What you checked, and why it has this weight.
    #[expect(dead_code, reason = "a model weighs better after giving its reason")]
    reason: String,
    weight: Weight,
}

/// The distinct findings of all ways, in an order that says nothing of their origin.
struct Mixed(Vec<(String, Value)>);

impl Mixed {
    fn hash(finding: &Shown) -> String {
        panel::digest([&finding.title, &finding.what])
    }

    fn new<'a>(findings: impl Iterator<Item = &'a Shown>) -> Self {
        let by_hash: BTreeMap<_, _> =
            findings.map(|finding| (Self::hash(finding), finding)).collect();
        let entry = |(number, (hash, finding)): (usize, (String, &Shown))| {
            (
                hash,
                json!({"id": format!("f{number}"), "title": finding.title, "what": finding.what}),
            )
        };
        Self((1..).zip(by_hash).map(entry).collect())
    }

    fn ids(&self) -> Vec<String> {
        (1..=self.0.len()).map(|number| format!("f{number}")).collect()
    }

    fn id(&self, finding: &Shown) -> String {
        let hash = Self::hash(finding);
        format!("f{}", self.0.partition_point(|(other, _)| *other <= hash))
    }
}

fn prompt(case: &Case, mixed: &Mixed) -> String {
    let lines = |values: Vec<Value>| match values.is_empty() {
        true => "None.".into(),
        false => values.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"),
    };
    let known =
        case.known_problems().map(|(id, p)| json!({"id": id, "title": p.title, "what": p.what}));
    // The findings go in last, so that no text of theirs is taken for a placeholder.
    PROMPT
        .replace("{subject}", &subject(case))
        .replace("{defects}", &lines(case.key.defects.iter().map(|defect| json!(defect)).collect()))
        .replace("{problems}", &lines(known.collect()))
        .replace("{findings}", &lines(mixed.0.iter().map(|(_, line)| line.clone()).collect()))
}

fn check(judgement: &Judgement, case: &Case, mixed: &Mixed) -> Result<(), String> {
    let (groups, findings) = (&judgement.problems, mixed.ids());
    let mut unused: Vec<_> = case.known_problems().map(|(id, _)| id).collect();
    for group in groups {
        if group.findings.is_empty() {
            return Err("a problem has no finding; leave it out".into());
        }
        let is_defect = |id: &&String| case.key.defects.iter().any(|defect| defect.id == **id);
        let stray_finding = group.findings.iter().find(|id| !findings.contains(id));
        if let Some(id) = stray_finding.or(group.defects.iter().find(|id| !is_defect(id))) {
            return Err(format!("there is no {id}"));
        }
        if let Some(id) = &group.known {
            let at = unused.iter().position(|known| known == id);
            unused.remove(at.ok_or(format!("{id} is no known problem, or is used twice"))?);
        }
    }
    match findings.iter().find(|id| groups.iter().all(|group| !group.findings.contains(id))) {
        Some(id) => Err(format!("{id} belongs to no problem")),
        None => Ok(()),
    }
}

impl Group {
    fn problem(&self, case: &Case) -> Problem {
        let known = case.known_problems().find(|(id, _)| Some(id) == self.known.as_ref());
        let known = known.map(|(_, problem)| problem);
        let defects = self.defects.iter().chain(known.into_iter().flat_map(|known| &known.defects));
        Problem {
            title: known.map_or(&self.title, |known| &known.title).clone(),
            weight: known.map_or(self.weight, |known| known.weight),
            defects: defects.cloned().collect(),
        }
    }
}

/// Judges the case's finished reviews, and keeps the result with the case. The judge's prompt
/// holds the key, so it goes to `judging`, a folder that no reviewer is shown.
pub fn run(case: &Case, folders: &Folders, judging: &Path) -> anyhow::Result<Progress> {
    let held_up = |summary| {
        waiting::save(judging, &case.name, Role::Judge.as_str(), &[])?;
        Ok(Progress { is_done: false, summary })
    };
    let (mut reviews, mut revised) = (BTreeMap::new(), None);
    for &way in Way::ALL {
        match last_outcome(folders.exchange, case, way)? {
            Some(Outcome::Reviewed(review)) => _ = reviews.insert(way, review),
            Some(Outcome::Revised(rounds)) => revised = Some(rounds),
            Some(Outcome::Waiting) if way != Way::Revise => {
                return held_up(format!("its {way} review waits; finish that first"));
            }
            _ => {}
        }
    }
    if reviews.is_empty() {
        return held_up("it has no whole review; run `real review` first".into());
    }
    let mixed = Mixed::new(reviews.values().flat_map(|review| &review.findings));
    let exchange = Exchange::new(judging, &case.name, case.checkout(folders.checkouts)?)?;
    let judgement = match mixed.0.is_empty() {
        true => Some(Judgement::default()),
        false => exchange.ask(Role::Judge, &prompt(case, &mixed), |j| check(j, case, &mixed))?,
    };
    waiting::save(judging, &case.name, Role::Judge.as_str(), &exchange.waiting())?;
    let Some(Judgement { problems: groups }) = judgement else { return Ok(Progress::waiting(1)) };

    let source = folders.exchange.join(SOURCE);
    let source = read_optional(&source)?.with_context(|| {
        format!("first say in {} which model answered, and how", source.display())
    })?;
    let id = |(number, group): (usize, &Group)| group.known.clone().unwrap_or(format!("n{number}"));
    let groups: Vec<_> = (1..).zip(&groups).map(|numbered| (id(numbered), numbered.1)).collect();
    let judge = |finding: Shown| {
        let own = mixed.id(&finding);
        let problems = groups.iter().filter(|(_, group)| group.findings.contains(&own));
        let problems = problems.map(|(id, _)| id.clone()).collect();
        let Shown { title, severity, blocks, .. } = finding;
        JudgedFinding { title, severity, blocks, problems }
    };
    let reviews =
        reviews.into_iter().map(|(way, Reviewed { verdict, calls, reworded, findings })| {
            (
                way,
                Reviewed {
                    verdict,
                    calls,
                    reworded,
                    findings: findings.into_iter().map(judge).collect(),
                },
            )
        });
    let judged = Judged {
        source: source.trim().into(),
        problems: groups.iter().map(|(id, group)| (id.clone(), group.problem(case))).collect(),
        reviews: reviews.collect(),
        revised,
    };
    write_json(&case.judged, &judged)?;
    Ok(Progress { is_done: true, summary: record::words::count(groups.len(), "problem") })
}
