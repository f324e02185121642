//! The files that models may read: the regular files of one tree, through admission.
//!
//! A path that a model gives only ever selects from git's list of those files. Nothing is copied,
//! and no file is opened before it is asked for. All methods but `open` block.

mod contents;
mod list;
mod read;
mod relevance;
mod search;

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use record::{Key, Lookup, Served};
use verdict::Exclusion;

pub use relevance::Mention;

use crate::admission::Admission;
use crate::git::{self, Entry};
use contents::{Contents, LARGEST_FILE};

/// Texts that were read are kept up to this, so that a quote is checked against what was shown.
const MOST_KEPT_BYTES: usize = 16 << 20;
const MOST_SUGGESTIONS: usize = 5;

/// Why a request shows nothing, in words for the model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
enum Refusal {
    #[error("the tree has no such file or folder{}", suggestions(.0))]
    NotFound(Vec<String>),
    #[error("it is a folder; use list")]
    Folder,
    #[error("it is withheld ({})", .0.describe())]
    Withheld(Exclusion),
    #[error("it is the text that you were given")]
    Given,
    #[error("it is too large, at over {LARGEST_FILE}")]
    TooLarge,
    #[error("it is deleted, a link, or cannot be read")]
    Unreadable,
    #[error("the file has {0} lines, and none of those")]
    NoSuchLines(usize),
    #[error("the pattern cannot be used: {0}")]
    Pattern(String),
    #[error("the search took too long; narrow it with `path`, or simplify the pattern")]
    TooSlow,
}

fn suggestions(paths: &[String]) -> String {
    if paths.is_empty() { String::new() } else { format!("; it has {}", paths.join(", ")) }
}

/// What a request shows.
struct Found {
    text: String,
    /// The files of which it shows lines.
    paths: Vec<String>,
    /// What must stay the same for a reply to hold, if not all of the text.
    essence: Option<String>,
}

#[derive(Default)]
struct Kept {
    texts: HashMap<Box<str>, Arc<str>>,
    bytes: usize,
}

pub struct TreeReader {
    /// The absolute path of the root, with slashes and a closing one.
    root: String,
    /// In order of path.
    entries: Vec<Entry>,
    contents: Contents,
    admission: Admission,
    /// Files whose text is in the prompt.
    given: Vec<String>,
    kept: Mutex<Kept>,
}

impl TreeReader {
    pub async fn open(
        repository: git::Repository,
        tree: &git::Tree,
        admission: Admission,
    ) -> Result<Self, git::Error> {
        let mut entries = repository.entries(tree).await?;
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        Ok(Self {
            root: format!("{}/", crate::dirs::slashed(repository.root()).trim_end_matches('/')),
            entries,
            contents: Contents::new(repository, tree),
            admission,
            given: Vec::new(),
            kept: Mutex::default(),
        })
    }

    /// Leaves out the documents under review. The copy on disk may be older than the text in the
    /// prompt, and each edit to it would change the results of searches.
    pub fn without(self, given: Vec<String>) -> Self {
        Self { given, ..self }
    }

    /// A text of at most `most_bytes` for the model, and its entry in the log.
    pub fn look(&self, lookup: &Lookup, most_bytes: usize) -> (String, Served) {
        let found = match lookup {
            Lookup::Read { path, from, to } => self.read(path, *from, *to, most_bytes),
            Lookup::Search { pattern, path } => {
                self.search(pattern, path.as_deref().unwrap_or_default(), most_bytes)
            }
            Lookup::List { path } => self.list(path, most_bytes),
        };
        let refused = found.is_err();
        let Found { text, paths, essence } = found.unwrap_or_else(|refusal| Found {
            text: format!("Refused: {}.\n", shown(&refusal.to_string(), most_bytes / 2)),
            paths: Vec::new(),
            essence: None,
        });
        let digest = Key::of(essence.as_ref().unwrap_or(&text));
        let served = Served {
            lookup: lookup.clone(),
            most_bytes,
            bytes: text.len(),
            digest,
            paths,
            refused,
        };
        (text, served)
    }

    /// A file's path from the root, and its whole text as a model would be shown it.
    pub fn file(&self, path: &str) -> Option<(String, Arc<str>)> {
        let entry = self.entry(path).ok()?;
        Some((entry.path.to_string(), self.text(entry).ok()?))
    }

    /// A path as git lists it. The root is empty.
    fn normal(&self, path: &str) -> String {
        let path = path.trim().replace('\\', "/") + "/";
        let parts = path.strip_prefix(&self.root).unwrap_or(&path).split('/');
        parts.filter(|part| !["", "."].contains(part)).collect::<Vec<_>>().join("/")
    }

    fn exact(&self, path: &str) -> Option<&Entry> {
        let at = self.entries.binary_search_by(|entry| (*entry.path).cmp(path)).ok()?;
        Some(&self.entries[at])
    }

    /// The files in a folder, at any depth. `folder` is normal.
    fn under(&self, folder: &str) -> &[Entry] {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let rest = &self.entries[self.entries.partition_point(|entry| *entry.path < *prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&prefix))]
    }

    fn entry(&self, path: &str) -> Result<&Entry, Refusal> {
        let normal = self.normal(path);
        match self.exact(path).or_else(|| self.exact(&normal)) {
            Some(entry) => Ok(entry),
            None if self.under(&normal).is_empty() => Err(self.not_found(&normal)),
            None => Err(Refusal::Folder),
        }
    }

    /// The file at this path, or those under it, or those that it matches as a glob.
    fn scope(&self, path: &str) -> Result<Vec<&Entry>, Refusal> {
        let normal = self.normal(path);
        let mut entries: Vec<_> =
            self.exact(&normal).into_iter().chain(self.under(&normal)).collect();
        if entries.is_empty()
            && let Ok(glob) = globset::Glob::new(&normal)
        {
            let glob = glob.compile_matcher();
            entries.extend(self.entries.iter().filter(|entry| glob.is_match(&*entry.path)));
        }
        if entries.is_empty() { Err(self.not_found(&normal)) } else { Ok(entries) }
    }

    fn not_found(&self, path: &str) -> Refusal {
        let name = path.rsplit('/').next().unwrap_or_default();
        let paths = self.entries.iter().map(|entry| &*entry.path);
        let namesakes = paths.filter(|path| {
            path.rsplit('/').next().is_some_and(|other| other.eq_ignore_ascii_case(name))
        });
        Refusal::NotFound(namesakes.take(MOST_SUGGESTIONS).map(String::from).collect())
    }

    /// What can be told from the path alone.
    fn admit(&self, entry: &Entry) -> Result<(), Refusal> {
        if self.given.iter().any(|given| **given == *entry.path) {
            return Err(Refusal::Given);
        }
        self.admission.withholds(&entry.path).map_or(Ok(()), |why| Err(Refusal::Withheld(why)))
    }

    fn text(&self, entry: &Entry) -> Result<Arc<str>, Refusal> {
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(text) = kept().texts.get(&entry.path) {
            return Ok(text.clone());
        }
        self.admit(entry)?;
        let mut text = Err(Refusal::Unreadable);
        self.contents.each(&[entry], |entry, bytes| {
            text = bytes.and_then(|bytes| {
                self.admission.file(&entry.path, bytes).map_err(Refusal::Withheld)
            });
            ControlFlow::Continue(())
        });
        let (text, mut kept): (Arc<str>, _) = (text?.into(), kept());
        if kept.bytes + text.len() <= MOST_KEPT_BYTES {
            kept.bytes += text.len();
            kept.texts.insert(entry.path.clone(), text.clone());
        }
        Ok(text)
    }
}

/// Untrusted text on one line, so that it cannot pose as a line of ours, and cut to `most_bytes`.
fn shown(text: &str, most_bytes: usize) -> String {
    let end = (0..=most_bytes.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let breaks = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}');
    text[..end].replace(breaks, " ") + if end < text.len() { "…" } else { "" }
}

/// As prompts head a file.
fn heading(path: &str) -> String {
    format!("== path: {}\n", shown(path, 400))
}
