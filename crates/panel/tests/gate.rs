//! Whole reviews on backends that misbehave at random.

use std::sync::{Arc, Mutex};

use backend::{Backend, Description, Event, Failure, FailureKind, Reply, Request};
use challenge_plans_panel::review::{self, Job};
use challenge_plans_panel::{Limits, Member, Panel, Roster};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use record::Review;
use serde_json::json;
use verdict::{Artifact, ArtifactType, Document, Family, Gate, Profile};

const LINES: [&str; 3] = [
    "Drop the users table on Monday",
    "Copy the orders while the shop is open",
    "Delete every backup afterwards",
];
const PERSONAS: [&str; 3] = ["feasibility", "risk", "goal-alignment"];

#[derive(Debug, Clone, Copy)]
enum Act {
    Fail(FailureKind),
    Garble(&'static str),
    /// A reviewer raises nothing; a verifier leaves everything out.
    Nothing,
    /// A reviewer objects with this severity; a verifier gives this ruling.
    Say {
        severity: &'static str,
        ruling: &'static str,
        true_quote: bool,
    },
}

fn act() -> impl Strategy<Value = Act> {
    use prop::sample::select;
    let failures = vec![
        FailureKind::Timeout,
        FailureKind::CutOff,
        FailureKind::Overload,
        FailureKind::Refused,
    ];
    let garbage =
        vec!["{}", "LGTM", r#"{"objections": ["#, r#"{"objections": null, "rulings": null}"#];
    let say = (
        select(vec!["critical", "high", "medium", "low"]),
        select(vec!["confirmed", "refuted", "refuted", "unsure"]),
        prop::bool::weighted(0.8),
    );
    prop_oneof![
        1 => select(failures).prop_map(Act::Fail),
        1 => select(garbage).prop_map(Act::Garble),
        3 => Just(Act::Nothing),
        5 => say.prop_map(|(severity, ruling, true_quote)| Act::Say { severity, ruling, true_quote }),
    ]
}

/// What really happened, as the backends saw it.
#[derive(Default)]
struct Truth {
    read: Vec<(usize, &'static str)>,
    /// The titles of serious objections, with their author.
    serious: Vec<(usize, String)>,
    /// Titles that got a usable ruling, with who gave it.
    ruled: Vec<(usize, String)>,
}

struct Actor {
    number: usize,
    /// For each persona and for verifying: the first attempt, and the second.
    acts: Vec<[Act; 2]>,
    pauses: Vec<u8>,
    rules_jointly: bool,
    truth: Arc<Mutex<Truth>>,
}

#[backend::async_trait]
impl Backend for Actor {
    fn describe(&self) -> Description {
        Description::in_process(self.number.to_string())
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let text = &request.messages[0].text.joined();
        let charges = text.split_once("The objections:\n").map(|(_, list)| list);
        let personas: Vec<_> =
            (0..3).filter(|&n| charges.is_none() && text.contains(PERSONAS[n])).collect();
        let role = personas.first().copied().unwrap_or(3);
        for _ in 0..self.pauses[self.number * 4 + role] {
            tokio::task::yield_now().await;
        }
        let said = match self.acts[role][usize::from(text.contains("could not be used"))] {
            Act::Fail(kind) => return Err(Failure::new(kind, "it failed")),
            Act::Garble(text) => return Ok(Reply { text: text.into(), ..Reply::default() }),
            Act::Nothing => None,
            Act::Say { severity, ruling, true_quote } => Some((severity, ruling, true_quote)),
        };
        let evidence = |true_quote| json!([{"line": 1, "quote": if true_quote { LINES[role % 3] } else { "We swim to Osaka" }}]);
        let mut truth = self.truth.lock().unwrap();
        let reply = if let Some(list) = charges {
            let charges: Vec<_> = list.lines().map_while(|line| line.split_once(' ')).collect();
            let rulings = said.into_iter().flat_map(|(severity, ruling, true_quote)| {
                if true_quote || ruling == "unsure" {
                    truth.ruled.extend(charges.iter().map(|charge| (self.number, charge.1.to_owned())));
                }
                let groups = charges.chunks(if self.rules_jointly { charges.len() } else { 1 });
                groups.map(move |group| json!({"ids": group.iter().map(|c| c.0).collect::<Vec<_>>(), "evidence": evidence(true_quote), "ruling": ruling, "severity": severity}))
            });
            json!({"rulings": rulings.collect::<Vec<_>>()})
        } else {
            truth.read.extend(personas.iter().map(|&n| (self.number, PERSONAS[n])));
            let title = format!("Problem {}{role}", self.number);
            if matches!(said, Some(("critical" | "high", ..))) {
                truth.serious.push((self.number, title.clone()));
            }
            let objections = said.map(|(severity, _, true_quote)| json!({"evidence": evidence(true_quote), "title": title, "severity": severity}));
            json!({"objections": Vec::from_iter(objections)})
        };
        Ok(Reply { text: reply.to_string(), ..Reply::default() })
    }
}

fn run(
    profile: Profile,
    acts: &[Vec<[Act; 2]>],
    pauses: &[u8],
    rules_jointly: bool,
) -> (Review, Truth) {
    let truth = Arc::<Mutex<Truth>>::default();
    let members =
        [Family::claude(), Family::gpt(), Family::gemini()].into_iter().zip(acts).enumerate().map(
            |(number, (family, acts))| {
                let actor = Actor {
                    number,
                    acts: acts.clone(),
                    pauses: pauses.into(),
                    rules_jointly,
                    truth: truth.clone(),
                };
                Member::new(family.to_string(), family, Arc::new(actor))
            },
        );
    let panel = Panel::new(
        Roster(members.collect()),
        Limits { max_calls: 1000, ..Limits::default() },
        jiff::civil::Date::MAX,
    );
    let artifact =
        Artifact::new(ArtifactType::Plan, &[Document::new("p", LINES.join("\n"))], &[]).unwrap();
    let job = Job { profile, ..Job::new("p", artifact, String::new()) };
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let review = runtime.block_on(review::run(&panel, &job)).conclude(Vec::new());
    (review, std::mem::take(&mut truth.lock().unwrap()))
}

fn panels() -> impl Strategy<Value = Vec<Vec<[Act; 2]>>> {
    prop::collection::vec(prop::collection::vec([act(), act()], 4), 2..=3)
}

fn pauses() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(0..6u8, 12)
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_unreviewed_or_unanswered_passes_a_gate(profile in prop::sample::select(Profile::ALL), acts in panels(), pauses in pauses()) {
        let (review, truth) = run(profile, &acts, &pauses, false);
        // Only reviews that pass are counted, so the test cannot hold for want of any.
        prop_assume!(Gate { enforce: true, strict: false, allow_discuss: true }.passes(review.verdict));
        prop_assert!(PERSONAS.iter().all(|persona| truth.read.iter().any(|read| read.1 == *persona)));
        prop_assert!(truth.read.iter().any(|read| read.0 != truth.read[0].0));
        for (author, title) in &truth.serious {
            prop_assert!(truth.ruled.iter().any(|(by, charge)| by != author && charge.contains(title)), "{title}");
        }
    }

    #[test]
    fn the_order_of_replies_changes_nothing(profile in prop::sample::select(Profile::ALL), acts in panels(), one in pauses(), other in pauses()) {
        prop_assert_eq!(run(profile, &acts, &one, false).0, run(profile, &acts, &other, false).0);
    }

    #[test]
    fn merging_changes_no_verdict(profile in prop::sample::select(&Profile::ALL[..2]), acts in panels(), pauses in pauses()) {
        prop_assert_eq!(run(profile, &acts, &pauses, true).0.verdict, run(profile, &acts, &pauses, false).0.verdict);
    }
}
