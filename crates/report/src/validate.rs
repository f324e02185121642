//! The report of `validate`.

use record::Record;
use record::validate::Validation;
use schemars::JsonSchema;
use serde::Serialize;

use crate::check::{self, Check};
use crate::json::Common;
use crate::markdown::{block, prose};
use crate::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page};
use crate::{Summary, View, footer};

/// The report of `challenge-plans validate`.
#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    /// Always `validate`.
    mode: &'static str,
    passed: bool,
    exit_code: u8,
    project_checks: Vec<Check<'a>>,
    /// One model's reading of a failure. Nothing checks it.
    explanation: Option<&'a str>,
    explained_by: Option<&'a str>,
    #[serde(flatten)]
    common: Common<'a>,
}

fn result(validation: &Validation) -> &'static str {
    if validation.exit_code() == 0 { "passed" } else { "failed" }
}

impl View for Validation {
    fn summary(&self) -> Summary {
        let commands: Vec<_> = self.checks.iter().map(|check| &*check.command).collect();
        Summary { mode: "validate", subject: commands.join("; "), result: result(self).into() }
    }

    fn terminal(&self, record: &Record, page: &mut Page) {
        self.checks.iter().for_each(|one| check::terminal(one, page));
        page.blank();
        if let Some(explanation) = &self.explanation {
            page.paragraph(
                0,
                &[(BOLD, &format!("{} explains", explanation.by)), (DIM, " (unchecked)")],
            );
            explanation.text.lines().for_each(|line| page.paragraph(2, &[(PLAIN, line)]));
            page.blank();
        }
        footer::notes(record).iter().for_each(|note| page.paragraph(0, &[(DIM, note)]));
        let style = if self.exit_code() == 0 { GOOD } else { BAD };
        page.paragraph(
            0,
            &[
                (style, &result(self).to_uppercase()),
                (PLAIN, "  "),
                (DIM, &footer::cost(record).join(" · ")),
            ],
        );
    }

    fn markdown(&self, record: &Record) -> String {
        let mut out = format!("# challenge-plans · validate · {}\n\n", result(self));
        out.extend(self.checks.iter().map(check::markdown));
        out.extend(
            self.explanation.iter().map(|e| {
                format!("\n## Explanation by {} (unchecked)\n{}", e.by, block(&e.text, ""))
            }),
        );
        out.extend(footer::notes(record).iter().map(|note| format!("\nNote: {}\n", prose(note))));
        out
    }

    fn json(&self, record: &Record) -> String {
        crate::json::to_string(&Report {
            mode: "validate",
            passed: self.exit_code() == 0,
            exit_code: self.exit_code(),
            project_checks: self.checks.iter().map(Into::into).collect(),
            explanation: self.explanation.as_ref().map(|explanation| &*explanation.text),
            explained_by: self.explanation.as_ref().map(|explanation| explanation.by.as_str()),
            common: Common::of(record),
        })
    }
}
