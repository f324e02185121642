//! A claim's text as words and grams, in any language.

use std::collections::HashSet;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A claim says what it is about well within this many characters.
const MOST_CHARACTERS: usize = 4000;

static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("stop-words.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
});

/// Up to four characters of a word. They match inflections and compounds without a stemmer, and
/// give long words, which are the rarer ones, more weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gram(u128);

impl Gram {
    fn new(chars: &[char]) -> Self {
        Self(chars.iter().fold(0, |packed, &c| packed << 32 | u128::from(c)))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word(Vec<Gram>);

impl Word {
    /// Whether it, or another form of it, is among the sorted `grams`.
    fn is_in(&self, grams: &[Gram]) -> bool {
        2 * self.0.iter().filter(|gram| grams.binary_search(gram).is_ok()).count() >= self.0.len()
    }
}

/// The distinct words of a text.
pub struct Words {
    words: Vec<Word>,
    grams: Vec<Gram>,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut words = words(&text.chars().take(MOST_CHARACTERS).nfkc().collect::<String>());
        words.sort_unstable();
        words.dedup();
        let mut grams: Vec<_> = words.iter().flat_map(|word| word.0.iter().copied()).collect();
        grams.sort_unstable();
        Self { words, grams }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Word> {
        self.words.iter()
    }

    /// Whether it has this word, in some form.
    pub fn has(&self, word: &Word) -> bool {
        word.is_in(&self.grams)
    }
}

/// A claim's first sentence or line, and the rest.
pub fn title_and_failure(text: &str) -> (String, String) {
    let mut title: String = text.trim().chars().take(MOST_CHARACTERS).nfkc().collect();
    let ends = [". ", "! ", "? ", "。", "\n"].iter().filter_map(|end| title.find(end));
    let failure = title.split_off(ends.min().unwrap_or(title.len()));
    (title, failure)
}

pub struct Wording {
    /// Sorted, with repeats.
    grams: Vec<Gram>,
    title: Vec<Word>,
    /// The words of the title that the explanation takes up again: what the claim is about.
    subject: Vec<Word>,
}

impl Wording {
    pub fn new(text: &str) -> Self {
        let (title, explanation) = title_and_failure(text);
        let mut title = words(&title);
        let mut grams: Vec<Gram> =
            words(&explanation).into_iter().flat_map(|word| word.0).collect();
        grams.sort_unstable();
        let title_grams: Vec<Gram> = title.iter().flat_map(|word| word.0.iter().copied()).collect();
        title.sort_unstable();
        title.dedup();
        let subject = title.iter().filter(|word| word.is_in(&grams)).cloned().collect();
        grams.extend(title_grams);
        grams.sort_unstable();
        Self { grams, title, subject }
    }

    /// Each gram, and how often it occurs.
    pub fn grams(&self) -> impl Iterator<Item = (Gram, usize)> {
        self.grams.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()))
    }

    /// Whether each is mostly about something that the other never mentions.
    pub fn has_another_subject_than(&self, other: &Self) -> bool {
        let both = |test: fn(&Self, &Self) -> bool| test(self, other) && test(other, self);
        both(|a, b| !a.title.is_empty() && !a.title.iter().any(|word| word.is_in(&b.grams)))
            || both(|a, b| !a.subject.is_empty() && 2 * b.lacks(&a.subject) >= a.subject.len())
    }

    /// Whether two fifths of the words in the two titles are in the other claim too.
    pub fn echoes(&self, other: &Self) -> bool {
        let lacking = self.lacks(&other.title) + other.lacks(&self.title);
        5 * lacking <= 3 * (self.title.len() + other.title.len())
    }

    fn lacks(&self, words: &[Word]) -> usize {
        words.iter().filter(|word| !word.is_in(&self.grams)).count()
    }
}

fn words(text: &str) -> Vec<Word> {
    let chars: Vec<char> = text.chars().collect();
    let mut words = Vec::new();
    for run in
        chars.chunk_by(|&a, &b| continues(a, b)).filter(|run| is_letter(run[0]) || run.len() > 1)
    {
        if is_syllabic(run[0]) {
            // Pairs of hiragana are Japanese grammar, as stop words are elsewhere.
            let pairs = run.windows(run.len().min(2));
            let pairs = pairs.filter(|pair| !pair.iter().all(|c| ('ぁ'..='ゟ').contains(c)));
            words.extend(pairs.map(|pair| Word(vec![Gram::new(pair)])));
            continue;
        }
        let word = run.iter().filter(|&&c| c != ',').collect::<String>().to_lowercase();
        if !STOP_WORDS.contains(word.as_str()) {
            let padded: Vec<char> = format!(" {word} ").chars().collect();
            words.push(Word(padded.windows(padded.len().min(4)).map(Gram::new).collect()));
        }
    }
    words
}

/// Whether `b` is in the same word as `a` before it. `userId` is two words, and `4,000` is one.
fn continues(a: char, b: char) -> bool {
    if a == ',' || b == ',' {
        return a.is_ascii_digit() || b.is_ascii_digit();
    }
    let hump = b.is_uppercase() && (a.is_lowercase() || a.is_ascii_digit());
    is_letter(a) && is_letter(b) && is_syllabic(a) == is_syllabic(b) && !hump
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

/// Scripts in which a space does not end a word, or two characters make one: Thai, Lao, Burmese,
/// Khmer, kana, Han and Hangul.
fn is_syllabic(c: char) -> bool {
    matches!(c,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{20000}'..='\u{3FFFF}')
}
