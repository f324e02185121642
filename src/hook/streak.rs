//! How often in a row a plan was sent back. It holds no text, so it is kept with history off too.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

#[derive(Default, Serialize, Deserialize)]
struct Count {
    denials: usize,
    prompt: Option<String>,
    attempt: Option<String>,
}

pub struct Streak {
    folder: PathBuf,
    name: String,
}

impl Streak {
    pub fn new(data: &Path, subject: &str) -> Self {
        Self { folder: data.join("hook"), name: panel::digest([subject]) }
    }

    /// Returns the denials so far, and ends their streak unless [`Streak::set`] follows.
    ///
    /// None if another copy of the hook has this attempt, as when both the plugin and `init`
    /// have registered it.
    pub fn begin(
        &self,
        prompt: Option<String>,
        attempt: Option<String>,
    ) -> io::Result<Option<usize>> {
        self.sweep();
        self.update(|count| {
            if attempt.is_some() && attempt == count.attempt {
                return None;
            }
            let denials = if prompt == count.prompt { count.denials } else { 0 };
            *count = Count { denials: 0, prompt, attempt };
            Some(denials)
        })
    }

    pub fn set(&self, denials: usize) -> io::Result<()> {
        self.update(|count| count.denials = denials)
    }

    fn update<T>(&self, change: impl FnOnce(&mut Count) -> T) -> io::Result<T> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        let path = self.folder.join(&self.name);
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Where a file system has no locks, two copies of the hook may both review.
        let _ = file.lock();
        let mut count = serde_json::from_str(&io::read_to_string(&file)?).unwrap_or_default();
        let result = change(&mut count);
        file.set_len(0)?;
        file.rewind()?;
        serde_json::to_writer(&file, &count)?;
        Ok(result)
    }

    fn sweep(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let modified = entry.metadata().and_then(|about| about.modified());
            if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
