//! Names what the folders of `ask` and `weigh` leave out, since their reports have no list of files.

use std::path::{Path, PathBuf};

use report::text::plain;

use super::eprint_line;

/// Of a longer list, the rest are counted.
const MOST_NAMED: usize = 12;

pub fn name_left_out(inputs: &[PathBuf], cwd: &Path) {
    let folders = inputs.iter().filter(|input| cwd.join(input).is_dir());
    let listed = folders.filter_map(|folder| project::documents::list(folder, cwd).ok());
    let mut files = listed.flat_map(|folder| folder.left_out);
    for file in files.by_ref().take(MOST_NAMED) {
        eprint_line(&format!("challenge-plans: not read: {}", plain(&file.to_string())));
    }
    if let more @ 1.. = files.count() {
        eprint_line(&format!("challenge-plans: not read: {more} more"));
    }
}
