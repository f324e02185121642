//! A record as a file: whole, with its prompts packed, or as a pointer.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use record::{FORMAT, Record};
use serde::de::Error as _;
use serde::{Deserialize, Serialize};

use super::file::{Durability, write_json};
use super::{Error, RunName, SOURCES, format_1, pointer, prompts};

/// Whether to unpack a record's prompts, which can take more than all the rest of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prompts {
    Wanted,
    /// They may be left empty.
    Unwanted,
}

/// What says how to read the rest of a file.
#[derive(Deserialize)]
struct Head {
    format: u32,
    #[serde(default)]
    is_pointer: bool,
    replay_of: Option<String>,
    asked_at: Option<Timestamp>,
    prompts: Option<prompts::Packed>,
}

#[derive(Serialize)]
struct PackedRecord {
    #[serde(flatten)]
    record: Record,
    prompts: prompts::Packed,
}

/// Writes a whole record into any folder, under the name that it has in a store.
pub fn write_record(folder: &Path, record: &Record) -> Result<PathBuf, Error> {
    write_json(folder, &RunName::of(record).0, record, Durability::Synced)
}

/// Writes a record into a store's folder of runs, without what that holds already.
pub(super) fn write_packed(runs: &Path, record: &Record) -> Result<RunName, Error> {
    let name = RunName::of(record);
    let source = RunName::of_source(&record.replay_of, record.asked_at);
    let source = source.and_then(|source| read_source(runs, &source, Prompts::Unwanted).ok());
    if let Some(pointer) = source.and_then(|source| pointer::pack(record.clone(), source)) {
        write_json(runs, &name.0, &pointer, Durability::Synced)?;
        return Ok(name);
    }
    let mut packed = PackedRecord { prompts: prompts::pack(record), record: record.clone() };
    for call in &mut packed.record.calls {
        (call.system, call.prompt) = Default::default();
    }
    write_json(runs, &name.0, &packed, Durability::Synced)?;
    Ok(name)
}

fn open(path: &Path, prompts: Prompts) -> Result<(Head, Vec<u8>), Error> {
    #[derive(Deserialize)]
    struct Format {
        format: u32,
    }
    let bytes = fs::read(path).map_err(|error| Error::Read(path.into(), error))?;
    let head = serde_json::from_slice::<Head>(&bytes);
    let format = match &head {
        Ok(head) => head.format,
        Err(_) => serde_json::from_slice::<Format>(&bytes).map_or(FORMAT, |head| head.format),
    };
    if format > FORMAT {
        return Err(Error::Newer(path.into(), format));
    }
    let mut head = head.map_err(|error| Error::Damaged(path.into(), error))?;
    head.prompts.take_if(|_| prompts == Prompts::Unwanted);
    Ok((head, bytes))
}

fn parse(head: &Head, bytes: Vec<u8>) -> serde_json::Result<Record> {
    let mut record = serde_json::from_slice(&bytes)?;
    drop(bytes);
    if head.format == 1 {
        format_1::migrate(&mut record);
    }
    if let Some(packed) = &head.prompts {
        prompts::unpack(&mut record, packed)
            .ok_or_else(|| serde_json::Error::custom("its prompts do not fit its texts"))?;
    }
    Ok(record)
}

/// The run that a pointer in `runs` stands on, which may have been pruned from there.
fn read_source(runs: &Path, name: &RunName, prompts: Prompts) -> Result<Record, Error> {
    let read = |path: PathBuf| {
        let (head, bytes) = open(&path, prompts)?;
        parse(&head, bytes).map_err(|error| Error::Damaged(path, error))
    };
    match read(runs.join(&name.0)) {
        Err(Error::Read(_, error)) if error.kind() == ErrorKind::NotFound => {
            read(runs.with_file_name(SOURCES).join(&name.0))
        }
        result => result,
    }
}

/// Reads a record of any format so far, from a store or from a saved file.
pub fn read_record(path: &Path) -> Result<Record, Error> {
    read(path, Prompts::Wanted)
}

pub(super) fn read(path: &Path, prompts: Prompts) -> Result<Record, Error> {
    let (head, bytes) = open(path, prompts)?;
    let source = RunName::of_source(&head.replay_of, head.asked_at).filter(|_| head.is_pointer);
    let record = match source {
        Some(source) => {
            let source = read_source(path.parent().unwrap_or(path), &source, prompts)?;
            serde_json::from_slice(&bytes).and_then(|pointer| pointer::unpack(pointer, source))
        }
        None => parse(&head, bytes),
    };
    record.map_err(|error| Error::Damaged(path.into(), error))
}
