//! The user's file as it was when it was read, and the one way to change it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use project::dirs::slashed;
use project::text::{self, Limit};
use project::{Readers, Replacement};

use super::patch;
use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Debug, Clone)]
pub(super) struct Original {
    /// With links resolved, so that the link stays one.
    real: PathBuf,
    /// As it was named.
    named: PathBuf,
    bytes: Vec<u8>,
    encoding: Encoding,
    /// With its byte order mark and its own line ends.
    raw: String,
}

impl Original {
    /// `text` is what the review read from it.
    pub fn read(named: PathBuf, text: &str) -> Result<Self, Error> {
        let name = named.display().to_string();
        let blame = |error| Error::input(format!("{name}: cannot be read: {error}"));
        let real = named.canonicalize().map_err(blame)?;
        let mut bytes = Vec::new();
        let file = File::open(&real).map_err(blame)?;
        file.take(Limit::ARTIFACT.bytes() as u64).read_to_end(&mut bytes).map_err(blame)?;
        if text::decode(&bytes, &name).map_err(Error::input)? != text {
            return Err(Error::input(format!("{name} changed while it was read; run again")));
        }
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
            String::from_utf16_lossy(&units)
        };
        let (encoding, raw) = match bytes[..] {
            [0xff, 0xfe, ..] => (Encoding::Utf16Le, utf16(u16::from_le_bytes)),
            [0xfe, 0xff, ..] => (Encoding::Utf16Be, utf16(u16::from_be_bytes)),
            _ => (Encoding::Utf8, String::from_utf8_lossy(&bytes).into_owned()),
        };
        Ok(Self { real, named, bytes, encoding, raw })
    }

    pub fn is_read_only(&self) -> bool {
        fs::metadata(&self.real).is_ok_and(|metadata| metadata.permissions().readonly())
    }

    /// The diff to `text`, and what to know before applying it.
    pub fn diff(&self, text: &str, cwd: &Path) -> (String, Option<String>) {
        // Neither `git apply` nor `patch` follows a link, or leaves its folder.
        let cwd = cwd.canonicalize().unwrap_or_else(|_| cwd.into());
        let folder = self.real.parent().filter(|_| !self.real.starts_with(&cwd)).unwrap_or(&cwd);
        let path = slashed(self.real.strip_prefix(folder).unwrap_or(&self.real));
        let caveat = match self.encoding {
            Encoding::Utf8 => {
                (folder != cwd).then(|| format!("Apply the patch in {}.", folder.display()))
            }
            _ => Some(format!("{path} is UTF-16, which no patch applies to. Use --write.")),
        };
        (patch::diff(&path, &self.raw, &patch::restyle(&self.raw, text)), caveat)
    }

    /// Replaces the file in one step, unless it has changed. The error says why not.
    pub fn write(&self, text: &str) -> Result<(), String> {
        let raw = patch::restyle(&self.raw, text);
        let bytes = match self.encoding {
            Encoding::Utf8 => raw.into_bytes(),
            Encoding::Utf16Le => raw.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => raw.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        match self.replace(&bytes) {
            Ok(true) => Ok(()),
            Ok(false) => {
                Err("it was changed meanwhile. Apply the patch by hand, or run again".into())
            }
            Err(error) => Err(format!("{error}. Apply the patch by hand")),
        }
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<bool> {
        let replacement = Replacement::prepare(&self.real, bytes, Readers::Usual)?;
        // As late as it can be, so that an editor's save is not lost.
        if self.named.canonicalize()? != self.real || fs::read(&self.real)? != self.bytes {
            return Ok(false);
        }
        replacement.commit()?;
        Ok(true)
    }
}
