//! The stored exchanges of one artifact, and the files that their rulings rest on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use panel::Repository;
use panel::review::{Job, Replies};
use project::dirs::slashed;
use record::Key;
use record::reply::{ContextFile, Exchange};
use verdict::{Answer, Role, Source};

use crate::inputs::read_beside;
use crate::reading::Topic;
use crate::store::{Claim, Section, Store};
use crate::target::Target;
use crate::{Error, Session};

fn key(subject: &Key) -> Key {
    Key::of(&("exchanges", subject))
}

/// Oldest first. They are kept and pruned with the cached replies.
pub(crate) fn load(store: &Store, subject: &Key) -> Vec<Exchange> {
    store.get(Section::Cache, &key(subject)).unwrap_or_default()
}

pub(crate) fn save(store: &Store, subject: &Key, exchanges: &[Exchange]) -> Result<(), Error> {
    store.put(Section::Cache, &key(subject), &exchanges).map_err(Error::system)
}

/// Gives an artifact's exchanges to its new name.
pub(crate) fn copy(session: &Session, from: &Key, to: &Key) {
    let Some(store) = session.store() else { return };
    let exchanges = load(store, from);
    if !exchanges.is_empty() {
        session.warn(store.put(Section::Cache, &key(to), &exchanges));
    }
}

/// Hold it from `load` to `save`, since several findings may be answered at once.
pub(crate) async fn lock(store: &Store, subject: &Key) -> Claim {
    loop {
        if let Some(claim) = store.claim(&key(subject)) {
            return claim;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// The file's text, if it is in the tree.
fn from_tree(session: &Session, tree: &Repository, file: &ContextFile) -> Option<Source> {
    let root = session.cwd.ancestors().find(|folder| folder.join(".git").exists())?;
    let path = Path::new(&file.real_path).strip_prefix(root.canonicalize().ok()?).ok()?;
    Some(Source::document(&file.path, Role::Context, &tree.text(&slashed(path))?))
}

fn from_disk(session: &Session, file: &ContextFile) -> Option<Source> {
    let read = read_beside(&[PathBuf::from(&file.real_path)], &session.cwd).ok()?.pop()?;
    let text = session.masking().mask(&file.path, &read.text);
    Some(Source::document(&file.path, Role::Context, &text))
}

/// The exchanges about this target, with what they quote as it is now. Anyone can write a context
/// file, so under a gate a refutation needs one that the run was given, or that the tree holds.
pub(crate) async fn remembered(
    session: &Session,
    subject: &Key,
    target: &Target,
    job: &Job,
    is_gated: bool,
) -> Result<Replies, Error> {
    let exchanges = session.store().map(|store| load(store, subject)).unwrap_or_default();
    let quotes = || {
        let rulings = exchanges.iter().flat_map(|one| one.rulings.iter().map(move |r| (one, r)));
        rulings.flat_map(|(exchange, ruled)| {
            let passages = ruled.ruling.passages.iter();
            passages.map(move |passage| (exchange, ruled.ruling.answer, passage))
        })
    };
    let mut tree = job.repository.clone();
    if tree.is_none() && quotes().any(|(.., passage)| passage.role != Role::Artifact) {
        tree = session.tree(Topic::Target(target, &job.artifact)).await?;
    }
    let code = quotes().filter(|(.., passage)| passage.role == Role::Repository);
    let code: BTreeSet<_> = code.map(|(.., passage)| &passage.path).collect();
    let read =
        |path: &String| Some(Source::document(path, Role::Repository, &tree.as_ref()?.text(path)?));
    let mut files: Vec<_> = code.into_iter().filter_map(read).collect();
    let mut untrusted_files = Vec::new();
    for (exchange, answer, passage) in quotes().filter(|(.., p)| p.role == Role::Context) {
        let Some(file) = exchange.context.iter().find(|file| file.path == passage.path) else {
            continue;
        };
        if let Some(source) = tree.as_ref().and_then(|tree| from_tree(session, tree, file)) {
            files.push(source);
            continue;
        }
        let is_refutation = answer == Answer::Refuted;
        if is_refutation && job.context.iter().all(|given| given.path != file.path) {
            session.notice(format!(
                "The reply to {} rests on {}, which is not part of this review. Under a gate it \
                 counts only if that file is committed, or given as context.",
                exchange.key, file.path
            ));
        }
        let list = if is_gated { &mut untrusted_files } else { &mut files };
        list.extend(from_disk(session, file));
    }
    Ok(Replies { exchanges, files, untrusted_files })
}
