//! Chooses which starts open a block. A block runs up to the next, so no line can be dropped.

use std::collections::HashSet;

use super::Block;
use super::opening::Opening;
use super::outline::{self, Form, Start};
use super::vocabulary::{IdKind, Section};

/// Text in no known form is cut at about this many lines, so that one judgement can cover it.
const LONGEST_PROSE: usize = 60;

/// All of a document, in order. It is empty only if every line is blank.
pub fn cut(text: &str) -> Vec<Block> {
    let lines: Vec<_> = text.lines().collect();
    let starts = outline::starts(&lines);
    let mut cuts = Cutter::new(&starts).cuts(&starts);
    if !cuts.iter().any(|cut| cut.task) {
        for cut in &mut cuts {
            cut.task = cut.start.opening.kind() == Some(IdKind::Phase);
        }
    }
    let has_text = |index: &usize| !lines[*index].trim().is_empty();
    let first_cut = cuts.first().map_or(lines.len(), |cut| cut.start.index);
    if let Some(index) = (0..first_cut).find(has_text) {
        let opening = Opening::of(lines[index]);
        let start = Start { index, title_index: index, form: Form::Paragraph, opening };
        cuts.insert(0, Cut { start, task: false, has_id: false });
    }
    let ends = cuts.iter().skip(1).map(|cut| cut.start.index).chain([lines.len()]);
    let blocks = cuts.iter().zip(ends).filter_map(|(cut, end)| {
        let mut filled = (cut.start.index..end).filter(has_text);
        let first = filled.next()?;
        Some(cut.block(first, filled.next_back().unwrap_or(first), &lines))
    });
    blocks.collect()
}

struct Cut {
    start: Start,
    task: bool,
    /// The id that its line opens with is its own, and no mention of another block.
    has_id: bool,
}

impl Cut {
    fn block(&self, first: usize, last: usize, lines: &[&str]) -> Block {
        let Start { title_index, opening, .. } = &self.start;
        let id = opening.id.as_ref().map(|id| id.text.clone());
        let own = match (&id, self.has_id) {
            (Some(id), false) => format!("{id} {}", opening.title),
            _ => opening.title.clone(),
        };
        let own_index = (*title_index).clamp(first, last);
        let later = (own_index + 1..=last).map(|index| (index, Opening::of(lines[index]).title));
        let (index, title) = std::iter::once((own_index, own))
            .chain(later)
            .find(|(_, title)| title.contains(char::is_alphanumeric))
            .unwrap_or((own_index, lines[own_index].trim().into()));
        let number = |index: usize| index as u32 + 1;
        Block {
            lines: number(first)..=number(last),
            title_line: number(index),
            title,
            id: id.filter(|_| self.has_id),
            task: self.task,
        }
    }
}

/// How far a block reaches, unless a task with an id of its own stands in it.
#[derive(Clone, Copy)]
enum Reach {
    /// Up to the line with this index.
    Line(usize),
    /// Up to a heading of this level or above.
    Heading(u8),
    /// Up to any heading or rule.
    Section,
}

impl Reach {
    fn of(start: &Start) -> Self {
        let is_title = start.opening.bold && start.opening.kind().is_some_and(IdKind::names_work);
        match start.form {
            Form::Heading(level) => Self::Heading(level),
            Form::TaskElement { end } => Self::Line(end),
            _ if is_title => Self::Section,
            Form::Item { end, .. } => Self::Line(end),
            _ => Self::Line(start.index + 1),
        }
    }

    fn covers(self, start: &Start) -> bool {
        match (self, start.form) {
            (Self::Line(_), Form::Line) if start.opening.checkbox => false,
            (Self::Line(end), _) => start.index < end,
            (Self::Heading(own), Form::Heading(level)) => level > own,
            (Self::Section, Form::Heading(_) | Form::Rule) => false,
            _ => true,
        }
    }
}

fn is_numbered_list(starts: &[Start]) -> bool {
    let number = |start: &Start| start.opening.id.as_ref()?.text.parse::<u32>().ok();
    let body = starts.iter().filter(|start| match start.form {
        Form::Item { nested, .. } => !nested,
        Form::Line => number(start).is_some(),
        form => matches!(form, Form::Paragraph | Form::Row),
    });
    let numbers: Vec<_> = body.clone().filter_map(number).collect();
    numbers.is_sorted() || numbers.len() * 2 >= body.count()
}

struct Cutter {
    /// The index of the only top heading, which names the document and is no task.
    title: Option<usize>,
    /// Of the ids on checkboxes and headings. Elsewhere such an id only mentions that task.
    claimed: HashSet<String>,
    /// The document gives its tasks ids, so the rest of it can go by whole sections.
    names_tasks: bool,
    /// Its numbered items are one list, or most of it. Otherwise they may be causes or choices.
    numbers_tasks: bool,
    /// The headings above the current line.
    sections: Vec<(u8, Section)>,
    /// The task that the current line is in.
    open: Option<(Reach, Option<IdKind>)>,
}

impl Cutter {
    fn new(starts: &[Start]) -> Self {
        let mut headings = starts.iter().filter(|start| matches!(start.form, Form::Heading(_)));
        let first = headings.next().filter(|start| start.form == Form::Heading(1));
        let title = first.filter(|_| headings.all(|start| start.form != Form::Heading(1)));
        let mut cutter = Self {
            title: title.map(|start| start.index),
            claimed: HashSet::new(),
            names_tasks: false,
            numbers_tasks: false,
            sections: Vec::new(),
            open: None,
        };
        let marked = starts.iter().filter(|start| cutter.is_marked(start));
        cutter.claimed =
            marked.filter_map(|start| Some(start.opening.id.as_ref()?.text.clone())).collect();
        cutter.names_tasks = starts.iter().any(|start| cutter.is_named_task(start));
        cutter.numbers_tasks = !cutter.names_tasks && is_numbered_list(starts);
        cutter
    }

    fn is_marked(&self, start: &Start) -> bool {
        start.opening.checkbox
            || matches!(start.form, Form::Heading(_) | Form::TaskElement { .. })
                && Some(start.index) != self.title
    }

    fn has_own_id(&self, start: &Start) -> bool {
        let Some(id) = &start.opening.id else { return false };
        let is_heading = matches!(start.form, Form::Heading(_));
        match id.kind {
            IdKind::Other if id.text.contains(' ') => is_heading,
            IdKind::Other => id.is_set_off || start.opening.checkbox,
            _ if self.is_marked(start) => true,
            IdKind::Number => id.is_set_off || id.text.contains('.') && start.form != Form::Line,
            _ => id.is_set_off && !self.claimed.contains(&id.text),
        }
    }

    fn is_named_task(&self, start: &Start) -> bool {
        let names_work = start.opening.kind().is_some_and(IdKind::names_work);
        matches!(start.form, Form::TaskElement { .. })
            || Some(start.index) != self.title
                && self.has_own_id(start)
                && (start.opening.checkbox || names_work)
    }

    fn is_task(&self, start: &Start) -> bool {
        let mut above = self.sections.iter().rev().map(|(_, section)| *section);
        let section = above.find(|section| *section != Section::Unknown);
        let is_numbered = start.opening.kind() == Some(IdKind::Number) && self.has_own_id(start);
        let is_listed = match start.form {
            Form::Item { nested: true, .. } => false,
            _ if self.names_tasks => {
                matches!(start.form, Form::Item { .. })
                    && self.sections.last().is_some_and(|(_, own)| *own == Section::Steps)
            }
            Form::Heading(_) => section == Some(Section::Steps),
            _ => section.map_or(self.numbers_tasks, |section| section == Section::Steps),
        };
        let is_boxed = start.opening.checkbox && section != Some(Section::Excluded);
        !start.opening.struck_out
            && (self.is_named_task(start) || is_boxed || is_numbered && is_listed)
    }

    /// Whether a start is a detail of the open task, which it closes otherwise.
    fn is_in_open_task(&mut self, start: &Start) -> bool {
        let Some((reach, kind)) = self.open else { return false };
        let is_own_task = self.is_named_task(start)
            && match start.opening.kind() {
                Some(IdKind::Step) => {
                    kind == Some(IdKind::Step) && !matches!(reach, Reach::Line(_))
                }
                _ => self.is_marked(start) || start.opening.bold,
            };
        if is_own_task || !reach.covers(start) {
            self.open = None;
        }
        self.open.is_some()
    }

    /// Whether a start that is no task opens a block, after the one that `last` opened.
    fn opens_block(&self, start: &Start, last: Option<&Cut>, previous: Option<&Start>) -> bool {
        let Some(last) = last else { return true };
        let is_numbered = start.opening.kind() == Some(IdKind::Number);
        let has_id = self.has_own_id(start) && !(is_numbered && self.names_tasks);
        let above = previous.and_then(|previous| match previous.form {
            Form::Heading(level) if !last.task => Some(level),
            _ => None,
        });
        let is_named_section = last.has_id && matches!(last.start.form, Form::Heading(_));
        let by_section = self.names_tasks || is_named_section;
        let is_long = !last.task && start.index - last.start.index >= LONGEST_PROSE;
        match start.form {
            Form::Rule => false,
            Form::Heading(level) => {
                self.has_own_id(start) || last.has_id || above.is_none_or(|above| level <= above)
            }
            Form::Item { nested: true, .. } => is_long,
            Form::Line => has_id || is_long,
            _ if has_id || is_long || last.task => true,
            Form::Markup => true,
            _ if last.has_id && !is_named_section => true,
            Form::Paragraph => !by_section && above.is_none(),
            _ => !by_section,
        }
    }

    fn cuts(mut self, starts: &[Start]) -> Vec<Cut> {
        let mut cuts: Vec<Cut> = Vec::new();
        for (n, start) in starts.iter().enumerate() {
            if self.is_in_open_task(start) {
                continue;
            }
            if let Form::Heading(level) = start.form {
                self.sections.retain(|(above, _)| *above < level);
            }
            let task = self.is_task(start);
            if let (Form::Heading(level), false) = (start.form, Some(start.index) == self.title) {
                let section = match start.opening.kind() {
                    Some(IdKind::Phase) if !self.names_tasks => Section::Steps,
                    _ => Section::of(&start.opening.title),
                };
                self.sections.push((level, section));
            }
            if task {
                self.open = Some((Reach::of(start), start.opening.kind()));
            }
            let previous = n.checked_sub(1).map(|n| &starts[n]);
            if task || self.opens_block(start, cuts.last(), previous) {
                cuts.push(Cut { start: start.clone(), task, has_id: self.has_own_id(start) });
            }
        }
        cuts
    }
}
