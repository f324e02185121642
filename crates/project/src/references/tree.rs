//! What the repository has.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use aho_corasick::AhoCorasick;
use ignore::gitignore::Gitignore;
use serde::Deserialize;
use serde::de::IgnoredAny;
use verdict::Exclusion;

use super::mention::{self, Kind};
use crate::documents::Document;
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
    ignored: Gitignore,
    extensions: HashSet<&'a str>,
    /// The files that have each name.
    by_name: HashMap<&'a str, Vec<&'a str>>,
    scripts: OnceCell<Option<BTreeSet<String>>>,
    make_targets: OnceCell<Option<BTreeSet<String>>>,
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

pub fn name(path: &str) -> &str {
    split(path).1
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
        let extensions = paths.iter().filter_map(|path| Some(path.rsplit_once('.')?.1)).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        paths.iter().for_each(|path| by_name.entry(name(path)).or_default().push(&**path));
        // A line that cannot be read is left out, as git leaves it out.
        let (ignored, _) = Gitignore::new(root.join(".gitignore"));
        let (lines, scripts, make_targets) = Default::default();
        Self {
            root,
            paths,
            files,
            folders,
            lines,
            ignored,
            extensions,
            by_name,
            scripts,
            make_targets,
        }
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

    /// Such a path may well be on the author's machine.
    pub fn is_ignored(&self, path: &str) -> bool {
        self.ignored.matched_path_or_any_parents(path, false).is_ignore()
    }

    /// Whether the path starts in one of our folders, rather than in some other project's.
    pub fn could_hold(&self, path: &str) -> bool {
        path.split_once('/').is_some_and(|(first, _)| self.is_folder(first))
    }

    fn namesakes(&self, path: &str) -> impl Iterator<Item = &'a str> {
        self.by_name.get(name(path)).into_iter().flatten().copied()
    }

    /// A diagram may start at the project's own name, and leave out folders on the way.
    pub fn has_roughly(&self, path: &str) -> bool {
        let below_top = path.split_once('/').filter(|(top, _)| !self.is_folder(top));
        let path = below_top.map_or(path, |(_, rest)| rest);
        self.has(path)
            || endings(path).any(|end| end.matches('/').count() > 1 && self.has(end))
            || self.namesakes(path).any(|file| {
                let mut parts = file.split('/');
                path.split('/').all(|wanted| parts.any(|part| part == wanted))
            })
    }

    /// Whether one folder's name is all that parts this path from a file.
    pub fn has_misspelt_folder(&self, path: &str) -> bool {
        let is_near = |file: &str| {
            let mut differing = file.split('/').zip(path.split('/')).filter(|(a, b)| a != b);
            let one = differing.next().is_some_and(|(a, b)| strsim::jaro_winkler(a, b) >= 0.85);
            one && differing.next().is_none()
        };
        self.namesakes(path).any(is_near)
    }

    pub fn has_misspelt_name(&self, name: &str) -> bool {
        let Some((stem, extension)) = name.rsplit_once('.') else { return false };
        let mut others = self.by_name.keys().filter_map(|other| other.rsplit_once('.'));
        others.any(|other| other.1 == extension && strsim::jaro_winkler(stem, other.0) >= 0.92)
    }

    pub fn has_files_like(&self, name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(_, extension)| self.extensions.contains(extension))
    }

    /// Those of `words` that stand whole in some file. Documents do not count: plans are among them.
    pub fn find_words<'w>(
        &self,
        words: impl Iterator<Item = &'w str>,
        plan: &[Document],
    ) -> HashSet<&'w str> {
        let wanted: Vec<_> = words.collect::<BTreeSet<_>>().into_iter().collect();
        let mut found = HashSet::new();
        if wanted.is_empty() {
            return found;
        }
        let Ok(searcher) = AhoCorasick::new(&wanted) else { return wanted.into_iter().collect() };
        let is_plan = |path: &str| plan.iter().any(|document| name(&document.path) == name(path));
        let is_code = |path: &&String| {
            !path.ends_with(".md") && !is_plan(path) && Exclusion::of_path(path).is_none()
        };
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        // Source files come first, since the search ends once all are found.
        let (source, rest): (Vec<_>, Vec<_>) =
            self.paths.iter().filter(is_code).partition(|path| mention::is_source(path));
        for path in source.into_iter().chain(rest) {
            if found.len() == wanted.len() {
                break;
            }
            let text = self.read(path).unwrap_or_default();
            let whole = searcher.find_overlapping_iter(&text).filter(|at| {
                !text[..at.start()].ends_with(is_word) && !text[at.end()..].starts_with(is_word)
            });
            found.extend(whole.map(|at| wanted[at.pattern()]));
        }
        found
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

    /// The scripts or the make targets of all folders. None if they cannot be known.
    pub fn commands(&self, kind: Kind) -> Option<&BTreeSet<String>> {
        match kind {
            Kind::Script => self.scripts.get_or_init(|| self.read_scripts()).as_ref(),
            Kind::MakeTarget => self.make_targets.get_or_init(|| self.read_make_targets()).as_ref(),
            Kind::Path | Kind::Symbol | Kind::Dependency => None,
        }
    }

    fn read_make_targets(&self) -> Option<BTreeSet<String>> {
        let is_makefile = |path: &&String| {
            ["Makefile", "makefile", "GNUmakefile"].contains(&name(path)) || path.ends_with(".mk")
        };
        let mut targets = None;
        for path in self.paths.iter().filter(is_makefile) {
            let text = self.read(path)?;
            let own = text.lines().flat_map(mention::make_targets).map(String::from);
            targets.get_or_insert_with(BTreeSet::new).extend(own);
            let phony = text.lines().filter_map(|line| line.strip_prefix(".PHONY:"));
            targets.as_mut()?.extend(phony.flat_map(str::split_whitespace).map(String::from));
        }
        // A pattern such as `test-%` makes targets that no line names. `%.o` makes only files.
        let is_open = |target: &String| target.ends_with('%');
        targets.filter(|targets| !targets.iter().any(is_open))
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
