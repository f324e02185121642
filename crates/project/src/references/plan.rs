//! Decides whether each thing that a plan names is there when the plan needs it.

use std::collections::{HashMap, HashSet};

use super::line_at;
use super::mention::{Intent, Kind, Mention, Setting, is_source};
use super::tree::{self, Tree};
use crate::Suggestion;
use crate::documents::Document;

/// Of several mentions of one thing, the latest in this list holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Unchecked,
    Created,
    Found,
    Missing,
}

/// The repository as the steps so far would have left it.
pub struct Plan<'a> {
    tree: Tree<'a>,
    /// Where the plan first says outright that it creates a path.
    creations: HashMap<&'a str, (&'a Document, usize)>,
    /// What any part of the plan may create, and each ending of such a path.
    ever_created: HashSet<(Kind, &'a str)>,
    /// The same for the paths so far.
    created: HashSet<&'a str>,
    /// The endings of the paths that are named, by which a plan refers to them for short.
    short_names: HashSet<&'a str>,
    /// What the steps so far name in an unknown language, and so may have created.
    unread: HashSet<(Kind, &'a str)>,
    /// Files whose length may have changed.
    changed: HashSet<&'a str>,
    /// Those of which a step so far may have added any.
    open_ended: HashSet<Kind>,
    /// The symbols and dependencies that the repository's code has.
    words: HashSet<&'a str>,
}

impl<'a> Plan<'a> {
    pub fn new(
        documents: &[Document],
        mentions: &'a [(&'a Document, Mention)],
        tree: Tree<'a>,
    ) -> Self {
        let (mut creations, mut ever_created) = (HashMap::new(), HashSet::new());
        for (document, mention) in mentions.iter().filter(|(_, m)| m.intent.creates()) {
            if mention.intent == Intent::Create {
                creations.entry(&*mention.name).or_insert((*document, mention.at));
            }
            ever_created.extend(tree::endings(&mention.name).map(|name| (mention.kind, name)));
        }
        let is_word = |m: &&Mention| matches!(m.kind, Kind::Symbol | Kind::Dependency);
        let relied_on = mentions.iter().map(|(_, m)| m).filter(|m| !m.intent.creates());
        let words = tree.find_words(relied_on.filter(is_word).map(|m| &*m.name), documents);
        let paths = mentions.iter().filter(|(_, m)| m.kind == Kind::Path);
        let short_names = paths.flat_map(|(_, m)| tree::endings(&m.name).skip(1)).collect();
        let (created, unread, changed, open_ended) = Default::default();
        Self {
            tree,
            creations,
            ever_created,
            created,
            unread,
            short_names,
            changed,
            open_ended,
            words,
        }
    }

    pub fn note(&mut self, mention: &'a Mention) {
        let name = &*mention.name;
        if mention.intent == Intent::Unread {
            self.unread.extend(tree::endings(name).map(|name| (mention.kind, name)));
        }
        match mention.kind {
            kind if name.is_empty() => self.open_ended.extend([kind]),
            Kind::Path if self.tree.is_folder(name) => {}
            Kind::Path
                if mention.intent.creates()
                    || self.may_be_created(name)
                    || mention.intent == Intent::Unstated && self.is_in_new_folder(name) =>
            {
                self.created.extend(tree::endings(name));
                self.changed.insert(name);
            }
            Kind::Path if mention.line.is_none() || mention.intent == Intent::Change => {
                self.changed.insert(name);
            }
            _ => {}
        }
    }

    /// None where another mention speaks for it.
    pub fn status(&mut self, document: &Document, mention: &Mention) -> Option<Status> {
        let Mention { kind, name, intent, .. } = mention;
        let is_there = match kind {
            _ if name.is_empty() => return None,
            Kind::Path => return self.path_status(document, mention),
            _ if intent.creates() => return None,
            Kind::Script | Kind::MakeTarget => {
                self.tree.commands(*kind).map(|all| all.contains(name))
            }
            Kind::Symbol | Kind::Dependency => {
                Some(self.words.contains(&**name) || self.tree.has(name))
            }
        };
        Some(match is_there {
            Some(true) => Status::Found,
            _ if self.ever_created.contains(&(*kind, name)) => Status::Created,
            Some(false) if !self.is_in_doubt(mention) => Status::Missing,
            _ => Status::Unchecked,
        })
    }

    /// Whether the plan may not rely on it, or may have created it in a way that we cannot see.
    fn is_in_doubt(&self, Mention { kind, name, intent, .. }: &Mention) -> bool {
        matches!(intent, Intent::Doubted | Intent::Unread)
            || self.unread.contains(&(*kind, name))
            || self.open_ended.contains(kind)
            || self.open_ended.contains(&Kind::Path)
    }

    fn path_status(&mut self, document: &Document, mention: &Mention) -> Option<Status> {
        let path = &*mention.name;
        if self.tree.has(path) || mention.setting == Setting::Diagram && self.tree.has_roughly(path)
        {
            let is_past_end = self.lines_if_past_end(mention).is_some();
            return Some(if is_past_end { Status::Missing } else { Status::Found });
        }
        if self.short_names.contains(path) {
            return None;
        }
        if mention.intent.creates() || self.may_be_created(path) {
            return (mention.setting != Setting::Code).then_some(Status::Created);
        }
        if self.created_later(document, mention).is_some() {
            return Some(Status::Missing);
        }
        let is_stated =
            !matches!(mention.intent, Intent::Unstated | Intent::Doubted | Intent::Unread);
        let is_new = |name: &str| self.ever_created.contains(&(Kind::Path, name));
        let is_edit = is_stated && mention.intent != Intent::Read;
        if self.creations.contains_key(path)
            || !is_edit && (is_new(path) || is_new(tree::name(path)))
        {
            return Some(Status::Created);
        }
        let should_exist = match mention.intent {
            _ if self.is_in_doubt(mention) || tree::may_be_untracked(path) => false,
            _ if self.tree.is_ignored(path) => false,
            _ if is_edit && mention.is_direct => true,
            _ if is_stated && self.tree.could_hold(path) => true,
            _ => self.looks_like_ours(mention),
        };
        Some(if should_exist { Status::Missing } else { Status::Unchecked })
    }

    /// Whether a path of which the plan says nothing more is meant to be in this repository.
    fn looks_like_ours(&self, mention: &Mention) -> bool {
        let path = &*mention.name;
        match path.rsplit_once('/') {
            // A folder is often named before anything in it is made.
            _ if mention.is_folder => false,
            Some(_) => !self.is_in_new_folder(path) || self.tree.has_misspelt_folder(path),
            // Settings and data that have only a name are mostly a running program's.
            None if !is_source(path) => self.tree.has_misspelt_name(path),
            None => self.tree.has_files_like(path),
        }
    }

    fn is_in_new_folder(&self, path: &str) -> bool {
        path.rsplit_once('/').is_some_and(|(folder, _)| !self.tree.is_folder(folder))
    }

    fn may_be_created(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        self.created.contains(path)
            || folders.any(|folder| self.created.contains(folder) && !self.tree.is_folder(folder))
    }

    /// The byte at which the plan creates a file that this step already changes. An overview, or
    /// another document, may well speak of a file before its step does.
    fn created_later(&self, document: &Document, mention: &Mention) -> Option<usize> {
        let &(creator, at) = self.creations.get(&*mention.name)?;
        let edits = matches!(mention.intent, Intent::Change | Intent::Delete | Intent::Run);
        (mention.setting == Setting::Item && edits && std::ptr::eq(creator, document)).then_some(at)
    }

    fn lines_if_past_end(&mut self, mention: &Mention) -> Option<usize> {
        let is_claim = !mention.intent.creates() && mention.intent != Intent::Doubted;
        let line = mention.line.filter(|_| is_claim && !self.changed.contains(&*mention.name))?;
        // An editor shows one more line after the last line ending.
        self.tree.lines(&mention.name).filter(|&lines| line > lines + 1)
    }

    /// What to say of a mention that is missing.
    pub fn message(&mut self, document: &Document, mention: &Mention) -> String {
        let (verb, name) = (mention.intent.verb(), &*mention.name);
        let hint =
            |near: Option<&str>| near.map(|it| format!("; nearest is {it}")).unwrap_or_default();
        let command = |what: &str, file: &str| {
            let near =
                Suggestion::new(name, self.tree.commands(mention.kind).into_iter().flatten());
            format!("runs the {what} {name}: not in {file}{}", hint(near.nearest()))
        };
        match mention.kind {
            Kind::Script => command("script", "package.json"),
            Kind::MakeTarget => command("make target", "any Makefile"),
            Kind::Symbol => format!("relies on {name}: not in the code"),
            Kind::Dependency => format!("relies on the dependency {name}: not in any manifest"),
            Kind::Path => match (self.lines_if_past_end(mention), mention.line) {
                (Some(lines), Some(line)) => {
                    let lines = record::words::count(lines, "line");
                    format!("{verb} {name}:{line}: the file has only {lines}")
                }
                _ => {
                    let rest = match self.created_later(document, mention) {
                        Some(at) => {
                            format!("; line {} creates it only later", line_at(&document.text, at))
                        }
                        None if mention.intent == Intent::Unstated => {
                            format!(", and no step creates it{}", hint(self.tree.nearest(name)))
                        }
                        None => hint(self.tree.nearest(name)),
                    };
                    format!("{verb} {name}: not found{rest}")
                }
            },
        }
    }
}
