//! The result of one of the user's commands, in each sink.

use schemars::JsonSchema;
use serde::Serialize;
use verdict::CheckStatus;

use crate::markdown::{block, code};
use crate::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page};
use crate::text::{plain, split_at_width};

/// The end of a failed check's output is where its cause is.
const TERMINAL_LINES: usize = 30;

fn exit(check: &record::Check) -> String {
    check
        .exit_code
        .filter(|&code| code != 0)
        .map(|code| format!(" (exit {code})"))
        .unwrap_or_default()
}

/// Nothing for a check that passed, and no colours.
pub(crate) fn output(check: &record::Check) -> String {
    if check.status == CheckStatus::Passed {
        String::new()
    } else {
        anstream::adapter::strip_str(check.output_tail.trim_end()).to_string()
    }
}

pub fn terminal(check: &record::Check, page: &mut Page) {
    let style = if check.status == CheckStatus::Passed { GOOD } else { BAD };
    let label = format!("check {}  ", check.status.as_str().replace('_', " "));
    page.blank();
    page.hanging(&[(style, &label)], &[(BOLD, &check.command), (DIM, &exit(check))]);
    let output = output(check);
    write_lines(output.lines().skip(output.lines().count().saturating_sub(TERMINAL_LINES)), page);
}

/// Untrusted lines of code or output, behind a bar.
pub(crate) fn write_lines<'a>(lines: impl Iterator<Item = &'a str>, page: &mut Page) {
    for line in lines.map(plain) {
        // Cut by columns and not at words, since a compiler's output is aligned.
        let mut rest = line.trim_end();
        loop {
            let row;
            (row, rest) = split_at_width(rest, page.width() - 4);
            page.row(&[(DIM, "  │ "), (PLAIN, row)]);
            if row.is_empty() || rest.is_empty() {
                break;
            }
        }
    }
}

pub fn markdown(check: &record::Check) -> String {
    let output =
        Some(output(check)).filter(|output| !output.is_empty()).map(|output| block(&output, "  "));
    format!(
        "- {}: {}{}\n{}",
        check.status,
        code(&check.command),
        exit(check),
        output.unwrap_or_default()
    )
}

#[derive(Serialize, JsonSchema)]
pub struct Check<'a> {
    cmd: &'a str,
    status: CheckStatus,
    exit_code: Option<i32>,
    output_tail: &'a str,
}

impl<'a> From<&'a record::Check> for Check<'a> {
    fn from(check: &'a record::Check) -> Self {
        let record::Check { command, status, exit_code, output_tail } = check;
        Self { cmd: command, status: *status, exit_code: *exit_code, output_tail }
    }
}
