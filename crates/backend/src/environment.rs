//! The variables that a backend reads, and which of them its children see.

mod sandbox;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;

/// What any program needs to run and find its own files.
#[rustfmt::skip]
const BASICS: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ", "XDG_*",
    // Keychains.
    "DBUS_SESSION_BUS_ADDRESS", "SECURITYSESSIONID", "__CF_USER_TEXT_ENCODING",
    // Version managers' shims, and loaders.
    "ASDF_DIR", "ASDF_DATA_DIR", "ASDF_NODEJS_VERSION", "MISE_DATA_DIR", "MISE_CONFIG_DIR",
    "NODENV_ROOT", "NODENV_VERSION", "NVM_DIR", "VOLTA_HOME", "NIX_LD", "NIX_LD_LIBRARY_PATH",
    // Windows.
    "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMDATA",
    "PROGRAMFILES*", "SYSTEMDRIVE", "SYSTEMROOT", "USERDOMAIN", "USERNAME", "USERPROFILE", "WINDIR",
];

/// Proxies and certificates.
#[rustfmt::skip]
pub(crate) const NETWORK: &[&str] = &[
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR",
    "NIX_SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
];

/// Whether a variable's name is among these, in any letter case. A pattern may end in `*`.
pub(crate) fn is_listed(name: &str, patterns: &[&str]) -> bool {
    let name = name.to_ascii_uppercase();
    patterns.iter().any(|pattern| match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == *pattern,
    })
}

/// The variables from which a backend takes its PATH and what its children may see.
#[derive(Clone, PartialEq, Eq)]
pub struct Environment(Vec<(OsString, OsString)>);

impl Environment {
    /// Those of this process.
    pub fn current() -> Self {
        std::env::vars_os().collect()
    }

    /// An empty variable counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<&OsStr> {
        let is_named =
            |key: &OsStr| if cfg!(windows) { key.eq_ignore_ascii_case(name) } else { key == name };
        let (_, value) = self.0.iter().rfind(|(key, _)| is_named(key))?;
        Some(value.as_os_str()).filter(|value| !value.is_empty())
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.0.push((name.into(), value.into()));
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.retain(|(key, _)| key != name);
    }

    /// Those that [`is_listed`] matches, empty ones included, by name.
    pub(crate) fn listed(&self, patterns: &[&str]) -> impl Iterator<Item = (&str, &str)> {
        let texts = self.0.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()));
        texts.filter(|(name, _)| is_listed(name, patterns)).collect::<BTreeMap<_, _>>().into_iter()
    }

    /// The basics, proxies and certificates, and `more`, which [`is_listed`] matches.
    pub(crate) fn allowed<'a>(
        &'a self,
        more: &'a [&str],
    ) -> impl Iterator<Item = (&'a OsString, &'a OsString)> {
        self.0.iter().map(|(name, value)| (name, value)).filter(move |(name, _)| {
            [BASICS, NETWORK, more].iter().any(|list| is_listed(&name.to_string_lossy(), list))
        })
    }

    /// Values that must never be shown.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let is_secret = |name: &str| ["_KEY", "_TOKEN"].iter().any(|end| name.ends_with(end));
        let secrets = self.0.iter().filter(move |(name, _)| name.to_str().is_some_and(is_secret));
        secrets.filter_map(|(_, value)| value.to_str())
    }

    /// Without its relative folders, in which a repository could plant a program.
    pub(crate) fn path(&self) -> Option<OsString> {
        let folders = std::env::split_paths(self.get("PATH")?);
        std::env::join_paths(folders.filter(|folder| folder.is_absolute())).ok()
    }

    /// The system is asked only if this process has no such variable either, so that a made-up
    /// environment never leads to the real user's files.
    pub(crate) fn home(&self) -> Option<PathBuf> {
        let name = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        let is_unset = || std::env::var_os(name).is_none_or(|value| value.is_empty());
        self.get(name).map(PathBuf::from).or_else(|| is_unset().then(std::env::home_dir)?)
    }

    pub(crate) fn temp(&self) -> PathBuf {
        self.get("TMPDIR").map_or_else(std::env::temp_dir, PathBuf::from)
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// Values are left out, because some are keys.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}
