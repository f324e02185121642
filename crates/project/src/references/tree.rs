//! What the repository has.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use verdict::Exclusion;

use crate::Suggestion;
use crate::text::{self, Limit};

/// Folders and parts of names that mark what is built or kept locally, so need not be there yet.
const UNTRACKED: &[&str] = &[
    "build",
    "cache",
    "coverage",
    "dist",
    "generated",
    "local",
    "logs",
    "next",
    "node_modules",
    "out",
    "output",
    "target",
    "tmp",
    "vendor",
    "venv",
];

pub struct Tree<'a> {
    root: &'a Path,
    paths: &'a [String],
    /// A plan may name a file from any folder above it. None where several end alike.
    files: HashMap<&'a str, Option<&'a str>>,
    folders: HashSet<&'a str>,
    lines: HashMap<&'a str, Option<usize>>,
    scripts: OnceCell<Option<BTreeSet<String>>>,
}

/// `a/b/c`, `b/c` and `c`.
pub fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

pub fn may_be_untracked(path: &str) -> bool {
    let (folder, name) = split(path);
    let mut parts =
        folder.split('/').map(|part| part.trim_start_matches('.')).chain(name.split('.').skip(1));
    UNTRACKED.contains(&name)
        || parts.any(|part| UNTRACKED.contains(&part))
        || Exclusion::of_path(path).is_some()
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

impl<'a> Tree<'a> {
    pub fn new(root: &'a Path, paths: &'a [String]) -> Self {
        let mut files = HashMap::new();
        let mut whole_folders = HashSet::new();
        for path in paths {
            for ending in endings(path) {
                files.entry(ending).and_modify(|file| *file = None).or_insert(Some(path.as_str()));
            }
            whole_folders.extend(path.match_indices('/').map(|(at, _)| &path[..at]));
        }
        // `src/a.rs` means the one at the root, if there is one.
        files.extend(
            paths.iter().filter(|path| path.contains('/')).map(|path| (&**path, Some(&**path))),
        );
        let folders = whole_folders.into_iter().flat_map(endings).collect();
        Self { root, paths, files, folders, lines: HashMap::new(), scripts: OnceCell::new() }
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.folders.contains(path)
    }

    /// Ignored files count if they are on disk, and so does anything in a submodule or behind a link.
    pub fn has(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        self.files.contains_key(path)
            || self.is_folder(path)
            || folders
                .any(|folder| self.files.contains_key(folder) && self.root.join(folder).is_dir())
            || self.root.join(path).symlink_metadata().is_ok()
    }

    /// Whether the path starts in one of our folders, rather than in some other project's.
    pub fn could_hold(&self, path: &str) -> bool {
        path.split_once('/').is_some_and(|(first, _)| self.is_folder(first))
    }

    /// None unless `path` means one readable file.
    pub fn lines(&mut self, path: &str) -> Option<usize> {
        let file = (*self.files.get(path)?)?;
        if !self.lines.contains_key(file) {
            self.lines.insert(file, self.read(file).map(|text| text.lines().count()));
        }
        self.lines[file]
    }

    /// A file of the same name elsewhere, or else one of nearly the same name in the same folder.
    pub fn nearest(&self, path: &str) -> Option<&'a str> {
        let (folder, name) = split(path);
        let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase();
        let is_near = |other: &&str| {
            let (other_folder, other_name) = split(other);
            other_name.eq_ignore_ascii_case(name)
                || other_folder == folder
                    && strsim::normalized_damerau_levenshtein(&stem(name), &stem(other_name)) >= 0.7
        };
        self.paths
            .iter()
            .map(String::as_str)
            .filter(is_near)
            .min_by_key(|other| strsim::levenshtein(path, other))
    }

    /// None if some `package.json` has it, or if that cannot be known.
    pub fn missing_script(&self, name: &str) -> Option<Suggestion> {
        let scripts = self.scripts.get_or_init(|| self.read_scripts()).as_ref()?;
        (!scripts.contains(name)).then(|| Suggestion::new(name, scripts))
    }

    fn read_scripts(&self) -> Option<BTreeSet<String>> {
        #[derive(Deserialize)]
        struct Package {
            #[serde(default)]
            scripts: BTreeMap<String, IgnoredAny>,
        }
        let mut scripts = None;
        for path in self.paths.iter().filter(|path| split(path).1 == "package.json") {
            let package: Package = serde_json::from_str(&self.read(path)?).ok()?;
            scripts.get_or_insert_with(BTreeSet::new).extend(package.scripts.into_keys());
        }
        scripts
    }

    fn read(&self, path: &str) -> Option<String> {
        let file = self.root.join(path);
        file.symlink_metadata()
            .ok()?
            .is_file()
            .then(|| text::read_file(&file, Limit::ARTIFACT).ok())?
    }
}
