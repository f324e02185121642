//! A document as the editor sees it, and the way back to its secret values.

use project::admission::Admission;
use verdict::Document;
use verdict::mask::{self, MASK};

pub(super) struct MaskedDocument<'a> {
    pub text: String,
    /// What each mask in `text` stands for. One that the author typed stands for itself.
    values: Vec<&'a str>,
}

impl<'a> MaskedDocument<'a> {
    pub fn new(document: &'a Document, admission: &Admission) -> Self {
        let Document { path, text } = document;
        let secrets = admission.secrets(path, text);
        let (mut values, mut copied) = (Vec::new(), 0);
        for secret in &secrets {
            values.extend(text[copied..secret.start].matches(MASK).chain([&text[secret.clone()]]));
            copied = secret.end;
        }
        values.extend(text[copied..].matches(MASK));
        Self { text: mask::apply(text, &secrets), values }
    }

    /// An edited copy with its values back. No edit may add, drop or reorder a mask, so this is
    /// None only if two edits together spelled a new one.
    pub fn restore(&self, edited: &str) -> Option<String> {
        let pieces: Vec<_> = edited.split(MASK).collect();
        let values = self.values.iter().chain(&[""]);
        (pieces.len() == self.values.len() + 1).then(|| {
            pieces.iter().zip(values).flat_map(|(piece, value)| [*piece, *value]).collect()
        })
    }

    /// Whether a text holds any of the secret values.
    pub fn is_shown_by(&self, text: &str) -> bool {
        self.values.iter().any(|value| *value != MASK && text.contains(value))
    }
}
