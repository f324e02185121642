//! Carries edits over to a file's own lines, with their ends.

use similar::DiffTag;
use verdict::edit::operations;

/// Unchanged lines around each change, as `diff -u` has.
pub(crate) const CONTEXT: usize = 3;

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// `new`, whose lines end in LF, as the file that holds `raw` would hold it. An unchanged line
/// keeps its bytes, and any other ends as the line that it replaces or follows.
pub(crate) fn restyle(raw: &str, new: &str) -> String {
    // Only in a text with no LF does a lone CR end a line.
    if raw.contains('\r') && !raw.contains('\n') {
        return new.replace('\n', "\r");
    }
    let old = raw.replace("\r\n", "\n");
    let (raw, old, new) = (lines(raw), lines(&old), lines(new));
    let mut text = String::new();
    for op in operations(&old, &new) {
        if op.tag() == DiffTag::Equal {
            text.extend(raw[op.old_range()].iter().copied());
            continue;
        }
        let near = raw.iter().take(op.old_range().start + 1).rfind(|line| line.ends_with('\n'));
        let end = if near.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
        text.extend(new[op.new_range()].iter().map(|line| line.replace('\n', end)));
    }
    text
}

/// A header's file name, as git writes it.
fn header(side: &str, path: &str) -> String {
    let is_odd = |c: char| c.is_ascii_control() || matches!(c, '"' | '\\');
    if !path.contains(is_odd) {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let escape = |c: char| if is_odd(c) { format!("\\{:03o}", c as u32) } else { c.into() };
    format!("\"{side}/{}\"", path.chars().map(escape).collect::<String>())
}

/// A unified diff, or nothing if the texts are equal. Only LF ends a line in it, as for `git
/// apply` and `patch`; the formatter of `similar` takes a lone CR for an end too.
pub(crate) fn diff(path: &str, old: &str, new: &str, context: usize) -> String {
    let (old, new) = (lines(old), lines(new));
    let ops = operations(&old, &new);
    let (mut diff, mut shift) = (String::new(), 0);
    for hunk in similar::group_diff_ops(ops, context) {
        let (mut body, mut removed, mut added) = (String::new(), 0, 0);
        let mut write = |sign: &str, lines: &[&str]| {
            for line in lines {
                let end =
                    if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                body.extend([sign, line, end]);
            }
        };
        for op in &hunk {
            (removed, added) = (removed + op.old_range().len(), added + op.new_range().len());
            if op.tag() == DiffTag::Equal {
                write(" ", &old[op.old_range()]);
            } else {
                write("-", &old[op.old_range()]);
                write("+", &new[op.new_range()]);
            }
        }
        // Neither text is empty, so each side of a hunk has a line.
        let first = hunk.iter().map(|op| op.old_range()).find(|range| !range.is_empty());
        let start = first.map_or(0, |range| range.start) + 1;
        diff += &format!(
            "@@ -{start},{removed} +{},{added} @@\n{body}",
            start.saturating_add_signed(shift)
        );
        shift += added as isize - removed as isize;
    }
    if diff.is_empty() {
        return diff;
    }
    format!("--- {}\n+++ {}\n{diff}", header("a", path), header("b", path))
}
