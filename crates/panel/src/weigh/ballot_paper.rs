//! The text that voters see: the brief, and the options shuffled and relabelled.

mod labels;

use record::weigh::{Brief, Choice};
use unicode_segmentation::UnicodeSegmentation;
use verdict::ballot::Order;
use verdict::{Anchor, Index, Quote, Role, Source};

use crate::digest;
use crate::prompt::one_line;
use labels::{Use, short_id};

/// Characters of an option's id that a sentence has room for.
const LONGEST_NAME: usize = 60;
const ON_IDS: &str = "Where the author's text names an option by a letter or a number, it means the \
    author's id, which follows the option, and never a letter of this ballot. In your reply, a \
    letter always means this ballot's.";

pub struct BallotPaper<'a> {
    brief: &'a Brief,
    pub options: Vec<Choice>,
    /// Each option on one line.
    pub lines: Vec<String>,
    shuffled: Vec<usize>,
    pub index: Index,
    /// All the user's words, as [`spaced`] gives them.
    words: String,
    /// The user's text may name an option by a short id, so each option carries its id.
    shows_ids: bool,
}

fn sections(brief: &Brief) -> impl Iterator<Item = (&'static str, &[String])> {
    let Brief { question, context, criteria, constraints } = brief;
    let all = [
        ("question", std::slice::from_ref(question)),
        ("context", context),
        ("criteria", criteria),
        ("constraints", constraints),
    ];
    all.into_iter().filter(|(_, items)| !items.is_empty())
}

/// Every line is marked as quoted, so that none can pose as an option or a heading.
pub fn briefing(brief: &Brief) -> String {
    let section = |(name, items): (&str, &[String])| {
        let lines = items.iter().flat_map(|item| item.lines());
        let lines: String = lines.map(|line| format!("\n> {}", one_line(line))).collect();
        format!("The {name}:{lines}")
    };
    sections(brief).map(section).collect::<Vec<_>>().join("\n\n")
}

/// Its words in lower case, each between spaces.
fn spaced(text: &str) -> String {
    format!(" {} ", text.to_lowercase().unicode_words().collect::<Vec<_>>().join(" "))
}

/// An id could give the user's own order away, so it is shown only where the sense needs it.
fn line(option: &Choice, words: &str, shows_ids: bool) -> String {
    let text = one_line(&option.text);
    let id = spaced(&option.id);
    let is_word = option.id.chars().filter(|c| c.is_alphabetic()).count() > 1;
    let is_only_elsewhere = |name: &str| words.contains(name) && !spaced(&text).contains(name);
    if shows_ids && option.proposed_by.is_none() && option.id != option.text {
        format!("{text} (the author's id: {})", one_line(&option.id))
    } else if is_only_elsewhere(&format!(" option{id}")) {
        format!("{text} (the author's “option {}”)", one_line(&option.id))
    } else if is_word && !spaced(&text).contains(&id) && (option.id_is_name || words.contains(&id))
    {
        format!("{text} ({})", one_line(&option.id))
    } else {
        text
    }
}

pub fn letter(place: usize) -> String {
    char::from(b'A' + place as u8).into()
}

impl<'a> BallotPaper<'a> {
    pub fn new(brief: &'a Brief, options: Vec<Choice>) -> Self {
        let texts = options.iter().map(|option| &option.text);
        let all = sections(brief).flat_map(|(_, items)| items).chain(texts);
        let all: Vec<_> = all.collect();
        let words: String = all.iter().map(|text| spaced(text)).collect();
        let is_named = |id| all.iter().any(|text| labels::mentions(text, id));
        let shows_ids = options.iter().filter_map(short_id).any(is_named);
        let lines: Vec<_> = options.iter().map(|option| line(option, &words, shows_ids)).collect();
        // Sorting by SHA-256 gives one shuffle on every platform, whatever order the file has.
        let mut shuffled: Vec<_> = (0..options.len()).collect();
        shuffled.sort_by_cached_key(|&n| digest([&brief.question, &options[n].text]));
        let listed: Vec<_> = shuffled.iter().map(|&n| lines[n].clone()).collect();
        let mut sources = Vec::new();
        for (name, items) in sections(brief).map(|(name, items)| (name, items.join("\n"))) {
            sources.push(Source::document(name, Role::Artifact, &items));
        }
        sources.push(Source::document("options", Role::Artifact, &listed.join("\n")));
        Self { brief, options, lines, shuffled, index: Index::new(sources), words, shows_ids }
    }

    /// The options that a voter sees as A, B and so on.
    pub fn shown(&self, order: Order) -> Vec<usize> {
        match order {
            Order::Shuffled => self.shuffled.clone(),
            Order::Reversed => self.shuffled.iter().rev().copied().collect(),
        }
    }

    /// The options come last, so that both orders share a prefix that vendors can cache.
    pub fn text(&self, order: Order) -> String {
        let lettered = |(place, option): (usize, usize)| {
            format!("\n{}. {}", letter(place), self.lines[option])
        };
        let options: String = self.shown(order).into_iter().enumerate().map(lettered).collect();
        let on_ids = if self.shows_ids { format!("{ON_IDS}\n\n") } else { String::new() };
        format!("{}\n\n{on_ids}The options:{options}", briefing(self.brief))
    }

    /// Finds a voter's quote, with or without the letter or mark that we put before it.
    pub fn find(&self, quote: &str) -> Option<Anchor> {
        let bare = |line| {
            let lettered = str::strip_prefix(line, |c: char| c.is_ascii_uppercase());
            lettered
                .and_then(|rest| rest.strip_prefix(". "))
                .or(line.strip_prefix("> "))
                .unwrap_or(line)
        };
        let bare = quote.lines().map(bare).collect::<Vec<_>>().join("\n");
        [quote, &bare].into_iter().find_map(|text| self.index.find(&Quote::new(text)))
    }

    /// An option's id, for use in a sentence.
    pub fn name(&self, option: usize) -> String {
        let id = &self.options[option].id;
        let start: String = id.graphemes(true).take(LONGEST_NAME).collect();
        format!("“{start}{}”", if start.len() < id.len() { "…" } else { "" })
    }

    /// Replaces a voter's `option B`, which would mislead anyone who saw another order. Where
    /// the voter may have meant something else, its letter stays beside the name.
    pub fn unlettered(&self, prose: &str, order: Order) -> String {
        let shown = self.shown(order);
        let (mut text, mut done) = (String::new(), 0);
        for (at, usage) in labels::letters(prose) {
            let letter = &prose[at..=at];
            let Some(&option) = shown.get(usize::from(prose.as_bytes()[at] - b'A')) else {
                continue;
            };
            let is_its = |o: &Choice| short_id(o).is_some_and(|id| id.eq_ignore_ascii_case(letter));
            let is_an_id = self.options.iter().any(is_its);
            let is_the_users = self.words.contains(&format!(" option{}", spaced(letter)));
            if !is_an_id && (usage == Use::Bare || is_the_users) {
                continue;
            }
            text += &prose[done..at];
            text += &self.name(option);
            if is_an_id && !is_its(&self.options[option]) && (self.shows_ids || usage == Use::Bare)
            {
                text += &format!(" (this voter's {letter})");
            }
            done = at + 1;
        }
        text + &prose[done..]
    }
}
