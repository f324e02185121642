//! The changed files that git calls binary. Some are text in UTF-16, and some are source with a NUL.

use std::collections::{HashMap, HashSet};

use verdict::{Exclusion, Withheld};

use super::Error;
use super::changed::Changed;
use super::scratch::Scratch;
use crate::text::{Decoded, Limit};

/// A blob to put in a tree in place of a file's own.
type Replacement<'a> = (&'a Changed, String);

#[derive(Default)]
pub(super) struct Binaries<'a> {
    /// Scripts, and files that were text before, whose bytes are not text now.
    pub unreadable: Vec<Withheld>,
    /// For the tree before the change, and for the one after it.
    replacements: [Vec<Replacement<'a>>; 2],
}

impl<'a> Binaries<'a> {
    /// Looks into those of `changed` that `patch` has no lines for.
    pub async fn of(
        scratch: &Scratch<'_>,
        patch: &str,
        mut changed: Vec<&'a Changed>,
    ) -> Result<Self, Error> {
        let mut binaries = Self::default();
        if !patch.contains("\nBinary files ") {
            return Ok(binaries);
        }
        let files = verdict::diff::parse(patch).map(|diff| diff.files).unwrap_or_default();
        let paths: HashSet<_> =
            files.iter().filter(|f| f.is_binary).map(|f| &f.source.path).collect();
        changed.retain(|file| paths.contains(&file.path));
        let mut waiting = changed.into_iter().peekable();
        while waiting.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while let Some(file) = waiting.next_if(|_| bytes < Limit::DATA.bytes() * 4) {
                bytes += file.size();
                batch.push(file);
            }
            let blobs = read_blobs(scratch, &batch).await?;
            for file in batch {
                let sides =
                    file.ids.each_ref().map(|id| blobs.get(id).map(|blob| Decoded::new(blob)));
                binaries.add(scratch, file, sides).await?;
            }
        }
        Ok(binaries)
    }

    /// A side is absent if the file was added or deleted.
    async fn add(
        &mut self,
        scratch: &Scratch<'_>,
        file: &'a Changed,
        sides: [Option<Decoded>; 2],
    ) -> Result<(), Error> {
        let is_text =
            |side: &Decoded| !side.is_binary() && (side.is_utf8() || side.problem().is_none());
        let [old, new] = sides.each_ref().map(Option::as_ref);
        if new.or(old).is_some_and(is_text) && file.size() <= Limit::ARTIFACT.bytes() {
            for (side, replacements) in sides.iter().zip(&mut self.replacements) {
                let Some(side) = side else { continue };
                // With its byte order mark, so that a new encoding alone still is a change.
                let text = if is_text(side) { side.with_mark(&side.raw) } else { String::new() };
                let write = scratch.detached("hash-object").args(["-w", "--stdin"]);
                replacements.push((file, write.stdin(text).text().await?));
            }
        } else if let Some(new) = new
            && (new.raw.starts_with("#!")
                || old.is_some_and(|old| is_text(old) && !old.raw.is_empty()))
        {
            self.unreadable
                .push(Withheld { path: file.path.clone(), reason: Exclusion::Unreadable });
        }
        Ok(())
    }

    /// The trees before and after, with each text in UTF-8. None if there is no such text.
    pub async fn decoded_trees(
        &self,
        scratch: &Scratch<'_>,
        trees: [&str; 2],
    ) -> Result<Option<[String; 2]>, Error> {
        if self.replacements.iter().all(Vec::is_empty) {
            return Ok(None);
        }
        let mut decoded = [String::new(), String::new()];
        for (side, tree) in trees.into_iter().enumerate() {
            let entries = self.replacements[side].iter().map(|(file, id)| {
                let path = if side == 0 { &file.old_path } else { &file.path };
                format!("{} {id}\t{path}\0", file.modes[side])
            });
            let entries: String = entries.collect();
            scratch.detached("read-tree").args([tree]).bytes().await?;
            let update = scratch.detached("update-index").args(["-z", "--index-info"]);
            update.stdin(entries).bytes().await?;
            decoded[side] = scratch.detached("write-tree").args(["--missing-ok"]).text().await?;
        }
        Ok(Some(decoded))
    }
}

/// Both sides of these files by their ids: whole, or only the start of a huge one.
async fn read_blobs(
    scratch: &Scratch<'_>,
    files: &[&Changed],
) -> Result<HashMap<String, Vec<u8>>, Error> {
    let (mut blobs, mut small) = (HashMap::new(), Vec::new());
    for file in files {
        for id in file.present_ids() {
            if file.size() <= Limit::ARTIFACT.bytes() {
                small.push(id);
            } else {
                blobs.insert(id.into(), Changed::start_of_blob(scratch, id).await?);
            }
        }
    }
    let output =
        scratch.detached("cat-file").args(["--batch"]).stdin(small.join("\n")).bytes().await?;
    let mut rest = &output[..];
    blobs.extend(
        small
            .into_iter()
            .filter_map(|id| Some((id.into(), super::committed::next_blob(&mut rest)?))),
    );
    Ok(blobs)
}
