//! A vote, as a page.

use record::Record;
use record::weigh::{Blocker, Tally, Vote, Voter, Weighing};
use verdict::State;
use verdict::ballot::Status;

use super::markup::{Html, html};
use super::{Tone, banner, labelled, list, notes, section, term};
use crate::weigh::{arguments, badge, checked, figures, grouped, name, passages, remarks, totals};

/// It scrolls where the screen is too narrow, so a keyboard must be able to reach it.
fn table(label: &str, head: Html, rows: Html) -> Html {
    html!(
        "<div class=\"wide\" role=\"region\" aria-label=\"{}\" tabindex=\"0\"><table>\
         <thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>\n",
        label,
        head,
        rows
    )
}

fn option(weighing: &Weighing, tally: &Tally) -> Html {
    let (id, text) = (&tally.choice.id, &tally.choice.text);
    let title = match text.strip_prefix(id.as_str()) {
        Some(rest) if rest.is_empty() || rest.starts_with([':', ' ', ',']) => {
            html!("<b>{}</b>{}", id, Html::prose(rest))
        }
        _ => html!("<b>{}</b>: {}", name(weighing, id), Html::prose(text)),
    };
    let outcome = match weighing.recommendation() {
        _ if tally.removed => Some(labelled(Tone::Bad, "removed", Html::default())),
        Some(choice) if *choice == tally.choice => {
            Some(labelled(Tone::Good, "recommended", Html::default()))
        }
        _ => None,
    };
    let rank = tally.rank.filter(|_| !tally.removed);
    let meter = rank.map(|_| {
        let (score, top) = (tally.score.to_string(), weighing.top_score.to_string());
        html!(r#"<meter aria-label="Points" value="{}" max="{}"></meter>"#, score, top)
    });
    html!(
        "<tr><td>{}</td><th scope=\"row\">{} {}</th><td>{}<span class=\"dim\">{}</span></td></tr>\n",
        rank,
        title,
        outcome,
        meter,
        figures(weighing, tally).trim_start_matches("removed").trim_start_matches(" · ")
    )
}

fn head_to_head(weighing: &Weighing) -> Html {
    if weighing.nobody_answered() {
        return Html::default();
    }
    let label = |tally: &Tally| {
        let removed = tally.removed.then(|| html!(r#" <span class="dim">(removed)</span>"#));
        html!("{}{}", name(weighing, &tally.choice.id), removed)
    };
    let row = |tally: &Tally| {
        let cells = weighing.options.iter().map(|rival| {
            let Some(duel) = tally.head_to_head.iter().find(|duel| duel.rival == rival.choice.id)
            else {
                return html!("<td></td>");
            };
            let tone = match duel.won {
                won if won > duel.lost => Tone::Good,
                won if won < duel.lost => Tone::Bad,
                _ => Tone::Plain,
            };
            let score = format!("{} to {}", duel.won, duel.lost);
            html!(r#"<td class="figure {}">{}</td>"#, tone.class(), score)
        });
        html!("<tr><th scope=\"row\">{}</th>{}</tr>\n", label(tally), cells.collect::<Html>())
    };
    let head =
        weighing.options.iter().map(|tally| html!(r#"<th scope="col">{}</th>"#, label(tally)));
    let head = html!("<td></td>{}", head.collect::<Html>());
    html!(
        r#"{}<p class="dim">The weight of the ballots that put the row above the column, to the weight of those that put it below.</p>"#,
        table("Head to head", head, weighing.options.iter().map(row).collect())
    )
}

fn blocker(weighing: &Weighing, blocker: &Blocker, also: &[String]) -> Html {
    let tone = match blocker.state {
        _ if blocker.removes => Tone::Bad,
        State::Refuted => Tone::Plain,
        _ => Tone::Warn,
    };
    let unanchored = blocker.passage.is_none().then(|| match &*blocker.quote {
        "" => html!("Unanchored: it quotes nothing."),
        quote => html!("Unanchored: <q>{}</q> is not in the text.", quote),
    });
    let quotes = passages(blocker).into_iter().map(|passage| {
        html!(r#"<p><span class="dim">{}</span> <q>{}</q></p>"#, passage.path, passage.text())
    });
    let also = also.iter().map(|other| html!(r#"<p class="dim">{}</p>"#, other));
    html!(
        "<article class=\"card {}\"><h3><span class=\"badge\">{}</span> {}</h3><dl>{}{}</dl>\
         <p class=\"dim\">{}</p>{}</article>\n",
        tone.class(),
        Html::fixed(badge(blocker)),
        name(weighing, &blocker.option),
        term("Fails", Html::prose(&blocker.failure)),
        term("Quote", html!("{}{}", unanchored, quotes.collect::<Html>())),
        checked(blocker),
        also.collect::<Html>()
    )
}

fn ballot(weighing: &Weighing, voter: &Voter, vote: &Vote) -> Html {
    let ranking = vote.ranking.iter().map(|seen| {
        html!(
            r#"<li><b>{}</b> {} <span class="dim">{}</span></li>"#,
            name(weighing, &seen.option),
            Html::prose(&seen.strength),
            Html::prose(&seen.weakness).wrap(|weakness| html!("Against: {}", weakness))
        )
    });
    html!(
        "<article class=\"card plain\"><h3>{} <span class=\"dim\">weight {}</span></h3>\
         <ol>{}</ol><p>{}</p></article>\n",
        voter.name(),
        vote.weight.to_string(),
        ranking.collect::<Html>(),
        Html::prose(&vote.reason)
    )
}

pub fn write(weighing: &Weighing, record: &Record) -> Html {
    let tone = if weighing.status == Status::Decided { Tone::Good } else { Tone::Warn };
    let (reason, next) = (Html::prose(&weighing.reason), Html::prose(&weighing.next_step));
    let lead = html!("<p>{} <b>{}</b></p>", reason, next);
    let brief = &weighing.brief;
    let given = [
        ("Context", &brief.context),
        ("Criteria", &brief.criteria),
        ("Constraints", &brief.constraints),
    ];
    let given = given.map(|(label, texts)| {
        term(label, texts.iter().map(|text| html!("<p>{}</p>", Html::prose(text))).collect())
    });
    let terms = |terms: Html| terms.wrap(|terms| html!("<dl>{}</dl>", terms));
    let cards = |cards: Html| cards.wrap(|cards| html!(r#"<div class="loose">{}</div>"#, cards));
    let remarks = remarks(weighing).into_iter();
    let options = weighing.options.iter().map(|tally| option(weighing, tally));
    let head =
        html!(r#"<th scope="col">Rank</th><th scope="col">Option</th><th scope="col">Votes</th>"#);
    let cases =
        arguments(weighing).into_iter().map(|(label, text)| term(label, Html::prose(&text)));
    let blockers = grouped(weighing).into_iter().map(|(lead, also)| blocker(weighing, lead, &also));
    let ballots = weighing.votes().map(|(voter, vote)| ballot(weighing, voter, vote));
    let parts = [
        banner(tone, weighing.status.as_str(), &brief.question, lead),
        list(remarks.map(|(label, text)| labelled(Tone::Warn, label, Html::prose(&text)))),
        section("Ranking", table("Ranking", head, options.collect())),
        section("The case", terms(cases.collect())),
        section("Blockers", cards(blockers.collect())),
        section("Head to head", head_to_head(weighing)),
        section("Ballots", cards(ballots.collect())),
        section("What voters were told", terms(given.into_iter().collect())),
        section(
            "Panel",
            list([html!("{}", totals(weighing, record))].into_iter().chain(notes(record))),
        ),
    ];
    parts.into_iter().collect()
}
