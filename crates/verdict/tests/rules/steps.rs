//! How an earlier document is cut into blocks, and how they are named and chosen.

use challenge_plans_verdict::steps::{Block, Selector, cut, labels, lost, select};
use proptest::prelude::*;

fn named(blocks: &[Block]) -> Vec<String> {
    let tasks = blocks.iter().zip(labels(blocks)).filter(|(block, _)| block.task);
    tasks.map(|(block, label)| format!("{label}={}", block.title)).collect()
}

#[track_caller]
fn assert_tasks(text: &str, expected: &[&str]) {
    assert_eq!(named(&cut(text)), expected, "{text}");
    let as_windows_saves_it = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(named(&cut(&as_windows_saves_it)), expected, "{text}");
}

fn spans(text: &str) -> Vec<(u32, u32)> {
    cut(text).into_iter().map(|block| block.lines.into_inner()).collect()
}

const PIECES: &[&str] = &[
    "",
    "  ",
    "\u{a0}",
    "# Title",
    "## Background",
    "### Task 2: Add it",
    "### U1. Unit",
    "Text.",
    "- [ ] T001 Do",
    "  - [-] 1.1 Part",
    "- [x] **Unit 1: Do**",
    "1. First",
    "   2) Second",
    "- bullet",
    "-",
    "    indented",
    "\t- tab",
    "> - [ ] quoted",
    "```",
    "````md",
    "~~~",
    "---",
    "===",
    "| a | b |",
    "|---|---|",
    "| T1 | c |",
    "<task id=\"7\">",
    "<name>Task 1: X</name>",
    "</task>",
    "<verification>",
    "<!--",
    "-->",
    "<",
    "[a]: https://example.test",
    "任务 1：添加",
    "1、添加",
    "a\rb",
    "\"id\": 3,",
    "\u{feff}",
    "**Step 1: Do**",
];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_line_with_text_is_in_exactly_one_block(
        lines in prop::collection::vec(
            prop_oneof![9 => prop::sample::select(PIECES).prop_map(String::from), 1 => "\\PC{0,12}"],
            0..90,
        ),
    ) {
        let text = lines.join("\n");
        let blocks = cut(&text);
        for (number, line) in (1..).zip(&lines).filter(|(_, line)| !line.trim().is_empty()) {
            let holders = blocks.iter().filter(|block| block.lines.contains(&number)).count();
            prop_assert_eq!(holders, 1, "line {}: {:?}", number, line);
        }
        prop_assert!(blocks.iter().all(|block| block.lines.contains(&block.title_line)));
        prop_assert_eq!(lost(&text, &[&text]), []);
    }
}

#[test]
fn no_heading_hides_a_task() {
    for heading in ["Background jobs", "User preferences", "Update references", "Alternative tills"]
    {
        let plan = format!("## Export\n1. Add CSV.\n## {heading}\n2. Add the worker.\n");
        assert_tasks(&plan, &["1=Add CSV.", "2=Add the worker."]);
    }
}

#[test]
fn any_mark_makes_a_checkbox() {
    assert_tasks(
        "- [x] 1. A\n- [-] 2. B\n  - [~] 2.1 C\n- [ ]* 2.2 D\n- [P] E\n- [1](x) F\n",
        &["1=A", "2=B", "2.1=C", "2.2=D"],
    );
    assert_tasks(
        "* TODO Add it\n** DONE Test it\n\n☐ Ship\n",
        &["1=Add it", "2=Test it", "3=Ship"],
    );
}

#[test]
fn tasks_keep_their_ids_beside_any_other_list() {
    let stray = "\n## Checks\n\n1. The limit is ten.\n";
    let plans: [(&str, &[&str]); 9] = [
        ("### U1. Add\n- **Files:** a\n### U2. Log\n", &["U1=Add", "U2=Log"]),
        ("### T01: Add\n### T02: Log\n", &["T01=Add", "T02=Log"]),
        ("## Task W1-A: Add\n## ✅ Task 8 — Log\n", &["Task W1-A=Add", "Task 8=Log"]),
        ("- **FR-008**: Add\n- **SC-001**: Fast\n", &["FR-008=Add"]),
        ("- [x] T001 [P] Add\n\n## Order\n- T001: first\n", &["T001=[P] Add"]),
        (
            "<tasks>\n<task>\n  <name>Task 1: Add</name>\n1. a\n</task>\n<task id=\"b\">Log</task>\n</tasks>\n",
            &["Task 1=Add", "b=Log"],
        ),
        ("| Id | Work |\n|---|---|\n| T1 | Add |\n| T2 | Log |\n", &["T1=Add", "T2=Log"]),
        ("## 任务1：添加\n## Schritt 2: Prüfen\n", &["任务1=添加", "Schritt 2=Prüfen"]),
        ("Step 1: Add\nStep 2: Log\n", &["Step 1=Add", "Step 2=Log"]),
    ];
    for (plan, tasks) in plans {
        assert_tasks(&format!("{plan}{stray}"), tasks);
    }
}

#[test]
fn a_task_holds_its_details() {
    let headed =
        "### Task 1: A\n- [ ] **Step 1: Test**\n\n#### Notes\n1. x\n### Task 2: B\n## End\n";
    assert_eq!(spans(headed), [(1, 5), (6, 6), (7, 7)]);
    let bold = "- [ ] **Unit 1: A**\n\n**Files:**\n- a\n\n- [ ] **Unit 2: B**\n\nText.\n## End\n";
    assert_eq!(spans(bold), [(1, 4), (6, 8), (9, 9)]);
    assert_eq!(spans("- [ ] A\n  - [ ] detail\n- [ ] B\n"), [(1, 2), (3, 3)]);
}

#[test]
fn a_wrongly_nested_fence_hides_no_task() {
    let plan = "## Task 1: A\n```md\n## Task 7: Sample\n```sh\nls\n```\n```\n## Task 2: B\n";
    assert_tasks(plan, &["Task 1=A", "Task 2=B"]);
}

#[test]
fn what_may_ask_for_nothing_is_a_block_but_no_task() {
    let plan =
        "1. Add it\n\n<!--\n2. Old\n-->\n\n- [ ] ~~Dropped~~\n\n## Out of scope\n1. Dark mode\n";
    assert_tasks(plan, &["1=Add it"]);
    assert_eq!(spans(plan), [(1, 1), (3, 5), (7, 7), (9, 9), (10, 10)]);
    let design = "Why.\n\n1. Slow\n\nMore.\n\nWe could:\n\n1. Wait\n2. Buy\n\nEnd.\n\nSo.\n\nOr:\n\n1. Ask\n";
    assert_tasks(&format!("{design}## Steps\n1. Add it\n"), &["1=Add it"]);
    assert_tasks("# Task 12: Export\n- [ ] A\n- [ ] B\n", &["1=A", "2=B"]);
}

#[test]
fn text_in_no_known_form_is_cut_by_paragraph_item_and_row() {
    let request =
        "# Export\nUsers need CSV.\n\nLog it.\n- Fast\n  - very\n\n| a |\n|---|\n| b |\n| c |\n";
    assert_eq!(spans(request), [(1, 2), (4, 4), (5, 6), (8, 9), (10, 10), (11, 11)]);
    assert_eq!(spans(&"words\n".repeat(130)), [(1, 60), (61, 120), (121, 130)]);
    assert_tasks("## Phase 1: A\nText.\n\n- b\n## Phase 2: B\n", &["Phase 1=A", "Phase 2=B"]);
}

fn chosen(text: &str, wanted: &str) -> Option<String> {
    let blocks = cut(text);
    let selectors: Vec<Selector> = wanted.split(',').map(|one| one.parse().unwrap()).collect();
    let titles = select(&blocks, &selectors).ok()?.into_iter().map(|n| &*blocks[n].title);
    Some(titles.collect())
}

#[test]
fn steps_are_chosen_by_id_or_by_position_among_the_tasks() {
    let coded = "Intro.\n\n- **FR-007**: a\n- **FR-008**: b\n\nAside.\n\n- **FR-009**: c\n";
    let dotted = "- [ ] 1. a\n- [ ] 2. b\n- [ ] 2.1 c\n- [ ] 3. d\n";
    let restarted = "## A\n1. a\n2. b\n## B\n1. c\n";
    let cases = [
        (coded, "fr-008", Some("b")),
        (coded, "FR-008-FR-009", Some("bc")),
        (coded, "1,3", Some("ac")),
        (coded, "1-3", Some("abc")),
        (coded, "0", None),
        (coded, "2-4", None),
        (coded, "3-1", None),
        (coded, "FR-010", None),
        (dotted, "2", Some("bc")),
        (dotted, "3", Some("d")),
        (restarted, "1,3", Some("ac")),
        ("## Task 0: a\n## Task 1: b\n", "1", Some("b")),
        ("a\n\nb\n", "2", Some("b")),
    ];
    for (text, wanted, expected) in cases {
        assert_eq!(chosen(text, wanted).as_deref(), expected, "{wanted} of {text}");
    }
}

#[test]
fn a_task_is_lost_if_it_is_deleted_or_disabled_but_not_if_it_is_ticked_or_moved() {
    let before = "- [ ] 1. Add the export\n- [ ] 2. Add the purge worker\n";
    let lost_in = |after: &str| -> Vec<_> {
        lost(before, &[after]).into_iter().map(|block| (block.title_line, block.task)).collect()
    };
    assert_eq!(lost_in("- [x] 1. Add the purge worker\n- [x] 2. Add the export\n"), []);
    for rest in [
        "",
        "- [ ] 2. Relax\n",
        "\n<!--\n- [ ] 2. Add the purge worker\n-->\n",
        "- [ ] ~~2. Add the purge worker~~\n",
    ] {
        assert_eq!(lost_in(&format!("- [x] 1. Add the export\n{rest}")), [(2, true)], "{rest}");
    }
    assert_eq!(lost_in("1. Add the export\n2. Add the purge job\n"), [(2, false)]);
}
