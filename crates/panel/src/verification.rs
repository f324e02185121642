//! One verifier rules on a batch of objections, without knowing who raised them.

use record::Failure;
use record::Purpose;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::{Anchor, Answer, Quote, Ruling, Severity};

use crate::evidence::{self, Evidence};
use crate::reply::{self, lenient};
use crate::schema::{self, Shape};
use crate::{Member, Panel, Query, digest};

/// An objection as a verifier sees it: no author and no severity.
#[derive(Debug, Clone, Serialize)]
pub struct BlindObjection {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub earlier: bool,
    pub title: String,
    pub failure: String,
    pub quotes: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Rulings {
    rulings: Vec<RawRuling>,
}

#[derive(Deserialize, JsonSchema)]
struct RawRuling {
    #[serde(default, alias = "id", deserialize_with = "lenient::texts")]
    ids: Vec<String>,
    #[serde(default, deserialize_with = "lenient::quotes")]
    evidence: Vec<Evidence>,
    #[serde(default, deserialize_with = "lenient::text")]
    reason: String,
    #[serde(default, deserialize_with = "lenient::answer")]
    ruling: Option<Answer>,
    #[serde(default = "lenient::unknown_severity", deserialize_with = "lenient::severity")]
    severity: Severity,
}

/// A ruling that is backed as its answer requires.
#[derive(Debug, Clone)]
pub struct CheckedRuling {
    pub ruling: Ruling,
    pub reason: String,
    /// Shared by the objections that were ruled on together.
    pub joint: String,
}

impl CheckedRuling {
    pub fn record(&self) -> record::Ruling {
        let Ruling { by, answer, severity, evidence } = self.ruling.clone();
        record::Ruling {
            by,
            answer,
            severity,
            reason: self.reason.clone(),
            passages: evidence.iter().map(Into::into).collect(),
        }
    }
}

pub struct Verification<'a> {
    /// All but the objections and the schema, which are added to it.
    pub query: Query,
    pub blind_objections: &'a [BlindObjection],
    /// Whether evidence names its source.
    pub paths: bool,
}

fn id(objection: usize) -> String {
    format!("o{}", objection + 1)
}

impl Verification<'_> {
    fn query(&self, open: &[usize]) -> Query {
        let mut query = self.query.clone();
        query.text += "\n\nThe objections:";
        for &objection in open {
            let json = serde_json::to_string(&self.blind_objections[objection]).unwrap_or_default();
            query.text += &format!("\n{} {json}", id(objection));
        }
        let shape = Shape::of::<Rulings>()
            .with_paths(self.paths)
            .allow("ids", open.iter().copied().map(id))
            .allow("ruling", ["confirmed", "refuted", "unsure"])
            .allow("severity", schema::severities());
        Query { purpose: Purpose::Verify, schema: Some(shape.strict()), ..query }
    }

    /// A result for each charge. `check` finds a quote, if it may back that answer to that charge.
    pub async fn run(
        &self,
        panel: &Panel,
        verifier: &Member,
        check: impl Fn(usize, Answer, &Quote) -> Option<Anchor>,
    ) -> Vec<Result<CheckedRuling, Failure>> {
        let read = |text: &str, open: &[usize]| {
            let Rulings { rulings } = reply::parse(text, "rulings")?;
            let batch = digest([&self.query.label, &self.blind_objections[open[0]].failure, text]);
            let check_one = |objection: usize| {
                let names = |given: &String| {
                    given.trim_start_matches(['o', 'O']).parse() == Ok(objection + 1)
                };
                let about = rulings.iter().enumerate().filter(|(_, raw)| raw.ids.iter().any(names));
                let checked = about.filter_map(|(n, raw)| {
                    let answer = raw.ruling?;
                    let quotes = evidence::quotes(&raw.evidence);
                    let evidence =
                        quotes.iter().filter_map(|quote| check(objection, answer, quote)).collect();
                    let ruling = Ruling {
                        by: verifier.family.clone(),
                        answer,
                        severity: raw.severity,
                        evidence,
                    };
                    Some(CheckedRuling {
                        ruling,
                        reason: raw.reason.clone(),
                        joint: format!("{batch}{n}"),
                    })
                });
                // Of two rulings on one objection the harsher holds, whichever came first.
                let harshest = checked
                    .max_by_key(|h| (h.ruling.answer, h.ruling.is_backed(), h.ruling.severity));
                Some((objection, harshest.filter(|checked| checked.ruling.is_backed())?))
            };
            Ok(open.iter().copied().filter_map(check_one).collect())
        };
        panel.call_each(verifier, self.blind_objections.len(), |open| self.query(open), read).await
    }
}
