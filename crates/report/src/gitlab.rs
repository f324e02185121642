//! GitLab's Code Quality report.

use serde::Serialize;
use verdict::Severity;

use crate::alert::{self, Alert, Level};
use crate::markdown::inert;
use crate::{Batch, json};

#[derive(Serialize)]
struct Issue {
    description: String,
    check_name: String,
    fingerprint: String,
    severity: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: u32,
}

fn issue(alert: Alert) -> Issue {
    // GitLab shows it as one line.
    let parts: Vec<_> = [alert.title].into_iter().chain(alert.details).collect();
    Issue {
        description: inert(&parts.join(" · ")),
        check_name: alert.rule.id(),
        fingerprint: alert.fingerprint,
        severity: match (alert.level, alert.severity) {
            (Level::Error, Severity::Critical) => "blocker",
            (Level::Error, _) => "critical",
            (Level::Warning, Severity::High | Severity::Critical) => "major",
            (Level::Warning, _) => "minor",
            (Level::Note, _) => "info",
        },
        location: Location {
            path: alert.location.path,
            lines: Lines { begin: alert.location.start.line },
        },
    }
}

pub fn write(batch: Batch) -> String {
    json::to_string(&alert::all(batch).into_iter().map(issue).collect::<Vec<_>>())
}
