//! Runs the product's merging on labelled cases, so that it can be scored.
//!
//! Reads one `{"case", "findings": [{"id", "text", "path", "line", "lines", "tag"}]}` a line on
//! stdin, and writes one `{"case", "groups": [[id, …], …]}` a line.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use challenge_plans_verdict::merge::{Claim, Place, group};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Case {
    case: Value,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    id: Value,
    text: String,
    path: Option<String>,
    line: Option<u32>,
    lines: Option<Vec<u32>>,
    tag: Option<String>,
}

impl Finding {
    fn claim(&self) -> Claim<'_> {
        let lines = self.line.iter().chain(self.lines.iter().flatten());
        let places = lines.map(|&n| Place { path: self.path.as_deref(), lines: Some(n..=n) });
        Claim {
            text: self.text.clone(),
            places: places.collect(),
            tag: self.tag.as_deref(),
            reply: None,
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    for case in serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter() {
        let Case { case, findings } = case?;
        let claims: Vec<_> = findings.iter().map(Finding::claim).collect();
        let ids = |group: Vec<usize>| group.iter().map(|&i| &findings[i].id).collect::<Vec<_>>();
        let groups: Vec<_> = group(&claims, &[]).into_iter().map(ids).collect();
        writeln!(io::stdout(), "{}", json!({"case": case, "groups": groups}))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "merge: {error}");
    ExitCode::from(2)
}
