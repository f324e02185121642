//! Codex's own folder, which holds its login and the user's standing instructions.

use std::path::{Path, PathBuf};

use crate::cli::Folder;
use crate::{Environment, Failure};

pub const VARIABLE: &str = "CODEX_HOME";

pub fn find(environment: &Environment) -> Option<PathBuf> {
    let default = || Some(environment.home()?.join(".codex"));
    std::path::absolute(environment.get(VARIABLE).map(PathBuf::from).or_else(default)?).ok()
}

pub fn lacks_login_file(environment: &Environment) -> bool {
    find(environment).is_some_and(|home| !home.join("auth.json").exists())
}

fn files(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let entries = find(environment).and_then(|home| home.read_dir().ok()).into_iter().flatten();
    entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file())
}

fn is_instructions(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    ["AGENTS.md", "AGENTS.override.md"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// No flag stops codex from sending these.
pub fn instructions(environment: &Environment) -> Vec<PathBuf> {
    files(environment).filter(|path| is_instructions(path)).collect()
}

/// A stand-in for the folder, if the user has instructions there. It links to every other file,
/// and codex saves a refreshed login through its link.
pub fn without_instructions(
    environment: &Environment,
    folder: &Folder,
) -> Result<Option<PathBuf>, Failure> {
    let (instructions, others): (Vec<_>, Vec<_>) =
        files(environment).partition(|path| is_instructions(path));
    (!instructions.is_empty()).then(|| folder.link("codex-home", &others)).transpose()
}
