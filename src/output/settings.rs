//! The files that runs read although no command line names them.

use std::path::{Path, PathBuf};

use engine::{dismiss, solve};
use project::ProjectFiles;
use project::dirs::{UserDirs, project_root};
use project::reviewers::{RULES_FILE, Reviewers};
use project::settings::{PROJECT_FILE, Variables, user_file};

/// The project's and the user's. They need not exist.
pub fn files(cwd: &Path) -> Vec<PathBuf> {
    let root = project_root(cwd);
    let mut files = solve::Config::paths(None, cwd);
    files.extend([PROJECT_FILE, RULES_FILE, dismiss::FILE].map(|path| root.join(path)));
    files.extend([cwd, &root].map(|folder| folder.join(".env")));
    if let Ok(dirs) = UserDirs::find() {
        files.push(user_file(&dirs, &Variables::current()));
        for folder in Reviewers::folders(&dirs.config, &root) {
            let names = ProjectFiles::working(&folder).list("");
            files.extend(names.iter().map(|name| folder.join(name)));
        }
    }
    files
}
