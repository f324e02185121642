//! Reads how a line opens: its list mark, its checkbox and its id.

use super::vocabulary::IdKind;

/// What may part an id from its title.
const SEPARATORS: [char; 12] = [':', '.', ')', ']', '|', '-', '–', '—', '：', '、', '）', '．'];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Id {
    /// As the document writes it.
    pub text: String,
    /// What stands before its number, in lower case.
    pub prefix: String,
    pub kind: IdKind,
    /// Punctuation or emphasis ends it, so it is not the subject of a sentence.
    pub is_set_off: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Opening {
    pub checkbox: bool,
    pub id: Option<Id>,
    /// All of its text is bold, as that of a heading is.
    pub bold: bool,
    pub struck_out: bool,
    pub title: String,
}

impl Opening {
    pub fn of(line: &str) -> Self {
        let text = without_bullet(line);
        let (number, text) = list_number(text).map_or((None, text), |(n, rest)| (Some(n), rest));
        let (checkbox, text) = after_checkbox(text).map_or((false, text), |rest| (true, rest));
        let words = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let named = keyed_id(words).or_else(|| leading_id(words));
        // In "2. 30 days later", 30 is no id.
        let named = named.filter(|(id, _)| {
            id.kind != IdKind::Number
                || number.is_none() && (id.is_set_off || id.text.contains('.'))
        });
        let (id, title) = match (named, number) {
            (Some((id, title)), None) => (Some(id), title),
            (Some((id, title)), Some(_)) if id.kind.names_work() && id.is_set_off => {
                (Some(id), title)
            }
            (_, number) => (number.map(|number| Id::new(number, "", true)), text),
        };
        let title = title.replace("**", "");
        Self {
            checkbox,
            id,
            bold: text.starts_with("**") && text.ends_with("**"),
            struck_out: text.starts_with("~~"),
            title: title.trim_matches([' ', '\t', '|']).into(),
        }
    }

    pub fn kind(&self) -> Option<IdKind> {
        self.id.as_ref().map(|id| id.kind)
    }
}

impl Id {
    pub fn new(text: &str, prefix: &str, is_set_off: bool) -> Self {
        let prefix = prefix.trim_end_matches([' ', '-', '_', '#']).to_lowercase();
        Self { text: text.into(), kind: IdKind::of(&prefix), prefix, is_set_off }
    }
}

/// Without the marks of a quotation, heading, bullet or table row.
fn without_bullet(line: &str) -> &str {
    let text = line.trim_start_matches(['\u{feff}', '>', '|', ' ', '\t']).trim_end();
    let rest = text.trim_start_matches(['#', '=', '-', '*', '+', '•']);
    if rest.starts_with(char::is_whitespace) { rest.trim_start() } else { text }
}

fn list_number(text: &str) -> Option<(&str, &str)> {
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let rest =
        [". ", ") ", ".\t", "、", "）", "．"].iter().find_map(|mark| rest.strip_prefix(mark))?;
    (1..=4).contains(&number.len()).then(|| (number, rest.trim_start()))
}

/// Tools mark work in progress with `[-]`, `[~]`, `[/]` and more. `[1]` and `[P]` are no boxes.
fn after_checkbox(text: &str) -> Option<&str> {
    let bracketed = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let boxed = bracketed.filter(|(mark, rest)| {
        let mark = mark.trim_matches([' ', '\u{fe0f}']);
        mark.chars().count() <= 1
            && mark.chars().all(|c| c == 'X' || !c.is_ascii_digit() && !c.is_uppercase())
            && !rest.starts_with(['(', '[', ':'])
    });
    let keyword = || {
        ["☐", "☑", "☒", "TODO ", "TODO: ", "DONE "].iter().find_map(|mark| text.strip_prefix(mark))
    };
    boxed.map(|(_, rest)| rest.strip_prefix("* ").unwrap_or(rest)).or_else(keyword).map(str::trim)
}

/// `id: T4`, as in YAML and JSON.
fn keyed_id(words: &str) -> Option<(Id, &str)> {
    let value = words.strip_prefix("id")?.trim_start_matches('"').strip_prefix(':')?;
    let (id, title) = leading_id(value.trim_start_matches([' ', '"', '\'']))?;
    Some((Id { is_set_off: true, ..id }, title.trim_start_matches(['"', '\'', ',', ' '])))
}

/// `T004`, `FR-008`, `1.3`, `Task W1-A` or `User Story 2`, and the text after it.
fn leading_id(words: &str) -> Option<(Id, &str)> {
    let (digit, _) = words.char_indices().take(24).find(|(_, c)| c.is_ascii_digit())?;
    let before = &words[..digit];
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    let number = words[digit..].split(|c| !is_part(c)).next()?;
    let number = number.trim_end_matches(['.', '-', '_']);
    let (text, rest) = words.split_at(digit + number.len());
    let is_range = rest.strip_prefix('–').is_some_and(|end| end.starts_with(char::is_alphanumeric));
    if is_range
        || number.chars().filter(char::is_ascii_lowercase).count() > 1
        || number.len() > 6 && !number.contains('.')
    {
        return None;
    }
    let is_set_off = rest.is_empty()
        || rest.starts_with(['*', '`', '_'])
        || rest.trim_start().starts_with(SEPARATORS)
        || rest.trim_start().starts_with('(');
    let is_code =
        |code: &str| code.chars().all(|c| c.is_ascii_uppercase() || matches!(c, '-' | '#'));
    let (prefix, is_known) = match before.rsplit_once(' ') {
        Some((name, code)) if is_code(code) => (name, false),
        Some(_) => return None,
        None => (before, is_code(before)),
    };
    let id = Id::new(text, prefix, is_set_off);
    let is_name = prefix.split(' ').count() <= 2
        && prefix.chars().all(|c| c.is_alphabetic() || c == ' ')
        && !prefix.starts_with(char::is_lowercase);
    let title =
        rest.trim_start_matches(|c: char| c.is_whitespace() || c == '*' || SEPARATORS.contains(&c));
    // The tick that closes `T004` is no part of the title, but one that opens a path is.
    let title = title.strip_prefix("` ").unwrap_or(title);
    (is_known || id.kind != IdKind::Other || is_name && is_set_off).then_some((id, title))
}
