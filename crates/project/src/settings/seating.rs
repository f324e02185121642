//! Which backends a run may call.

use backend::Kind;
use verdict::Family;

use super::{BackendEntry, Error, Origin, Settings};
use crate::Suggestion;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seating {
    Seated,
    /// Called only in place of a backend that names it.
    Fallback,
    /// Never called in this run.
    Unused,
}

/// Sets each entry's seating, drops fallbacks outside `families`, and puts the seated first.
pub(super) fn seat(
    entries: &mut [BackendEntry],
    families: &[String],
    origin: &Origin,
) -> Result<(), Error> {
    let mut seated = Vec::new();
    for word in families {
        let chosen = chosen_by(word.trim(), entries);
        if chosen.is_empty() {
            let suggestion = suggestion(word, entries);
            return Err(Error::UnknownFamily {
                origin: origin.clone(),
                name: word.clone(),
                suggestion,
            });
        }
        seated.extend(chosen);
    }
    if families.is_empty() {
        seated.extend(entries.iter().filter(|entry| !is_standby(entry, entries)));
    }
    let names: Vec<String> = seated.iter().map(|entry| entry.name.clone()).collect();
    let outside: Vec<String> = (entries.iter())
        .filter(|entry| !families.is_empty() && seated.iter().all(|s| s.family != entry.family))
        .map(|entry| entry.name.clone())
        .collect();

    for entry in entries.iter_mut() {
        entry.fallback.take_if(|name| outside.contains(name));
    }
    let fallbacks: Vec<String> = (entries.iter().filter(|entry| names.contains(&entry.name)))
        .flat_map(|entry| fallbacks(entry, entries))
        .map(String::from)
        .collect();
    for entry in entries.iter_mut() {
        if names.contains(&entry.name) {
            entry.seating = Seating::Seated;
        } else if fallbacks.contains(&entry.name) {
            entry.seating = Seating::Fallback;
        }
    }
    entries.sort_by_key(|entry| {
        names.iter().position(|name| *name == entry.name).unwrap_or(names.len())
    });
    Ok(())
}

/// A backend's name chooses that backend, and a family's name its backends. A standby among
/// them is left as one unless there is no other: it may bill per token.
fn chosen_by<'a>(word: &str, entries: &'a [BackendEntry]) -> Vec<&'a BackendEntry> {
    let (named, members) = lookup(word, entries);
    match named {
        Some(named) if members.is_empty() || !names_its_family(named) => vec![named],
        None if members.is_empty() => on_one_login(word, entries),
        _ if members.iter().all(|entry| is_standby(entry, entries)) => {
            let configured = members.iter().find(|entry| entry.origin != Origin::Default);
            configured.or(members.first()).copied().into_iter().collect()
        }
        _ => members.into_iter().filter(|entry| !is_standby(entry, entries)).collect(),
    }
}

/// The backends of a kind such as `copilot`, which has one for each family.
fn on_one_login<'a>(word: &str, entries: &'a [BackendEntry]) -> Vec<&'a BackendEntry> {
    let is_named =
        |kind: Kind| kind.has_several_families() && kind.name().eq_ignore_ascii_case(word);
    entries.iter().filter(|entry| is_named(entry.config.kind)).collect()
}

/// As `claude` and `codex` do.
fn names_its_family(entry: &BackendEntry) -> bool {
    let is_preset = Kind::presets().any(|(_, preset)| preset.name == entry.name);
    entry.name == entry.family.as_str()
        || (is_preset && entry.name.parse().as_ref() == Ok(&entry.family))
}

/// Whether it stays unseated unless it is named.
fn is_standby(entry: &BackendEntry, entries: &[BackendEntry]) -> bool {
    if Kind::presets().any(|(_, preset)| preset.is_seated && preset.name == entry.name) {
        return false;
    }
    // Of backends that fall back on each other, the first one leads.
    let position = |name: &str| entries.iter().position(|entry| entry.name == name);
    let serves = |other: &BackendEntry| {
        fallbacks(other, entries).any(|name| name == entry.name)
            && (position(&other.name) < position(&entry.name)
                || fallbacks(entry, entries).all(|name| name != other.name))
    };
    entry.origin == Origin::Default || entries.iter().any(serves)
}

impl BackendEntry {
    /// Whether it is a preset such as `copilot-gpt` that the user has neither set up nor named.
    pub fn is_spare_preset(&self) -> bool {
        self.config.kind.has_several_families()
            && self.origin == Origin::Default
            && self.seating == Seating::Unused
    }
}

impl Settings {
    /// Who takes over from a backend: its fallback, that one's fallback, and so on.
    pub fn fallbacks<'a>(
        &'a self,
        entry: &'a BackendEntry,
    ) -> impl Iterator<Item = &'a BackendEntry> {
        let mut seen = std::collections::HashSet::from([&*entry.name]);
        let names = fallbacks(entry, &self.backends).take_while(move |name| seen.insert(name));
        names.filter_map(|name| self.backend(name))
    }

    /// The backend with this name, or else those of this family. The error suggests a known name.
    pub fn backends_called(&self, word: &str) -> Result<Vec<&BackendEntry>, Suggestion> {
        let found = match lookup(word.trim(), &self.backends) {
            (Some(named), _) => vec![named],
            (None, members) if members.is_empty() => on_one_login(word.trim(), &self.backends),
            (None, members) => members,
        };
        if found.is_empty() { Err(suggestion(word, &self.backends)) } else { Ok(found) }
    }
}

/// The backend with this name, and the backends of the family with this name.
fn lookup<'a>(
    word: &str,
    entries: &'a [BackendEntry],
) -> (Option<&'a BackendEntry>, Vec<&'a BackendEntry>) {
    let named = entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(word));
    let family = word.parse::<Family>().ok();
    (named, entries.iter().filter(|entry| Some(&entry.family) == family.as_ref()).collect())
}

fn suggestion(word: &str, entries: &[BackendEntry]) -> Suggestion {
    let mut known = Vec::new();
    for entry in entries {
        let name = if entry.is_spare_preset() { entry.config.kind.name() } else { &entry.name };
        known.extend([entry.family.as_str(), name]);
    }
    known.sort_unstable();
    known.dedup();
    Suggestion::new(word, known)
}

/// Its fallback, that one's fallback, and so on. A circle repeats, but ends.
fn fallbacks<'a>(
    entry: &'a BackendEntry,
    entries: &'a [BackendEntry],
) -> impl Iterator<Item = &'a str> {
    let next = |name: &&str| entries.iter().find(|entry| entry.name == *name)?.fallback.as_deref();
    std::iter::successors(entry.fallback.as_deref(), next).take(entries.len())
}
