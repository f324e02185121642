//! Finds the letters and numbers that may stand for an option in a sentence.

use record::weigh::Choice;
use unicode_segmentation::UnicodeSegmentation;

const NOUNS: [&str; 5] = ["option", "options", "方案", "选项", "選項"];
const JOINERS: [&str; 11] = [",", "and", ", and", "or", ", or", "&", "vs", "、", "和", "与", "或"];
/// After one of these, `A` is no article.
const AFTER_A_NAME: &str = "and or is has was does can will would beats wins needs fits keeps";

/// The `B` of the ids `B`, `plan-B` and `方案B`, or the `3` of `#3`.
pub fn short_id(option: &Choice) -> Option<&str> {
    let is_short = |word: &&str| word.chars().filter(|c| c.is_alphabetic()).count() <= 1;
    let id = option.id.rsplit('_').next()?;
    let last = id.unicode_words().next_back().filter(is_short)?;
    // In Chinese, each character counts as a word.
    (option.id != option.text && (last.is_ascii() || is_short(&id))).then_some(last)
}

fn stands_alone(before: &str, after: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric();
    !before.ends_with(joins) && !after.starts_with(joins)
}

fn follows_noun(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '(', '[', '"', '“', '*']).as_bytes();
    NOUNS.iter().any(|noun| {
        let start = before.len().checked_sub(noun.len());
        start.is_some_and(|start| {
            before[start..].eq_ignore_ascii_case(noun.as_bytes())
                && !before[..start].last().is_some_and(u8::is_ascii_alphabetic)
        })
    })
}

/// Whether `text` may name an option by this id, in either case.
pub fn mentions(text: &str, id: &str) -> bool {
    text.to_ascii_lowercase().match_indices(&id.to_ascii_lowercase()).any(|(at, _)| {
        let (before, rest) = text.split_at(at);
        let (word, after) = rest.split_at(id.len());
        let is_article =
            word == "a" && id == "A" && after.starts_with(' ') && !follows_noun(before);
        stands_alone(before, after) && !is_article
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// As in `option B`, or `options A and B`.
    Named,
    /// It may be a label, or a name such as the language C.
    Bare,
}

fn is_word(before: &str, letter: &str, after: &str) -> bool {
    let next = after.strip_prefix(' ').and_then(|rest| rest.split(' ').next());
    let before = before.trim_end();
    match (letter, next) {
        ("I", _) => true,
        ("A", Some(next)) => {
            (before.is_empty() || before.ends_with(['.', '!', '?', ':', '"', '“']))
                && AFTER_A_NAME.split(' ').all(|word| word != next)
        }
        // C++, C#, B-tree, A/B and R&D
        _ => after.starts_with(['+', '#', '-', '/', '&']) || before.ends_with(['/', '&']),
    }
}

/// Where a capital letter may be a label.
pub fn letters(prose: &str) -> Vec<(usize, Use)> {
    let mut found: Vec<(usize, Use)> = Vec::new();
    for (at, letter) in prose.match_indices(|c: char| c.is_ascii_uppercase()) {
        let (before, after) = (&prose[..at], &prose[at + 1..]);
        if !stands_alone(before, after) {
            continue;
        }
        let is_listed = found.last().is_some_and(|&(last, usage)| {
            usage == Use::Named && letter != "I" && JOINERS.contains(&before[last + 1..].trim())
        });
        if is_listed || follows_noun(before) {
            found.push((at, Use::Named));
        } else if !is_word(before, letter, after) {
            found.push((at, Use::Bare));
        }
    }
    found
}
