//! What is reviewed: documents or a diff, as sources with real line numbers.

use std::ops::Range;

use crate::diff::{self, DiffError};
use crate::{ArtifactType, Exclusion, Role, Source, Withheld};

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
        let name = self.path.to_ascii_lowercase();
        name.ends_with(".diff") || name.ends_with(".patch") || diff::begins_as_diff(&self.text)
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
}

impl Invalid {
    /// A sentence, without its full stop.
    pub fn problem(&self) -> String {
        match self {
            Self::Empty(kind) => format!("The {kind} is empty"),
            Self::EmptyDiff => "The diff is empty".into(),
            Self::IsDiff(path, kind) => format!("{path} is a diff, not a {kind}"),
            Self::BadDiff(path, error) => format!("{path} {error}"),
        }
    }

    /// A sentence, without its full stop.
    pub fn next_step(&self) -> &'static str {
        match self {
            Self::Empty(_) => "Check the path, and that the file was saved",
            Self::EmptyDiff => "If the changes are staged, use --staged or `git diff --staged`",
            Self::IsDiff(..) => "Use --type diff",
            Self::BadDiff(_, DiffError::NoFiles) => {
                "Make one with `git diff` or `diff -u`, or choose another --type"
            }
            Self::BadDiff(_, DiffError::BadHunk(_)) => "Write the diff again",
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
    sources: Vec<Source>,
    /// The position at which each source ends.
    ends: Vec<usize>,
}

impl Artifact {
    /// `generated` names changed files that the repository marks as generated.
    pub fn new(
        kind: ArtifactType,
        documents: &[Document],
        generated: &[String],
    ) -> Result<Self, Invalid> {
        let mut artifact = Self::nothing(kind);
        let generated: std::collections::HashSet<_> = generated.iter().collect();
        let mut written = documents.iter().filter(|d| !d.text.trim().is_empty()).peekable();
        if written.peek().is_none() {
            return Err(if kind == ArtifactType::Diff {
                Invalid::EmptyDiff
            } else {
                Invalid::Empty(kind)
            });
        }
        for document in written {
            if kind != ArtifactType::Diff {
                if diff::begins_as_diff(&document.text) && diff::parse(&document.text).is_ok() {
                    return Err(Invalid::IsDiff(document.path.clone(), kind));
                }
                artifact.add(document.source(Role::Artifact));
                continue;
            }
            let diff = diff::parse(&document.text)
                .map_err(|e| Invalid::BadDiff(document.path.clone(), e))?;
            artifact.messages.extend(diff.message);
            for file in diff.files {
                let path = file.source.path.clone();
                let exclusion =
                    file.exclusion.or(generated.contains(&path).then_some(Exclusion::Generated));
                let count = |n| (exclusion != Some(Exclusion::Binary)).then_some(n);
                let (added, deleted) = (count(file.added), count(file.deleted));
                artifact.files.push(FileChange { path, added, deleted, exclusion });
                if exclusion.is_none() {
                    artifact.add(file.source);
                }
            }
        }
        Ok(artifact)
    }

    /// An artifact with no text.
    pub fn nothing(kind: ArtifactType) -> Self {
        Self {
            kind,
            files: Vec::new(),
            messages: Vec::new(),
            left_out: Vec::new(),
            masks: 0,
            sources: Vec::new(),
            ends: Vec::new(),
        }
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
