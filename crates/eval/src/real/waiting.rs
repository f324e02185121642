//! Remembers which prompts the last runs wait for, and shares them out among contexts.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::exchange::{Role, reply_path};
use crate::files::{entries, read_json, write_json};

const FOLDER: &str = "waiting";

/// Replaces what this stage waited for, so that no outdated prompt is handed out.
pub(super) fn save(
    exchange: &Path,
    case: &str,
    stage: &str,
    prompts: &[String],
) -> anyhow::Result<()> {
    write_json(&exchange.join(FOLDER).join(format!("{case}.{stage}.json")), &prompts)
}

/// A role's unanswered prompts, in even batches of at most `size`. No batch has two of one case,
/// because a context that has reviewed a case is no longer fresh for it.
pub fn batches(
    exchange: &Path,
    role: Role,
    size: NonZeroUsize,
) -> anyhow::Result<Vec<Vec<PathBuf>>> {
    let exchange = std::path::absolute(exchange)?;
    let mut prompts = BTreeSet::<String>::new();
    for (_, list) in entries(&exchange.join(FOLDER))? {
        prompts.extend(read_json::<Vec<String>>(&list)?);
    }
    let is_open = |prompt: &&String| {
        prompt.starts_with(&format!("{role}/")) && !reply_path(&exchange.join(prompt)).exists()
    };
    let prompts: Vec<_> = prompts.iter().filter(is_open).collect();
    // They are in order of case, so dealing them in turn separates those of one case.
    let cases = prompts.chunk_by(|a, b| a.split('.').next() == b.split('.').next());
    let count = cases.map(<[_]>::len).fold(prompts.len().div_ceil(size.get()), usize::max);
    let batch =
        |first| prompts.iter().skip(first).step_by(count).map(|p| exchange.join(p)).collect();
    Ok((0..count).map(batch).collect())
}
