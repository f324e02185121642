//! Where a program is, and what `command` says about starting it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::Environment;

/// Where installers put a program, under the home folder. Shell aliases and start-up files reach
/// these, and neither applies to a hook or to an editor's child.
const IN_HOME: [&str; 9] = [
    ".local/bin",
    ".npm-global/bin",
    ".bun/bin",
    ".volta/bin",
    ".local/share/pnpm",
    ".local/share/mise/shims",
    ".asdf/shims",
    "Library/pnpm",
    "AppData/Roaming/npm",
];

const HOMEBREW_ON_MACOS: [&str; 2] = ["/opt/homebrew", "/usr/local"];

/// The folders to try after the PATH. `own` are this program's, under the home folder.
pub fn usual_folders(environment: &Environment, own: &[&str]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    if let Some(home) = environment.home() {
        folders.extend(own.iter().chain(&IN_HOME).map(|folder| home.join(folder)));
        let nvm = environment.get("NVM_DIR").map_or(home.join(".nvm"), PathBuf::from);
        folders.extend(node_versions(&nvm.join("versions/node")));
    }
    let homebrew = match environment.get("HOMEBREW_PREFIX") {
        Some(prefix) => vec![Path::new(prefix)],
        None if cfg!(target_os = "macos") => HOMEBREW_ON_MACOS.map(Path::new).into(),
        None => Vec::new(),
    };
    folders.extend(homebrew.into_iter().map(|prefix| prefix.join("bin")));
    folders.retain(|folder| folder.is_absolute());
    folders
}

/// The newest first.
fn node_versions(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut versions: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    versions.sort_by_cached_key(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.split(['v', '.']).filter_map(|number| number.parse().ok()).collect::<Vec<u32>>()
    });
    versions.into_iter().rev().map(|entry| entry.path().join("bin"))
}

/// What tells this release of a program from another, without starting it. It holds no path or
/// time, which would change each time that a CI job installs the same release.
pub fn release(program: &Path) -> Option<String> {
    #[derive(Deserialize)]
    struct Package {
        version: String,
    }
    let file = program.canonicalize().ok()?;
    // npm's launchers stay the same from one release to the next.
    let is_from_npm = file.iter().any(|part| part == "node_modules");
    let version = file.ancestors().skip(1).filter(|_| is_from_npm).find_map(|folder| {
        let package = std::fs::read(folder.join("package.json")).ok()?;
        Some(serde_json::from_slice::<Package>(&package).ok()?.version)
    });
    version.or_else(|| {
        Some(format!("{} of {} bytes", file.file_name()?.display(), file.metadata().ok()?.len()))
    })
}

/// A leading `~/`, as a shell reads it.
pub fn expand_home(word: &str, environment: &Environment) -> String {
    let rest = word.strip_prefix('~').and_then(|rest| rest.strip_prefix(std::path::is_separator));
    match rest.zip(environment.home()) {
        Some((rest, home)) => home.join(rest).to_string_lossy().into_owned(),
        None => word.to_owned(),
    }
}

/// Takes the assignments off `env NAME=value program`. They may say where the program's own
/// settings are, so we must know them too.
pub fn take_assignments(command: &mut Vec<String>) -> Vec<(String, String)> {
    let is_env = command.first().is_some_and(|first| first == "env" || first == "/usr/bin/env");
    let words = command.iter().skip(1).filter(|_| is_env);
    let pairs = words.map_while(|word| word.split_once('=').filter(|_| !word.starts_with('-')));
    let pairs: Vec<_> = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    match command.get(pairs.len() + 1) {
        Some(program) if is_env && !program.starts_with('-') => {
            command.drain(..=pairs.len());
            pairs
        }
        _ => Vec::new(),
    }
}
