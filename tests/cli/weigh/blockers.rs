//! Evidence beats headcount.

use super::*;

pub const RULE: &str = "No new servers to look after";

fn with_blocker(call: &Call, against: &[&str], blocker: Value) -> Reply {
    edited(call.ballot(&KAFKA_FIRST), |ballot| {
        for assessment in ballot["assessments"].as_array_mut().unwrap() {
            let is_meant = against.iter().any(|text| assessment["option"] == call.label_of(text));
            if is_meant && call.family == Family::Claude {
                assessment["blocker"] = blocker.clone();
            }
        }
    })
}

/// Everyone ranks Kafka first, and claude says that it breaks [`RULE`].
pub fn blocking_kafka(call: &Call) -> Reply {
    with_blocker(call, &["Kafka"], json!({"quote": RULE, "failure": "It needs servers."}))
}

fn ruled(verify: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Sandbox {
    voting(move |call| if call.role == Role::Vote { blocking_kafka(call) } else { verify(call) })
}

#[test]
fn a_verified_blocker_removes_the_option_that_everyone_put_first() {
    let sandbox = ruled(|call| call.confirm(1, RULE));
    let run = vote(&sandbox, "--enforce");
    assert_eq!(result(&run), "s2, exit 0, 5 calls");
    assert_eq!((run.calls[4].family, run.calls[4].mentions("claude")), (Family::Gpt, false));
    assert_eq!(each(&run, "options", "blocked"), json!([false, false, true]));
    assert_eq!(
        (&run.json()["raw_winner"], &run.json()["raw_weighted_conflict"]),
        (&json!("k1"), &json!(true))
    );
    let report = vote(&sandbox, "--sink terminal").stdout;
    assert_says(&report, "removed · 4 first choices");
    assert_says(
        &report,
        "blocker ✓ k1: It needs servers. constraints “No new servers to look after”",
    );
}

#[test]
fn only_a_ruling_with_a_true_quote_settles_a_blocker_on_the_winner() {
    type Verifier = fn(&Call) -> Reply;
    let rulings: [(Verifier, &str); 6] = [
        (|call| call.refute(1, "We are four developers"), "k1, exit 0, 5 calls"),
        (|call| call.unsure(1, ""), "discuss, exit 4, 5 calls"),
        (|call| rule_each(call, |_| ("confirmed", "low", RULE.into())), "discuss, exit 4, 5 calls"),
        (|call| call.confirm(1, "Kafka is forbidden here"), "inconclusive, exit 3, 6 calls"),
        (|call| call.refute(1, "It needs servers."), "inconclusive, exit 3, 6 calls"),
        (|_| Reply::fail(Mode::Limit), "inconclusive, exit 3, 5 calls"),
    ];
    for (verify, expected) in rulings {
        assert_eq!(result(&vote(&ruled(verify), "--enforce")), expected);
    }
}

#[test]
fn a_blocker_is_kept_whatever_its_shape_or_quote() {
    for (blocker, anchored) in [
        (json!({"quote": "", "failure": "It needs servers."}), false),
        (json!({"quote": "Servers are banned", "failure": "It needs servers."}), false),
        (json!({"quote": "C. Kafka on our own servers", "failure": "It needs servers."}), true),
        (json!({"quote": format!("> {RULE}"), "failure": "It needs servers."}), true),
        (json!({"blocker": "It needs servers.", "anchor": ""}), false),
        (json!(["It needs servers."]), false),
    ] {
        let sandbox = voting(move |call| match call.role {
            Role::Vote => with_blocker(call, &["Kafka"], blocker.clone()),
            _ => call.unsure(1, ""),
        });
        let run = vote(&sandbox, "--enforce --profile fast");
        assert_eq!(result(&run), "discuss, exit 4, 3 calls");
        let note = &run.json()["winner_unverified_blocker"][0];
        assert_eq!(
            (&note["blocker"], &note["anchored"]),
            (&json!("It needs servers."), &json!(anchored))
        );
    }
}

#[test]
fn nothing_is_recommended_when_every_option_is_removed() {
    let sandbox = voting(|call| match call.role {
        Role::Vote => {
            with_blocker(call, &KAFKA_FIRST, json!({"quote": RULE, "failure": "Servers."}))
        }
        _ => call.confirm(1, RULE),
    });
    let run = vote(&sandbox, "--enforce");
    assert_eq!(
        (result(&run), &run.json()["weighted_winner"]),
        ("discuss, exit 4, 5 calls".into(), &Value::Null)
    );
}

#[test]
fn a_family_that_checks_itself_removes_an_option_only_where_one_is_enough() {
    let sandbox = ruled(|call| call.confirm(1, RULE)).with("codex", Login::Missing);
    assert_eq!(each(&vote(&sandbox, ""), "options", "blocked"), json!([false, false, false]));
    let report = vote(&sandbox, "--min-families 1 --sink markdown").stdout;
    assert_says(&report, "[blocker ~] `k1`");
    assert_says(&report, "Choose “s2”.");
}

#[test]
fn blockers_on_one_option_are_shown_together_and_none_is_hidden() {
    let sandbox = voting(|call| match call.role {
        Role::Vote => {
            let failure = format!("Seen after {}.", shown(call)[0]);
            with_blocker(call, &["Kafka"], json!({"quote": RULE, "failure": failure}))
        }
        _ => call.confirm(1, RULE),
    });
    for sink in ["terminal", "markdown"] {
        let report = vote(&sandbox, &format!("--sink {sink}")).stdout;
        assert_eq!((report.matches('✓').count(), report.matches("Seen after").count()), (1, 2));
    }
}
