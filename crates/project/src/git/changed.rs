//! The files of a change and their sizes, which are known long before their diff.

use super::scratch::{SNIFFED_BYTES, Scratch};
use super::{Error, fields, lossy};
use crate::text::Limit;

/// Git takes seconds to compare a larger text, and minutes if much of it changed.
const LARGEST_TEXT: usize = 100 << 20;

pub(super) struct Changed {
    pub path: String,
    pub old_path: String,
    /// Before and after.
    pub ids: [String; 2],
    pub modes: [String; 2],
    /// Unknown for a submodule, or for what a partial clone lacks.
    sizes: [Option<usize>; 2],
}

fn is_absent(id: &str) -> bool {
    id.bytes().all(|digit| digit == b'0')
}

impl Changed {
    /// From the output of `diff-tree -z --raw`.
    pub async fn list(scratch: &Scratch<'_>, raw: &[u8]) -> Result<Vec<Self>, Error> {
        let (mut fields, mut files) = (fields(raw).map(lossy), Vec::new());
        while let Some(entry) = fields.next() {
            let words: Vec<_> = entry.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old, new, status] = words[..] else { break };
            let old_path = fields.next().unwrap_or_default();
            let new_path = status.starts_with('R').then(|| fields.next()).flatten();
            let path = new_path.unwrap_or_else(|| old_path.clone());
            let [ids, modes] =
                [[old, new], [old_mode, new_mode]].map(|pair| pair.map(String::from));
            files.push(Self { path, old_path, ids, modes, sizes: [None; 2] });
        }
        let ids: String =
            files.iter().flat_map(Self::present_ids).flat_map(|id| [id, "\n"]).collect();
        let ask = scratch.detached("cat-file").args(["--batch-check=%(objectsize)"]);
        let answers = match ask.env("GIT_NO_LAZY_FETCH", "1").stdin(ids).text().await {
            // Some versions of git stop at what a partial clone lacks. The diff fetches it.
            Err(Error::Failed { message, .. }) if message.contains("lazy fetch") => String::new(),
            answers => answers?,
        };
        let mut sizes = answers.lines().map(|size| size.parse().ok());
        for file in &mut files {
            file.sizes =
                file.ids.each_ref().map(|id| if is_absent(id) { Some(0) } else { sizes.next()? });
        }
        Ok(files)
    }

    /// Those of the sides on which the file exists.
    pub fn present_ids(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(String::as_str).filter(|id| !is_absent(id))
    }

    pub async fn start_of_blob(scratch: &Scratch<'_>, id: &str) -> Result<Vec<u8>, Error> {
        // Above the threshold git streams a file instead of loading it.
        let read = scratch.detached("cat-file").setting("core.bigFileThreshold=1m");
        read.args(["blob", id]).start().await
    }

    pub fn size(&self) -> usize {
        self.sizes.into_iter().flatten().max().unwrap_or(0)
    }

    /// Refuses a text whose diff could not fit, or would take too long to make.
    pub async fn require_comparable(&self, scratch: &Scratch<'_>) -> Result<(), Error> {
        let growth = self.sizes[0].zip(self.sizes[1]).map_or(0, |(old, new)| old.abs_diff(new));
        let is_small = growth <= Limit::CHANGE.bytes() && self.size() <= LARGEST_TEXT;
        if is_small || self.ids[0] == self.ids[1] {
            return Ok(());
        }
        for (id, _) in self.ids.iter().zip(self.sizes).filter(|(_, size)| *size > Some(0)) {
            if Self::start_of_blob(scratch, id).await?.iter().take(SNIFFED_BYTES).any(|&b| b == 0) {
                return Ok(());
            }
        }
        Err(Error::FileTooLarge(self.path.escape_debug().to_string()))
    }
}
