//! Fills the templates in `prompts/`, and shows sources to a model.

use std::fmt::Write;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};
use verdict::{Mark, Source};

/// The text of a file in `prompts/`.
macro_rules! template {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $name))
    };
}
pub(crate) use template;

/// Values are never read as templates, so only a fault in one of our own can fail here.
pub fn render(template: &str, values: Value) -> String {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build().unwrap_or_default());
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let text = environment.render_str(template, values).expect("every bundled template is tested");
    text.trim_end().to_owned()
}

/// The sentence that sets the language of a reply's prose.
pub fn language(chosen: Option<&str>) -> String {
    let language = match chosen {
        Some(chosen) => format!("this language: {}", one_line(chosen)),
        None => "English".into(),
    };
    format!("Write prose in {language}; leave quotes and labels as they are.")
}

/// Keeps untrusted text on the line that we put it on, so that it cannot pose as a line of ours.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

/// Sources as numbered lines, each under its path if `paths`.
pub fn listing(sources: &[Source], paths: bool) -> String {
    let mut listing = String::new();
    add_listing(&mut listing, sources, paths);
    listing
}

/// Adds their [`listing`] to a text.
pub fn add_listing(listing: &mut String, sources: &[Source], paths: bool) {
    for source in sources {
        if paths {
            let _ = writeln!(listing, "== path: {}", one_line(&source.path));
        }
        for line in source.lines() {
            let (number, text) = (line.number, one_line(line.text));
            let _ = match line.mark {
                Mark::Plain => writeln!(listing, "{number}|{text}"),
                Mark::Added => writeln!(listing, "+{number}|{text}"),
                Mark::Removed => writeln!(listing, "-{number}|{text}"),
                Mark::Header => writeln!(listing, "0|{text}"),
                Mark::Gap => writeln!(listing, "...{text}"),
            };
        }
    }
}

/// The whole lines at the start of a text that fit in `room` bytes.
pub fn clipped(text: String, room: usize) -> String {
    if text.len() <= room {
        return text;
    }
    let end = text.match_indices('\n').map(|(at, _)| at + 1).take_while(|&end| end <= room).last();
    format!("{}(more is left out)\n", &text[..end.unwrap_or(0)])
}

/// At most this many characters of a text, with `…` if it had more.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
