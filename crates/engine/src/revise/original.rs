//! The user's file as it was when it was read, and the one way to change it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use project::dirs::slashed;
use project::text::{Decoded, Limit};
use project::{Readers, Replacement};

use crate::{Error, patch};

#[derive(Debug, Clone)]
pub(super) struct Original {
    /// With links resolved, so that the link stays one.
    real: PathBuf,
    /// As it was named.
    named: PathBuf,
    bytes: Vec<u8>,
    decoded: Decoded,
}

impl Original {
    /// `text` is what the review read from it.
    pub fn read(named: PathBuf, text: &str) -> Result<Self, Error> {
        let name = named.display().to_string();
        let blame = |error| Error::input(format!("{name}: cannot be read: {error}"));
        let real = named.canonicalize().map_err(blame)?;
        let mut bytes = Vec::new();
        let file = File::open(&real).map_err(blame)?;
        file.take(Limit::ARTIFACT.bytes() as u64).read_to_end(&mut bytes).map_err(blame)?;
        let decoded = Decoded::new(&bytes);
        if decoded.clone().into_text() != text {
            return Err(Error::input(format!("{name} changed while it was read; run again")));
        }
        Ok(Self { real, named, bytes, decoded })
    }

    pub fn is_read_only(&self) -> bool {
        fs::metadata(&self.real).is_ok_and(|metadata| metadata.permissions().readonly())
    }

    /// The folder in which a patch applies, and the file's path from there.
    fn place<'a>(&'a self, cwd: &'a Path) -> (&'a Path, String) {
        // Neither `git apply` nor `patch` follows a link, or leaves its folder.
        let folder = self.real.parent().filter(|_| !self.real.starts_with(cwd)).unwrap_or(cwd);
        (folder, slashed(self.real.strip_prefix(folder).unwrap_or(&self.real)))
    }

    /// The diff to `text`. `cwd` has its links resolved.
    pub fn diff(&self, text: &str, cwd: &Path, context: usize) -> String {
        let raw = &self.decoded.raw;
        let [old, new] = [raw, &patch::restyle(raw, text)].map(|raw| self.decoded.with_mark(raw));
        patch::diff(&self.place(cwd).1, &old, &new, context)
    }

    /// What to know before applying a diff. `cwd` has its links resolved.
    pub fn caveat(&self, cwd: &Path) -> Option<String> {
        let (folder, path) = self.place(cwd);
        if self.decoded.is_utf8() {
            (folder != cwd).then(|| format!("Apply the patch in {}.", folder.display()))
        } else {
            Some(format!("{path} is UTF-16, which no patch applies to. Use --write."))
        }
    }

    fn is_unchanged(&self) -> io::Result<bool> {
        Ok(self.named.canonicalize()? == self.real && fs::read(&self.real)? == self.bytes)
    }
}

/// Replaces each file with its text in one step, unless any has changed. The error says why not.
pub(super) fn write_all(files: &[(&Original, &str)]) -> Result<(), String> {
    match replace_all(files) {
        Ok(true) => Ok(()),
        Ok(false) => Err("it was changed meanwhile. Apply the patch by hand, or run again".into()),
        Err(error) => Err(format!("{error}. Apply the patch by hand")),
    }
}

fn replace_all(files: &[(&Original, &str)]) -> io::Result<bool> {
    let mut replacements = Vec::new();
    for (Original { real, decoded, bytes, .. }, text) in files {
        let edited = decoded.encode(&patch::restyle(&decoded.raw, text));
        if edited != *bytes {
            replacements.push(Replacement::prepare(real, &edited, Readers::Usual)?);
        }
    }
    // As late as it can be, so that an editor's save is not lost.
    for (original, _) in files {
        if !original.is_unchanged()? {
            return Ok(false);
        }
    }
    replacements.into_iter().try_for_each(Replacement::commit).map(|()| true)
}
