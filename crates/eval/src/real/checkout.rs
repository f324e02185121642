//! Lays a case out as a new repository that has none of its later history.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};

use super::case::Case;

/// Where cases come from, unless the user has clones.
pub const GITHUB: &str = "https://github.com/{owner}/{name}.git";

/// The same for every checkout, so that its commits have the same ids on every machine.
const IDENTITY: [(&str, &str); 3] =
    [("NAME", "Case"), ("EMAIL", "case@example.test"), ("DATE", "1700000000 +0000")];

fn git(folder: &Path, arguments: &[&str], input: &[u8]) -> anyhow::Result<Vec<u8>> {
    // A file, since a pipe would fill while git waits for us to read its output.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut command = Command::new("git");
    command.args(["-c", "core.autocrlf=false", "-c", "commit.gpgSign=false"]).args(arguments);
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    for (field, value) in IDENTITY {
        command.envs(["AUTHOR", "COMMITTER"].map(|who| (format!("GIT_{who}_{field}"), value)));
    }
    command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_LFS_SKIP_SMUDGE", "1")]);
    command.env("GIT_TERMINAL_PROMPT", "0").current_dir(folder).stdin(stdin);
    let output = command.output().context("git cannot be started; install it")?;
    let why = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git {} failed: {}", arguments[0], why.trim());
    Ok(output.stdout)
}

fn git_text(folder: &Path, arguments: &[&str], input: &[u8]) -> anyhow::Result<String> {
    Ok(String::from_utf8_lossy(&git(folder, arguments, input)?).trim().into())
}

/// The blob of a row of `ls-tree`, unless the row is a link or a submodule.
fn regular_blob(row: &[u8]) -> Option<&str> {
    let entry = str::from_utf8(row.split(|byte| *byte == b'\t').next()?).ok()?;
    entry.starts_with("100").then(|| entry.rsplit(' ').next())?
}

/// Commits the files of `commit` in `folder`, and counts those that `source` lacks.
fn copy_commit(source: &Path, commit: &str, folder: &Path, message: &str) -> anyhow::Result<usize> {
    let listing = git(source, &["ls-tree", "-rz", "--full-tree", commit], b"")?;
    let rows = listing.split_inclusive(|byte| *byte == 0);
    let files: Vec<_> = rows.filter_map(|row| Some((regular_blob(row)?, row))).collect();
    let lines = |ids: &BTreeSet<&str>| ids.iter().flat_map(|id| [id, "\n"]).collect::<String>();

    let wanted = lines(&files.iter().map(|(blob, _)| *blob).collect());
    let found = git_text(source, &["cat-file", "--batch-check=%(objectname)"], wanted.as_bytes())?;
    let found: BTreeSet<_> = found.lines().filter(|line| !line.ends_with(" missing")).collect();
    let pack = ["pack-objects", "-q", "--stdout", "--window=0"];
    git(folder, &["index-pack", "--stdin"], &git(source, &pack, lines(&found).as_bytes())?)?;

    let (present, absent): (Vec<_>, Vec<_>) =
        files.iter().partition(|(blob, _)| found.contains(blob));
    let index: Vec<u8> = present.iter().flat_map(|&&(_, row)| row).copied().collect();
    git(folder, &["read-tree", "--empty"], b"")?;
    git(folder, &["update-index", "-z", "--index-info"], &index)?;
    let tree = git_text(folder, &["write-tree"], b"")?;
    let parent = git_text(folder, &["for-each-ref", "--format=%(objectname)"], b"")?;
    let mut arguments = vec!["commit-tree", &tree];
    if !parent.is_empty() {
        arguments.extend(["-p", &parent]);
    }
    let copy = git_text(folder, &arguments, format!("{message}\n").as_bytes())?;
    git(folder, &["update-ref", "HEAD", &copy], b"")?;
    Ok(absent.len())
}

/// Makes `folder` a repository whose last commit holds the case. `from` is an address or a local
/// clone, with `{owner}` and `{name}` filled in. It counts the files that such a clone lacks.
pub fn lay_out(case: &Case, from: &str, folder: &Path) -> anyhow::Result<usize> {
    let (owner, name) = case.key.repo.split_once('/').context("its `repo` is not owner/name")?;
    let from = from.replace("{owner}", owner).replace("{name}", name);
    // Beside the result, so that a checkout is either whole or absent.
    let parent = folder.parent().context("it has no parent folder")?;
    let scratch = std::fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
    let scratch = scratch.with_context(|| format!("{} cannot be written", parent.display()))?;
    let scratch = scratch.path();

    let mut source = Path::new(&from).to_owned();
    if !source.is_dir() {
        git(scratch, &["init", "-q", "--bare", "source"], b"")?;
        source = scratch.join("source");
        let fetch = ["fetch", "-q", "--depth=1", "--no-tags", "--", &from];
        git(&source, &[&fetch[..], &case.commits()].concat(), b"")?;
    }
    git(scratch, &["init", "-q", "--template=", "-b", "main", "case"], b"")?;
    let copy = scratch.join("case");
    let mut absent = 0;
    for (number, commit) in case.commits().into_iter().enumerate() {
        let message = match number {
            0 => "Before".into(),
            _ => git_text(&source, &["log", "-1", "--format=%s", commit], b"")?,
        };
        absent = copy_commit(&source, commit, &copy, &message)
            .with_context(|| format!("{commit} cannot be copied from {from}"))?;
    }
    git(&copy, &["checkout-index", "--all", "--index"], b"")?;
    std::fs::rename(copy, folder)
        .with_context(|| format!("{} cannot be written", folder.display()))?;
    Ok(absent)
}
