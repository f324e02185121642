//! The output of `--offline`.

use record::Reference;
use record::words::count;
use report::Sink;
use report::page::{DIM, PLAIN};

use crate::exit::{Exit, ExitStatus};
use crate::output;

#[derive(serde::Serialize)]
struct Offline<'a> {
    mode: &'static str,
    references: &'a [Reference],
}

pub fn show(references: &[Reference], sink: Sink) -> Exit {
    let tally = format!(
        "{}. No model was asked, so this is no verdict.",
        count(references.len(), "broken reference")
    );
    output::print(&match sink {
        Sink::Json => report::json::to_string(&Offline { mode: "offline", references }),
        Sink::Markdown => {
            let lines = references
                .iter()
                .map(|reference| format!("- {}\n", report::markdown::code(&reference.to_string())));
            format!("{}\n{tally}\n", lines.collect::<String>())
        }
        Sink::Terminal => {
            let mut page = output::page();
            references
                .iter()
                .for_each(|reference| page.paragraph(0, &[(PLAIN, &reference.to_string())]));
            page.paragraph(0, &[(DIM, &tally)]);
            page.finish()
        }
        _ => anyhow::bail!("--offline has no {sink} report; use terminal, markdown or json"),
    })?;
    Ok(ExitStatus::Success)
}
