//! Files whose text is withheld, and why.

mod credentials;

use crate::{FileName, mask};

crate::words! {
    /// Why a file's text is not sent to anyone.
    Exclusion {
        LockFile = "lock_file",
        Generated = "generated",
        Binary = "binary",
        /// It is a store of credentials.
        Secret = "secret",
        /// `exclude` or `--exclude` matches it.
        Excluded = "excluded",
        /// It is untracked, and is data or in a tool's dot-folder.
        Untracked = "untracked",
        /// It is a report, a prompt or the dismissals of challenge-plans itself.
        OwnFile = "own_file",
        /// It is in a folder under review, and git ignores it.
        Ignored = "ignored",
        /// It is a link in a folder, and leads out of it.
        Link = "link",
        /// It is in a folder under review, and is no Markdown.
        NotMarkdown = "not_markdown",
        /// It is a submodule or a nested repository.
        Submodule = "submodule",
        /// It is source, and its bytes are not text. This makes the verdict inconclusive.
        Unreadable = "unreadable",
        /// The input names it, but lacks its text. This makes the verdict inconclusive.
        NotShown = "not_shown",
    }
}

/// A file whose text nobody is shown.
#[derive(
    Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
pub struct Withheld {
    pub path: String,
    pub reason: Exclusion,
}

impl std::fmt::Display for Withheld {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.path, self.reason.describe())
    }
}

const LOCK_FILES: &[&str] = &[
    "bun.lock",
    "bun.lockb",
    "cargo.lock",
    "composer.lock",
    "conan.lock",
    "deno.lock",
    "flake.lock",
    "gemfile.lock",
    "go.sum",
    "go.work.sum",
    "gradle.lockfile",
    "mix.lock",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "package.resolved",
    "packages.lock.json",
    "pdm.lock",
    "pipfile.lock",
    "pixi.lock",
    "pnpm-lock.yaml",
    "podfile.lock",
    "poetry.lock",
    "pubspec.lock",
    "renv.lock",
    "uv.lock",
    "yarn.lock",
    ".terraform.lock.hcl",
];
const GENERATED_ENDINGS: &[&str] = &[
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
    ".pb.go",
    ".pb.cc",
    ".pb.h",
    "_pb2.py",
    "_pb2_grpc.py",
    ".g.dart",
    ".freezed.dart",
];

impl Exclusion {
    /// Goes by the file's path, so that no line inside a change can exempt the rest of it.
    pub fn of_path(path: &str) -> Option<Self> {
        let file = FileName::new(path);
        if credentials::is_store(&file) {
            Some(Self::Secret)
        } else if LOCK_FILES.contains(&file.name()) {
            Some(Self::LockFile)
        } else {
            let is_generated = GENERATED_ENDINGS.iter().any(|ending| file.name().ends_with(ending));
            is_generated.then_some(Self::Generated)
        }
    }

    /// Whether these lines are a private key and nothing else. In any other file, a key is masked.
    pub fn is_private_key<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
        let is_marker = |line: &str| {
            let label = line.strip_prefix("-----").and_then(|line| line.strip_suffix("-----"));
            label.is_some_and(|label| label.bytes().all(|b| b.is_ascii_uppercase() || b == b' '))
        };
        let mut lines = lines.map(str::trim).filter(|line| !line.is_empty());
        lines.next().is_some_and(|first| is_marker(first) && first.contains("PRIVATE KEY"))
            && lines.all(|line| is_marker(line) || line == mask::MASK || mask::is_key_line(line))
    }

    /// Whether the file should have been read, so that no review is complete without it.
    pub fn is_unread(self) -> bool {
        matches!(self, Self::Unreadable | Self::NotShown)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::LockFile => "lock file",
            Self::Generated => "generated",
            Self::Binary => "binary",
            Self::Secret => "may hold secrets, so never sent",
            Self::Excluded => "excluded",
            Self::Untracked => "untracked data or tool file; `git add -N` includes it",
            Self::OwnFile => "written by challenge-plans",
            Self::Ignored => "ignored by git",
            Self::Link => "a link out of the folder",
            Self::NotMarkdown => "only Markdown is read",
            Self::Submodule => "a submodule or nested repository: review it from inside",
            Self::Unreadable => "source that cannot be shown as text",
            Self::NotShown => "its text is not in the input",
        }
    }
}
