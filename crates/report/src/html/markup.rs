//! The ways in which untrusted text gets into a page. `maud` escapes it, and these also remove
//! control characters and forged ticks.

use maud::{Markup, html};

use crate::text::{plain, plain_lines};

pub fn text(text: &str) -> Markup {
    html! { (plain(&text.replace('\t', "    "))) }
}

/// A preformatted block, or nothing if the text is empty.
pub fn block(text: &str) -> Markup {
    html! { @if !text.is_empty() { pre { (plain_lines(&text.replace('\t', "    "))) } } }
}

/// It keeps its simple code spans; nothing else is markup.
pub fn prose(sentences: &str) -> Markup {
    if sentences.contains("``") || !sentences.matches('`').count().is_multiple_of(2) {
        return text(sentences);
    }
    html! {
        @for (n, piece) in sentences.split('`').enumerate() {
            @if n.is_multiple_of(2) { (text(piece)) } @else { code { (text(piece)) } }
        }
    }
}

pub fn dim(words: &str) -> Markup {
    html! { span.dim { (text(words)) } }
}

/// A quote after its place.
pub fn quote(place: &str, words: &str) -> Markup {
    html! { p { (dim(place)) " " q { (text(words)) } } }
}

/// What stands in place of a quote that code could not find.
pub fn unanchored(claimed: Option<&str>) -> Markup {
    html! {
        @match claimed.filter(|words| !words.is_empty()) {
            Some(words) => { "Unanchored: " q { (text(words)) } " is not in the text." }
            None => "Unanchored: it quotes nothing.",
        }
    }
}

pub fn concat(pieces: impl IntoIterator<Item = Markup>) -> Markup {
    html! { @for piece in pieces { (piece) } }
}

/// `around(content)`, or nothing if there is no content.
pub fn unless_empty(content: Markup, around: impl FnOnce(Markup) -> Markup) -> Markup {
    if content.0.is_empty() { content } else { around(content) }
}
