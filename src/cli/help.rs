//! The groups and examples of `--help`, the man pages and the reference.

use std::fmt::Write;

use clap::Command;
use report::page::{BOLD, PLAIN, Page};

use super::NAME;
use crate::output;

const GROUPS: [(&str, &[&str]); 5] = [
    ("Start here", &["run", "weigh", "doctor", "demo"]),
    ("After a review", &["revise", "reply", "dismiss", "history", "validate", "split"]),
    ("Answers and drafts", &["ask", "chat", "solve", "check-tone"]),
    ("Set up", &["init", "config", "reviewers", "completions", "man"]),
    ("For agents", &["hook", "mcp"]),
];

/// What each shows, and its arguments.
type Examples = &'static [(&'static str, &'static str)];

const FIRST_STEPS: Examples = &[
    ("See a sample, with no login", "demo"),
    ("Review a plan", "run plan.md"),
    ("Check a branch against its plan", "run --base main --against plan.md"),
    ("Choose between options", "weigh \"Which queue?\" -o Kafka -o SQS"),
];

const EXAMPLES: [(&str, Examples); 6] = [
    (
        "run",
        &[
            ("Review a plan", "run plan.md"),
            ("Hold it to the request", "run plan.md --against issue.md"),
            ("Check a branch against its plan", "run --base main --against plan.md"),
            ("Review a diff from a pipe", "run - --type diff --sink markdown"),
            ("Gate a build", "run plan.md --enforce --allow discuss"),
            ("With only one CLI", "run plan.md --min-families 1"),
            ("See the cost first", "run plan.md --profile deep --dry-run"),
        ],
    ),
    (
        "weigh",
        &[
            ("Choose between options", "weigh \"Which queue?\" -o Kafka -o SQS"),
            ("From a file, with more ideas", "weigh options.yaml --collect"),
        ],
    ),
    (
        "reply",
        &[
            ("Ask about a finding", "reply k3f9ab \"Why is this high?\""),
            ("Point at its answer", "reply k3f9ab \"src/db.rs keeps a copy\""),
        ],
    ),
    (
        "init",
        &[
            ("Set up the backends", "init"),
            ("Teach your agents", "init --agents --user"),
            ("Review this project's plan mode", "init --hook --project"),
            ("Take all of it out again", "init --undo --project"),
        ],
    ),
    (
        "completions",
        &[
            (
                "Bash",
                "completions bash > ~/.local/share/bash-completion/completions/challenge-plans",
            ),
            ("Fish", "completions fish > ~/.config/fish/completions/challenge-plans.fish"),
        ],
    ),
    ("man", &[("Install the pages", "man --dir ~/.local/share/man/man1")]),
];

fn section(examples: Examples) -> String {
    let heading = BOLD.underline();
    let lines = examples.iter().map(|(what, words)| format!("\n  # {what}\n  {NAME} {words}"));
    format!("{heading}Examples:{heading:#}{}", lines.collect::<String>())
}

/// Its examples, as a shell script. Empty if it has none.
pub fn script(command: &Command) -> String {
    let found = EXAMPLES.iter().filter(|(name, _)| *name == command.get_name());
    let examples = found.flat_map(|(_, examples)| *examples);
    examples.map(|(what, words)| format!("{NAME} {words}  # {what}\n")).collect()
}

pub fn with_examples(program: Command) -> Command {
    let order = || GROUPS.iter().flat_map(|(_, names)| *names);
    program.after_help(section(FIRST_STEPS)).mut_subcommands(|command| {
        let place = order().position(|name| *name == command.get_name());
        let examples = EXAMPLES.iter().find(|(name, _)| *name == command.get_name());
        let command = command.display_order(place.unwrap_or(order().count()));
        match examples {
            Some((_, examples)) => command.after_help(section(examples)),
            None => command,
        }
    })
}

/// Clap lists commands under one heading, so this list is ours.
pub fn grouped(program: Command) -> Command {
    let heading = BOLD.underline();
    let mut list = String::new();
    for (title, names) in GROUPS {
        let mut page = Page::new(output::width().min(100));
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            page.hanging(&[(BOLD, &format!("  {:13}", command.get_name()))], &[(PLAIN, &about)]);
        }
        let _ = write!(list, "{heading}{title}:{heading:#}\n{}\n", page.finish());
    }
    program.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n{{options}}\
         {{after-help}}\n\n`{NAME} COMMAND --help` explains a command."
    ))
}
