//! Tells English from the languages in which we cannot see that a step creates something.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::sentence::{Token, english_verbs};

/// Common in English, and seldom quoted in another language.
const ENGLISH: &str = "after all and any are be before by each for from has have if into is it its \
    must not of on only or should that the then these this to use when where which will with";
/// They are a quarter of most English texts, and a few in a hundred of Dutch or Polish ones.
const WORDS_FOR_EACH_ENGLISH: usize = 12;
/// A shorter passage may well have none of them.
const SHORTEST_TELLING: usize = 8;

static KNOWN: LazyLock<HashSet<&str>> =
    LazyLock::new(|| ENGLISH.split(' ').chain(english_verbs()).collect());

/// A count of the words of some prose.
#[derive(Default, Clone, Copy)]
pub struct Words {
    all: usize,
    english: usize,
    /// Those with a letter that English lacks.
    foreign: usize,
}

impl Words {
    pub fn of(tokens: &[Token]) -> Self {
        let is_word =
            |token: &&Token| !token.is_code && token.text.chars().all(char::is_alphabetic);
        let mut words = Self::default();
        for word in tokens.iter().filter(is_word) {
            words.all += 1;
            words.english += usize::from(KNOWN.contains(&*word.text.to_ascii_lowercase()));
            words.foreign += usize::from(!word.text.is_ascii());
        }
        words
    }

    pub fn is_english(self) -> bool {
        self.english * WORDS_FOR_EACH_ENGLISH >= self.all
    }

    /// For one passage of a document that is English on the whole, as a template's headings can
    /// make it.
    pub fn is_foreign(self) -> bool {
        self.foreign > self.english || self.all >= SHORTEST_TELLING && self.english == 0
    }
}

impl std::ops::AddAssign for Words {
    fn add_assign(&mut self, more: Self) {
        self.all += more.all;
        self.english += more.english;
        self.foreign += more.foreign;
    }
}
