//! Environment variables, and the one thing that is read from `.env`.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::Path;

use backend::{Environment, Secret, dotenv};

use super::{Error, Layer, Origin, keys};
use crate::dirs::project_root;
use crate::text::{self, Limit};

#[derive(Clone, Default)]
pub struct Variables(BTreeMap<OsString, OsString>);

impl Variables {
    /// Those of this process.
    pub fn current() -> Self {
        std::env::vars_os().collect()
    }

    /// An empty variable counts as unset, as when CI expands a secret that it does not have.
    pub(super) fn get_os(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub(super) fn get(&self, name: &str) -> Option<String> {
        self.get_os(name).map(|value| value.to_string_lossy().into_owned())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|name| name.to_str()).filter(|name| self.get_os(name).is_some())
    }

    pub(super) fn environment(&self) -> Environment {
        self.0.iter().collect()
    }

    /// A layer for each `CHALLENGE_PLANS_*` variable that stands for a key.
    pub(super) fn layers(&self) -> Result<Vec<(Origin, Layer)>, Error> {
        let mut layers = Vec::new();
        for key in keys::under(None) {
            let short = key.strip_prefix("panel.").unwrap_or(&key);
            let name = format!("CHALLENGE_PLANS_{}", short.replace('.', "_").to_uppercase());
            if let Some(text) = self.get(&name) {
                let (_, layer) = keys::read(&key, &text, &name)?;
                layers.push((Origin::Variable(name), layer));
            }
        }
        Ok(layers)
    }

    /// A `.env` that cannot be read counts as absent, so that it costs only the backend its key.
    pub(super) fn secret(&self, name: &str, cwd: &Path) -> Option<Secret> {
        let in_folder = |folder: &Path| {
            let file = Some(folder.join(".env")).filter(|file| file.is_file())?;
            let bytes = text::read_bytes(text::open(&file, "").ok()?, "", Limit::DATA).ok()?;
            let text = text::decode_lossy(&bytes);
            dotenv::variables(&text).rfind(|(found, _)| *found == name).map(|(_, value)| value)
        };
        let value =
            self.get(name).or_else(|| in_folder(cwd)).or_else(|| in_folder(&project_root(cwd)));
        value.map(Secret::new)
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Variables {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// Values are left out, because some are keys.
impl fmt::Debug for Variables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}
