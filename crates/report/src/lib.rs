//! Renders a run's record in each sink. This crate never knows how a verdict is reached.
//!
//! Every string in a record is untrusted. It reaches a reader only through [`text`], [`page`],
//! [`markdown`], [`json`] or `html::markup`, which keep it text.

mod alert;
pub mod ask;
mod check;
mod comment;
mod footer;
mod github;
mod gitlab;
mod html;
pub mod json;
pub mod markdown;
pub mod page;
mod reading;
pub mod review;
pub mod revise;
mod sarif;
pub mod solve;
pub mod stats;
mod steps;
pub mod text;
pub mod validate;
pub mod weigh;

use record::words::count;
use record::{Outcome, Record};

use page::Page;

const NOTHING: &str = "There was nothing to review, so there is no verdict.";

verdict::words! {
    /// A format for a report.
    Sink {
        Terminal = "terminal",
        Markdown = "markdown",
        Json = "json",
        Html = "html",
        /// Markdown that mentions nobody, and fits in a pull request's comment.
        Comment = "comment",
        /// Annotations for GitHub Actions.
        Github = "github",
        Sarif = "sarif",
        /// A Code Quality report.
        Gitlab = "gitlab",
    }
}

/// What `history list` shows of a run. The strings are untrusted.
pub struct Summary {
    /// The command that made it.
    pub mode: &'static str,
    pub subject: String,
    pub result: String,
}

/// One mode's outcome, in the sinks that every mode has.
trait View {
    fn summary(&self) -> Summary;
    fn terminal(&self, record: &Record, page: &mut Page);
    fn markdown(&self, record: &Record) -> String;
    fn json(&self, record: &Record) -> String;
}

fn view(record: &Record) -> &dyn View {
    match &record.outcome {
        Outcome::Review(review) => &**review,
        Outcome::Validate(validation) => &**validation,
        Outcome::Revise(revision) => &**revision,
        Outcome::Solve(solution) => &**solution,
        Outcome::Ask(exchange) => &**exchange,
        Outcome::Weigh(weighing) => &**weighing,
    }
}

pub fn summary(record: &Record) -> Summary {
    view(record).summary()
}

/// The terminal sink is `width` columns wide and has colours, which the caller may strip.
pub fn render(record: &Record, sink: Sink, width: usize) -> String {
    let records = std::slice::from_ref(record);
    Batch { records, is_list: false, from_root: &|_, path| path.into() }.render(sink, width)
}

/// Any number of runs, which make one document in each sink.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub records: &'a [Record],
    /// Its JSON is an array, even of one report.
    pub is_list: bool,
    /// Turns the path of a review's document into one from the repository's root, as CI services want it.
    pub from_root: &'a dyn Fn(&record::Review, &str) -> String,
}

impl Batch<'_> {
    /// See [`render`].
    pub fn render(self, sink: Sink, width: usize) -> String {
        match sink {
            Sink::Terminal => self.terminal(width),
            Sink::Markdown => self.markdown(),
            Sink::Json => self.json(),
            Sink::Html => html::write(self),
            Sink::Comment => comment::write(&self.markdown(), comment::COMMENT_BYTES),
            Sink::Github => github::write(self),
            Sink::Sarif => sarif::write(self),
            Sink::Gitlab => gitlab::write(self),
        }
    }

    /// What to add to a job summary on GitHub that already has `used` bytes.
    pub fn job_summary(self, used: usize) -> String {
        let room = comment::JOB_SUMMARY_BYTES.saturating_sub(used + 1);
        format!("\n{}", comment::write(&self.markdown(), room))
    }

    /// Reviews in order of their verdicts, so that what is cut or skimmed matters least.
    fn strictest_first(&self) -> Vec<&Record> {
        let mut records: Vec<_> = self.records.iter().collect();
        records.sort_by_key(|record| record.review().map(|review| review.verdict));
        records
    }

    /// Such as `3 artifacts · strictest verdict: discuss`. None unless there are several.
    fn overview(&self) -> Option<String> {
        let strictest = self.records.iter().filter_map(Record::review).map(|r| r.verdict).min()?;
        let artifacts = count(self.records.len(), "artifact");
        (self.records.len() > 1).then(|| format!("{artifacts} · strictest verdict: {strictest}"))
    }

    fn terminal(self, width: usize) -> String {
        let mut page = Page::new(width);
        for record in self.records {
            if record.canned {
                page.paragraph(0, &[(page::WARN, footer::CANNED)]);
                page.blank();
            }
            view(record).terminal(record, &mut page);
            if self.records.len() > 1 {
                page.blank();
                page.row(&[(page::DIM, &"─".repeat(page.width()))]);
                page.blank();
            }
        }
        if let Some(overview) = self.overview() {
            let reviews = self.strictest_first().into_iter().filter_map(Record::review);
            reviews.for_each(|one| review::write_headline(one, &mut page));
            page.paragraph(0, &[(page::BOLD, &overview)]);
        }
        page.finish()
    }

    fn markdown(self) -> String {
        if self.records.is_empty() {
            return format!("# challenge-plans\n\n{NOTHING}\n");
        }
        let records = self.strictest_first();
        let index = self.overview().map(|overview| {
            let lines = records.iter().map(|record| summary(record));
            let lines =
                lines.map(|run| format!("- {}: {}\n", run.result, markdown::code(&run.subject)));
            format!("# challenge-plans · {overview}\n\n{}", lines.collect::<String>())
        });
        let reports = records.iter().map(|record| match view(record).markdown(record) {
            report if record.canned => format!("> {}\n\n{report}", footer::CANNED),
            report => report,
        });
        index.into_iter().chain(reports).collect::<Vec<_>>().join("\n")
    }

    fn json(self) -> String {
        let reports = self.records.iter().map(|record| view(record).json(record));
        if !self.is_list {
            return reports.collect();
        }
        // No line break is left inside a JSON string, so whole lines can be indented.
        let items =
            reports.map(|report| format!("\n  {}", report.trim_end().replace('\n', "\n  ")));
        format!("[{}\n]\n", items.collect::<Vec<_>>().join(","))
    }
}
