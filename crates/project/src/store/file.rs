//! Private files that are written whole, or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Error;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Durability {
    /// It outlasts a power cut.
    Synced,
    /// It can be worked out again.
    Unsynced,
}

pub(super) fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens a file to lock it or add to it, creating it and its folder if need be.
pub(super) fn open(folder: &Path, name: &str) -> io::Result<File> {
    create_folder(folder)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(folder.join(name))
}

pub(super) fn write(
    folder: &Path,
    name: &str,
    durability: Durability,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<PathBuf, Error> {
    let path = folder.join(name);
    let write = || -> io::Result<()> {
        create_folder(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        let mut writer = BufWriter::new(file.as_file());
        fill(&mut writer)?;
        writer.flush()?;
        drop(writer);
        if durability == Durability::Synced {
            file.as_file().sync_data()?;
        }
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| Error::Write(folder.into(), error))?;
    Ok(path)
}

pub(super) fn write_json(
    folder: &Path,
    name: &str,
    value: &impl Serialize,
    durability: Durability,
) -> Result<PathBuf, Error> {
    write(folder, name, durability, |writer| Ok(serde_json::to_writer(writer, value)?))
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// A folder that does not exist is empty.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    match fs::read_dir(folder) {
        Ok(entries) => Ok(entries.flatten().map(|entry| entry.path()).collect()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Error::Read(folder.into(), error)),
    }
}
