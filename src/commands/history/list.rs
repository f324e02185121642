//! `history list`: a row for each of the latest runs.

use engine::store::{self, Store};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use record::words::count;
use record::{Record, Status};
use report::page::{BOLD, DIM, PLAIN, Page};
use report::text::{head, plain, width};
use serde::Serialize;

use crate::output::{self, PlainSink};

/// A subject is never cut shorter than this.
const LEAST_ROOM: usize = 24;

#[derive(Serialize)]
struct Listed {
    run_id: String,
    created_at: Timestamp,
    mode: &'static str,
    subject: String,
    result: String,
    calls: usize,
    repository: Option<String>,
    branch: Option<String>,
    /// Those that count towards the verdict. Null for a run that is no review.
    findings: Option<usize>,
}

impl Listed {
    fn of(record: Record) -> Self {
        let report::Summary { mode, subject, result } = report::summary(&record);
        let findings = record.reviews().last().map(|review| {
            review.findings.iter().filter(|finding| finding.status() == Status::Live).count()
        });
        Self {
            calls: record.usage().calls,
            repository: record.checkout.as_ref().map(|checkout| checkout.name().into()),
            branch: record.checkout.and_then(|checkout| checkout.branch),
            run_id: record.id,
            created_at: record.created_at,
            mode,
            subject,
            result,
            findings,
        }
    }

    fn write(&self, page: &mut Page) {
        let id = plain(&self.run_id);
        let facts = format!(
            "  {}  {:8} {:15} {:>11} {:>8}  ",
            self.created_at.to_zoned_datetime(TimeZone::system()).strftime("%F %H:%M"),
            self.mode,
            head(&plain(&self.result), 32),
            self.findings.map(|findings| count(findings, "finding")).unwrap_or_default(),
            count(self.calls, "call")
        );
        let place = match (&self.repository, &self.branch) {
            (Some(repository), Some(branch)) => plain(&format!("  {repository}@{branch}")),
            (Some(repository), None) => plain(&format!("  {repository}")),
            (None, _) => String::new(),
        };
        let subject = head(
            &plain(&self.subject),
            page.width().saturating_sub(width(&place) + 4).max(LEAST_ROOM),
        );
        if width(&id) + width(&facts) + width(&subject) + width(&place) <= page.width() {
            page.row(&[(BOLD, &id), (PLAIN, &facts), (PLAIN, &subject), (DIM, &place)]);
        } else {
            page.row(&[(BOLD, &id), (PLAIN, facts.trim_end())]);
            page.paragraph(2, &[(PLAIN, &subject), (DIM, &place)]);
        }
    }
}

pub fn run(store: &Store, limit: usize, sink: PlainSink) -> anyhow::Result<()> {
    let runs = store.runs()?;
    let warn = |error: &store::Error| {
        output::eprint_line(&format!("warning: {}", plain(&error.to_string())))
    };
    let records =
        runs.iter().filter_map(|run| store.load_without_prompts(run).inspect_err(warn).ok());
    let listed = records.take(limit).map(Listed::of);
    if sink == PlainSink::Json {
        return output::print(&report::json::to_string(&listed.collect::<Vec<_>>()));
    }
    let mut page = output::page();
    listed.for_each(|run| run.write(&mut page));
    let total = format!("{} in {}", count(runs.len(), "run"), store.root().display());
    page.paragraph(0, &[(DIM, &total)]);
    output::print(&page.finish())
}
