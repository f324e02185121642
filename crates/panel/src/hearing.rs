//! One verifier rules on a batch of objections, without knowing who raised them.

use record::Failure;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::{Anchor, Answer, Quote, Ruling, Severity};

use crate::evidence::{self, Evidence};
use crate::reply::{self, lenient};
use crate::schema::{self, Shape};
use crate::{Member, Panel, Query, digest};

/// An objection as a verifier sees it: no author and no severity.
#[derive(Debug, Clone, Serialize)]
pub struct Charge {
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
pub struct Heard {
    pub ruling: Ruling,
    pub reason: String,
    /// Shared by the objections that were ruled on together.
    pub joint: String,
}

impl Heard {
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

pub struct Hearing<'a> {
    /// All but the objections and the schema, which are added to it.
    pub query: Query,
    pub charges: &'a [Charge],
    /// Whether evidence names its source.
    pub paths: bool,
}

fn id(charge: usize) -> String {
    format!("o{}", charge + 1)
}

impl Hearing<'_> {
    fn query(&self, open: &[usize]) -> Query {
        let mut query = self.query.clone();
        query.text += "\n\nThe objections:";
        for &charge in open {
            let json = serde_json::to_string(&self.charges[charge]).unwrap_or_default();
            query.text += &format!("\n{} {json}", id(charge));
        }
        let shape = Shape::of::<Rulings>()
            .with_paths(self.paths)
            .allow("ids", open.iter().copied().map(id))
            .allow("ruling", ["confirmed", "refuted", "unsure"])
            .allow("severity", schema::severities());
        Query { schema: Some(shape.strict()), ..query }
    }

    /// A result for each charge. `check` finds a quote, if it may back that answer to that charge.
    pub async fn hold(
        &self,
        panel: &Panel,
        verifier: &Member,
        check: impl Fn(usize, Answer, &Quote) -> Option<Anchor>,
    ) -> Vec<Result<Heard, Failure>> {
        let read = |text: &str, open: &[usize]| {
            let Rulings { rulings } = reply::parse(text, "rulings")?;
            let batch = digest([&self.query.label, &self.charges[open[0]].failure, text]);
            let hear = |charge: usize| {
                let names =
                    |given: &String| given.trim_start_matches(['o', 'O']).parse() == Ok(charge + 1);
                let about = rulings.iter().enumerate().filter(|(_, raw)| raw.ids.iter().any(names));
                let heard = about.filter_map(|(n, raw)| {
                    let answer = raw.ruling?;
                    let quotes = evidence::quotes(&raw.evidence);
                    let evidence =
                        quotes.iter().filter_map(|quote| check(charge, answer, quote)).collect();
                    let ruling = Ruling {
                        by: verifier.family.clone(),
                        answer,
                        severity: raw.severity,
                        evidence,
                    };
                    Some(Heard { ruling, reason: raw.reason.clone(), joint: format!("{batch}{n}") })
                });
                // Of two rulings on one objection the harsher holds, whichever came first.
                let harshest = heard
                    .max_by_key(|h| (h.ruling.answer, h.ruling.is_backed(), h.ruling.severity));
                Some((charge, harshest.filter(|heard| heard.ruling.is_backed())?))
            };
            Ok(open.iter().copied().filter_map(hear).collect())
        };
        panel.call_each(verifier, self.charges.len(), |open| self.query(open), read).await
    }
}
