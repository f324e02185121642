//! The quotes in a reply, and their check against what the model could see.

use schemars::JsonSchema;
use serde::Deserialize;
use verdict::{Anchor, Index, Quote, Role, Source};

use crate::Repository;
use crate::reply::lenient;

/// Prompts ask for three at most. More would only cost searching.
const MOST_QUOTES: usize = 8;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Evidence {
    #[serde(default, deserialize_with = "lenient::optional_text")]
    path: Option<String>,
    #[serde(default, deserialize_with = "lenient::line")]
    #[schemars(with = "u32")]
    line: Option<u32>,
    #[serde(default, deserialize_with = "lenient::text")]
    quote: String,
}

pub fn quotes(evidence: &[Evidence]) -> Vec<Quote> {
    let quote = |e: &Evidence| Quote { text: e.quote.clone(), path: e.path.clone(), line: e.line };
    evidence.iter().filter(|e| !e.quote.is_empty()).take(MOST_QUOTES).map(quote).collect()
}

/// Looks for a quote in what a call showed, and in the repository's file that it names.
pub fn find(quote: &Quote, shown: &Index, repository: Option<&Repository>) -> Option<Anchor> {
    let in_prompt = shown.find(quote);
    let in_named_file =
        in_prompt.as_ref().is_some_and(|anchor| quote.path.as_deref() == Some(anchor.path()));
    let in_repository = || {
        let (path, text) = repository?.file(quote.path.as_deref()?)?;
        Index::new(vec![Source::document(path, Role::Repository, &text)]).find(quote)
    };
    if in_named_file { in_prompt } else { in_repository().or(in_prompt) }
}
