//! Whole reports, from stored runs. `INSTA_UPDATE=always` rewrites the snapshots.

use challenge_plans_report::{Sink, render};
use record::Record;

fn stored(path: &str) -> Record {
    let path = format!("{}/../../tests/cli/{path}.json", env!("CARGO_MANIFEST_DIR"));
    let mut record: Record = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    // When a window resets is shown in the local time zone.
    let windows = record.backends.iter_mut().filter_map(|backend| backend.window.as_mut());
    windows.for_each(|window| window.resets_at = None);
    record
}

/// Without colours, and without the style sheet and its hash.
fn shown(record: &Record, sink: Sink) -> String {
    let report = anstream::adapter::strip_str(&render(record, sink, 100)).to_string();
    report.split_once("</head>").map_or(&*report, |(_, body)| body).to_owned()
}

#[test]
fn a_review_with_every_field_in_every_sink() {
    let record = stored("sinks/every-field");
    for &sink in Sink::ALL {
        insta::assert_snapshot!(format!("review_{sink}"), shown(&record, sink));
    }
}

#[test]
fn every_other_mode_for_people_and_for_agents() {
    for mode in ["ask", "revise", "solve", "validate", "weigh"] {
        let record = stored(&format!("format-1/{mode}"));
        for sink in [Sink::Terminal, Sink::Markdown] {
            insta::assert_snapshot!(format!("{mode}_{sink}"), shown(&record, sink));
        }
    }
}
