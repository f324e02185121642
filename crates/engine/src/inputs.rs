//! Reads the files, folders and stdin that the user names.

use std::io::Read;
use std::path::{Path, PathBuf};

use project::documents;
use verdict::{Document, Exclusion, Withheld};

use crate::Error;

/// The documents, and the files that their folders leave out.
pub(crate) fn read_documents(
    inputs: &[PathBuf],
    cwd: &Path,
    stdin: impl Read,
) -> Result<(Vec<Document>, Vec<Withheld>), Error> {
    let found = documents::read(inputs, cwd, stdin).map_err(Error::input)?;
    let documents = found.documents.into_iter().map(|file| Document::new(file.path, file.text));
    Ok((documents.collect(), found.left_out))
}

/// Reads files that go beside the artifact, such as an earlier document.
pub fn read_beside(inputs: &[PathBuf], cwd: &Path) -> Result<Vec<Document>, Error> {
    Ok(read_files(inputs, cwd)?.0)
}

pub(crate) fn read_files(
    inputs: &[PathBuf],
    cwd: &Path,
) -> Result<(Vec<Document>, Vec<Withheld>), Error> {
    if inputs.iter().any(|input| input == Path::new("-")) {
        return Err(Error::input(
            "only the artifact can come from stdin; save the other text to a file",
        ));
    }
    let (documents, left_out) = read_documents(inputs, cwd, std::io::empty())?;
    refuse_secret_changes(&documents)?;
    Ok((documents, left_out))
}

/// Reads texts that are sent whole.
pub fn read_background(
    inputs: &[PathBuf],
    cwd: &Path,
    stdin: impl Read,
) -> Result<Vec<Document>, Error> {
    let (documents, _) = read_documents(inputs, cwd, stdin)?;
    refuse_secret_changes(&documents)?;
    Ok(documents)
}

/// Background is sent whole, so it cannot be a diff of which a file would be withheld as secret.
pub(crate) fn refuse_secret_changes(documents: &[Document]) -> Result<(), Error> {
    for document in documents.iter().filter(|document| document.is_diff()) {
        let files = verdict::diff::parse(&document.text).map(|diff| diff.files).unwrap_or_default();
        if let Some(secret) = files.iter().find(|file| file.exclusion == Some(Exclusion::Secret)) {
            let (diff, path) = (&document.path, &secret.source.path);
            return Err(Error::input(format!(
                "{diff}: this diff changes {path}, which may hold secrets and is never sent; leave that file out"
            )));
        }
    }
    Ok(())
}

pub(crate) fn has_folder(inputs: &[impl AsRef<Path>], cwd: &Path) -> bool {
    inputs.iter().any(|input| cwd.join(input).is_dir())
}
