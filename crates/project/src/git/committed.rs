//! A project's own files as a commit has them, so that a change cannot choose its judges.

use std::fs;
use std::path::Path;

use super::{Commit, Error, Repository, Tree, fields, lossy};
use crate::ProjectFiles;
use crate::dirs::{PROJECT_FOLDER, slashed};
use crate::files::{Committed, FOLDERS, GUIDANCE_FILES};

impl Repository {
    /// The project's root, too, is as `commit` has it: a new `.challenge-plans` does not move it.
    pub async fn project_files(&self, commit: &Commit) -> Result<ProjectFiles, Error> {
        let roots: Vec<&Path> = Path::new(&self.prefix).ancestors().collect();
        let folders =
            roots.iter().flat_map(|root| FOLDERS.map(|folder| slashed(&root.join(folder))));
        let list = self.git("ls-tree").args(["-r", "-z", "--name-only", &commit.0, "--"]);
        let listed = list.args(folders).args(GUIDANCE_FILES).bytes().await?;
        let paths: Vec<String> =
            fields(&listed).map(lossy).filter(|path| !path.contains('\n')).collect();

        let has_folder = |root: &&Path| {
            paths.iter().any(|path| Path::new(path).starts_with(root.join(PROJECT_FOLDER)))
        };
        let root = roots.iter().copied().find(has_folder).unwrap_or(Path::new(""));
        let (mut names, mut requests) = (Vec::new(), String::new());
        for path in &paths {
            let in_project = Path::new(path).strip_prefix(root).ok();
            let in_project = in_project.filter(|name| FOLDERS.iter().any(|f| name.starts_with(f)));
            let guidance = GUIDANCE_FILES.contains(&&**path).then_some(Path::new(path));
            if let Some(name) = in_project.or(guidance) {
                names.push(slashed(name));
                requests += &format!("{commit}:{path}\n");
            }
        }
        let read = self.git("cat-file").args(["--batch", "--follow-symlinks"]).stdin(requests);
        let output = read.bytes().await?;
        let mut rest = &output[..];
        let files: Committed = names.into_iter().map(|name| (name, next_blob(&mut rest))).collect();
        Ok(ProjectFiles::committed(self.root.join(root).components().collect(), files))
    }

    /// The project's files before the repository's first commit.
    pub fn no_project_files(&self) -> ProjectFiles {
        let root = crate::dirs::project_root(&self.root.join(&self.prefix));
        ProjectFiles::committed(root.components().collect(), Committed::new())
    }

    /// The bytes of one file, by its path from the root. No link is followed.
    pub async fn read_file(&self, tree: &Tree, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let request = match tree {
            Tree::Working { .. } => {
                let file = self.root.join(path);
                let is_regular = file.symlink_metadata().is_ok_and(|file| file.is_file());
                return is_regular.then(|| fs::read(&file).map_err(Error::io(&file))).transpose();
            }
            _ if path.contains('\n') => return Ok(None),
            Tree::Index => format!(":0:{path}\n"),
            Tree::Commit(commit) => format!("{commit}:{path}\n"),
        };
        let output = self.git("cat-file").args(["--batch"]).stdin(request).bytes().await?;
        Ok(next_blob(&mut &output[..]))
    }
}

/// Takes one answer of `cat-file --batch`: a line, which may end in the size of what follows it.
pub(super) fn next_blob(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let end = rest.iter().position(|&byte| byte == b'\n')?;
    let header = lossy(&rest[..end]);
    *rest = &rest[end + 1..];
    let (kind, size) = header.rsplit_once(' ')?;
    let (content, after) = rest.split_at_checked(size.parse().ok()?)?;
    *rest = after.get(1..)?;
    kind.ends_with(" blob").then(|| content.to_vec())
}
