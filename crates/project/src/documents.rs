//! Turns `FILE…|DIR|-` into the documents of one artifact.

mod folder;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use verdict::{Exclusion, Withheld};

use crate::dirs::slashed;
use crate::own_output;
use crate::text::{self, Decoded, Limit};

/// What a document from standard input is called.
pub const STDIN: &str = "stdin";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    /// With forward slashes, and relative to the current folder if it is inside it.
    pub path: String,
    /// Where it really is, unless it came through a pipe.
    pub file: Option<PathBuf>,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Text(#[from] text::Error),
    #[error(
        "{0}: this folder has no Markdown files, other than any that git ignores; name the files to review"
    )]
    NoMarkdown(String),
    #[error("with {0}, the files pass the limit of {limit} together; name fewer", limit = Limit::ARTIFACT)]
    TooLarge(String),
    #[error(
        "{0}: this is, or links to, a kind of file that holds secrets, so it is never sent; if it holds none, copy its text to a .md file"
    )]
    Secret(String),
}

/// Reads `inputs` in order, each file once. A folder stands for its Markdown files, and `-` for
/// `stdin`. A diff may hold bytes that are not UTF-8; any other document may not.
pub fn read(inputs: &[PathBuf], cwd: &Path, stdin: impl Read) -> Result<Found, Error> {
    let mut found = Found::default();
    let mut stdin = Some(stdin);
    for input in inputs {
        if input == Path::new("-") {
            if let Some(stdin) = stdin.take() {
                found.add(STDIN.into(), None, stdin)?;
            }
            continue;
        }
        let path = cwd.join(input);
        if !path.is_dir() {
            found.add_file(&path, cwd)?;
            continue;
        }
        let folder = list(input, cwd)?;
        folder.markdown.iter().try_for_each(|file| found.add_file(file, cwd))?;
        found.left_out.extend(folder.left_out);
    }
    // A file that was named too is read after all.
    let is_read = |file: &Withheld| {
        cwd.join(&file.path).canonicalize().is_ok_and(|real| found.files.contains(&real))
    };
    found.left_out.retain(|file| !is_read(file));
    Ok(found)
}

/// What a folder stands for.
#[derive(Debug)]
pub struct Listed {
    /// At least one.
    pub markdown: Vec<PathBuf>,
    pub left_out: Vec<Withheld>,
}

pub fn list(folder: &Path, cwd: &Path) -> Result<Listed, Error> {
    let path = cwd.join(folder);
    let mut contents =
        folder::contents(&path).map_err(|e| text::Error::io(shown(&path, cwd), e))?;
    // Not even by name, since each new report would then cost another review.
    contents.markdown.retain(|file| !own_output::is_report(file));
    contents.left_out.retain(|(file, _)| !own_output::is_own_file(file));
    if contents.markdown.is_empty() {
        return Err(Error::NoMarkdown(folder.display().to_string()));
    }
    let named = |(path, reason): (PathBuf, _)| Withheld { path: shown(&path, cwd), reason };
    Ok(Listed {
        markdown: contents.markdown,
        left_out: contents.left_out.into_iter().map(named).collect(),
    })
}

#[derive(Debug, Default)]
pub struct Found {
    pub documents: Vec<Document>,
    /// What else is in the folders.
    pub left_out: Vec<Withheld>,
    files: HashSet<PathBuf>,
    bytes: usize,
}

impl Found {
    fn add_file(&mut self, path: &Path, cwd: &Path) -> Result<(), Error> {
        let name = shown(path, cwd);
        // The pipe behind `<(command)` has no real path.
        let file = path.canonicalize().ok();
        if !self.files.insert(file.clone().unwrap_or_else(|| path.to_owned())) {
            return Ok(());
        }
        let reader = text::open(path, &name)?;
        self.add(name, file, reader)
    }

    fn add(&mut self, path: String, file: Option<PathBuf>, reader: impl Read) -> Result<(), Error> {
        let bytes = text::read_bytes(reader, &path, Limit::ARTIFACT)?;
        self.bytes += bytes.len();
        if self.bytes > Limit::ARTIFACT.bytes() {
            return Err(Error::TooLarge(path));
        }
        let decoded = Decoded::new(&bytes);
        let problem = decoded.problem();
        let document = verdict::Document::new(path, decoded.into_text());
        let is_store = |name: &str| Exclusion::of_path(name) == Some(Exclusion::Secret);
        if is_store(&document.path)
            || file.as_ref().is_some_and(|real| is_store(&slashed(real)))
            || Exclusion::is_private_key(document.text.lines())
        {
            return Err(Error::Secret(document.path));
        }
        if let Some(problem) = problem.filter(|_| !document.is_diff()) {
            return Err(text::Error::new(document.path, problem).into());
        }
        self.documents.push(Document { path: document.path, file, text: document.text });
        Ok(())
    }
}

fn shown(path: &Path, cwd: &Path) -> String {
    slashed(path.strip_prefix(cwd).unwrap_or(path))
}
