//! What `exclude` keeps from the files that go with a question or a vote.

use project::admission::Admission;
use verdict::{Document, diff};

use super::is_excluded;
use crate::words::some_of;
use crate::{Error, Session};

/// Starts each file of a diff from git.
const FILE_START: &str = "diff --git ";

impl Session {
    /// These files without the excluded ones, which the report names. A diff loses those of its own.
    pub(crate) fn without_excluded(&self, files: Vec<Document>) -> Result<Vec<Document>, Error> {
        if self.settings.exclude.is_empty() {
            return Ok(files);
        }
        let admission = self.admission()?;
        let (mut kept, mut left_out) = (Vec::new(), Vec::new());
        for file in files {
            if file.path != project::documents::STDIN && is_excluded(&file.path, &admission, self) {
                left_out.push(file.path);
            } else if file.is_diff() {
                kept.push(cut_diff(file, &admission, &mut left_out)?);
            } else {
                kept.push(file);
            }
        }
        if let Some(files) = some_of(left_out) {
            self.notice(format!("Excluded, and not sent: {files}."));
        }
        Ok(kept)
    }
}

fn cut_diff(
    diff: Document,
    admission: &Admission,
    left_out: &mut Vec<String>,
) -> Result<Document, Error> {
    let plain = diff::without_colour(&diff.text);
    let lines: Vec<_> = plain.split_inclusive('\n').collect();
    let mut text = String::new();
    for section in lines.chunk_by(|_, next| !next.starts_with(FILE_START)).map(<[_]>::concat) {
        let files = diff::parse(&section).map(|diff| diff.files).unwrap_or_default();
        let paths = files.into_iter().map(|file| file.source.path);
        let (excluded, others): (Vec<_>, Vec<_>) = paths.partition(|path| admission.excludes(path));
        match (excluded.first(), others.is_empty()) {
            (None, _) => text += &section,
            (Some(_), true) => left_out.extend(excluded),
            (Some(path), false) => {
                return Err(Error::input(format!(
                    "{}: this diff changes {path}, which is excluded; leave that file out",
                    diff.path
                )));
            }
        }
    }
    Ok(Document::new(diff.path, text))
}
