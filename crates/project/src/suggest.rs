//! What the user probably meant by a name that we do not know.

use std::fmt;

/// Longer lists are cut short in a message.
const MOST_LISTED: usize = 24;

/// The end of an "unknown name" message: the nearest known name, if any is near, and the rest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suggestion {
    nearest: Option<String>,
    known: Vec<String>,
}

impl Suggestion {
    pub fn new(found: &str, known: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let known: Vec<String> = known.into_iter().map(Into::into).collect();
        // No known name is long, and the distance costs the product of both lengths.
        let found = found.chars().take(80).collect::<String>().to_lowercase();
        let nearest = known
            .iter()
            .map(|name| (closeness(&found, &name.to_lowercase()), name))
            .filter(|(closeness, _)| *closeness >= 0.6)
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map(|(_, name)| name.clone());
        Self { nearest, known }
    }

    pub fn nearest(&self) -> Option<&str> {
        self.nearest.as_deref()
    }
}

/// From 0 to 1. A part of a name, as `security` is of `security-auditor`, counts as near.
fn closeness(found: &str, name: &str) -> f64 {
    let typed = strsim::normalized_damerau_levenshtein(found, name);
    let part = found.len().min(name.len()) >= 3 && (name.contains(found) || found.contains(name));
    if part { 0.6 + 0.4 * typed } else { typed }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(nearest) = &self.nearest {
            write!(f, "did you mean `{nearest}`? ")?;
        }
        let (listed, rest) = self.known.split_at(self.known.len().min(MOST_LISTED));
        let known = if self.nearest.is_some() { "Known" } else { "known" };
        write!(f, "{known}: {}", listed.join(", "))?;
        if !rest.is_empty() {
            write!(f, " and {} more", rest.len())?;
        }
        Ok(())
    }
}
