//! Wording that notices share.

use record::words::list;

/// Of a longer list of files, the rest are counted.
const MOST_NAMED: usize = 12;

/// Names the first few, and counts the rest.
pub(crate) fn some_of(paths: impl IntoIterator<Item = impl Into<String>>) -> Option<String> {
    let mut paths = paths.into_iter();
    let mut named: Vec<_> = paths.by_ref().take(MOST_NAMED).map(Into::into).collect();
    named.extend(Some(paths.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    (!named.is_empty()).then(|| list(&named))
}
