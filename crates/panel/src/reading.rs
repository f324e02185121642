//! Lets models read a repository, through tools that we serve and log.

mod budget;
mod reader;
mod tools;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use record::{Key, Lookup, Served};

pub(crate) use budget::Budget;
pub(crate) use reader::{Reader, Shown};

/// The files that models may read. A model chooses every argument, and both methods may block.
pub trait Files: Send + Sync {
    /// A text of at most `most_bytes` for the model, and its entry in the log.
    fn look(&self, lookup: &Lookup, most_bytes: usize) -> (String, Served);

    /// A file's path from the root, and its whole text as a model would be shown it.
    fn file(&self, path: &str) -> Option<(String, Arc<str>)>;
}

/// The tree under review, for one run.
#[derive(Clone)]
pub struct Repository {
    files: Arc<dyn Files>,
    /// So that a search is run once, however many replies rest on it.
    digests: Arc<Mutex<HashMap<(Lookup, usize), Key>>>,
}

impl Repository {
    pub fn new(files: impl Files + 'static) -> Self {
        Self { files: Arc::new(files), digests: Arc::default() }
    }

    /// The text of a file, as a model would be shown it.
    pub fn text(&self, path: &str) -> Option<Arc<str>> {
        self.file(path).map(|(_, text)| text)
    }

    pub(crate) fn file(&self, path: &str) -> Option<(String, Arc<str>)> {
        self.files.file(path)
    }

    /// Whether these requests still give the same results, so that a reply to them still holds.
    pub fn holds(&self, served: &[Served]) -> bool {
        served.iter().all(|Served { lookup, most_bytes, digest, .. }| {
            let known = self.digests().get(&(lookup.clone(), *most_bytes)).cloned();
            known.unwrap_or_else(|| self.look(lookup, *most_bytes).1.digest) == *digest
        })
    }

    /// As [`Self::holds`], without keeping other calls and signals waiting.
    pub(crate) async fn holds_off_thread(&self, served: &[Served]) -> bool {
        let (repository, served) = (self.clone(), served.to_vec());
        tokio::task::spawn_blocking(move || repository.holds(&served)).await.unwrap_or(false)
    }

    fn look(&self, lookup: &Lookup, most_bytes: usize) -> (String, Served) {
        let (text, served) = self.files.look(lookup, most_bytes);
        self.digests().insert((lookup.clone(), most_bytes), served.digest.clone());
        (text, served)
    }

    fn digests(&self) -> MutexGuard<'_, HashMap<(Lookup, usize), Key>> {
        self.digests.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Repository").finish_non_exhaustive()
    }
}

/// In a key it says only that models may read. Each reply answers for what it read.
impl serde::Serialize for Repository {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(true)
    }
}
