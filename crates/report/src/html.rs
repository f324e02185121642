//! One self-contained page. It has no script, and its policy forbids every request.

mod card;
mod document;
mod markup;
mod review;
mod weigh;

use record::{Outcome, Record};
use verdict::diff::without_colour;

use crate::{Batch, NOTHING, Sink, footer, summary};
use markup::{Html, html};

const STYLE: &str = include_str!("html/style.css");
/// The SHA-256 of [`STYLE`], which lets no other style apply. `.ci/integrations html` prints it.
const STYLE_HASH: &str = "GM7J3H1eFlYi7cOhr4VNN8vUX3RR0hTsUXHBnfZD8RE=";
/// For the modes that are shown as on a terminal.
const COLUMNS: usize = 100;

/// The colour of a result.
#[derive(Clone, Copy)]
enum Tone {
    Bad,
    Warn,
    Good,
    Plain,
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Bad => "bad",
            Self::Warn => "warn",
            Self::Good => "good",
            Self::Plain => "plain",
        }
    }
}

fn banner(tone: Tone, result: &str, subject: &str, rest: Html) -> Html {
    let result = result.replace('_', " ");
    html!(
        r#"<header class="banner {}"><h1><span class="result">{}</span> {}</h1>{}</header>"#,
        tone.class(),
        result,
        subject,
        rest
    )
}

/// Nothing at all, if it has no content.
fn section(title: &str, content: Html) -> Html {
    content.wrap(|content| html!("<section><h2>{}</h2>\n{}</section>\n", title, content))
}

fn list(items: impl IntoIterator<Item = Html>) -> Html {
    let items: Html = items.into_iter().map(|item| html!("<li>{}</li>\n", item)).collect();
    items.wrap(|items| html!(r#"<ul class="rows">{}</ul>"#, items))
}

fn labelled(tone: Tone, label: &str, content: Html) -> Html {
    html!(r#"<span class="badge {}">{}</span> {}"#, tone.class(), label.replace('_', " "), content)
}

/// A term of a description list. Nothing at all, if it has no description.
fn term(name: &str, description: Html) -> Html {
    description.wrap(|description| html!("<dt>{}</dt><dd>{}</dd>", name, description))
}

fn notes(record: &Record) -> impl Iterator<Item = Html> {
    footer::notes(record).into_iter().map(|note| Html::prose(&note))
}

fn run(number: usize, record: &Record) -> Html {
    let body = match &record.outcome {
        Outcome::Review(outcome) => review::write(outcome, record, number),
        Outcome::Weigh(weighing) => weigh::write(weighing, record),
        _ => {
            let run = summary(record);
            let report = without_colour(&crate::render(record, Sink::Terminal, COLUMNS));
            let banner = banner(Tone::Plain, run.mode, &run.subject, Html::default());
            html!("{}<pre>{}</pre>", banner, Html::rendered(&report))
        }
    };
    let canned = record.canned.then(|| html!(r#"<p class="canned">{}</p>"#, footer::CANNED));
    html!(
        "<div class=\"run\" id=\"run-{}\">{}{}<footer>challenge-plans {} · run {} · {} UTC</footer></div>\n",
        number,
        canned,
        body,
        record.tool_version,
        record.id,
        record.created_at.strftime("%F %H:%M").to_string()
    )
}

fn index(overview: &str, records: &[&Record]) -> Html {
    let reviews = records.iter().enumerate().filter_map(|(n, record)| Some((n, record.review()?)));
    let links = reviews.map(|(number, one)| {
        html!(
            r##"<span class="badge {}">{}</span> <a href="#run-{}">{}</a> <span class="dim">{}</span>"##,
            review::tone(one.verdict).class(),
            one.verdict.as_str().replace('_', " "),
            number,
            one.name,
            Html::prose(&one.reason)
        )
    });
    html!(r#"<nav class="run"><h1>{}</h1>{}</nav>"#, overview.replace('_', " "), list(links))
}

pub fn write(batch: Batch) -> String {
    let records = batch.strictest_first();
    let (title, top) = match (batch.overview(), records.first()) {
        (Some(overview), _) => (overview.clone(), index(&overview, &records)),
        (None, Some(only)) => {
            let run = summary(only);
            (format!("{}: {}", run.result, run.subject), Html::default())
        }
        (None, None) => ("nothing to review".into(), html!("<h1>{}</h1>", NOTHING)),
    };
    let runs: Html = records.iter().enumerate().map(|(n, record)| run(n, record)).collect();
    html!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{} · challenge-plans</title>
<style>{}</style>
</head>
<body><main>
{}{}</main></body>
</html>
"#,
        STYLE_HASH,
        title.replace('_', " "),
        Html::fixed(STYLE),
        top,
        runs
    )
    .into()
}
