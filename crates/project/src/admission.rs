//! The gate for all text that goes to a model, a record or a sink: it withholds files, and masks
//! secret values in the rest.

pub mod untracked;
mod variables;

use std::borrow::Cow;
use std::ops::Range;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use verdict::diff::without_colour;
use verdict::mask::{self, Masker};
use verdict::{Exclusion, FileName};

use crate::text;

#[derive(Debug, thiserror::Error)]
#[error("exclude: {0}; write it as a line of .gitignore, such as `vendor/` or `*.snap`")]
pub struct BadGlob(#[from] ignore::Error);

/// The default knows secrets by their form alone, and excludes nothing.
#[derive(Clone, Default)]
pub struct Admission {
    masker: Masker,
    excluded: Option<Gitignore>,
}

impl Admission {
    /// It also masks `keys`, and the values of those `variables` whose names say they are secret.
    pub fn new<'a>(
        variables: impl IntoIterator<Item = (&'a str, &'a str)>,
        keys: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self { masker: Masker::new(variables::secrets(variables, keys)), excluded: None }
    }

    /// As [`Self::new`], with this process's variables.
    pub fn of_this_process<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        let variables: Vec<(String, String)> = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .collect();
        let keys: Vec<&str> = keys.into_iter().collect();
        Self::new(variables.iter().map(|(name, value)| (&**name, &**value)), keys)
    }

    /// Also withholds the files that these lines of a `.gitignore` would match.
    pub fn excluding(self, globs: &[String]) -> Result<Self, BadGlob> {
        if globs.is_empty() {
            return Ok(self);
        }
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for glob in globs {
            builder.add_line(None, glob.strip_prefix("./").unwrap_or(glob))?;
        }
        Ok(Self { excluded: Some(builder.build()?), ..self })
    }

    /// Why the file at this path, from the repository's root, is never shown.
    pub fn withholds(&self, path: &str) -> Option<Exclusion> {
        Exclusion::of_path(path).or_else(|| self.excludes(path).then_some(Exclusion::Excluded))
    }

    /// Whether the user's globs match this path or one of its folders.
    pub fn excludes(&self, path: &str) -> bool {
        let Some(globs) = &self.excluded else { return false };
        let path = std::path::Path::new(path.trim_start_matches('/'));
        !path.has_root() && globs.matched_path_or_any_parents(path, false).is_ignore()
    }

    /// The whole text of a file, with the same lines and a mask for each secret value.
    /// [`mask::count`] counts them. For a text that is no file, `path` may be empty.
    pub fn mask(&self, path: &str, text: &str) -> String {
        // A colour may stand between a name and its value.
        let plain: Cow<str> =
            if text.contains('\x1b') { without_colour(text).into() } else { text.into() };
        match &self.secrets(path, &plain)[..] {
            [] => text.into(),
            secrets => mask::apply(&plain, secrets),
        }
    }

    /// Where [`Self::mask`] puts masks in a text without colours.
    pub fn secrets(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        self.masker.find(path, text)
    }

    /// A file's masked text, or why it is withheld.
    pub fn file(&self, path: &str, bytes: &[u8]) -> Result<String, Exclusion> {
        if let Some(exclusion) = self.withholds(path) {
            return Err(exclusion);
        }
        match text::Decoded::new(bytes) {
            decoded if !decoded.is_binary() => Ok(self.mask(path, &decoded.into_text())),
            _ if FileName::new(path).is_written() => Err(Exclusion::Unreadable),
            _ => Err(Exclusion::Binary),
        }
    }
}
