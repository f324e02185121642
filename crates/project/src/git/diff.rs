//! A change as a unified diff. Every kind of change is a comparison of two trees.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use verdict::{Exclusion, Withheld};

use super::binary::Binaries;
use super::changed::Changed;
use super::command::Git;
use super::scratch::Scratch;
use super::{Change, Error, Repository, WorkingFiles, lossy};
use crate::admission::Admission;
use crate::dirs::slashed;
use crate::text::{self, Limit};

const FORMAT: &[&str] = &[
    "--patch",
    "--unified=3",
    "--abbrev=7",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--submodule=short",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diff {
    /// Empty when nothing changed. It holds secret files too, which the caller must leave out.
    pub text: String,
    /// Files in `text` that only the repository shows to be generated or unreadable.
    pub withheld: Vec<Withheld>,
    /// Excluded files that are too large to put in `text`.
    pub left_out: Vec<Withheld>,
    /// Empty unless the change leads to the working tree.
    pub working: WorkingFiles,
}

impl Repository {
    /// `paths` narrow the change. They are git's pathspecs, relative to the current folder.
    pub async fn diff(&self, change: &Change, paths: &[PathBuf]) -> Result<Diff, Error> {
        self.diff_under(&Admission::default(), change, paths).await
    }

    /// As [`Self::diff`]. What `admission` withholds does not count towards the limit on size.
    pub async fn diff_under(
        &self,
        admission: &Admission,
        change: &Change,
        paths: &[PathBuf],
    ) -> Result<Diff, Error> {
        let scratch = Scratch::new(self)?;
        let pathspecs: Vec<_> = paths.iter().map(|path| self.pathspec(path)).collect();
        let (after, working) = scratch.tree_after(change, &pathspecs).await?;
        let before = self.start_of(change).await?;
        let empty = scratch.empty_tree().await?;
        let before = before.map_or(empty.clone(), |commit| commit.0);
        let compare = |options: &[&str], from: &str, to: &str, pathspecs: &[OsString]| -> Git {
            let git = scratch.detached("diff-tree").folder(Path::new(&self.prefix));
            git.args(["-r", "--ignore-submodules=none", "--find-renames", "-l1000"])
                .args(options)
                .args([from, to, "--"])
                .args(pathspecs)
        };

        // A misspelt path would otherwise be "nothing to review", which passes a gate.
        for (path, pathspec) in paths.iter().zip(pathspecs.chunks(1)) {
            let is_in = async |tree| {
                compare(&["--quiet"], &empty, tree, pathspec)
                    .answer()
                    .await
                    .map(|same| same.is_none())
            };
            let known =
                slashed(path).starts_with(':') || self.root.join(&self.prefix).join(path).exists();
            if !known && !is_in(&after).await? && !is_in(&before).await? {
                return Err(Error::UnknownPath(path.clone()));
            }
        }

        let raw = compare(&["-z", "--raw"], &before, &after, &pathspecs).bytes().await?;
        let changed = Changed::list(&scratch, &raw).await?;
        let (huge, changed): (Vec<_>, Vec<_>) = changed.iter().partition(|file| {
            file.size() > Limit::ARTIFACT.bytes() && admission.excludes(&file.path)
        });
        let pathspecs = without(&pathspecs, &huge);
        for file in &changed {
            file.require_comparable(&scratch).await?;
        }
        let generated = generated(&scratch, &before, &changed).await?;
        let (unsent, sent): (Vec<_>, Vec<_>) = changed.into_iter().partition(|file| {
            generated.contains(&file.path) || admission.withholds(&file.path).is_some()
        });
        let rest = without(&pathspecs, &unsent);
        let patch = |before: &str, after: &str| {
            let of = |pathspecs: &[OsString], limit: Limit| {
                compare(FORMAT, before, after, pathspecs).most_output(limit.bytes())
            };
            let larger = [of(&rest, Limit::ARTIFACT), of(&pathspecs, Limit::CHANGE)];
            read_patch(of(&pathspecs, Limit::ARTIFACT), (!unsent.is_empty()).then_some(larger))
        };
        let mut text = patch(&before, &after).await?;
        let binaries = Binaries::of(&scratch, &text, sent).await?;
        if let Some([before, after]) = binaries.decoded_trees(&scratch, [&before, &after]).await? {
            text = patch(&before, &after).await?;
        }
        let generated =
            generated.into_iter().map(|path| Withheld { path, reason: Exclusion::Generated });
        let excluded =
            |file: &&Changed| Withheld { path: file.path.clone(), reason: Exclusion::Excluded };
        Ok(Diff {
            text,
            withheld: generated.chain(binaries.unreadable).collect(),
            left_out: huge.iter().map(excluded).collect(),
            working,
        })
    }

    /// Git runs in another folder, where an absolute path would be outside the tree.
    fn pathspec(&self, path: &Path) -> OsString {
        let real = path.is_absolute().then(|| path.canonicalize().unwrap_or_else(|_| path.into()));
        match real.as_ref().and_then(|real| real.strip_prefix(&self.root).ok()) {
            Some(inside) => format!(":(top){}", slashed(inside)).into(),
            None => path.into(),
        }
    }
}

/// Files that are never sent are no part of the artifact. So if `all` is too large, `larger` checks
/// that the rest fits, and then gives all under a higher limit.
async fn read_patch(all: Git, larger: Option<[Git; 2]>) -> Result<String, Error> {
    let bytes = match (all.bytes().await, larger) {
        (Err(Error::TooLarge), Some([rest, all])) => {
            rest.bytes().await?;
            all.bytes().await?
        }
        (bytes, _) => bytes?,
    };
    Ok(text::decode_lossy(&bytes))
}

/// The pathspecs, less the largest of these files: as many as any command line can hold.
fn without(pathspecs: &[OsString], files: &[&Changed]) -> Vec<OsString> {
    const MOST: usize = 100;
    let mut files = files.to_vec();
    files.sort_by_key(|file| Reverse(file.size()));
    let left_out =
        files.iter().take(MOST).map(|file| format!(":(top,literal,exclude){}", file.path).into());
    let everything = (pathspecs.is_empty() && !files.is_empty()).then(|| ":/".into());
    pathspecs.iter().cloned().chain(everything).chain(left_out).collect()
}

/// The changed paths that `.gitattributes` marks `linguist-generated` in this tree.
async fn generated(
    scratch: &Scratch<'_>,
    tree: &str,
    changed: &[&Changed],
) -> Result<BTreeSet<String>, Error> {
    scratch.detached("read-tree").args([tree]).bytes().await?;
    let check =
        scratch.detached("check-attr").args(["-z", "--cached", "--stdin", "linguist-generated"]);
    let paths: String = changed.iter().flat_map(|file| [&file.path, "\0"]).collect();
    let output = check.stdin(paths).bytes().await?;
    let answers: Vec<&[u8]> = output.split(|&byte| byte == 0).collect();
    let marked = answers.chunks_exact(3).filter(|answer| matches!(answer[2], b"set" | b"true"));
    Ok(marked.map(|answer| lossy(answer[0])).collect())
}
