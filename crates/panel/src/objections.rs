//! A reviewer's reply: its shape, what makes it valid, and the check of its quotes.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde::de::IgnoredAny;
use verdict::objection::Raised;
use verdict::{Index, Severity};

use crate::Repository;
use crate::evidence::{self, Evidence};
use crate::prompt::shortened;
use crate::reply::{self, lenient};
use crate::schema::{self, Shape};

/// A longer list is a model that is stuck in a loop.
const MOST_OBJECTIONS: usize = 200;
/// In characters, and far past what is asked for. A verifier is paid to read all of it.
const LONGEST_TITLE: usize = 400;
const LONGEST_PROSE: usize = 4000;

#[derive(Deserialize, JsonSchema)]
pub struct RawReview {
    #[serde(default, deserialize_with = "lenient::text")]
    steelman: String,
    objections: Vec<RawObjection>,
    #[serde(flatten)]
    #[schemars(skip)]
    other_fields: BTreeMap<String, Option<IgnoredAny>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RawObjection {
    #[serde(default, deserialize_with = "lenient::quotes")]
    evidence: Vec<Evidence>,
    #[serde(default, deserialize_with = "lenient::text")]
    failure: String,
    #[serde(default, deserialize_with = "lenient::text")]
    title: String,
    #[serde(default, deserialize_with = "lenient::word")]
    tag: String,
    #[serde(default = "lenient::unknown_severity", deserialize_with = "lenient::severity")]
    severity: Severity,
    #[serde(default, deserialize_with = "lenient::text")]
    fix: String,
}

pub fn parse(text: &str) -> Result<Vec<RawObjection>, String> {
    parse_beside(text, &[])
}

/// For a reply that may have these other fields too.
pub fn parse_beside(text: &str, fields: &[&str]) -> Result<Vec<RawObjection>, String> {
    let RawReview { steelman, objections, mut other_fields } = reply::parse(text, "objections")?;
    other_fields.retain(|name, _| !fields.contains(&&**name));
    // Beside an error, findings under another name or a refusal in prose, `[]` is not clean.
    let amid_prose = !text.trim_start().starts_with(['{', '`']) && steelman.is_empty();
    if objections.is_empty() && (amid_prose || other_fields.values().any(Option::is_some)) {
        return Err(
            "its empty list comes with other text, so it is not clearly a clean review".into()
        );
    }
    if objections.iter().any(|raw| raw.title.is_empty() && raw.failure.is_empty()) {
        return Err("an objection has no title and no failure".into());
    }
    if objections.len() > MOST_OBJECTIONS {
        return Err(format!("it has more than {MOST_OBJECTIONS} objections"));
    }
    Ok(objections)
}

/// With `paths`, evidence names its source.
pub fn schema(paths: bool, tags: impl IntoIterator<Item = impl AsRef<str>>) -> Schema {
    narrow(Shape::of::<RawReview>().with_paths(paths), tags).strict()
}

/// Limits a shape that has `objections` to these tags.
pub fn narrow(shape: Shape, tags: impl IntoIterator<Item = impl AsRef<str>>) -> Shape {
    shape.allow("tag", tags).allow("severity", schema::severities())
}

impl RawObjection {
    /// With its quotes looked for in what the call showed.
    pub fn checked(
        self,
        shown: &Index,
        repository: Option<&Repository>,
        tags: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Raised {
        let (mut anchors, mut false_quotes) = (Vec::new(), Vec::new());
        for quote in evidence::quotes(&self.evidence) {
            match evidence::find(&quote, shown, repository) {
                Some(anchor) => anchors.push(anchor),
                None => false_quotes.push(shortened(&quote.text, LONGEST_TITLE)),
            }
        }
        // A finding is shown at its first anchor, which should be in what is reviewed.
        anchors.sort_by_key(verdict::Anchor::role);
        let tag = tags
            .into_iter()
            .find(|tag| tag.as_ref().to_lowercase().replace([' ', '-'], "_") == self.tag);
        Raised {
            title: shortened(
                if self.title.is_empty() { &self.failure } else { &self.title },
                LONGEST_TITLE,
            ),
            failure: shortened(&self.failure, LONGEST_PROSE),
            fix: shortened(&self.fix, LONGEST_PROSE),
            tag: tag.as_ref().map_or("other", AsRef::as_ref).into(),
            severity: self.severity,
            anchors,
            false_quotes,
        }
    }
}
