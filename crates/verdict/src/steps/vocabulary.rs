//! Words that say what a block is. One that is absent here leaves that to the judge.

/// Before a number, each names a task.
const TASK_WORDS: &str = "task|unit|requirement|aufgabe|tâche|tarea|tarefa|attività|taak|zadanie|\
    задача|任务|任務|タスク|작업";
/// Before a number, each names a task, or part of the task that it stands in.
const STEP_WORDS: &str = "step|subtask|sub-task|schritt|étape|paso|passo|etapa|stap|krok|шаг|\
    步骤|步驟|ステップ|手順|단계";
/// The letters of ids such as `T004` and `FR-008`.
const TASK_CODES: &str = "t|u|task|fr|nfr|req";
const STEP_HEADINGS: &str = "steps|tasks|implementation|implementation steps|\
    implementation tasks|to do|todo|步骤|任务";
const ASIDE_HEADINGS: &str = "alternatives|alternatives considered|assumptions|background|context|\
    current state|decisions|key decisions|notes|open questions|questions|references|risks|\
    risks and mitigations|risks & mitigations|背景|风险";
const EXCLUDED_HEADINGS: &str =
    "deferred|future work|later|non-goals|non goals|not in scope|out of scope|非目标";

fn has(list: &str, word: &str) -> bool {
    let word = word.to_lowercase();
    list.split('|').any(|known| known == word)
}

/// What an id says of its block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum IdKind {
    /// `Task 2`, `T004`
    Task,
    /// `Step 2`
    Step,
    /// `Phase 2`
    Phase,
    /// `2`, `1.3`
    Number,
    /// `R1`, `User Story 2`
    Other,
}

impl IdKind {
    /// From what stands before the number.
    pub fn of(prefix: &str) -> Self {
        if prefix.is_empty() {
            Self::Number
        } else if has(TASK_WORDS, prefix) || has(TASK_CODES, prefix) {
            Self::Task
        } else if has(STEP_WORDS, prefix) {
            Self::Step
        } else if crate::split::PHASE_WORDS.contains(&&*prefix.to_lowercase()) {
            Self::Phase
        } else {
            Self::Other
        }
    }

    pub fn names_work(self) -> bool {
        matches!(self, Self::Task | Self::Step)
    }
}

/// What a heading says of the lists below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Steps,
    /// Its numbered items may well ask for nothing.
    Aside,
    /// So may its checkboxes.
    Excluded,
    Unknown,
}

impl Section {
    /// Only the whole title counts: "Background jobs" is no aside.
    pub fn of(title: &str) -> Self {
        let title = title.trim_end_matches([':', '：']);
        if has(STEP_HEADINGS, title) {
            Self::Steps
        } else if has(ASIDE_HEADINGS, title) {
            Self::Aside
        } else if has(EXCLUDED_HEADINGS, title) {
            Self::Excluded
        } else {
            Self::Unknown
        }
    }
}
