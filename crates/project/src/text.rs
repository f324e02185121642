//! Reads text as people really save it, under a size limit.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The most that one input may hold, in whole megabytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit(usize);

impl Limit {
    pub const ARTIFACT: Self = Self(10);
    /// For a change from git, with the lock files and the like that are never sent.
    pub const CHANGE: Self = Self(40);
    /// For YAML, JSON and the like.
    pub const DATA: Self = Self(1);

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
    Decoded::new(bytes).into_clean_text(name)
}

/// As [`read_file`], for a text that arrived decoded, such as a string in JSON.
pub fn from_string(text: &str, name: &str, limit: Limit) -> Result<String, Error> {
    if text.len() > limit.bytes() {
        return Err(Error::new(name, Problem::TooLarge(limit)));
    }
    Ok(with_line_feeds(text))
}

/// For diffs, which hold each file in its own encoding: what is not text becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> String {
    Decoded::new(bytes).into_text()
}

/// Bytes as text, with what it takes to save that text as they were saved.
#[derive(Debug, Clone)]
pub struct Decoded {
    /// With its own line ends, and without the byte order mark.
    pub raw: String,
    pub encoding: &'static Encoding,
    has_mark: bool,
    is_damaged: bool,
}

impl Decoded {
    /// UTF-8, unless a byte order mark says otherwise.
    pub fn new(bytes: &[u8]) -> Self {
        let (raw, encoding, is_damaged) = UTF_8.decode(bytes);
        let has_mark = Encoding::for_bom(bytes).is_some();
        Self { raw: raw.into_owned(), encoding, has_mark, is_damaged }
    }

    /// Git, too, calls a file binary for a NUL.
    pub fn is_binary(&self) -> bool {
        self.raw.contains('\0')
    }

    pub fn is_utf8(&self) -> bool {
        self.encoding == UTF_8
    }

    /// What keeps it from being a document.
    pub fn problem(&self) -> Option<Problem> {
        let line_of = |c| self.raw.find(c).map(|at| self.raw[..at].matches('\n').count() + 1);
        let damage = || line_of(char::REPLACEMENT_CHARACTER).filter(|_| self.is_damaged);
        // A PDF or RTF file can be valid UTF-8, and would be reviewed as its markup.
        if self.raw.starts_with("%PDF-") {
            return Some(Problem::Pdf);
        } else if self.raw.starts_with("{\\rtf") || self.raw.starts_with("PK\x03\x04") {
            return Some(Problem::Office);
        }
        let nul = line_of('\0').map(|line| Problem::Nul { line });
        nul.or_else(|| damage().map(|line| Problem::NotUtf8 { line }))
    }

    /// With LF for each line's end, and U+FFFD for what is not text.
    pub fn into_text(self) -> String {
        match self.raw {
            raw if raw.contains(['\r', '\0']) => with_line_feeds(&raw).replace('\0', "\u{FFFD}"),
            raw => raw,
        }
    }

    /// As [`Self::into_text`], if all of it is text. The error calls it `name`.
    pub fn into_clean_text(self, name: &str) -> Result<String, Error> {
        match self.problem() {
            Some(problem) => Err(Error::new(name, problem)),
            None => Ok(self.into_text()),
        }
    }

    /// `raw` after the byte order mark that these bytes had, if any.
    pub fn with_mark(&self, raw: &str) -> String {
        if self.has_mark { format!("\u{FEFF}{raw}") } else { raw.into() }
    }

    /// Other text in the same encoding. `encoding_rs` does not write UTF-16.
    pub fn encode(&self, raw: &str) -> Vec<u8> {
        let text = self.with_mark(raw);
        match self.encoding {
            same if same == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            same if same == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }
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
