//! Reads and writes the evaluation's files, with errors that name them.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use project::text::{self, Limit};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// With LF line ends, as repairs and kept hashes assume, however git checked it out.
pub fn read_optional(path: &Path) -> anyhow::Result<Option<String>> {
    Ok(text::read_optional(path, Limit::DATA)?.map(|text| text.replace("\r\n", "\n")))
}

pub fn read(path: &Path) -> anyhow::Result<String> {
    read_optional(path)?.with_context(|| format!("{} is missing", path.display()))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    serde_json::from_str(&read(path)?).with_context(|| format!("{} is not valid", path.display()))
}

pub fn read_optional_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    path.exists().then(|| read_json(path)).transpose()
}

/// Creates its folder too.
pub fn write(path: &Path, content: &str) -> anyhow::Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| std::fs::write(path, content))
        .with_context(|| format!("{} cannot be written", path.display()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> anyhow::Result<()> {
    write(path, &(serde_json::to_string_pretty(value)? + "\n"))
}

/// The names and paths in a folder, in order. A missing folder has none.
pub fn entries(folder: &Path) -> anyhow::Result<Vec<(String, PathBuf)>> {
    let found = match std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        found => found.with_context(|| format!("{} cannot be read", folder.display()))?,
    };
    let mut found: Vec<_> = found
        .iter()
        .map(|entry| (entry.file_name().to_string_lossy().into(), entry.path()))
        .collect();
    found.sort();
    Ok(found)
}
