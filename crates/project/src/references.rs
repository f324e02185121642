//! Finds the paths, lines and package scripts that a plan relies on and the repository lacks.
//!
//! A false alarm costs more than a miss, so whatever is in doubt is left alone.

mod blocks;
mod mention;
mod sentence;
mod tree;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::Path;

use crate::documents::Document;
use mention::{Intent, Mention, Target};
use tree::Tree;

/// A plan with more is about another repository, and a longer list would help nobody.
const MOST: usize = 50;
const LONGEST_QUOTE: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BrokenReference {
    /// The document that has it.
    pub path: String,
    pub line: u32,
    /// From that line, as written.
    pub quote: String,
    /// Such as `changes src/redis.ts: not found; nearest is src/lib/redis.ts`.
    pub message: String,
}

impl fmt::Display for BrokenReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} {}", self.path, self.line, self.message)
    }
}

/// Checks `documents`, as one plan, against the repository at `root`, whose files are `paths`.
/// Each missing thing is reported once, where the plan first relies on it, and at most 50 are.
pub fn check(documents: &[Document], root: &Path, paths: &[String]) -> Vec<BrokenReference> {
    let mentions: Vec<(&Document, Mention<'_>)> = (documents.iter())
        .flat_map(|document| {
            blocks::mentions(&document.text).into_iter().map(move |m| (document, m))
        })
        .collect();
    if mentions.is_empty() {
        return Vec::new();
    }
    let mut plan = Plan::new(&mentions, Tree::new(root, paths));
    let mut reported = HashSet::new();
    let mut broken = Vec::new();
    for (document, mention) in &mentions {
        if !reported.contains(&mention.target)
            && let Some(message) = plan.judge(document, mention)
        {
            reported.insert(mention.target);
            let (line, quote) = locate(&document.text, mention.at);
            broken.push(BrokenReference { path: document.path.clone(), line, quote, message });
            if broken.len() == MOST {
                break;
            }
        }
        plan.note(mention);
    }
    broken
}

/// The repository as the steps so far would have left it.
struct Plan<'a> {
    tree: Tree<'a>,
    /// Where the plan first says outright that it creates a path.
    creations: HashMap<&'a str, (&'a Document, usize)>,
    /// Paths that may have been created, and each of their endings.
    created: HashSet<&'a str>,
    /// Files whose length may have changed.
    changed: HashSet<&'a str>,
    scripts: HashSet<&'a str>,
    may_have_any_script: bool,
    may_have_any_file: bool,
}

impl<'a> Plan<'a> {
    fn new(mentions: &[(&'a Document, Mention<'a>)], tree: Tree<'a>) -> Self {
        let mut creations = HashMap::new();
        let mut scripts = HashSet::new();
        for (document, mention) in mentions {
            match (mention.target, mention.intent) {
                (Target::Path(path), Intent::Create) => {
                    creations.entry(path).or_insert((*document, mention.at));
                }
                (Target::Script(name), Intent::MayCreate) => scripts.extend([name]),
                _ => {}
            }
        }
        let (created, changed) = Default::default();
        Self {
            tree,
            creations,
            created,
            changed,
            scripts,
            may_have_any_script: false,
            may_have_any_file: false,
        }
    }

    fn note(&mut self, mention: &Mention<'a>) {
        match (mention.target, mention.intent) {
            (Target::Path(path), Intent::Create | Intent::MayCreate)
                if !self.tree.is_folder(path) =>
            {
                self.created.extend(tree::endings(path));
                self.changed.insert(path);
            }
            (Target::Path(path), _) if self.may_be_created(path) => {
                self.created.extend(tree::endings(path))
            }
            (Target::Path(path), Intent::Change) => self.changed.extend([path]),
            (Target::AnyScript, _) => self.may_have_any_script = true,
            (Target::AnyFile, _) => {
                (self.may_have_any_file, self.may_have_any_script) = (true, true)
            }
            _ => {}
        }
    }

    fn judge(&mut self, document: &Document, mention: &Mention<'a>) -> Option<String> {
        let verb = mention.intent.verb()?;
        match mention.target {
            Target::Script(name) if !self.may_have_any_script && !self.scripts.contains(name) => {
                let nearest = self.tree.missing_script(name)?;
                let hint = nearest.nearest().map(|name| format!("; nearest is {name}"));
                Some(format!(
                    "{verb} the script {name}: not in package.json{}",
                    hint.unwrap_or_default()
                ))
            }
            Target::Path(path) if self.may_be_created(path) => None,
            Target::Path(path) if self.tree.has(path) => {
                let line = mention.line.filter(|_| !self.changed.contains(path))?;
                // An editor shows one more line after the last line ending.
                let lines = self.tree.lines(path).filter(|&lines| line > lines + 1)?;
                let unit = if lines == 1 { "line" } else { "lines" };
                Some(format!("{verb} {path}:{line}: the file has only {lines} {unit}"))
            }
            Target::Path(path) => {
                Some(format!("{verb} {path}: not found{}", self.missing(document, mention, path)?))
            }
            _ => None,
        }
    }

    fn may_be_created(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        self.created.contains(path)
            || folders.any(|folder| self.created.contains(folder) && !self.tree.is_folder(folder))
    }

    /// The end of the message about a path that is not there, unless it may be no mistake.
    fn missing(&self, document: &Document, mention: &Mention<'_>, path: &str) -> Option<String> {
        if let Some(&(creator, at)) = self.creations.get(path) {
            // An overview, or another document, may well speak of a file before its step does.
            let out_of_order = mention.is_step
                && mention.intent != Intent::Read
                && std::ptr::eq(creator, document);
            return out_of_order
                .then(|| format!("; line {} creates it only later", locate(&creator.text, at).0));
        }
        let is_direct_edit = mention.is_direct && mention.intent != Intent::Read;
        if self.may_have_any_file
            || tree::may_be_untracked(path)
            || !(is_direct_edit || self.tree.could_hold(path))
        {
            return None;
        }
        Some(
            self.tree
                .nearest(path)
                .map(|nearest| format!("; nearest is {nearest}"))
                .unwrap_or_default(),
        )
    }
}

/// The number of the line at the byte `at`, and its text.
fn locate(text: &str, at: usize) -> (u32, String) {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let from = if at - start > LONGEST_QUOTE / 2 { at } else { start };
    let quote = text[from..].lines().next().unwrap_or_default().trim().chars().take(LONGEST_QUOTE);
    (text[..at].matches('\n').count() as u32 + 1, quote.collect())
}
