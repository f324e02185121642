//! Finds the steps or requirements of an earlier document, so that none can be skipped in silence.

use std::ops::RangeInclusive;

use record::{Step, StepStatus, Steps};
use verdict::split::{Boundary, PHASE_WORDS, boundaries, is_numbered};
use verdict::{ArtifactType, Source};

const TASK_WORDS: &[&str] = &["task", "step", "任务", "步骤"];
/// Lists under headings with these words hold no steps.
const NOT_STEPS: &[&str] = &[
    "alternative",
    "background",
    "current state",
    "non-goal",
    "not in scope",
    "open question",
    "out of scope",
    "references",
    "risks",
];

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoSuchSteps {
    #[error("{0} has no text to hold the artifact to. Check the path given to --against")]
    Empty(String),
    #[error(
        "{path} has {count} steps, so --steps cannot ask for step {wanted}. --dry-run lists them"
    )]
    OutOfRange { path: String, count: usize, wanted: usize },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `### Task 2`
    Heading,
    Checkbox,
    Numbered,
    /// `## Phase 2`, which only counts where nothing finer does.
    Phase,
    /// A bullet or a paragraph, which may or may not ask for anything.
    Loose,
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub number: usize,
    /// Of its first line in the source.
    pub index: usize,
    pub text: String,
    form: Form,
}

impl Entry {
    pub fn is_loose(&self) -> bool {
        self.form == Form::Loose
    }
}

/// An earlier document, and the steps of it that are to be judged.
#[derive(Debug, Clone)]
pub struct StepList {
    pub(super) source: Source,
    pub(super) entries: Vec<Entry>,
}

fn heading_form(title: &str) -> Option<Form> {
    let forms = [(TASK_WORDS, Form::Heading), (PHASE_WORDS, Form::Phase)];
    forms.into_iter().find(|(words, _)| is_numbered(title, words)).map(|(_, form)| form)
}

/// The form of the list item that this line starts, and its text.
fn list_item(line: &str) -> Option<(Form, &str)> {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let (form, text) = match (1..=3).contains(&(line.len() - after_digits.len())) {
        true => (
            Form::Numbered,
            [". ", ") ", "、"].iter().find_map(|mark| after_digits.strip_prefix(mark))?,
        ),
        false => (Form::Loose, ["- ", "* ", "+ "].iter().find_map(|mark| line.strip_prefix(mark))?),
    };
    let task = ["[ ]", "[x]", "[X]"].iter().find_map(|mark| text.trim_start().strip_prefix(mark));
    Some(task.map_or((form, text.trim()), |text| (Form::Checkbox, text.trim())))
}

fn candidates(source: &Source) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut skipped_below: Option<u8> = None;
    for (index, (line, boundary)) in source.lines().zip(boundaries(source)).enumerate() {
        let text = line.text.trim();
        let found = match boundary {
            Boundary::Heading(level) => {
                let title = text.trim_start_matches(['#', '*', ' ']);
                let lower = title.to_lowercase();
                let form = heading_form(&lower);
                let aside = form.is_none()
                    && level > 1
                    && NOT_STEPS.iter().any(|words| lower.contains(words));
                skipped_below =
                    skipped_below.filter(|&above| level > above).or(aside.then_some(level));
                form.map(|form| (form, title))
            }
            Boundary::Inside => None,
            _ if !text.chars().any(char::is_alphanumeric)
                || text.starts_with("```")
                || text.starts_with("~~~") =>
            {
                None
            }
            _ => {
                let nested = line.text.starts_with("  ") || line.text.starts_with('\t');
                let item = list_item(text).filter(|(form, _)| !nested || *form == Form::Checkbox);
                let after_heading = index > 0 && source.line(index - 1).text.starts_with('#');
                item.or((!nested && (boundary == Boundary::Block || after_heading))
                    .then_some((Form::Loose, text)))
            }
        };
        if let Some((form, text)) = found.filter(|_| skipped_below.is_none()) {
            entries.push(Entry { number: 0, index, text: text.replace("**", ""), form });
        }
    }
    entries
}

impl StepList {
    /// A change answers a plan's explicit steps. A plan answers all that its request says.
    pub fn new(
        source: Source,
        artifact: ArtifactType,
        only: &[RangeInclusive<usize>],
    ) -> Result<Self, NoSuchSteps> {
        let mut entries = candidates(&source);
        let has = |forms: &&[Form]| entries.iter().any(|entry| forms.contains(&entry.form));
        let finest: [&[Form]; 3] =
            [&[Form::Heading], &[Form::Checkbox, Form::Numbered], &[Form::Phase]];
        if let Some(forms) = finest.into_iter().find(has).filter(|_| artifact == ArtifactType::Diff)
        {
            entries.retain(|entry| forms.contains(&entry.form));
        }
        if entries.is_empty() {
            let first = source.lines().enumerate().find(|(_, line)| !line.text.trim().is_empty());
            let (index, line) = first.ok_or_else(|| NoSuchSteps::Empty(source.path.clone()))?;
            entries.push(Entry {
                number: 0,
                index,
                text: line.text.trim_start_matches(['#', ' ']).into(),
                form: Form::Heading,
            });
        }
        (1..).zip(&mut entries).for_each(|(number, entry)| entry.number = number);
        if let Some(wanted) =
            only.iter().map(|range| *range.end()).find(|&last| last > entries.len())
        {
            return Err(NoSuchSteps::OutOfRange {
                path: source.path,
                count: entries.len(),
                wanted,
            });
        }
        entries.retain(|entry| {
            only.is_empty() || only.iter().any(|range| range.contains(&entry.number))
        });
        Ok(Self { source, entries })
    }

    pub(super) fn numbers(&self) -> Vec<usize> {
        self.entries.iter().map(|entry| entry.number).collect()
    }

    pub(super) fn has_loose_steps(&self) -> bool {
        self.entries.iter().any(Entry::is_loose)
    }

    /// Every step, before anyone has judged it. Against an empty change each is missing.
    pub fn unjudged(&self, change_is_empty: bool) -> Steps {
        let step = |entry: &Entry| Step {
            number: entry.number,
            line: self.source.line(entry.index).number,
            text: entry.text.clone(),
            status: if change_is_empty { StepStatus::Missing } else { StepStatus::Unjudged },
            reason: String::new(),
            passages: Vec::new(),
            refuted: false,
        };
        Steps {
            against: self.source.path.clone(),
            steps: self.entries.iter().map(step).collect(),
            unrequested: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(text: &str, artifact: ArtifactType) -> Vec<String> {
        let list =
            StepList::new(Source::document("p", verdict::Role::Against, text), artifact, &[])
                .unwrap();
        list.entries.into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn a_plans_steps_are_its_tasks_or_else_its_lists() {
        let tasks = "# Plan\nIntro.\n### Task 1: Cache\n- [ ] Write the test\n### Task 2: Docs\n";
        assert_eq!(steps(tasks, ArtifactType::Diff), ["Task 1: Cache", "Task 2: Docs"]);
        let lists = "Intro.\n## Phase 1\n1. **Add** it\n   1. detail\n```\n2. code\n```\n- [x] Test it\n## Open questions\n1. Why?\n## Last\n2) Ship";
        assert_eq!(steps(lists, ArtifactType::Diff), ["Add it", "Test it", "Ship"]);
    }

    #[test]
    fn every_paragraph_of_a_request_may_be_a_requirement() {
        let request = "# Export\nUsers need CSV\nexport.\n\n1. Keep it fast\n- Log each export\n";
        assert_eq!(
            steps(request, ArtifactType::Plan),
            ["Users need CSV", "Keep it fast", "Log each export"]
        );
        assert_eq!(steps("# Add CSV export", ArtifactType::Plan), ["Add CSV export"]);
    }
}
