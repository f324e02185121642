//! Tells whether the lines around a quote have changed, without keeping them.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Line;

/// The hash of the whole lines that a quote stands on. Their indentation and the number of a list
/// item do not count, since moving a line changes those.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct LinesHash(String);

fn without_item_number(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(". ").or(rest.strip_prefix(") ")).unwrap_or(line)
}

impl LinesHash {
    pub(super) fn of<'a>(lines: impl Iterator<Item = Line<'a>>) -> Self {
        let mut hash = Sha256::new();
        for line in lines {
            hash.update(without_item_number(line.text.trim()));
            hash.update("\n");
        }
        Self(hash.finalize().iter().take(12).map(|byte| format!("{byte:02x}")).collect())
    }
}
