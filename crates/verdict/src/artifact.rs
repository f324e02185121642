//! What is reviewed: documents or a diff, as sources with real line numbers.

mod stand_in;

use std::collections::HashMap;
use std::ops::Range;

pub(crate) use stand_in::LFS_POINTER;

use crate::diff::{self, ChangedFile, DiffError};
use crate::{ArtifactType, Exclusion, FileName, Line, Mark, Role, Source, Withheld};

/// It bounds the memory of a review. Ten megabytes of ordinary code or prose have fewer.
const MOST_LINES: usize = 400_000;
/// Reviewers are told of so many withheld files by name, and of the rest by their number.
const MOST_NAMED: usize = 50;
/// The name under which withheld files are listed for reviewers.
const WITHHELD: &str = "(withheld files)";

/// One file as it was given.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Document {
    pub path: String,
    pub text: String,
}

impl Document {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    pub fn source(&self, role: Role) -> Source {
        Source::document(&self.path, role, &self.text)
    }

    pub fn is_diff(&self) -> bool {
        let name = FileName::new(&self.path);
        let is_prose = name.is_document() && name.ending() != "txt";
        matches!(name.ending(), "diff" | "patch")
            || diff::begins_as_diff(&self.text)
            || !is_prose && diff::follows_preamble(&self.text)
    }

    /// The value of `artifact_type` in its front matter.
    fn declared_type(&self) -> Option<&str> {
        let mut lines = self.text.lines().map(str::trim_end);
        lines.next().filter(|&line| line == "---")?;
        let value = lines
            .take_while(|&line| line != "---")
            .find_map(|l| l.strip_prefix("artifact_type:"))?;
        Some(value.split(" #").next()?.trim().trim_matches(['"', '\'']))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{path}: `artifact_type: {found}` in its front matter is not plan, spec or decision. Correct it, or pass --type"
)]
pub struct UnknownType {
    path: String,
    found: String,
}

/// A diff if it reads as one, else what the front matter declares, else a plan.
pub fn detect_type(documents: &[Document]) -> Result<ArtifactType, UnknownType> {
    if documents.iter().any(Document::is_diff) {
        return Ok(ArtifactType::Diff);
    }
    match documents.iter().find_map(|document| Some((document, document.declared_type()?))) {
        None => Ok(ArtifactType::Plan),
        Some((document, found)) => found
            .parse()
            .map_err(|_| UnknownType { path: document.path.clone(), found: found.into() }),
    }
}

/// Why there is nothing to review. It gives `schema_invalid`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}. {}", self.problem(), self.next_step())]
pub enum Invalid {
    Empty(ArtifactType),
    EmptyDiff,
    IsDiff(String, ArtifactType),
    BadDiff(String, DiffError),
    LfsPointer(String),
    OnlyFrontMatter(String),
    OnlyLinks { path: String, linked: String },
    AllExcluded,
    TooManyLines,
}

impl Invalid {
    /// A sentence, without its full stop.
    pub fn problem(&self) -> String {
        match self {
            Self::Empty(kind) => format!("The {kind} is empty"),
            Self::EmptyDiff => "The diff is empty".into(),
            Self::IsDiff(path, kind) => format!("{path} is a diff, not a {kind}"),
            Self::BadDiff(path, error) => format!("{path} {error}"),
            Self::LfsPointer(path) => format!("{path} is a Git LFS pointer, not the text itself"),
            Self::OnlyFrontMatter(path) => format!("{path} has front matter and nothing else"),
            Self::OnlyLinks { path, linked } => format!("{path} only points to {linked}"),
            Self::AllExcluded => "Every file is excluded".into(),
            Self::TooManyLines => format!("It has more than the limit of {MOST_LINES} lines"),
        }
    }

    /// A sentence, without its full stop.
    pub fn next_step(&self) -> &'static str {
        match self {
            Self::Empty(_) | Self::OnlyFrontMatter(_) => {
                "Check the path, and that the file was saved"
            }
            Self::EmptyDiff => "If the changes are staged, use --staged or `git diff --staged`",
            Self::IsDiff(..) => "Use --type diff",
            Self::BadDiff(_, DiffError::NoFiles) => {
                "Make one with `git diff` or `diff -u`, or choose another --type"
            }
            Self::BadDiff(_, DiffError::BadHunk(_)) => "Write the diff again",
            Self::BadDiff(_, DiffError::NotUnified(_)) => "Make one with `diff -ruN`",
            Self::LfsPointer(_) => "Run `git lfs pull`",
            Self::OnlyLinks { .. } => "Name that file too, or their folder",
            Self::AllExcluded => "Check `exclude` and --exclude",
            Self::TooManyLines => "Shorten or split it",
        }
    }
}

/// One file of a diff. The counts are absent for a binary file.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct FileChange {
    pub path: String,
    pub added: Option<u32>,
    pub deleted: Option<u32>,
    pub exclusion: Option<Exclusion>,
}

impl FileChange {
    pub fn withheld(&self) -> Option<Withheld> {
        Some(Withheld { reason: self.exclusion?, path: self.path.clone() })
    }
}

/// Its lines are counted through all its sources, from 0; a part is a range of these positions.
#[derive(Debug, Clone)]
pub struct Artifact {
    pub kind: ArtifactType,
    /// Empty for documents.
    pub files: Vec<FileChange>,
    /// Commit messages that came with a diff.
    pub messages: Vec<Source>,
    /// Files that are withheld, beside those of a diff.
    pub left_out: Vec<Withheld>,
    /// How many masks are in it and in what is shown beside it.
    pub masks: usize,
    /// Each file whose very long lines lack unchanged parts, and how many bytes those are.
    pub shortened: Vec<(String, usize)>,
    sources: Vec<Source>,
    /// The position at which each source ends.
    ends: Vec<usize>,
}

impl Artifact {
    /// `withheld` names changed files to leave out, beside those that their diff shows to be.
    pub fn new(
        kind: ArtifactType,
        documents: &[Document],
        withheld: &[Withheld],
    ) -> Result<Self, Invalid> {
        Self::withholding(kind, documents, withheld, |_| None)
    }

    /// As [`Self::new`], and `rule` may withhold any other changed file.
    pub fn withholding(
        kind: ArtifactType,
        documents: &[Document],
        withheld: &[Withheld],
        rule: impl Fn(&Source) -> Option<Exclusion>,
    ) -> Result<Self, Invalid> {
        let written: Vec<_> = documents.iter().filter(|d| !d.text.trim().is_empty()).collect();
        let mut artifact = Self::nothing(kind);
        match (kind, &written[..]) {
            (ArtifactType::Diff, []) => return Err(Invalid::EmptyDiff),
            (_, []) => return Err(Invalid::Empty(kind)),
            (ArtifactType::Diff, diffs) => {
                let named: HashMap<_, _> = withheld.iter().map(|f| (&*f.path, f.reason)).collect();
                let reason = |file: &ChangedFile| {
                    let given = || named.get(&*file.source.path).copied();
                    match file.exclusion {
                        Some(Exclusion::Secret) => file.exclusion,
                        // The user's word settles a file that cannot be read.
                        Some(own) if own.is_unread() || file.is_binary => {
                            rule(&file.source).or_else(given).or(Some(own))
                        }
                        own => own.or_else(given).or_else(|| rule(&file.source)),
                    }
                };
                diffs.iter().try_for_each(|diff| artifact.add_diff(diff, reason))?;
                artifact.name_withheld_changes();
            }
            (_, documents) => {
                documents.iter().try_for_each(|document| artifact.add_document(document))?;
                if let [only] = documents {
                    stand_in::invalid(only).map_or(Ok(()), Err)?;
                }
            }
        }
        Ok(artifact)
    }

    fn add_document(&mut self, document: &Document) -> Result<(), Invalid> {
        if diff::begins_as_diff(&document.text) && diff::parse(&document.text).is_ok() {
            return Err(Invalid::IsDiff(document.path.clone(), self.kind));
        } else if document.text.starts_with(LFS_POINTER) {
            return Err(Invalid::LfsPointer(document.path.clone()));
        }
        self.add_within_limit(document.source(Role::Artifact))
    }

    fn add_diff(
        &mut self,
        document: &Document,
        reason: impl Fn(&ChangedFile) -> Option<Exclusion>,
    ) -> Result<(), Invalid> {
        let diff = diff::parse(&document.text)
            .map_err(|error| Invalid::BadDiff(document.path.clone(), error))?;
        self.messages.extend(diff.message);
        self.files.reserve(diff.files.len());
        self.sources.reserve(diff.files.len());
        for file in diff.files {
            let (path, exclusion) = (file.source.path.clone(), reason(&file));
            let count = |n| (!file.is_binary).then_some(n);
            let (added, deleted) = (count(file.added), count(file.deleted));
            if exclusion.is_none() {
                let (source, left_out) = diff::shorten(&file.source).unwrap_or((file.source, 0));
                self.shortened.extend((left_out > 0).then(|| (path.clone(), left_out)));
                self.add_within_limit(source)?;
            }
            self.files.push(FileChange { path, added, deleted, exclusion });
        }
        Ok(())
    }

    /// Gives each withheld file one line that says it changed. A reviewer who misses the lock file
    /// can read that, and a verifier can quote it.
    fn name_withheld_changes(&mut self) {
        if self.sources.is_empty() {
            return;
        }
        let withheld = self.files.iter().filter_map(FileChange::withheld);
        // Dismissals would only tell reviewers what to overlook.
        let mut withheld = withheld.filter(|file| file.reason != Exclusion::OwnFile);
        let line = |Withheld { path, reason }| {
            let text =
                format!("{path} changed too, and its text is withheld: {}", reason.describe());
            (path, text)
        };
        let mut lines: Vec<_> = withheld.by_ref().take(MOST_NAMED).map(line).collect();
        if let (more @ 1.., Some((_, last))) = (withheld.count(), lines.last_mut()) {
            *last += &format!(". So are {more} more changed files");
        }
        for (path, text) in lines {
            let line = Line { number: 0, mark: Mark::Header, text: &text };
            let mut source = Source::from_lines(path, Role::Artifact, [line]);
            source.is_change = true;
            self.add(source);
        }
    }

    /// The names of the files that are left out, as background for reviewers.
    pub fn left_out_names(&self) -> Option<Source> {
        let names = self.left_out.iter().take(MOST_NAMED).map(|file| format!("{file}\n"));
        let more = self.left_out.len().saturating_sub(MOST_NAMED);
        let text: String = names.chain((more > 0).then(|| format!("and {more} more\n"))).collect();
        (!text.is_empty()).then(|| Source::document(WITHHELD, Role::Context, &text))
    }

    fn add_within_limit(&mut self, source: Source) -> Result<(), Invalid> {
        self.add(source);
        if self.whole().len() > MOST_LINES { Err(Invalid::TooManyLines) } else { Ok(()) }
    }

    /// An artifact with no text.
    pub fn nothing(kind: ArtifactType) -> Self {
        Self {
            kind,
            files: Vec::new(),
            messages: Vec::new(),
            left_out: Vec::new(),
            masks: 0,
            shortened: Vec::new(),
            sources: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// The artifact of a stored review, whose sources were admitted then.
    pub fn of_sources(kind: ArtifactType, sources: impl Iterator<Item = Source>) -> Self {
        let mut artifact = Self::nothing(kind);
        sources.for_each(|source| artifact.add(source));
        artifact
    }

    fn add(&mut self, source: Source) {
        self.ends.push(self.whole().end + source.len());
        self.sources.push(source);
    }

    /// The withheld files that should have been read.
    pub fn unread_files(&self) -> impl Iterator<Item = &str> {
        let changed = self.files.iter().filter_map(|file| Some((&*file.path, file.exclusion?)));
        let all = changed.chain(self.left_out.iter().map(|file| (&*file.path, file.reason)));
        all.filter(|(_, reason)| reason.is_unread()).map(|(path, _)| path)
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub fn whole(&self) -> Range<usize> {
        0..self.ends.last().copied().unwrap_or(0)
    }

    /// Each source that a part touches, with the indices of its lines in that part.
    pub fn spans(&self, part: Range<usize>) -> impl Iterator<Item = (&Source, Range<usize>)> {
        let first = self.ends.partition_point(|&end| end <= part.start);
        self.sources[first..].iter().zip(&self.ends[first..]).map_while(move |(source, &end)| {
            let start = end - source.len();
            (start < part.end)
                .then(|| (source, part.start.max(start) - start..part.end.min(end) - start))
        })
    }

    /// The text of these ascending parts, with real line numbers.
    pub fn excerpt(&self, parts: &[Range<usize>]) -> Vec<Source> {
        let spans: Vec<_> = parts.iter().flat_map(|part| self.spans(part.clone())).collect();
        let by_source = spans.chunk_by(|a, b| std::ptr::eq(a.0, b.0));
        by_source
            .map(|spans| spans[0].0.excerpt(spans.iter().flat_map(|span| span.1.clone())))
            .collect()
    }
}
