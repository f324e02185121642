//! The variables that a backend reads, and which of them its children see.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;

use crate::{Probe, Readiness};

/// What any program needs to run, find its own files and reach the network.
#[rustfmt::skip]
const BASICS: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ", "XDG_*",
    // Keychains.
    "DBUS_SESSION_BUS_ADDRESS", "SECURITYSESSIONID", "__CF_USER_TEXT_ENCODING",
    // Proxies and certificates.
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR",
    "NIX_SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    // Version managers' shims, and loaders.
    "ASDF_DIR", "ASDF_DATA_DIR", "ASDF_NODEJS_VERSION", "MISE_DATA_DIR", "MISE_CONFIG_DIR",
    "NODENV_ROOT", "NODENV_VERSION", "NVM_DIR", "VOLTA_HOME", "NIX_LD", "NIX_LD_LIBRARY_PATH",
    // Windows.
    "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMDATA",
    "PROGRAMFILES*", "SYSTEMDRIVE", "SYSTEMROOT", "USERDOMAIN", "USERNAME", "USERPROFILE", "WINDIR",
];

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

    /// The basics and `more`, in any letter case. A name may end in `*`.
    pub(crate) fn allowed<'a>(
        &'a self,
        more: &'a [&str],
    ) -> impl Iterator<Item = (&'a OsString, &'a OsString)> {
        self.0.iter().map(|(name, value)| (name, value)).filter(move |(name, _)| {
            let name = name.to_string_lossy().to_ascii_uppercase();
            BASICS.iter().chain(more).any(|pattern| match pattern.strip_suffix('*') {
                Some(start) => name.starts_with(start),
                None => name == *pattern,
            })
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

    pub(crate) fn home(&self) -> Option<PathBuf> {
        let name = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        self.get(name).map(PathBuf::from).or_else(std::env::home_dir)
    }

    pub(crate) fn temp(&self) -> PathBuf {
        self.get("TMPDIR").map_or_else(std::env::temp_dir, PathBuf::from)
    }

    /// Inside Codex's sandbox a call would retry for minutes before it failed.
    pub(crate) fn require_network(&self) -> Result<(), Probe> {
        match self.get("CODEX_SANDBOX_NETWORK_DISABLED") {
            Some(value) if value != "0" => Err(Probe::unready(
                Readiness::NoNetwork,
                "the agent's sandbox blocks the network",
                "approve running challenge-plans outside the sandbox (escalated permissions), \
                 or run it in your own terminal",
            )),
            _ => Ok(()),
        }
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
