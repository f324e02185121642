//! The figures of a run, as Markdown that also reads well in a terminal.

use std::collections::BTreeSet;

use record::{Call, words};
use report::text::plain;
use verdict::{State, Verdict};

use crate::case::Version;
use crate::score::{Score, View, score};
use crate::table;
use crate::trial::Trial;

/// The complete reviews, in one view.
struct Column<'a> {
    view: View,
    scored: Vec<(&'a Trial<'a>, Score<'a>)>,
}

fn share(hits: impl Iterator<Item = bool>) -> String {
    let (part, whole) = hits.fold((0, 0), |(part, whole), hit| (part + u32::from(hit), whole + 1));
    if whole == 0 { "-".into() } else { format!("{part} of {whole}") }
}

impl<'a> Column<'a> {
    fn new(trials: &'a [Trial], view: View) -> Self {
        let scored = trials.iter().filter_map(|trial| Some((trial, score(trial, view).ok()?)));
        Self { view, scored: scored.collect() }
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let scores = || self.scored.iter().map(|(_, score)| score);
        let of = |version| self.scored.iter().filter(move |(trial, _)| trial.version == version);
        let defects = || scores().flat_map(|score| &score.defects).map(|(_, state)| *state);
        let decoys = || scores().flat_map(|score| &score.decoys);
        let checked = |text: String| if self.view == View::Panel { text } else { "-".into() };
        let with = |state| checked(share(defects().map(|found| found == Some(state))));
        let blocked = |version| share(of(version).map(|(_, score)| score.blocked));
        let approved = |trial: &Trial| trial.review.iter().any(|r| r.verdict == Verdict::Approve);
        let quotes = scores().flat_map(|score| {
            (0..score.true_quotes + score.false_quotes).map(|n| n < score.true_quotes)
        });
        let calls = || scores().flat_map(|score| &score.calls);
        let sum = |size: fn(&Call) -> u64| calls().map(|c| size(c)).fold(0, u64::saturating_add);
        let tokens = match (sum(|call| call.input_tokens), sum(|call| call.output_tokens)) {
            (0, 0) => "-".into(),
            (input, output) => format!("{input}, {output}"),
        };
        vec![
            ("Planted defects found", share(defects().map(|state| state.is_some()))),
            ("Found with ✓", with(State::Verified)),
            ("Found with ~", with(State::SelfConfirmed)),
            ("Flawed versions blocked", blocked(Version::Flawed)),
            ("Decoys that survived", share(decoys().map(|state| *state != State::Refuted))),
            ("Decoys confirmed", share(decoys().map(|state| state.is_confirmed()))),
            ("Clean twins wrongly blocked", blocked(Version::Fixed)),
            ("Clean twins approved", checked(share(of(Version::Fixed).map(|(t, _)| approved(t))))),
            (
                "Other objections standing",
                scores().map(|s| s.others.len()).sum::<usize>().to_string(),
            ),
            ("Quotes that were true", share(quotes)),
            ("Calls", calls().count().to_string()),
            ("Calls from the cache", calls().filter(|call| call.cached).count().to_string()),
            ("Tokens paid for, in and out", tokens),
        ]
    }
}

fn figures(trials: &[Trial]) -> Vec<String> {
    let views = [("Panel", View::Panel), ("One reviewer alone", View::Alone)];
    table::render("Measure", &views.map(|(name, view)| (name, Column::new(trials, view).rows())))
}

/// All that a reader needs to check the score of one review.
fn details(trial: &Trial, score: &Score) -> Vec<String> {
    let missed = score.defects.iter().filter(|(_, state)| state.is_none());
    let mut lines: Vec<_> =
        missed.map(|(defect, _)| format!("missed {}: {}", defect.id, defect.summary)).collect();
    lines.extend(score.flooded.iter().map(|seat| format!("{seat} raised too much to be credited")));
    let unheard = trial.case.key.decoys.len() - score.decoys.len();
    if trial.version == Version::Flawed && unheard > 0 {
        lines.push(format!("{} reached no verifier", words::count(unheard, "decoy")));
    }
    lines.extend(score.others.iter().map(|other| {
        let place = other.anchor().map_or("unanchored".into(), |passage| passage.place(true));
        format!("other ({}, {}, {place}): {}", other.severity, other.state, other.title)
    }));
    lines.iter().map(|line| format!("- {}: {}", trial.name(), plain(line))).collect()
}

/// `notes` say where the replies came from.
pub fn render(trials: &[Trial], notes: &[String]) -> String {
    let panel = Column::new(trials, View::Panel);
    let mut head = vec![format!("Reviews scored: {} of {}.", panel.scored.len(), trials.len())];
    let reviews = || panel.scored.iter().flat_map(|(trial, _)| &trial.review);
    let profiles: BTreeSet<_> = reviews().map(|review| review.profile.as_str()).collect();
    head.extend(profiles.iter().map(|profile| format!("Profile: {profile}.")));
    let calls = || panel.scored.iter().flat_map(|(_, score)| &score.calls);
    let models = calls().filter_map(|c| Some(format!("{}: {}", c.backend, c.model.as_ref()?)));
    head.extend(models.collect::<BTreeSet<_>>().iter().map(|model| plain(model)));
    if calls().map(|call| &call.backend).collect::<BTreeSet<_>>().len() == 1 {
        head.push("One family checked its own objections. That earns ~, and never ✓.".into());
    }
    let incomplete = trials.iter().filter_map(|trial| {
        let why = score(trial, View::Panel).err()?;
        Some(format!("- {}: incomplete, so in no figure: {}", trial.name(), plain(&why)))
    });
    let blocks = [
        head,
        if panel.scored.is_empty() { Vec::new() } else { figures(trials) },
        panel.scored.iter().flat_map(|(trial, score)| details(trial, score)).collect(),
        incomplete.collect(),
        notes.iter().map(|note| plain(note)).collect(),
    ];
    table::paragraphs(&blocks)
}
