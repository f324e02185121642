//! The frame and the building blocks that every page shares.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use record::Record;
use sha2::{Digest, Sha256};

use super::markup::{concat, prose, text, unless_empty};
use crate::footer;

const STYLE: &str = include_str!("style.css");

/// Allows our style sheet, by its hash, and nothing else.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let hash = BASE64_STANDARD.encode(Sha256::digest(STYLE));
    format!("default-src 'none'; style-src 'sha256-{hash}'; base-uri 'none'; form-action 'none'")
});

/// The colour of a result.
#[derive(Clone, Copy)]
pub enum Tone {
    Bad,
    Warn,
    Good,
    Plain,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Bad => "bad",
            Self::Warn => "warn",
            Self::Good => "good",
            Self::Plain => "plain",
        }
    }
}

pub fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(*POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (text(title)) " · challenge-plans" }
                style { (PreEscaped(STYLE)) }
            }
            "\n" body { main { (body) } }
        }
        "\n"
    };
    page.into_string()
}

pub fn banner(tone: Tone, result: &str, subject: &str, rest: Markup) -> Markup {
    html! {
        header.banner.(tone.class()) {
            h1 { span.result { (text(&result.replace('_', " "))) } " " (text(subject)) }
            (rest)
        }
        "\n"
    }
}

/// Nothing at all, if it has no content.
pub fn section(title: &str, content: Markup) -> Markup {
    unless_empty(content, |content| html! { section { h2 { (text(title)) } "\n" (content) } "\n" })
}

pub fn list(items: impl IntoIterator<Item = Markup>) -> Markup {
    let items = concat(items.into_iter().map(|item| html! { li { (item) } "\n" }));
    unless_empty(items, |items| html! { ul.rows { (items) } })
}

/// Cards side by side, where the screen has room.
pub fn grid(cards: Markup) -> Markup {
    unless_empty(cards, |cards| html! { div.loose { (cards) } })
}

/// It scrolls where the screen is too narrow, so a keyboard must be able to reach it.
pub fn table(label: &str, head: Markup, rows: Markup) -> Markup {
    html! {
        div.wide role="region" aria-label=(label) tabindex="0" {
            table { thead { tr { (head) } } tbody { "\n" (rows) } }
        }
        "\n"
    }
}

pub fn labelled(tone: Tone, label: &str, content: Markup) -> Markup {
    html! { span.badge.(tone.class()) { (text(&label.replace('_', " "))) } " " (content) }
}

/// A term of a description list. Nothing at all, if it has no description.
pub fn term(name: &str, description: Markup) -> Markup {
    unless_empty(description, |description| html! { dt { (name) } dd { (description) } })
}

pub fn notes(record: &Record) -> impl Iterator<Item = Markup> {
    footer::notes(record).into_iter().map(|note| prose(&note))
}
