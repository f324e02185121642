//! Turns `FILE…|DIR|-` into the documents of one artifact.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use verdict::Exclusion;
use walkdir::{DirEntry, WalkDir};

use crate::dirs::slashed;
use crate::text::{self, Limit};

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
    #[error("{0}: this folder has no Markdown files; name the files to review")]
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
pub fn read(inputs: &[PathBuf], cwd: &Path, stdin: impl Read) -> Result<Vec<Document>, Error> {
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
        let files = markdown_files(&path, cwd)?;
        if files.is_empty() {
            return Err(Error::NoMarkdown(input.display().to_string()));
        }
        files.iter().try_for_each(|file| found.add_file(file, cwd))?;
    }
    Ok(found.documents)
}

#[derive(Default)]
struct Found {
    documents: Vec<Document>,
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
        let text = text::decode(&bytes, &path).or_else(|error| {
            Some(text::decode_lossy(&bytes)).filter(|text| is_diff(text)).ok_or(error)
        })?;
        let is_named = |name: &str| Exclusion::of_path(name) == Some(Exclusion::Secret);
        let opens_key = text.trim_start().lines().next().is_some_and(Exclusion::opens_private_key);
        if is_named(&path)
            || file.as_ref().is_some_and(|real| is_named(&slashed(real)))
            || opens_key
        {
            return Err(Error::Secret(path));
        }
        self.documents.push(Document { path, file, text });
        Ok(())
    }
}

fn is_diff(text: &str) -> bool {
    let starts = ["diff ", "--- ", "From ", "commit ", "Index: ", "Only in "];
    starts.iter().any(|start| text.starts_with(start)) && text.contains("\n@@")
}

fn shown(path: &Path, cwd: &Path) -> String {
    slashed(path.strip_prefix(cwd).unwrap_or(path))
}

fn markdown_files(folder: &Path, cwd: &Path) -> Result<Vec<PathBuf>, text::Error> {
    let real = folder.canonicalize().map_err(|error| text::Error::io(shown(folder, cwd), error))?;
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|error| {
            text::Error::io(shown(error.path().unwrap_or(folder), cwd), error.into())
        })?;
        let stays_inside = || {
            let target = entry.path().canonicalize();
            target.is_ok_and(|target| target.starts_with(&real) && target.is_file())
        };
        if is_markdown(entry.path()) && stays_inside() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if entry.file_type().is_dir() {
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
    } else {
        // macOS keeps a file's attributes in a binary `._` twin on foreign disks.
        !name.starts_with("._")
    }
}

fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
