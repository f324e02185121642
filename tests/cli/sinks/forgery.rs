//! No string of a record can forge anything in any sink. `.ci/integrations markdown` also gives
//! such reports to GitHub's own Markdown parser.

use std::collections::BTreeSet;

use record::Record;
use report::Sink;

use super::EVERY_FIELD;
use crate::support::*;

const HOSTILE: &str = include_str!("hostile.json");

/// What only we may put in a report, and how often a report has it.
fn powers(report: &str, sink: Sink) -> Vec<(&'static str, usize)> {
    let count = |text: &str| report.matches(text).count();
    let starts = |start: &str| report.split(['\n', '\r']).filter(|l| l.starts_with(start)).count();
    let mut powers = vec![
        ("escape", count("\x1b[2J") + count("\u{9b}") + count("\u{202e}") + count("\r")),
        ("command", report.lines().filter(|line| line.trim_start().starts_with("::")).count()),
        ("old command", count("##[")),
    ];
    match sink {
        // It holds the text as it was, for programs.
        Sink::Json => return powers,
        Sink::Html => powers.extend([
            ("tag", count("<img") + count("<script") + count("<!--")),
            ("attribute", count("\" onfocus")),
        ]),
        Sink::Sarif | Sink::Gitlab => {
            let json: Value = serde_json::from_str(report).unwrap();
            let texts = match json.pointer("/runs/0/results") {
                Some(results) => super::pick(results, "/message/text"),
                None => super::pick(&json, "/description"),
            };
            let texts: Vec<_> = texts.iter().flat_map(|t| t.as_str().unwrap().lines()).collect();
            let count = |text| texts.iter().map(|line| line.matches(text).count()).sum::<usize>();
            powers.extend([
                ("markup", ["@bob", "](", "<img", "http://"].map(count).iter().sum()),
                ("placeholder", if sink == Sink::Sarif { count(" {0} ") } else { 0 }),
                ("line", texts.iter().filter(|line| line.starts_with(['#', '-', ':'])).count()),
                ("tick", count("✓")),
            ]);
            return powers;
        }
        Sink::Github => powers.extend([
            ("line", report.lines().count() + count("%0A#")),
            (
                "property",
                report.lines().flat_map(|line| line.split("::").nth(1)?.split(',').nth(4)).count(),
            ),
        ]),
        Sink::Markdown | Sink::Comment => powers
            .extend([("verdict", starts("# challenge-plans")), ("finding", starts("- [high"))]),
        Sink::Terminal => {}
    }
    powers.push(("tick", count("✓") + count("✅")));
    powers
}

fn visit(value: &mut Value, each: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => each(text),
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, each)),
        Value::Object(fields) => fields.values_mut().for_each(|field| visit(field, each)),
        _ => {}
    }
}

/// Replaces each string in turn, wherever it stands, and returns how many could be replaced.
fn try_every_string(mut stored: Value) -> usize {
    stored["calls"] = json!([]);
    let hostile = serde_json::from_str::<Vec<String>>(HOSTILE).unwrap().join(" ");
    let honest: Record = serde_json::from_value(stored.clone()).unwrap();
    let allowed = Sink::ALL.iter().map(|&sink| powers(&report::render(&honest, sink, 100), sink));
    let allowed: Vec<_> = allowed.collect();
    let mut strings = BTreeSet::new();
    visit(&mut stored, &mut |text| strings.extend([text.clone()]));
    let records = strings.iter().filter_map(|chosen| {
        let mut forged = stored.clone();
        visit(&mut forged, &mut |text| {
            if text == chosen {
                text.clone_from(&hostile);
            }
        });
        // A word from a closed set cannot be replaced.
        Some((chosen, serde_json::from_value::<Record>(forged).ok()?))
    });
    let check = |(chosen, record): &(&String, Record)| {
        for (&sink, allowed) in Sink::ALL.iter().zip(&allowed) {
            let report = report::render(record, sink, 100);
            for (found, allowed) in powers(&report, sink).iter().zip(allowed) {
                assert!(found <= allowed, "{chosen:?} forged {found:?} in {sink}:\n{report}");
            }
        }
    };
    records.inspect(check).count()
}

#[test]
fn no_string_of_a_review_can_forge_anything_in_any_sink() {
    assert!(try_every_string(serde_json::from_str(EVERY_FIELD).unwrap()) > 70);
}

#[test]
fn nor_can_one_of_another_mode() {
    for mode in ["weigh", "validate", "solve", "revise", "ask"] {
        assert!(try_every_string(format_1(mode)) > 5, "{mode}");
    }
}
