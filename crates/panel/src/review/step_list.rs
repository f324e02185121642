//! The earlier documents of a review, and the blocks of them that are to be judged.

use std::collections::BTreeMap;

use record::{Objection, Step, StepBlock, StepStatus, Steps};
use verdict::steps::{self, Block, NoSuchStep, Selector};
use verdict::{Document, Role, Source};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoSuchSteps {
    #[error("{0} has no text to hold the artifact to. Check the path given to --against")]
    Empty(String),
    #[error("{0} {1}")]
    Unknown(String, NoSuchStep),
}

/// What an artifact is held to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Against<'a> {
    pub documents: &'a [Document],
    /// Those of them that the change under review edits, as they were before it.
    pub before: &'a [Document],
    /// Empty means all of them.
    pub only: &'a [Selector],
    /// The `--verify` commands.
    pub checks: &'a [String],
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    /// Before anyone has judged it.
    pub step: Step,
    /// The line that its objection is anchored in.
    pub title_line: Source,
}

#[derive(Debug, Clone)]
pub struct StepList {
    name: String,
    /// The documents, and then what the change took out of them.
    sources: Vec<Source>,
    pub(super) entries: Vec<Entry>,
    left_out: usize,
    pub(super) checks: Vec<String>,
    /// What the documents' own last review left open, a line each.
    pub open_findings: Vec<String>,
}

/// A document, with the first index of each of its lines, which may be held in several pieces.
struct Numbered {
    source: Source,
    indices: BTreeMap<u32, usize>,
}

impl Numbered {
    fn new(source: Source) -> Self {
        let indices = (0..source.len()).rev().map(|n| (source.line(n).number, n)).collect();
        Self { source, indices }
    }

    fn index(&self, line: u32) -> usize {
        self.indices.get(&line).copied().unwrap_or(self.source.len())
    }

    fn excerpt<'b>(&self, blocks: impl Iterator<Item = &'b Block>) -> Source {
        let lines =
            |block: &Block| self.index(*block.lines.start())..self.index(block.lines.end() + 1);
        self.source.excerpt(blocks.flat_map(lines))
    }

    fn entry(&self, block: &Block, label: String, removed: bool) -> Entry {
        let (line, line_end) = block.lines.clone().into_inner();
        let path = self.source.path.clone();
        let step = Step {
            number: 0,
            line,
            text: crate::prompt::shortened(&block.title, 400),
            block: Some(StepBlock { label, path, line_end, task: block.task, removed }),
            status: StepStatus::Unjudged,
            reason: String::new(),
            passages: Vec::new(),
            refuted: false,
            preexisting: false,
            checks: Vec::new(),
        };
        Entry { step, title_line: self.source.excerpt([self.index(block.title_line)]) }
    }
}

impl StepList {
    pub fn new(against: Against) -> Result<Self, NoSuchSteps> {
        let name = match against.documents {
            [] => String::new(),
            [only] => only.path.clone(),
            [first, rest @ ..] => format!("{} and {} more", first.path, rest.len()),
        };
        let (mut sources, mut blocks, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for document in against.documents {
            let numbered = Numbered::new(document.source(Role::Against));
            let own = steps::cut(&document.text);
            entries.extend(own.iter().map(|block| numbered.entry(block, String::new(), false)));
            blocks.extend(own);
            sources.push(numbered.source);
        }
        if blocks.is_empty() {
            return Err(NoSuchSteps::Empty(name));
        }
        for (entry, label) in entries.iter_mut().zip(steps::labels(&blocks)) {
            entry.step.block.iter_mut().for_each(|block| block.label.clone_from(&label));
        }
        let chosen = steps::select(&blocks, against.only)
            .map_err(|error| NoSuchSteps::Unknown(name.clone(), error))?;
        let mut list = Self {
            name,
            sources,
            entries,
            left_out: 0,
            checks: against.checks.to_vec(),
            open_findings: Vec::new(),
        };
        let mut is_judged: Vec<_> = (0..blocks.len()).map(|n| chosen.contains(&n)).collect();
        is_judged.extend(list.add_removed(against));
        list.number();
        let all = list.entries.len();
        let mut is_judged = is_judged.into_iter();
        list.entries.retain(|_| is_judged.next() == Some(true));
        list.left_out = all - list.entries.len();
        Ok(list)
    }

    /// A change cannot free itself of a step by deleting it. Says which of the new entries are to
    /// be judged: a deleted task always, since no later change would be held to it.
    fn add_removed(&mut self, against: Against) -> Vec<bool> {
        let mut is_judged = Vec::new();
        let after: Vec<_> = against.documents.iter().map(|document| &*document.text).collect();
        for before in against.before {
            let lost = steps::lost(&before.text, &after);
            if lost.is_empty() {
                continue;
            }
            let path = format!("{} (before the change)", before.path);
            let numbered = Numbered::new(Source::document(path, Role::Against, &before.text));
            let blocks = steps::cut(&before.text);
            let each = against.only.chunks(1).filter_map(|one| steps::select(&blocks, one).ok());
            let chosen: Vec<_> = each.flatten().map(|n| &blocks[n].lines).collect();
            for block in &lost {
                is_judged
                    .push(against.only.is_empty() || block.task || chosen.contains(&&block.lines));
                let label = block.id.clone().unwrap_or(format!("line {}", block.lines.start()));
                self.entries.push(numbered.entry(block, label, true));
            }
            self.sources.push(numbered.excerpt(lost.iter()));
        }
        is_judged
    }

    /// The tasks come first, so that a task's number is its position among them.
    fn number(&mut self) {
        let mut steps: Vec<_> = self.entries.iter_mut().map(|entry| &mut entry.step).collect();
        steps.sort_by_key(|step| (step.is_removed(), !step.is_task()));
        (1..).zip(steps).for_each(|(number, step)| step.number = number);
    }

    pub fn removed(&self) -> impl Iterator<Item = &Step> {
        self.entries.iter().map(|entry| &entry.step).filter(|step| step.is_removed())
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Whether this is the path of an earlier document, whose own words do no step. The tree's
    /// paths start at its root, and a document's wherever the user stood.
    pub(super) fn has_path(&self, path: &str) -> bool {
        let parts = |path: &'_ str| -> Vec<String> {
            path.rsplit('/')
                .take_while(|part| !matches!(*part, "" | "." | ".."))
                .map(String::from)
                .collect()
        };
        let path = parts(path);
        self.sources.iter().any(|source| parts(&source.path).iter().zip(&path).all(|(a, b)| a == b))
    }

    /// Whether this objection is about a step that the user did not ask to have judged.
    pub(super) fn leaves_out(&self, objection: &Objection) -> bool {
        let asking = objection.passages.iter().find(|passage| passage.role == Role::Against);
        let is_judged = |passage: &record::Passage| {
            self.entries.iter().any(|Entry { step, title_line }| {
                let lines = step.line..=step.line_end();
                title_line.path == passage.path
                    && passage.lines.iter().any(|line| lines.contains(&line.number))
            })
        };
        self.left_out > 0 && objection.is_about_step() && !asking.is_some_and(is_judged)
    }

    /// All that it adds to a review's terms, beside its sources.
    pub(super) fn terms(&self) -> (Vec<usize>, &[String], &[String]) {
        let numbers = self.entries.iter().map(|entry| entry.step.number);
        (numbers.collect(), &self.checks, &self.open_findings)
    }

    /// Every step, before anyone has judged it. Against an empty change each task is missing.
    pub fn unjudged(&self, change_is_empty: bool) -> Steps {
        let has_tasks = self.entries.iter().any(|entry| entry.step.is_task());
        let step = |entry: &Entry| {
            let mut step = entry.step.clone();
            if change_is_empty && (step.is_task() || !has_tasks) {
                step.status = StepStatus::Missing;
            }
            step
        };
        Steps {
            against: self.name.clone(),
            steps: self.entries.iter().map(step).collect(),
            unrequested: Vec::new(),
            left_out: self.left_out,
        }
    }
}
