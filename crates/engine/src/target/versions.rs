//! Whether two diffs are versions of one change, or two changes.
//!
//! Shared words do not tell: two unrelated commits may well add the same licence header.

use std::collections::{HashMap, HashSet};

use verdict::{Mark, Source};

/// A shorter line, such as an import, also stands in unrelated changes.
pub(super) const DISTINCTIVE_BYTES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    /// They touch different files, or different places.
    Unrelated,
    /// One starts from what the other made, as a commit does from its parent.
    Successive,
    /// They change the same place, as a commit and its amended version do.
    Versions,
}

/// What most of the files that both have say.
pub(super) fn relation(earlier: &[Source], now: &[Source]) -> Relation {
    let now: HashMap<_, _> = now.iter().map(|source| (&source.path, source)).collect();
    let of_file = |earlier: &Source| {
        Some(FileDiff::new(earlier).relation(&FileDiff::new(now.get(&earlier.path)?)))
    };
    let relations: Vec<_> = earlier.iter().filter_map(of_file).collect();
    let files = |relation| relations.iter().filter(|&&other| other == relation).count();
    match (files(Relation::Versions), files(Relation::Successive)) {
        (0, 0) => Relation::Unrelated,
        (versions, successive) if versions > successive => Relation::Versions,
        _ => Relation::Successive,
    }
}

/// A sign of where in its file a change is.
#[derive(PartialEq, Eq, Hash)]
enum Place<'a> {
    Removes(&'a str),
    Adds(&'a str),
    /// Its old line number, and the nearest telling line before it.
    After(u32, &'a str),
    /// The nearest telling lines around it, which a rebase does not move apart.
    Between(&'a str, &'a str),
}

/// Whether a line says something, unlike a lone brace.
fn is_telling(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

fn places(source: &Source) -> HashSet<Place<'_>> {
    let (mut places, mut growth) = (HashSet::new(), 0);
    let (mut above, mut has_changed) = ((0, ""), false);
    for line in source.lines() {
        match line.mark {
            Mark::Added | Mark::Removed => {
                let is_added = line.mark == Mark::Added;
                growth += if is_added { 1 } else { -1 };
                has_changed = true;
                places.extend(
                    (above.0 > 0 || line.number == 1).then_some(Place::After(above.0, above.1)),
                );
                if line.text.trim().len() >= DISTINCTIVE_BYTES {
                    places.insert(if is_added {
                        Place::Adds(line.text)
                    } else {
                        Place::Removes(line.text)
                    });
                }
            }
            Mark::Plain if is_telling(line.text) => {
                places.extend(has_changed.then_some(Place::Between(above.1, line.text)));
                (above, has_changed) =
                    ((line.number.saturating_add_signed(-growth), line.text), false);
            }
            Mark::Gap => (above, has_changed) = ((0, ""), false),
            Mark::Plain | Mark::Header => {}
        }
    }
    places
}

/// The lines that a diff shows of one file, by their numbers before and after it.
#[derive(Default)]
struct FileDiff<'a> {
    before: HashMap<u32, &'a str>,
    after: HashMap<u32, &'a str>,
    /// Numbers in `after`.
    added: Vec<u32>,
    /// The telling lines, each with whether it is added.
    telling: HashSet<(bool, &'a str)>,
    places: HashSet<Place<'a>>,
}

impl<'a> FileDiff<'a> {
    fn new(source: &'a Source) -> Self {
        let (mut file, mut growth, mut previous) =
            (Self { places: places(source), ..Self::default() }, 0, None);
        for line in source.lines() {
            // The further pieces of a very long line.
            if previous.replace((line.number, line.mark)) == Some((line.number, line.mark)) {
                continue;
            }
            match line.mark {
                Mark::Plain => {
                    file.before.insert(line.number.saturating_add_signed(-growth), line.text);
                    file.after.insert(line.number, line.text);
                }
                Mark::Added => {
                    file.after.insert(line.number, line.text);
                    file.added.push(line.number);
                    growth += 1;
                }
                Mark::Removed => {
                    file.before.insert(line.number, line.text);
                    growth -= 1;
                }
                Mark::Header | Mark::Gap => continue,
            }
            if is_telling(line.text) {
                file.telling.insert((line.mark == Mark::Added, line.text));
            }
        }
        file
    }

    fn relation(&self, other: &Self) -> Relation {
        let moved_on = || self.is_taken_up_by(other) || other.is_taken_up_by(self);
        if self.leads_to(other) || other.leads_to(self) || moved_on() {
            Relation::Successive
        } else if self.before.is_empty() && other.before.is_empty()
            || !self.places.is_disjoint(&other.places)
        {
            Relation::Versions
        } else {
            Relation::Unrelated
        }
    }

    /// Whether a later change, with lines moved in between, starts from lines that this one added.
    fn is_taken_up_by(&self, later: &Self) -> bool {
        let mut added =
            self.telling.iter().filter(|(is_added, _)| *is_added).map(|(_, text)| *text);
        let is_old = |file: &Self, text| file.telling.contains(&(false, text));
        !added.clone().any(|text| later.telling.contains(&(true, text)))
            && added.any(|text| is_old(later, text) && !is_old(self, text))
    }

    /// Whether `next` starts from the file as this diff leaves it, and cannot start where this does.
    fn leads_to(&self, next: &Self) -> bool {
        let agrees = |lines: &HashMap<u32, &str>| {
            lines.iter().all(|(at, text)| next.before.get(at).is_none_or(|other| other == text))
        };
        let shows_added_line = self
            .added
            .iter()
            .any(|at| next.before.contains_key(at) && self.before.get(at) != next.before.get(at));
        let overlaps = self.after.keys().any(|at| next.before.contains_key(at));
        agrees(&self.after) && (shows_added_line || overlaps && !agrees(&self.before))
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    /// The diff of one file between two texts, whose lines are given as words.
    fn diff(path: &str, before: &str, after: &str) -> Vec<Source> {
        let [before, after] = [before, after]
            .map(|words| words.split_whitespace().flat_map(|w| [w, "\n"]).collect::<String>());
        let diff = similar::TextDiff::from_lines(&before, &after);
        let text = diff.unified_diff().header(path, path).to_string();
        verdict::diff::parse(&text).unwrap().files.into_iter().map(|file| file.source).collect()
    }

    #[test]
    fn an_amended_change_is_a_version_and_the_next_one_is_not() {
        let long = "a b c d e f g h i j k l";
        for (first, second, expected) in [
            (("a b", "a bug b"), ("a b", "a fix b"), Versions),
            (("a b", "a bug b"), ("a b", "a bug more b"), Versions),
            (("", "bug"), ("", "fix"), Versions),
            (("a guard b", "a b"), ("a guard b", "a check b"), Versions),
            // After a rebase.
            (("a b", "a bug b"), ("new a b", "new a fix b"), Versions),
            (("a b", "a bug b"), ("a bug b", "a bug more b"), Successive),
            (("a b", "a bug b"), ("a bug b", "a fix b"), Successive),
            (("a b", "a bug b"), ("new a bug b", "new a bug more b"), Successive),
            (("", "bug"), ("bug", "bug more"), Successive),
            (("a guard b", "a b"), ("a b", "a b more"), Successive),
            // Only their surroundings overlap.
            (
                (long, "a b c bug d e f g h i j k l"),
                (long, "a b c d e f g h more i j k l"),
                Unrelated,
            ),
            ((long, &*format!("bug {long}")), (long, &*format!("{long} more")), Unrelated),
        ] {
            let (one, other) = (diff("f", first.0, first.1), diff("f", second.0, second.1));
            assert_eq!(relation(&one, &other), expected, "{first:?} {second:?}");
            assert_eq!(relation(&other, &one), expected, "{second:?} {first:?}");
        }
    }

    #[test]
    fn a_shared_header_in_another_file_is_no_relation() {
        let (one, other) = (diff("c", "", "licence bug"), diff("d", "", "licence add"));
        assert_eq!(relation(&one, &other), Unrelated);
    }
}
