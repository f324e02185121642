//! One ballot: what is asked, and how the reply is read.

use record::Failure;
use record::Purpose;
use record::weigh::Assessment;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use verdict::ballot::{Order, Ranking};

use super::Job;
use super::ballot_paper::{BallotPaper, letter};
use super::seating::Seat;
use crate::prompt::template;
use crate::reply::{self, lenient};
use crate::schema::Shape;
use crate::{Member, Panel, Query};

/// For each option, on average. The prompt asks for one at most, and each must be checked.
const MOST_BLOCKERS: usize = 4;

#[derive(Deserialize, JsonSchema)]
struct RawBallot {
    assessments: Vec<RawAssessment>,
    #[serde(deserialize_with = "lenient::texts")]
    ranking: Vec<String>,
    #[serde(default, deserialize_with = "lenient::text")]
    reason: String,
    #[serde(default, deserialize_with = "lenient::optional_text")]
    missing_option: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct RawAssessment {
    #[serde(deserialize_with = "lenient::text")]
    option: String,
    #[serde(default, deserialize_with = "lenient::text")]
    strength: String,
    #[serde(default, deserialize_with = "lenient::text")]
    weakness: String,
    #[serde(default, alias = "blockers", deserialize_with = "claims")]
    #[schemars(with = "Option<Claim>")]
    blocker: Vec<Claim>,
}

/// A blocker, as its voter put it.
#[derive(JsonSchema)]
pub struct Claim {
    pub quote: String,
    pub failure: String,
}

/// Models also write null in words.
fn is_nothing(text: &str) -> bool {
    let text = text.trim_end_matches('.').to_lowercase();
    ["", "null", "none", "no", "false", "n/a", "-"].contains(&&*text)
}

/// Whatever its shape, a blocker that says anything is kept.
fn claims<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Claim>, D::Error> {
    let text = |value: Value| lenient::text(value).unwrap_or_default();
    let claim = |value: Value| match value {
        Value::Object(mut fields) => Claim {
            quote: fields.shift_remove("quote").map(text).unwrap_or_default(),
            failure: text(fields.into_values().collect()),
        },
        other => Claim { quote: String::new(), failure: text(other) },
    };
    let values = match Value::deserialize(from)? {
        Value::Array(values) => values,
        one => vec![one],
    };
    let says_something = |claim: &Claim| !is_nothing(&claim.quote) || !is_nothing(&claim.failure);
    Ok(values.into_iter().map(claim).filter(says_something).collect())
}

/// A valid reply, in terms of the options instead of their letters.
pub struct Marked {
    pub ranking: Ranking,
    /// In the order of the ranking.
    pub assessments: Vec<Assessment>,
    pub blockers: Vec<(usize, Claim)>,
    pub reason: String,
    pub missing_option: Option<String>,
}

/// What came of a seat.
pub struct BallotResult<'a> {
    /// Who answered or, if nobody did, who was asked first.
    pub member: &'a Member,
    pub order: Order,
    pub marked: Option<Marked>,
    pub failures: Vec<Failure>,
}

impl BallotResult<'_> {
    pub fn name(&self) -> String {
        format!("{}:{}", self.member.family, self.order)
    }
}

pub fn query(job: &Job, paper: &BallotPaper, member: &Member, order: Order) -> Query {
    let letters = || (0..paper.options.len()).map(letter);
    let shape = Shape::of::<RawBallot>().allow("option", letters()).allow("ranking", letters());
    let label = format!("{}:{order}", member.family);
    Query {
        purpose: Purpose::Vote,
        schema: Some(shape.strict()),
        ..job.query(template!("weigh.md"), label, paper.text(order))
    }
}

/// The place that `B`, `b`, `[B]`, `Option B` or `B. Its text` stands for.
fn place(label: &str) -> Option<usize> {
    let label = label.to_ascii_uppercase();
    let label = label.trim_start_matches("OPTION").trim_start_matches([' ', '[', '(']);
    match label.as_bytes() {
        [letter @ b'A'..=b'Z'] | [letter @ b'A'..=b'Z', b'.' | b')' | b']' | b':', ..] => {
            Some(usize::from(letter - b'A'))
        }
        _ => None,
    }
}

fn read(text: &str, paper: &BallotPaper, order: Order) -> Result<Marked, String> {
    let raw: RawBallot = reply::parse(text, "ranking")?;
    let shown = paper.shown(order);
    let letters = format!("the letters A to {}", letter(shown.len() - 1));
    let option = |label: &String| shown.get(place(label)?).copied();
    let ranking = raw.ranking.iter().map(option).collect::<Option<_>>();
    let ranking = ranking
        .and_then(|ranking| Ranking::new(ranking, shown.len()))
        .ok_or(format!("its ranking does not have each of {letters} exactly once"))?;
    let prose = |text: &str| paper.unlettered(text, order);
    let unassessed = || format!("its assessments are not one for each of {letters}");
    let assessment = |&wanted: &usize| {
        let raw = raw.assessments.iter().find(|raw| option(&raw.option) == Some(wanted))?;
        let option = paper.options[wanted].id.clone();
        Some(Assessment { option, strength: prose(&raw.strength), weakness: prose(&raw.weakness) })
    };
    let assessments = ranking.best_first().iter().map(assessment).collect::<Option<_>>();
    let mut blockers = Vec::new();
    for RawAssessment { option: label, blocker, weakness, .. } in raw.assessments {
        let option = option(&label).ok_or_else(unassessed)?;
        for Claim { quote, failure } in blocker {
            let failure = prose(if is_nothing(&failure) { &weakness } else { &failure });
            blockers.push((option, Claim { quote, failure }));
        }
    }
    if blockers.len() > MOST_BLOCKERS * shown.len() {
        return Err("it has more than one blocker for an option".into());
    }
    Ok(Marked {
        ranking,
        assessments: assessments.ok_or_else(unassessed)?,
        blockers,
        reason: prose(&raw.reason),
        missing_option: raw.missing_option.filter(|text| !is_nothing(text)).map(|t| prose(&t)),
    })
}

pub async fn collect_ballot<'a>(
    panel: &Panel,
    job: &Job,
    paper: &BallotPaper<'_>,
    seat: &Seat<'a>,
) -> BallotResult<'a> {
    let order = seat.order;
    let query = |member: &Member| query(job, paper, member, order);
    let (answer, failures) =
        panel.call_any(&seat.line_up, query, |text| read(text, paper, order)).await;
    let (member, marked) = answer.unzip();
    BallotResult { member: member.unwrap_or(seat.line_up[0]), order, marked, failures }
}
