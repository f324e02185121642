//! The files of a trial: an existing test to try the command on, and those that a fix edits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use panel::review::FixEdit;
use project::sandbox::{NewFile, TreeCopy};
use verdict::FileName;
use verdict::proof::{is_named_as_test, is_runnable_test};

use crate::patch;

/// A smaller file is likely to hold no test.
const SMALLEST_TEST: usize = 150;

/// The existing tests under `folder`, the likeliest to suit the change and to be quick first.
pub(super) fn existing_tests<'t>(
    tree: &'t TreeCopy,
    folder: &str,
    changed: &[String],
) -> Vec<&'t str> {
    let changed: Vec<_> = changed.iter().map(|path| FileName::new(path)).collect();
    let is_test = |path: &&str| {
        path.starts_with(folder) && is_runnable_test(path) && tree.size(path).is_some()
    };
    let mut tests: Vec<_> = tree.paths().filter(is_test).collect();
    tests.sort_by_cached_key(|&path| {
        let (test, size) = (FileName::new(path), tree.size(path).unwrap_or(0));
        let same_language = changed.iter().any(|file| file.ending() == test.ending());
        let is_about_change = changed.iter().any(|file| test.stem().contains(file.stem()));
        let is_named = is_named_as_test(path);
        (
            Reverse((same_language, is_named, is_about_change, size >= SMALLEST_TEST)),
            path.matches('/').count(),
            size,
        )
    });
    tests
}

/// The files as the edits leave them. The error is a complaint for the model.
pub(super) fn fixed(
    tree: &TreeCopy,
    fixable: &[String],
    edits: &[FixEdit],
) -> Result<Vec<NewFile>, String> {
    let mut texts = BTreeMap::new();
    for FixEdit { path, old, new } in edits {
        let text =
            texts.remove(path).or_else(|| tree.text(path)).filter(|_| fixable.contains(path));
        let text =
            text.ok_or_else(|| format!("{path:?} is not among the files that the fix may edit"))?;
        let [plain, old, new] = [&text, old, new].map(|text| text.replace("\r\n", "\n"));
        if old.is_empty() || plain.matches(&old).count() != 1 {
            let start: String = old.chars().take(60).collect();
            return Err(format!("{start:?} does not stand exactly once in {path:?}"));
        }
        texts.insert(path, patch::restyle(&text, &plain.replace(&old, &new)));
    }
    texts.retain(|path, text| tree.text(path).as_ref() != Some(text));
    if texts.is_empty() || texts.values().any(String::is_empty) {
        return Err("its edits change nothing, or empty a file".into());
    }
    Ok(texts.into_iter().map(|(path, text)| NewFile { path: path.clone(), text }).collect())
}

/// A unified diff from the tree to these files.
pub(super) fn diff(tree: &TreeCopy, files: &[NewFile]) -> String {
    let diff = |NewFile { path, text }: &NewFile| {
        patch::diff(path, &tree.text(path).unwrap_or_default(), text, patch::CONTEXT)
    };
    files.iter().map(diff).collect()
}
