//! Renders a run's record in each sink. This crate never knows how a verdict is reached.
//!
//! Every string in a record is untrusted. It reaches a reader only through [`text`], [`page`],
//! [`markdown`] or [`json`], which keep it text.

pub mod ask;
mod check;
mod footer;
pub mod json;
pub mod markdown;
pub mod page;
pub mod review;
pub mod revise;
pub mod solve;
pub mod text;
pub mod validate;
pub mod weigh;

use record::{Outcome, Record};

use page::Page;

verdict::words! {
    /// A format for a report.
    Sink {
        Terminal = "terminal",
        Markdown = "markdown",
        Json = "json",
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
    match sink {
        Sink::Terminal => {
            let mut page = Page::new(width);
            if record.canned {
                page.paragraph(0, &[(page::WARN, footer::CANNED)]);
                page.blank();
            }
            view(record).terminal(record, &mut page);
            page.finish()
        }
        Sink::Markdown if record.canned => {
            format!("> {}\n\n{}", footer::CANNED, view(record).markdown(record))
        }
        Sink::Markdown => view(record).markdown(record),
        Sink::Json => view(record).json(record),
    }
}
