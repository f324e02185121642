//! Whether two objections to one place are beyond doubt about one problem.
//!
//! "The orders migration is slow" and "The orders migration drops a column" share most of their
//! words, but only those that name their subject. So only the other words count.

use super::tokens::{Word, Words, title_and_failure};

/// The share of all words at which one text only adds a word or two to the other.
const NEARLY_ALL: f32 = 0.85;
/// Short objections must share this much of what they say about their subject.
const SHARE_IF_SHORT: f32 = 0.5;
/// Objections that share this many such words need a smaller share, and may have unlike titles.
const MANY_WORDS: usize = 5;
const SHARE_IF_LONG: f32 = 0.45;

/// How many of some words the other objection has too.
#[derive(Clone, Copy)]
struct Shared {
    found: usize,
    of: usize,
}

impl Shared {
    fn count<'w>(words: impl Iterator<Item = &'w Word>, other: &Words) -> Self {
        words.fold(Self { found: 0, of: 0 }, |Self { found, of }, word| Self {
            found: found + usize::from(other.has(word)),
            of: of + 1,
        })
    }
}

fn share([a, b]: [Shared; 2]) -> f32 {
    (a.found + b.found) as f32 / (a.of + b.of).max(1) as f32
}

struct Objection {
    title: Words,
    failure: Words,
    all: Words,
}

impl Objection {
    fn new(text: &str) -> Self {
        let (title, failure) = title_and_failure(text);
        let all = Words::new(&format!("{title}\n{failure}"));
        Self { title: Words::new(&title), failure: Words::new(&failure), all }
    }

    /// As in "No plan for heat" and "No plan for a typhoon".
    fn has_one_title_word_unknown_to(&self, other: &Self) -> bool {
        let mut own = self.title.iter().filter(|word| other.title.iter().all(|w| w != *word));
        own.next().is_some_and(|word| !other.all.has(word)) && own.next().is_none()
    }
}

/// `lines` is the text that both object to, if it is known.
pub(super) fn is_same(a: &str, b: &str, lines: &str) -> bool {
    let (a, b, lines) = (Objection::new(a), Objection::new(b), Words::new(lines));
    let pairs = [(&a, &b), (&b, &a)];
    // A subject that the lines do not name shows itself by standing in every sentence.
    let is_subject = |word: &Word| {
        lines.has(word) || [&a, &b].iter().all(|one| one.title.has(word) && one.failure.has(word))
    };
    let shared = |part: fn(&Objection) -> &Words, with_subject: bool| {
        pairs.map(|(one, other)| {
            let words = part(one).iter().filter(|word| with_subject || !is_subject(word));
            Shared::count(words, &other.all)
        })
    };
    if shared(|one| &one.title, true).iter().any(|title| 2 * title.found < title.of)
        || pairs.iter().all(|(one, other)| one.has_one_title_word_unknown_to(other))
    {
        return false;
    }
    let all = shared(|one| &one.all, true);
    if share(all) >= NEARLY_ALL && all.iter().any(|side| side.found == side.of) {
        return true;
    }
    let (titles, said) = (shared(|one| &one.title, false), shared(|one| &one.all, false));
    if titles.iter().all(|title| title.of > 0 && title.found == 0) {
        return false;
    }
    let is_long = said.iter().all(|side| side.found >= MANY_WORDS);
    is_long && share(said) >= SHARE_IF_LONG || share(titles) > 0.5 && share(said) >= SHARE_IF_SHORT
}
