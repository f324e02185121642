//! Annotations, as the workflow commands of GitHub Actions.

use record::Record;
use record::words::count;

use crate::alert::{self, Alert, Level};
use crate::text::{head, plain};
use crate::{Batch, NOTHING, footer, summary};

/// The runner drops the rest of a step's annotations in silence.
const MOST_OF_A_LEVEL: usize = 10;
/// The runner cuts a message at 4,096 UTF-16 units, of which there are never more than bytes.
const MESSAGE_BYTES: usize = 4000;

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// `place` is empty, or properties that end in a comma. All text is harmless already.
fn command(level: Level, place: &str, title: &str, lines: &[String]) -> String {
    let name = match level {
        Level::Note => "notice",
        Level::Warning => "warning",
        Level::Error => "error",
    };
    let mut used = 0;
    let fits = |line: &&String| {
        used += line.len() + 1;
        used <= MESSAGE_BYTES
    };
    let mut shown: Vec<_> = lines.iter().take_while(fits).map(String::as_str).collect();
    if shown.len() < lines.len() {
        shown.push("The rest is in the job summary.");
    }
    format!("::{name} {place}title={}::{}\n", property(title), data(&shown.join("\n")))
}

fn annotation(alert: &Alert) -> String {
    let alert::Location { path, start, end } = &alert.location;
    let place = match alert.location.is_nowhere() {
        true => String::new(),
        false => {
            format!("file={},line={},endLine={},", property(&plain(path)), start.line, end.line)
        }
    };
    // The log shows no title.
    let lines: Vec<_> = [&alert.title].into_iter().chain(&alert.details).cloned().collect();
    command(alert.level, &place, &alert.title, &lines)
}

fn headline(record: &Record) -> String {
    let run = summary(record);
    let reason = record.review().map(|review| format!(": {}", review.reason)).unwrap_or_default();
    head(&plain(&format!("{} for {}{reason}", run.result, run.subject)), 400)
}

/// The first gives the result, so that no list of annotations is ever empty.
pub fn write(batch: Batch) -> String {
    let records = batch.strictest_first();
    let Some(strictest) = records.first() else {
        return command(Level::Note, "", "challenge-plans", &[NOTHING.into()]);
    };
    let level = alert::level(strictest);
    let alerts = alert::all(batch);
    let (mut annotations, mut left_out) = (String::new(), 0);
    for same in alerts.chunk_by(|a, b| a.level == b.level) {
        let room = MOST_OF_A_LEVEL - usize::from(same[0].level == level);
        annotations.extend(same.iter().take(room).map(annotation));
        left_out += same.len().saturating_sub(room);
    }

    let mut lines = Vec::new();
    if left_out > 0 {
        lines.push(format!(
            "GitHub shows only {MOST_OF_A_LEVEL} annotations of each level. The job summary has {}.",
            count(left_out, "more problem")
        ));
    }
    lines.extend(strictest.canned.then(|| footer::CANNED.into()));
    lines.extend(records.iter().map(|record| headline(record)));
    let title = format!("challenge-plans: {}", head(&plain(&summary(strictest).result), 80));
    command(level, "", &title, &lines) + &annotations
}
