//! Command-line flags, and going on without those that a release has dropped.

use std::ffi::OsString;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Debug, Clone)]
pub struct Flag {
    /// What the program calls it when rejecting it.
    name: &'static str,
    words: Vec<OsString>,
    is_optional: bool,
}

impl Flag {
    /// `--name`
    pub fn switch(name: &'static str) -> Self {
        Self { name, words: vec![name.into()], is_optional: false }
    }

    /// `--name=value`, in one word so that no value can pass for a flag.
    pub fn with(name: &'static str, value: impl Into<OsString>) -> Self {
        let mut word = OsString::from(format!("{name}="));
        word.push(value.into());
        Self { name, words: vec![word], is_optional: false }
    }

    /// `option word`, where the program would complain of `name` rather than of the option.
    pub fn under(option: &str, name: &'static str, word: String) -> Self {
        Self { name, words: vec![option.into(), word.into()], is_optional: false }
    }

    /// Marks a flag that only saves tokens or time.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// A program may name only the table that holds a key.
    fn is_named(&self, name: &str) -> bool {
        let within = |key: &str, table| key.strip_prefix(table).is_some_and(|k| k.starts_with('.'));
        self.name == name || within(self.name, name) || within(name, self.name)
    }
}

/// The optional flags that the installed program does not know.
#[derive(Debug, Default)]
pub struct Rejected(Mutex<Vec<&'static str>>);

impl Rejected {
    fn names(&self) -> MutexGuard<'_, Vec<&'static str>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.names().contains(&name)
    }

    /// Leaves out what is known to be rejected, and gives the words of the rest.
    pub fn apply(&self, flags: &mut Vec<Flag>) -> Vec<OsString> {
        flags.retain(|flag| !(flag.is_optional && self.contains(flag.name)));
        flags.iter().flat_map(|flag| flag.words.clone()).collect()
    }

    /// Notes that `name` was rejected, and says whether the call can do without it.
    pub fn forgo(&self, name: &str, sent: &[Flag]) -> bool {
        let named: Vec<_> = sent.iter().filter(|flag| flag.is_named(name)).collect();
        let can = !named.is_empty() && named.iter().all(|flag| flag.is_optional);
        if can {
            self.names().extend(named.iter().map(|flag| flag.name));
        }
        can
    }
}
