//! A vote, as a page.

use maud::{Markup, html};
use record::Record;
use record::weigh::{Blocker, Tally, Vote, Voter, Weighing};
use verdict::State;
use verdict::ballot::Status;

use super::layout::{Tone, banner, grid, labelled, list, notes, section, table, term};
use super::markup::{concat, dim, prose, quote, text, unanchored, unless_empty};
use crate::weigh::{arguments, badge, checked, figures, grouped, name, passages, remarks, totals};

fn option(weighing: &Weighing, tally: &Tally) -> Markup {
    let (id, description) = (&tally.choice.id, &tally.choice.text);
    let title = match description.strip_prefix(id.as_str()) {
        Some(rest) if rest.is_empty() || rest.starts_with([':', ' ', ',']) => {
            html! { b { (text(id)) } (prose(rest)) }
        }
        _ => html! { b { (text(&name(weighing, id))) } ": " (prose(description)) },
    };
    let outcome = match weighing.recommendation() {
        _ if tally.removed => labelled(Tone::Bad, "removed", html! {}),
        Some(choice) if *choice == tally.choice => labelled(Tone::Good, "recommended", html! {}),
        _ => html! {},
    };
    let rank = tally.rank.filter(|_| !tally.removed);
    let figures = figures(weighing, tally);
    html! {
        tr {
            td { @if let Some(rank) = rank { (rank) } }
            th scope="row" { (title) " " (outcome) }
            td {
                @if rank.is_some() {
                    meter aria-label="Points" value=(tally.score.to_string())
                        max=(weighing.top_score.to_string()) {}
                }
                (dim(figures.trim_start_matches("removed").trim_start_matches(" · ")))
            }
        }
        "\n"
    }
}

fn head_to_head(weighing: &Weighing) -> Markup {
    if weighing.nobody_answered() {
        return html! {};
    }
    let label = |tally: &Tally| {
        html! {
            (text(&name(weighing, &tally.choice.id)))
            @if tally.removed { " " (dim("(removed)")) }
        }
    };
    let cell = |tally: &Tally, rival: &Tally| {
        let Some(duel) = tally.head_to_head.iter().find(|duel| duel.rival == rival.choice.id)
        else {
            return html! { td {} };
        };
        let tone = match duel.won {
            won if won > duel.lost => Tone::Good,
            won if won < duel.lost => Tone::Bad,
            _ => Tone::Plain,
        };
        html! { td.figure.(tone.class()) { (format!("{} to {}", duel.won, duel.lost)) } }
    };
    let options = &weighing.options;
    let head = html! { td {} @for tally in options { th scope="col" { (label(tally)) } } };
    let rows = html! {
        @for tally in options {
            tr { th scope="row" { (label(tally)) } @for rival in options { (cell(tally, rival)) } }
            "\n"
        }
    };
    html! {
        (table("Head to head", head, rows))
        p.dim {
            "The weight of the ballots that put the row above the column, "
            "to the weight of those that put it below."
        }
    }
}

fn blocker(weighing: &Weighing, blocker: &Blocker, also: &[String]) -> Markup {
    let tone = match blocker.state {
        _ if blocker.removes => Tone::Bad,
        State::Refuted => Tone::Plain,
        _ => Tone::Warn,
    };
    let quotes = html! {
        @if blocker.passage.is_none() { (unanchored(Some(&blocker.quote))) }
        @for passage in passages(blocker) { (quote(&passage.path, &passage.text())) }
    };
    html! {
        article.card.(tone.class()) {
            h3 { span.badge { (badge(blocker)) } " " (text(&name(weighing, &blocker.option))) }
            dl { (term("Fails", prose(&blocker.failure))) (term("Quote", quotes)) }
            p.dim { (text(&checked(blocker))) }
            @for other in also { p.dim { (text(other)) } }
        }
        "\n"
    }
}

fn ballot(weighing: &Weighing, voter: &Voter, vote: &Vote) -> Markup {
    html! {
        article.card.plain {
            h3 { (text(&voter.name())) " " (dim(&format!("weight {}", vote.weight))) }
            ol {
                @for seen in &vote.ranking {
                    li {
                        b { (text(&name(weighing, &seen.option))) } " " (prose(&seen.strength))
                        @if !seen.weakness.is_empty() {
                            " " span.dim { "Against: " (prose(&seen.weakness)) }
                        }
                    }
                }
            }
            p { (prose(&vote.reason)) }
        }
        "\n"
    }
}

fn terms(terms: impl IntoIterator<Item = Markup>) -> Markup {
    unless_empty(concat(terms), |terms| html! { dl { (terms) } })
}

pub fn write(weighing: &Weighing, record: &Record) -> Markup {
    let tone = if weighing.status == Status::Decided { Tone::Good } else { Tone::Warn };
    let lead = html! { p { (prose(&weighing.reason)) " " b { (prose(&weighing.next_step)) } } };
    let brief = &weighing.brief;
    let given = [
        ("Context", &brief.context),
        ("Criteria", &brief.criteria),
        ("Constraints", &brief.constraints),
    ];
    let given = given
        .map(|(label, items)| term(label, html! { @for item in items { p { (prose(item)) } } }));
    let remarks = remarks(weighing).into_iter();
    let options = weighing.options.iter().map(|tally| option(weighing, tally));
    let head = html! { @for name in ["Rank", "Option", "Votes"] { th scope="col" { (name) } } };
    let cases = arguments(weighing).into_iter().map(|(label, case)| term(label, prose(&case)));
    let blockers = grouped(weighing).into_iter().map(|(lead, also)| blocker(weighing, lead, &also));
    let ballots = weighing.votes().map(|(voter, vote)| ballot(weighing, voter, vote));
    let panel = [text(&totals(weighing, record))].into_iter().chain(notes(record));
    html! {
        (banner(tone, weighing.status.as_str(), &brief.question, lead))
        (list(remarks.map(|(label, remark)| labelled(Tone::Warn, label, prose(&remark)))))
        (section("Ranking", table("Ranking", head, concat(options))))
        (section("The case", terms(cases)))
        (section("Blockers", grid(concat(blockers))))
        (section("Head to head", head_to_head(weighing)))
        (section("Ballots", grid(concat(ballots))))
        (section("What voters were told", terms(given)))
        (section("Panel", list(panel)))
    }
}
