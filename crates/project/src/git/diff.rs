//! A change as a unified diff. Every kind of change is a comparison of two trees.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use verdict::Exclusion;

use super::changed::Changed;
use super::command::Git;
use super::scratch::Scratch;
use super::{Change, Error, Repository, lossy};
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
    /// The changed paths that `.gitattributes` marked `linguist-generated` before the change.
    pub generated: BTreeSet<String>,
    /// The change's files that git does not track, in order.
    pub untracked: Vec<String>,
}

impl Repository {
    /// `paths` narrow the change. They are git's pathspecs, relative to the current folder.
    pub async fn diff(&self, change: &Change, paths: &[PathBuf]) -> Result<Diff, Error> {
        let scratch = Scratch::new(self)?;
        let pathspecs: Vec<_> = paths.iter().map(|path| self.pathspec(path)).collect();
        let (after, untracked) = scratch.tree_after(change, &pathspecs).await?;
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
        let mut changed = Changed::list(&scratch, &raw).await?;
        for file in &changed {
            file.require_comparable(&scratch).await?;
        }
        let generated = generated(&scratch, &before, &changed).await?;
        let patch = |pathspecs: &[OsString], limit: Limit| {
            compare(FORMAT, &before, &after, pathspecs).most_output(limit.bytes()).bytes()
        };
        changed.retain(|file| {
            generated.contains(&file.path) || Exclusion::of_path(&file.path).is_some()
        });
        let bytes = match patch(&pathspecs, Limit::ARTIFACT).await {
            // Files that are never sent are no part of the artifact, so the rest may still fit.
            Err(Error::TooLarge) if !changed.is_empty() => {
                patch(&without(&pathspecs, changed), Limit::ARTIFACT).await?;
                patch(&pathspecs, Limit::CHANGE).await?
            }
            bytes => bytes?,
        };
        Ok(Diff { text: text::decode_lossy(&bytes), generated, untracked })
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

/// The pathspecs, less the largest of these files: as many as any command line can hold.
fn without(pathspecs: &[OsString], mut files: Vec<Changed>) -> Vec<OsString> {
    const MOST: usize = 100;
    files.sort_by_key(|file| Reverse(file.size()));
    let left_out =
        files.iter().take(MOST).map(|file| format!(":(top,literal,exclude){}", file.path).into());
    let everything = pathspecs.is_empty().then(|| ":/".into());
    pathspecs.iter().cloned().chain(everything).chain(left_out).collect()
}

async fn generated(
    scratch: &Scratch<'_>,
    tree: &str,
    changed: &[Changed],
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
