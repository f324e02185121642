//! Colours for a line of code, by the few rules that most languages share.

use anstyle::{AnsiColor, Style};

use crate::page::{DIM, PLACE, PLAIN, Piece};

const KEYWORD: Style = AnsiColor::Magenta.on_default();
const STRING: Style = AnsiColor::Green.on_default();

const KEYWORDS: &str = "async await break case catch class const continue def elif else enum \
    except export false fi fn for from func function if impl import in interface let match mut \
    new null pub raise return self static struct switch then throw trait true try type use var \
    while with yield False None True FROM JOIN SELECT WHERE";

/// How a comment starts. None for what is not known to be code.
fn comment(language: &str) -> Option<&'static str> {
    match &*language.to_ascii_lowercase() {
        "python" | "py" | "sh" | "bash" | "zsh" | "shell" | "ruby" | "rb" | "yaml" | "yml"
        | "toml" | "r" | "perl" | "dockerfile" | "powershell" => Some("#"),
        "rust" | "rs" | "c" | "cpp" | "cs" | "csharp" | "go" | "java" | "kotlin" | "swift"
        | "js" | "jsx" | "javascript" | "ts" | "tsx" | "typescript" | "json" | "php" => Some("//"),
        "sql" | "lua" | "haskell" => Some("--"),
        _ => None,
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The pieces add up to the line.
pub fn colour<'a>(line: &'a str, language: &str) -> Vec<Piece<'a>> {
    let Some(comment) = comment(language) else { return vec![(PLAIN, line)] };
    let (mut pieces, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let before = &line[..line.len() - rest.len()];
        // In Rust a single quote mostly starts a lifetime.
        let is_quote = first == '"' || first == '\'' && !matches!(language, "rust" | "rs");
        let (style, length) = if rest.starts_with(comment) && !before.ends_with(|c| c != ' ') {
            (DIM, rest.len())
        } else if is_quote {
            let mut ends = rest.match_indices(first).skip(1);
            let end = ends.find(|(at, _)| !rest[..*at].ends_with('\\'));
            (STRING, end.map_or(rest.len(), |(at, _)| at + 1))
        } else if is_word(first) {
            let word = rest.split(|c| !is_word(c)).next().unwrap_or(rest);
            let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == word);
            let other = if first.is_ascii_digit() { PLACE } else { PLAIN };
            (if is_keyword { KEYWORD } else { other }, word.len())
        } else {
            (PLAIN, first.len_utf8())
        };
        pieces.push((style, &rest[..length]));
        rest = &rest[length..];
    }
    pieces
}
