//! The output of `--offline`.

use project::references::References;
use record::Reference;
use record::words::count;
use report::Sink;
use report::page::{DIM, PLAIN};
use verdict::Gate;

use crate::exit::{Exit, ExitStatus};
use crate::output;

/// Of the unchecked things that a person is shown.
const MOST_NAMED: usize = 12;

#[derive(serde::Serialize)]
struct Offline<'a> {
    mode: &'static str,
    references: &'a [Reference],
    named: usize,
    checked: usize,
    /// More than `references` lists, where that is cut off.
    broken: usize,
    unchecked: &'a [String],
}

fn tally(references: &References) -> String {
    let (checked, named) = (references.checked(), count(references.named(), "thing"));
    let mut tally = format!(
        "{}. Checked {checked} of the {named} that it names.",
        count(references.missing, "broken reference")
    );
    if !references.unchecked.is_empty() {
        let (shown, rest) =
            references.unchecked.split_at(references.unchecked.len().min(MOST_NAMED));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        tally += &format!(" Perhaps new or elsewhere, so not checked: {}{more}.", shown.join(", "));
    }
    tally + " No model was asked, so this is no verdict."
}

pub fn show(references: &References, gate: Gate, sink: Sink) -> Exit {
    let broken = &references.broken;
    output::print(&match sink {
        Sink::Json => report::json::to_string(&Offline {
            mode: "offline",
            references: broken,
            named: references.named(),
            checked: references.checked(),
            broken: references.missing,
            unchecked: &references.unchecked,
        }),
        Sink::Markdown => {
            let lines = broken
                .iter()
                .map(|reference| format!("- {}\n", report::markdown::code(&reference.to_string())));
            let tally = report::markdown::prose(&tally(references));
            format!("{}\n{tally}\n", lines.collect::<String>())
        }
        Sink::Terminal => {
            let mut page = output::page();
            broken.iter().for_each(|one| page.paragraph(0, &[(PLAIN, &one.to_string())]));
            page.paragraph(0, &[(DIM, &tally(references))]);
            page.finish()
        }
        _ => anyhow::bail!("--offline has no {sink} report; use terminal, markdown or json"),
    })?;
    Ok(if gate.is_on() && !broken.is_empty() { ExitStatus::Failed } else { ExitStatus::Success })
}
