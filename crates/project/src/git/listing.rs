//! The regular files of a tree, and the bytes of those that git holds.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::ControlFlow;
use std::process::{ChildStdout, Stdio};

use super::{Error, Repository, Tree, fields};

const REGULAR: u32 = 0o100644;

/// A file of a tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// From the root, with slashes.
    pub path: Box<str>,
    /// The id of its content. Empty for a file on disk.
    pub blob: Box<str>,
}

impl Entry {
    pub fn on_disk(path: &str) -> Self {
        Self { path: path.into(), blob: Box::default() }
    }
}

impl Repository {
    /// In no order. It opens none of them, and leaves out those whose name is not Unicode.
    pub async fn entries(&self, tree: &Tree) -> Result<Vec<Entry>, Error> {
        let all = self.entries_with_modes(tree).await?.into_iter();
        Ok(all.filter(|(mode, _)| mode >> 9 == REGULAR >> 9).map(|(_, entry)| entry).collect())
    }

    /// As [`Self::entries`], with links and submodules too, and each after its mode in git.
    pub async fn entries_with_modes(&self, tree: &Tree) -> Result<Vec<(u32, Entry)>, Error> {
        // `mode type id\tpath`, or `mode id stage\tpath`.
        let (list, id_at) = match tree {
            Tree::Commit(commit) => (self.git("ls-tree").args(["-r", "-z", &commit.0]), 2),
            Tree::Index | Tree::Working { .. } => (self.git("ls-files").args(["--stage", "-z"]), 1),
        };
        let untracked = match tree {
            Tree::Working { untracked } => Some(untracked),
            Tree::Index | Tree::Commit(_) => None,
        };
        let entry = |line: &[u8]| {
            let (about, path) = str::from_utf8(line).ok()?.split_once('\t')?;
            let id = about.split(' ').nth(id_at)?;
            let mode = u32::from_str_radix(about.split(' ').next()?, 8).ok()?;
            let blob = if untracked.is_some() { "" } else { id };
            Some((mode, Entry { path: path.into(), blob: blob.into() }))
        };
        let untracked = untracked.into_iter().flatten().map(|path| (REGULAR, Entry::on_disk(path)));
        Ok(fields(&list.bytes().await?).filter_map(entry).chain(untracked).collect())
    }

    /// The files that git neither tracks nor ignores.
    pub async fn untracked_paths(&self) -> Result<Vec<String>, Error> {
        let list = self.git("ls-files").args(["-z", "--others", "--exclude-standard"]);
        let listed = list.bytes().await?;
        let paths = fields(&listed).filter_map(|path| str::from_utf8(path).ok());
        // A name with a closing slash is another repository.
        Ok(paths.filter(|path| !path.ends_with('/')).map(String::from).collect())
    }

    /// The size of each, unless this clone lacks it. It blocks.
    pub fn blob_sizes(&self, entries: &[&Entry]) -> io::Result<Vec<Option<u64>>> {
        self.cat_file("--batch-check", entries, |output| {
            entries.iter().map(|_| next_size(output)).collect()
        })
    }

    /// Hands over the bytes of each, which must be known to be there and small. It blocks.
    pub fn each_blob(
        &self,
        entries: &[&Entry],
        mut visit: impl FnMut(&Entry, &[u8]) -> ControlFlow<()>,
    ) -> io::Result<()> {
        self.cat_file("--batch", entries, |output| {
            let mut bytes = Vec::new();
            for entry in entries {
                let size = next_size(output)?.ok_or(io::ErrorKind::NotFound)?;
                // A line feed follows each.
                bytes.resize(size as usize + 1, 0);
                output.read_exact(&mut bytes)?;
                if visit(entry, &bytes[..size as usize]).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    /// Git ends when either pipe closes, so it cannot outlive us.
    fn cat_file<T>(
        &self,
        mode: &str,
        entries: &[&Entry],
        read: impl FnOnce(&mut BufReader<ChildStdout>) -> io::Result<T>,
    ) -> io::Result<T> {
        // In a partial clone, git would otherwise fetch each missing file by itself.
        let git = self.git("cat-file").env("GIT_NO_LAZY_FETCH", "1").args([mode, "--buffer"]);
        let mut command = git.into_command();
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let result = std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut stdin = io::BufWriter::new(stdin);
                entries.iter().try_for_each(|entry| writeln!(stdin, "{}", entry.blob))
            });
            let result = read(&mut BufReader::with_capacity(64 * 1024, stdout));
            let _ = child.kill();
            result
        });
        child.wait()?;
        result
    }
}

/// From `id blob size`, or `id missing`.
fn next_size(output: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(header.trim_end().split_once(" blob ").and_then(|(_, size)| size.parse().ok()))
}
