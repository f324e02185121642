//! A vote for a person at a terminal.

use record::Record;
use record::weigh::{Blocker, Tally, Weighing};
use verdict::State;
use verdict::ballot::Status;

use super::{
    arguments, badge, bar, checked, figures, grouped, name, passages, ranking, remarks, totals,
};
use crate::footer;
use crate::page::{BAD, BOLD, DIM, GOOD, PLACE, PLAIN, Page, WARN};
use crate::text::{head, plain};

/// Columns of an option's text. The user has the rest in their file.
const TEXT: usize = 300;

pub(super) fn write(weighing: &Weighing, record: &Record, page: &mut Page) {
    let status = weighing.status.as_str().to_uppercase();
    let style = if weighing.status == Status::Decided { GOOD } else { WARN };
    page.hanging(&[(style, &status), (PLAIN, "  ")], &[(BOLD, &weighing.brief.question)]);
    page.paragraph(0, &[(PLAIN, &weighing.reason)]);
    page.blank();
    weighing.options.iter().for_each(|tally| write_option(weighing, tally, page));
    for (blocker, also) in grouped(weighing) {
        write_blocker(weighing, blocker, page);
        also.iter().for_each(|other| page.paragraph(2, &[(DIM, other)]));
    }

    let votes = weighing
        .votes()
        .map(|(voter, vote)| ("Ballots", format!("{}  {}", voter.name(), ranking(weighing, vote))));
    for (style, lines) in
        [(BOLD, arguments(weighing)), (BOLD, votes.collect()), (WARN, remarks(weighing))]
    {
        page.blank();
        let mut last = "";
        for (label, text) in lines {
            let shown = if std::mem::replace(&mut last, label) == label { "" } else { label };
            page.hanging(&[(style, &format!("{shown:14}"))], &[(PLAIN, &text)]);
        }
    }
    page.blank();
    footer::notes(record).iter().for_each(|note| page.paragraph(0, &[(DIM, note)]));
    page.paragraph(0, &[(DIM, &totals(weighing, record))]);
    page.paragraph(0, &[(style, &status), (PLAIN, "  "), (PLAIN, &weighing.next_step)]);
}

fn write_option(weighing: &Weighing, tally: &Tally, page: &mut Page) {
    let (id, text) = (&tally.choice.id, head(&plain(&tally.choice.text), TEXT));
    let rank = tally.rank.filter(|_| !tally.removed).map_or("-".into(), |rank| rank.to_string());
    let (name, rest) = match text.strip_prefix(id.as_str()) {
        _ if tally.choice.text == *id => (text.clone(), String::new()),
        Some(rest) if rest.starts_with([':', ' ', ',']) => (id.clone(), rest.into()),
        _ => (name(weighing, id), format!(": {text}")),
    };
    page.hanging(&[(BOLD, &format!("{rank:>2}  "))], &[(BOLD, &name), (PLAIN, &rest)]);
    if tally.rank.is_some() {
        let (filled, empty) = bar(weighing, tally);
        let won = weighing.recommendation() == Some(&tally.choice);
        page.hanging(
            &[
                (PLAIN, "    "),
                (if won { GOOD } else { PLACE }, &filled),
                (DIM, &empty),
                (PLAIN, "  "),
            ],
            &[(if tally.removed { BAD } else { DIM }, &figures(weighing, tally))],
        );
    }
}

fn write_blocker(weighing: &Weighing, blocker: &Blocker, page: &mut Page) {
    let style = match blocker.state {
        _ if blocker.removes => BAD,
        State::Refuted => DIM,
        _ => WARN,
    };
    page.blank();
    page.hanging(
        &[(style, badge(blocker)), (PLAIN, "  ")],
        &[(BOLD, &name(weighing, &blocker.option)), (PLAIN, ": "), (PLAIN, &blocker.failure)],
    );
    if blocker.passage.is_none() {
        let why = match &*blocker.quote {
            "" => "it quotes nothing".into(),
            quote => format!("its quote “{quote}” is not in the text"),
        };
        page.paragraph(2, &[(WARN, "Unanchored: "), (PLAIN, &why)]);
    }
    for passage in passages(blocker) {
        page.paragraph(2, &[(PLACE, &passage.path), (PLAIN, &format!(" “{}”", passage.text()))]);
    }
    page.paragraph(2, &[(DIM, &checked(blocker))]);
}
