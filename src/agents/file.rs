//! Someone else's file, which keeps its links, permissions and byte order mark.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use project::text::{Decoded, Limit};

use project::{Readers, Replacement};

use super::Site;

pub struct TextFile<'a> {
    path: &'a Path,
    site: &'a Site,
    /// Where its links lead.
    real: PathBuf,
    /// Empty if there is no file.
    content: Decoded,
}

impl<'a> TextFile<'a> {
    pub fn read(path: &'a Path, site: &'a Site) -> Result<Self, String> {
        let unreadable = |error: io::Error| format!("cannot be read: {error}");
        let real = match path.canonicalize() {
            Ok(real) => real,
            Err(_) if path.is_symlink() => return Err("this link leads nowhere".into()),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self { path, site, real: path.into(), content: Decoded::new(b"") });
            }
            Err(error) => return Err(unreadable(error)),
        };
        // A repository could link AGENTS.md to a shell's start-up file.
        if !real.is_file() || site.is_project && real.extension() != path.extension() {
            return Err(format!("it leads to {}, which is not such a file", real.display()));
        }
        let (mut bytes, limit) = (Vec::new(), Limit::ARTIFACT);
        let file = fs::File::open(&real).map_err(unreadable)?;
        file.take(limit.bytes() as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() > limit.bytes() {
            return Err(format!("it is larger than the limit of {limit}"));
        }
        let content = Decoded::new(&bytes);
        if !content.is_utf8() || content.problem().is_some() {
            return Err("it is not saved as UTF-8".into());
        }
        Ok(Self { path, site, real, content })
    }

    pub fn text(&self) -> &str {
        &self.content.raw
    }

    /// Renaming over a read-only file would work, against its owner's wish.
    pub fn check_writable(&self) -> Result<(), String> {
        match self.real.metadata() {
            Ok(about) if about.permissions().readonly() => Err("it is read-only".into()),
            _ => Ok(()),
        }
    }

    pub fn write(&self, text: &str) -> Result<(), String> {
        let is_spent = text.is_empty() || text.split_whitespace().collect::<String>() == "{}";
        let done = match is_spent && !self.path.is_symlink() {
            true => self.delete(),
            false => self.replace(text),
        };
        done.map_err(|error| format!("cannot be written: {error}"))
    }

    /// With the folders that held nothing else.
    fn delete(&self) -> io::Result<()> {
        fs::remove_file(self.path)?;
        let base = &self.site.base;
        let mut folders = self.path.ancestors().skip(1);
        folders.all(|up| up != base && up.starts_with(base) && fs::remove_dir(up).is_ok());
        Ok(())
    }

    fn replace(&self, text: &str) -> io::Result<()> {
        // Agents go on to put tokens into the user's files, so those start out private.
        let readers = if self.site.is_project { Readers::Usual } else { Readers::Owner };
        Replacement::prepare(&self.real, &self.content.encode(text), readers)?.commit()
    }
}

/// `text` with the line ends of `model`.
pub fn with_line_ends_of(model: &str, text: &str) -> String {
    let is_crlf = model.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.into() }
}
