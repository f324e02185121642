//! Whether a text is about this repository, in which case models read it without being told to.
//!
//! A wrong yes shows a model files that nobody meant to send. So ordinary words never count, and
//! neither do the links between the pages of a notebook.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use verdict::{FileName, Source};

use super::TreeReader;
use super::search::Pattern;

/// Of each kind, to keep the pattern small.
const MOST_NAMES: usize = 200;
const MOST_CHANGED_FILES: usize = 20;
/// A shorter line, such as `return None`, is in any repository.
const SHORTEST_TELLING_LINE: usize = 16;
/// How source code begins to declare a name.
const DECLARATION: &str = "(?:class|const|def|enum|fn|fun|func|function|interface|module|record|struct|trait|type|TABLE|table)";

/// Addresses and links come first, so that nothing within them is taken for a name.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[a-z]+://[!-~]+|\[\[[^\]\n]*\]\]|[0-9A-Za-z_./@+-]+").expect("it is valid")
});

/// What a text names that the repository has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mention {
    Path(String),
    Identifier(String),
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Path(name) | Self::Identifier(name)) = self;
        f.pad(name)
    }
}

struct Word<'a> {
    text: &'a str,
    /// It stands between backticks, or before a bracket as a call does.
    is_code: bool,
    is_link: bool,
}

fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let found = WORD.find_iter(text).filter(|word| !word.as_str().contains([':', '[']));
    found.map(|word| {
        let (before, after) = (&text[..word.start()], &text[word.end()..]);
        Word {
            text: word.as_str().trim_end_matches('.'),
            is_code: before.ends_with('`') || after.starts_with('`') || after.starts_with("()"),
            is_link: before.ends_with("](") || after.starts_with("]("),
        }
    })
}

fn has_hump(name: &str) -> bool {
    name.as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}

impl TreeReader {
    /// The first path or identifier of this repository that the texts name.
    pub fn mention_in(&self, texts: &[&str]) -> Option<Mention> {
        let words: Vec<_> = texts.iter().flat_map(|text| words(text)).collect();
        // A notebook's plugins are in a dot-folder.
        let is_code = |path: &str| !path.starts_with('.') && FileName::new(path).is_source();
        let has_code = self.entries.iter().any(|entry| is_code(&entry.path));
        if let Some(path) = self.named_path(&words, has_code) {
            return Some(Mention::Path(path));
        }
        has_code.then(|| self.named_identifier(&words)).flatten().map(Mention::Identifier)
    }

    fn named_path(&self, words: &[Word], has_code: bool) -> Option<String> {
        let is_meant = |word: &&Word| {
            let is_path = word.is_code || word.text.contains('/');
            if has_code { is_path || word.text.contains('.') } else { is_path && !word.is_link }
        };
        let (mut named, mut parent) = (HashSet::new(), None);
        for word in words.iter().filter(is_meant) {
            let path = self.normal(word.text.trim_start_matches('@').trim_start_matches("../"));
            let is_folder =
                word.text.contains('/') && !path.is_empty() && !self.under(&path).is_empty();
            // `/docs` is more often a route.
            if is_folder && (path.contains('/') || word.text.ends_with('/')) {
                return Some(path + "/");
            }
            if self.exact(&path).is_some() && !self.given.contains(&path) {
                return Some(path);
            }
            // A file that is yet to be written.
            if let Some((folder, _)) = path.rsplit_once('/')
                && has_code
                && FileName::new(&path).is_source()
                && !self.under(folder).is_empty()
            {
                parent.get_or_insert(format!("{folder}/"));
            }
            if path.contains('.') {
                named.insert(path);
            }
        }
        // A plan often leaves out a file's first folders, or all of them.
        let paths = self.entries.iter().map(|entry| &*entry.path);
        let mut paths = paths.filter(|path| !self.given.iter().any(|given| given == path));
        let is_named =
            |path: &&str| path.match_indices('/').any(|(at, _)| named.contains(&path[at + 1..]));
        paths.find(is_named).map(String::from).or(parent)
    }

    /// A name with an underscore, or with a hump and written as code, counts wherever the code has
    /// it. One that might be a brand or a plain word counts only where the code declares it.
    fn named_identifier(&self, words: &[Word]) -> Option<String> {
        let (mut sure, mut possible) = (BTreeSet::new(), BTreeSet::new());
        for word in words.iter().filter(|word| !word.text.contains(['/', '@'])) {
            for name in
                word.text.split(['.', '+', '-']).filter(|name| (3..=80).contains(&name.len()))
            {
                let bare = name.trim_matches('_');
                let has_letters = bare.starts_with(|c: char| c.is_ascii_alphabetic());
                let names = match has_letters {
                    true if bare.contains('_') || word.is_code && has_hump(name) => &mut sure,
                    true if word.is_code || has_hump(name) => &mut possible,
                    _ => continue,
                };
                if names.len() < MOST_NAMES {
                    names.insert(name);
                }
            }
        }
        let any = |names: &BTreeSet<&str>| Vec::from_iter(names.iter().copied()).join("|");
        let patterns = [
            (!sure.is_empty()).then(|| any(&sure)),
            (!possible.is_empty()).then(|| format!("{DECLARATION} (?:{})", any(&possible))),
        ];
        let pattern = patterns.into_iter().flatten().reduce(|a, b| format!("{a}|{b}"))?;
        let pattern = Pattern::new(&format!(r"(?-u:\b)(?:{pattern})(?-u:\b)")).ok()?;
        let code = self.entries.iter().filter(|entry| {
            let name = FileName::new(&entry.path);
            name.is_source() || name.is_settings()
        });
        let hit = self.find(&pattern, &code.collect::<Vec<_>>(), 1).files.pop()?;
        let (_, line) = hit.lines.values().find(|(is_match, _)| *is_match)?;
        let on_line = |name: &&&str| line.contains(**name);
        let name = sure.iter().chain(&possible).filter(on_line).max_by_key(|name| name.len());
        Some(name.map_or(hit.path, |name| name.to_string()))
    }

    /// The first file of a diff that this tree has, as it was before the change or is after it.
    pub fn fitting_file<'a>(&self, changed: &'a [Source]) -> Option<&'a str> {
        let known = changed.iter().filter(|source| self.exact(&source.path).is_some());
        let fits = |source: &&Source| {
            let Some((_, text)) = self.file(&source.path) else { return false };
            let has: HashSet<_> = text.lines().map(str::trim).collect();
            let lines = source.lines().map(|line| line.text.trim()).filter(|line| !line.is_empty());
            let (found, absent): (Vec<_>, Vec<_>) = lines.partition(|line| has.contains(line));
            let is_telling = found.iter().any(|line| line.len() >= SHORTEST_TELLING_LINE);
            is_telling || !found.is_empty() && found.len() >= absent.len()
        };
        known.take(MOST_CHANGED_FILES).find(fits).map(|source| &*source.path)
    }
}
