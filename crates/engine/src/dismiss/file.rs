//! The file of dismissals, which is edited so that the user's comments stay.

use std::path::Path;

use project::dirs::slashed;
use project::{EditLock, ProjectFiles, Readers, Replacement, yaml};
use verdict::dismissal::Dismissal;

use crate::{Error, Session};

pub const FILE: &str = ".challenge-plans/dismissed.yaml";
const HEADER: &str = "# Findings that were dismissed with `challenge-plans dismiss`. Commit this file.\n\
                      # An entry lapses when a line that it quotes changes.\n";

/// A document's path from the project's root, or as it was given if there is no such file here.
pub(crate) fn from_root(session: &Session, path: &str) -> String {
    let real = |path: &Path| path.canonicalize().ok();
    let inside = real(&session.cwd.join(path)).zip(real(session.files.root()));
    inside
        .and_then(|(file, root)| Some(slashed(file.strip_prefix(root).ok()?)))
        .unwrap_or(path.into())
}

pub fn parse(text: &str) -> Result<Vec<Dismissal>, Error> {
    yaml::parse(text, FILE).map(Option::unwrap_or_default).map_err(Error::input)
}

fn read(session: &Session) -> Result<Option<String>, Error> {
    ProjectFiles::working(session.files.root()).read(FILE).map_err(Error::input)
}

/// Those in the working tree.
pub fn load(session: &Session) -> Result<Vec<Dismissal>, Error> {
    parse(&read(session)?.unwrap_or_default())
}

fn to_yaml(dismissals: &[Dismissal]) -> Result<String, Error> {
    if dismissals.is_empty() {
        Ok(String::new())
    } else {
        serde_saphyr::to_string(&dismissals).map_err(Error::input)
    }
}

/// Writes `edited`, which keeps the user's comments, unless it would not read back as `wanted`.
fn write(session: &Session, edited: String, wanted: &[Dismissal]) -> Result<(), Error> {
    let text = if parse(&edited).is_ok_and(|read| read == wanted) {
        edited
    } else {
        format!("{HEADER}{}", to_yaml(wanted)?)
    };
    let path = session.files.root().join(FILE);
    Replacement::prepare(&path, text.as_bytes(), Readers::Usual)
        .and_then(Replacement::commit)
        .map_err(|error| Error::system(format!("{} cannot be written: {error}", path.display())))
}

/// The file, locked against other processes until this is dropped.
pub(super) struct Edit<'a> {
    session: &'a Session,
    text: String,
    pub dismissals: Vec<Dismissal>,
    _lock: EditLock,
}

impl<'a> Edit<'a> {
    pub fn begin(session: &'a Session) -> Result<Self, Error> {
        let path = session.files.root().join(FILE);
        let lock = EditLock::acquire(&path).map_err(|error| {
            Error::system(format!("{} cannot be locked: {error}", path.display()))
        })?;
        let text = read(session)?.unwrap_or(HEADER.into());
        Ok(Self { session, dismissals: parse(&text)?, text, _lock: lock })
    }

    pub fn append(self, added: &[Dismissal]) -> Result<(), Error> {
        let edited = format!("{}\n{}", self.text.trim_end(), to_yaml(added)?);
        write(self.session, edited, &[&self.dismissals, added].concat())
    }

    /// Returns the entries that it removed.
    pub fn remove(self, keys: &[String]) -> Result<Vec<Dismissal>, Error> {
        let is_named = |dismissal: &Dismissal| keys.contains(&dismissal.key);
        let (removed, kept): (Vec<_>, Vec<_>) = self.dismissals.into_iter().partition(is_named);
        let lines: Vec<_> = self.text.split_inclusive('\n').collect();
        let entries =
            lines.chunk_by(|_, next| !next.starts_with(['-', '#'])).map(|entry| entry.concat());
        let edited =
            entries.filter(|entry| !parse(entry).is_ok_and(|read| read.iter().any(is_named)));
        write(self.session, edited.collect(), &kept)?;
        Ok(removed)
    }
}
