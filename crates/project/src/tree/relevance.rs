//! Whether a text is about this repository, in which case models read it without being told to.
//!
//! A wrong yes shows a model files that nobody meant to send. So ordinary words never count, and
//! neither do the links between the pages of a notebook. Any long technical text shares a few
//! names with any repository, so the repository must have a fair part of all that it names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use verdict::{FileName, Source};

use super::TreeReader;
use super::search::Pattern;

/// Of each kind, to keep the pattern small.
const MOST_NAMES: usize = 200;
/// Of this many names, the repository must have one. The others may be what a plan will add.
const NAMES_FOR_EACH_KNOWN: usize = 4;
/// A file's name is less of a coincidence with its folder, and then counts as this many.
const PATH_WEIGHT: usize = 2;
/// In a text as short as a question, one known name is enough.
const LONGEST_SHORT_TEXT: usize = 500;
/// What nearly every repository has at its root, beside dot-files. A file goes by its stem.
const COMMON: &str = "agents app assets bin build changelog claude cmd config contributing dist doc \
    docs examples internal lib license packages pkg public readme scripts src test tests tools";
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

/// The names in a text, and how many of them the repository has.
#[derive(Default)]
struct Tally {
    named: usize,
    known: usize,
    first: Option<Mention>,
    has_file_with_folder: bool,
    is_one_enough: bool,
}

impl Tally {
    fn add_known(&mut self, mention: Mention, weight: usize) {
        self.known += weight;
        self.first.get_or_insert(mention);
    }

    /// How many more must be known.
    fn lacking(&self) -> usize {
        let share = self.named.div_ceil(NAMES_FOR_EACH_KNOWN).max(self.named.clamp(1, 2));
        (if self.is_one_enough { 1 } else { share }).saturating_sub(self.known)
    }
}

/// The words that may be identifiers.
#[derive(Default)]
struct Identifiers<'a> {
    /// With an underscore, or with a hump and written as code. Each counts wherever the code has it.
    sure: BTreeSet<&'a str>,
    /// Each might be a brand or a plain word, and counts only where the code declares it.
    possible: BTreeSet<&'a str>,
}

impl<'a> Identifiers<'a> {
    fn among(words: &[Word<'a>], with_plain_words: bool) -> Self {
        let mut found = Self::default();
        let is_file = |word: &Word| FileName::new(word.text).is_written();
        for word in words.iter().filter(|word| !word.text.contains(['/', '@'])) {
            let names =
                word.text.split(['.', '+', '-']).filter(|name| (3..=80).contains(&name.len()));
            for name in names.filter(|_| with_plain_words || !is_file(word)) {
                let bare = name.trim_matches('_');
                let has_letters = bare.starts_with(|c: char| c.is_ascii_alphabetic());
                let names = match has_letters {
                    true if bare.contains('_') || word.is_code && has_hump(name) => &mut found.sure,
                    true if word.is_code && with_plain_words || has_hump(name) => {
                        &mut found.possible
                    }
                    _ => continue,
                };
                if names.len() < MOST_NAMES {
                    names.insert(name);
                }
            }
        }
        found.possible.retain(|name| !found.sure.contains(name));
        found
    }

    fn pattern(&self) -> Option<String> {
        let any = |names: &BTreeSet<&str>| Vec::from_iter(names.iter().copied()).join("|");
        let patterns = [
            (!self.sure.is_empty()).then(|| any(&self.sure)),
            (!self.possible.is_empty())
                .then(|| format!("{DECLARATION} (?:{})", any(&self.possible))),
        ];
        let pattern = patterns.into_iter().flatten().reduce(|a, b| format!("{a}|{b}"))?;
        Some(format!(r"(?-u:\b)(?:{pattern})(?-u:\b)"))
    }
}

fn is_common(path: &str) -> bool {
    let name = FileName::new(path);
    let is_listed = COMMON.split(' ').any(|common| common == name.stem());
    path.starts_with('.') || !path.contains('/') && is_listed && !name.is_source()
}

impl TreeReader {
    /// The first path or identifier of this repository that the texts name, if they name enough.
    pub fn mention_in(&self, texts: &[&str]) -> Option<Mention> {
        let words: Vec<_> = texts.iter().flat_map(|text| words(text)).collect();
        // A notebook's plugins are in a dot-folder.
        let is_code = |path: &str| !path.starts_with('.') && FileName::new(path).is_source();
        let has_code = self.entries.iter().any(|entry| is_code(&entry.path));
        let is_short = texts.iter().map(|text| text.len()).sum::<usize>() <= LONGEST_SHORT_TEXT;
        let is_one_enough = is_short || self.keeps_given();
        let mut identifiers = if has_code {
            Identifiers::among(&words, is_one_enough)
        } else {
            Identifiers::default()
        };
        let mut tally = Tally { is_one_enough, ..Tally::default() };
        self.count_paths(&words, has_code, &mut tally);
        // A plan that works on the repository's files may bring any number of new identifiers.
        if !tally.has_file_with_folder || tally.lacking() > 0 {
            tally.named += identifiers.sure.len();
        }
        while tally.lacking() > 0 {
            let found = self.take_known(&mut identifiers, tally.lacking());
            if found.is_empty() {
                return None;
            }
            found.into_iter().for_each(|name| tally.add_known(Mention::Identifier(name), 1));
        }
        tally.first
    }

    /// Whether a document under review is one of the repository's own: tracked, or in a folder
    /// below the root that has tracked files.
    fn keeps_given(&self) -> bool {
        self.given.iter().any(|path| {
            let folder = path.rsplit_once('/').map(|(folder, _)| folder);
            self.exact(path).is_some()
                || folder.is_some_and(|folder| !self.under(folder).is_empty())
        })
    }

    fn count_paths(&self, words: &[Word], has_code: bool, tally: &mut Tally) {
        let is_meant = |word: &&Word| {
            let is_path = word.is_code || word.text.contains('/');
            if has_code { is_path || word.text.contains('.') } else { is_path && !word.is_link }
        };
        let as_path =
            |word: &Word| self.normal(word.text.trim_start_matches('@').trim_start_matches("../"));
        let mut paths: IndexMap<_, _> =
            words.iter().filter(is_meant).map(|word| (as_path(word), word.text)).collect();
        let counts_common = self.keeps_given();
        paths.retain(|path, _| !path.is_empty() && (counts_common || !is_common(path)));

        // A plan often leaves out a file's first folders, or all of them.
        let mut files = HashMap::new();
        let tracked = self.entries.iter().map(|entry| &*entry.path);
        for file in tracked.filter(|file| !self.given.iter().any(|given| given == file)) {
            let endings = file.match_indices('/').map(|(at, _)| &file[at + 1..]);
            for ending in endings.filter(|ending| ending.contains('.')).chain([file]) {
                if paths.contains_key(ending) {
                    files.entry(ending).or_insert(file);
                }
            }
        }
        let is_folder = |path: &str| !self.under(path).is_empty();
        for (path, written) in &paths {
            let parent = path.rsplit_once('/').map(|(folder, _)| folder);
            let weight = if parent.is_some() { PATH_WEIGHT } else { 1 };
            if let Some(file) = files.get(&**path) {
                tally.named += weight;
                tally.has_file_with_folder |= parent.is_some();
                tally.add_known(Mention::Path((*file).into()), weight);
            } else if is_folder(path) && (parent.is_some() || written.ends_with('/')) {
                // Without its slash, `/docs` is more often a route.
                tally.named += 1;
                tally.add_known(Mention::Path(format!("{path}/")), 1);
            } else if FileName::new(path).is_source() {
                tally.named += weight;
                // A file that is yet to be written.
                let is_telling =
                    |folder: &&str| is_folder(folder) && (counts_common || !is_common(folder));
                if let Some(folder) = parent.filter(is_telling).filter(|_| has_code) {
                    tally.add_known(Mention::Path(format!("{folder}/")), 1);
                }
            }
        }
    }

    /// Takes out the identifiers that the first few files of code with any have.
    fn take_known(&self, identifiers: &mut Identifiers, lines: usize) -> Vec<String> {
        let compile = |text: String| Pattern::new(&text).ok().zip(Regex::new(&text).ok());
        let Some((pattern, on_line)) = identifiers.pattern().and_then(compile) else {
            return Vec::new();
        };
        let code = self.entries.iter().filter(|entry| {
            let name = FileName::new(&entry.path);
            name.is_source() || name.is_settings()
        });
        let mut found = Vec::new();
        for hit in self.find(&pattern, &code.collect::<Vec<_>>(), lines).files {
            let Some((_, text)) = self.file(&hit.path) else { continue };
            let names = on_line.find_iter(&text).filter_map(|at| at.as_str().rsplit(' ').next());
            let is_new =
                |name: &&str| identifiers.sure.remove(*name) || identifiers.possible.remove(*name);
            found.extend(names.filter(is_new).map(String::from));
        }
        found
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
