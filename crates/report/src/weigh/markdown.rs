//! A vote in compact Markdown, for agents and for comments.

use record::Record;
use record::weigh::{Blocker, Tally, Weighing};

use super::{
    arguments, badge, bar, checked, figures, grouped, name, passages, ranking, remarks, totals,
};
use crate::footer;
use crate::markdown::{code, prose};

pub(super) fn write(weighing: &Weighing, record: &Record) -> String {
    let labelled = |(label, text): (&str, String)| format!("- {label}: {}\n", prose(&text));
    let votes = weighing.votes().map(|(voter, vote)| {
        format!("- {}: {}\n", code(&voter.name()), prose(&ranking(weighing, vote)))
    });
    let notes = footer::notes(record).into_iter().map(|note| ("Note", note));
    let panel = remarks(weighing).into_iter().chain(notes).map(labelled);
    let sections: [(_, String); 5] = [
        ("Options", weighing.options.iter().map(|tally| option(weighing, tally)).collect()),
        (
            "Blockers",
            grouped(weighing).iter().map(|(b, also)| blocker(weighing, b, also)).collect(),
        ),
        ("Reasons", arguments(weighing).into_iter().map(labelled).collect()),
        ("Ballots", votes.collect()),
        ("Panel", panel.chain([format!("- {}\n", prose(&totals(weighing, record)))]).collect()),
    ];
    let mut out = format!(
        "# challenge-plans · weigh · status: {}\n\n**Question:** {}\n\n**Result:** {}\n",
        weighing.status,
        prose(&weighing.brief.question),
        prose(&weighing.reason)
    );
    for (title, entries) in sections.iter().filter(|(_, entries)| !entries.is_empty()) {
        out += &format!("\n## {title}\n{entries}");
    }
    out + &format!("\n**Next:** {}\n", prose(&weighing.next_step))
}

fn option(weighing: &Weighing, tally: &Tally) -> String {
    let choice = &tally.choice;
    let text =
        if choice.text == choice.id { String::new() } else { format!(": {}", prose(&choice.text)) };
    let Some(rank) = tally.rank else { return format!("- {}{text}\n", code(&choice.id)) };
    let (filled, empty) = bar(weighing, tally);
    let figures = prose(&figures(weighing, tally));
    format!("- [{rank}] {}{text}\n  - {filled}{empty} {figures}\n", code(&choice.id))
}

fn blocker(weighing: &Weighing, blocker: &Blocker, also: &[String]) -> String {
    let option = code(&name(weighing, &blocker.option));
    let mut out = format!("- [{}] {option}: {}\n", badge(blocker), prose(&blocker.failure));
    if blocker.passage.is_none() && !blocker.quote.is_empty() {
        out += &format!("  - Quote not found: {}\n", code(&blocker.quote));
    }
    for passage in passages(blocker) {
        out += &format!("  - Quote, {}: {}\n", prose(&passage.path), code(&passage.text()));
    }
    out.extend(
        [&checked(blocker)].into_iter().chain(also).map(|line| format!("  - {}\n", prose(line))),
    );
    out
}
