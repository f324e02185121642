//! A report of many findings stays easy to use.

use crate::support::*;

/// One reviewer raises a finding on each line of a plan, with these severities.
fn with_findings(severities: &'static [&str]) -> Sandbox {
    let step = |topic: &str| format!("Take care of the {topic} before we leave");
    let sandbox = sandbox(move |call| {
        let objections = (1..).zip(TOPICS).zip(severities).map(|((line, topic), severity)| {
            Objection::new(line, &step(topic), topic).failure(topic).severity(severity)
        });
        match call.role {
            Role::Review => call.review(objections.filter(|_| is_persona(call, "risk"))),
            _ => rule_each(call, |_| ("confirmed", "high", step(TOPICS[0]))),
        }
    });
    sandbox.write("plan.md", TOPICS.map(step).join("\n"));
    sandbox
}

#[test]
fn a_long_report_ends_with_what_blocks_it_and_a_short_one_repeats_nothing() {
    const HEADING: &str = "In the way of an approval:\n";
    let report = |severities| with_findings(severities).review("--sink terminal").stdout;
    let long = report(&["medium", "low", "high", "medium", "low", "high"]);
    let (_, end) = long.split_once(HEADING).unwrap();
    let lines: Vec<_> = end.lines().map(|line| line.split(" [").next().unwrap()).collect();
    assert_eq!(
        lines,
        [
            "high ✓     visa (L3)",
            "high ✓     insurance (L6)",
            "medium ✓   heat (L1)",
            "medium ✓   strike (L4)",
            "",
            "REQUEST CHANGES  Fix lines 3 and 6; fix or dismiss lines 1 and 4; then run again.",
        ]
    );
    assert!(!report(&["high", "medium", "low", "low", "low"]).contains(HEADING));
}

#[test]
fn a_low_finding_is_shown_in_full_when_it_is_asked_for() {
    let sandbox = with_findings(&["low"]);
    let key = sandbox.review("").each("key")[0].as_str().unwrap().to_owned();
    for sink in ["terminal", "markdown"] {
        assert!(!sandbox.review(&format!("--sink {sink}")).stdout.contains("Fails"));
        let shown = sandbox.cli(&format!("history show {key} --sink {sink}")).stdout;
        assert_says(&shown, "Fails");
        assert_says(&shown, "is low, and does not affect the verdict");
    }
}
