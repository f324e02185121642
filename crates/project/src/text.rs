//! Reads text as people really save it, under a size limit.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The most that one input may hold, in whole megabytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit(usize);

impl Limit {
    pub const ARTIFACT: Self = Self(10);
    /// For a change from git, with the lock files and the like that are never sent.
    pub const CHANGE: Self = Self(40);
    /// For YAML, JSON and the like.
    pub const DATA: Self = Self(1);
    /// For all the files that reviewers may read.
    pub const REPOSITORY: Self = Self(250);

    pub const fn bytes(self) -> usize {
        self.0 * 1024 * 1024
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} MB", self.0)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct Error {
    /// The input, as the user knows it.
    pub name: String,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("no such file; check the path")]
    Missing,
    #[error("this is a folder; name a file in it")]
    Folder,
    #[error("larger than the limit of {0}; shorten or split it")]
    TooLarge(Limit),
    #[error("line {line} is not UTF-8; save the file as UTF-8")]
    NotUtf8 { line: usize },
    #[error(
        "line {line} has a NUL byte, so this is a binary file or UTF-16 without a byte order \
         mark; save it as UTF-8 text"
    )]
    Nul { line: usize },
    #[error("this is a PDF; convert it to text first, as with `pdftotext -layout FILE.pdf`")]
    Pdf,
    #[error(
        "this is a Word document or another office or zip file; save it as text, or convert it \
         with `pandoc FILE.docx -o FILE.md`"
    )]
    Office,
    #[error("this link leads out of the project or to a private file; put a copy in its place")]
    Link,
    #[error("cannot be read: {0}")]
    Io(io::Error),
}

impl Error {
    pub(crate) fn new(name: impl Into<String>, problem: Problem) -> Self {
        Self { name: name.into(), problem }
    }

    pub(crate) fn io(name: impl Into<String>, error: io::Error) -> Self {
        let problem = match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Problem::Missing,
            _ => Problem::Io(error),
        };
        Self::new(name, problem)
    }
}

/// Reads a UTF-8 or UTF-16 file. The text has no byte order mark, and its lines end in LF.
pub fn read_file(path: &Path, limit: Limit) -> Result<String, Error> {
    let name = path.display().to_string();
    read(open(path, &name)?, &name, limit)
}

/// As [`read_file`], for a file that need not exist.
pub fn read_optional(path: &Path, limit: Limit) -> Result<Option<String>, Error> {
    match read_file(path, limit) {
        Err(Error { problem: Problem::Missing, .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// As [`read_file`], from any reader. Errors call it `name`.
pub fn read(reader: impl Read, name: &str, limit: Limit) -> Result<String, Error> {
    decode(&read_bytes(reader, name, limit)?, name)
}

/// As [`read_file`], from bytes.
pub fn decode(bytes: &[u8], name: &str) -> Result<String, Error> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    let line_of = |c: char| text.find(c).map(|at| text[..at].matches('\n').count() + 1);
    let problem = if bytes.starts_with(b"%PDF-") {
        Problem::Pdf
    } else if [&b"PK\x03\x04"[..], b"\xD0\xCF\x11\xE0", b"{\\rtf"]
        .iter()
        .any(|m| bytes.starts_with(m))
    {
        Problem::Office
    } else if let Some(line) = line_of('\0') {
        Problem::Nul { line }
    } else if damaged {
        Problem::NotUtf8 { line: line_of(char::REPLACEMENT_CHARACTER).unwrap_or(1) }
    } else {
        return Ok(with_line_feeds(&text));
    };
    Err(Error::new(name, problem))
}

/// For diffs, which hold each file in its own encoding: what is not text becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> String {
    with_line_feeds(&encoding_rs::UTF_8.decode(bytes).0).replace('\0', "\u{FFFD}")
}

/// A lone CR ends a line only in a text with no LF. Elsewhere git and editors count it as content.
fn with_line_feeds(text: &str) -> String {
    text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n")
}

pub(crate) fn open(path: &Path, name: &str) -> Result<File, Error> {
    if path.is_dir() {
        return Err(Error::new(name, Problem::Folder));
    }
    File::open(path).map_err(|error| Error::io(name, error))
}

pub(crate) fn read_bytes(reader: impl Read, name: &str, limit: Limit) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut reader = reader.take(limit.bytes() as u64 + 1);
    reader.read_to_end(&mut bytes).map_err(|error| Error::io(name, error))?;
    if bytes.len() > limit.bytes() {
        return Err(Error::new(name, Problem::TooLarge(limit)));
    }
    Ok(bytes)
}
