//! Codex's own folder, which holds its login and the user's standing instructions.

use std::path::PathBuf;

use crate::cli::Folder;
use crate::{Environment, Failure};

pub const VARIABLE: &str = "CODEX_HOME";

fn find(environment: &Environment) -> Option<PathBuf> {
    let default = || Some(environment.home()?.join(".codex"));
    std::path::absolute(environment.get(VARIABLE).map(PathBuf::from).or_else(default)?).ok()
}

/// Ignoring the user's config also loses the setting that says "look in the keychain".
pub fn login_is_in_keychain(environment: &Environment) -> bool {
    find(environment).is_some_and(|home| !home.join("auth.json").exists())
}

/// A stand-in for the folder, if the user has instructions there: no flag stops codex from
/// sending them. It links to every other file, and codex saves a refreshed login through its
/// link. A login in a keychain is filed under the folder's path, so it cannot move.
#[cfg(unix)]
pub fn without_instructions(
    environment: &Environment,
    folder: &Folder,
) -> Result<Option<PathBuf>, Failure> {
    let entries = find(environment).and_then(|home| home.read_dir().ok()).into_iter().flatten();
    let files = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
    let (instructions, others): (Vec<_>, Vec<_>) = files.partition(|path| {
        let name = path.file_name().unwrap_or_default();
        ["AGENTS.md", "AGENTS.override.md"].iter().any(|known| name.eq_ignore_ascii_case(known))
    });
    if instructions.is_empty() || login_is_in_keychain(environment) {
        return Ok(None);
    }
    folder.link("codex-home", &others).map(Some)
}

/// Making a link takes a privilege here.
#[cfg(not(unix))]
pub fn without_instructions(_: &Environment, _: &Folder) -> Result<Option<PathBuf>, Failure> {
    Ok(None)
}
