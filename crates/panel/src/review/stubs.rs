//! Lines that only stand in for work.

const STUB_MARKERS: &[&str] = &[
    "TODO",
    "FIXME",
    "XXX",
    "TBD",
    "todo!(",
    "unimplemented!(",
    "NotImplemented",
    "not implemented",
    "Not implemented",
    "#[ignore",
    "mark.skip",
    "unittest.skip",
    "it.skip(",
    "test.skip(",
    "describe.skip(",
    "test.todo(",
    "it.todo(",
    "t.Skip(",
    "@Disabled",
    "@Ignore",
    "assert True",
    "assert!(true)",
    "expect(true)",
];

pub(super) fn is_stub(line: &str) -> bool {
    let stands_alone = |marker: &&str| {
        line.match_indices(*marker).any(|(at, _)| {
            let glued = |c: char| c.is_alphanumeric() || c == '_';
            let is_word = marker.chars().all(|c| c.is_ascii_uppercase());
            !is_word
                || !line[..at].ends_with(glued) && !line[at + marker.len()..].starts_with(glued)
        })
    };
    STUB_MARKERS.iter().any(stands_alone)
}

pub(super) fn is_comment(line: &str) -> bool {
    ["//", "/*", "<!--", "# ", "* ", "-- "].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// In such a file `#` and `*` start no comment.
pub(super) fn is_prose(path: &str) -> bool {
    let ending = path.rsplit_once('.').map_or(String::new(), |(_, ending)| ending.to_lowercase());
    ["md", "mdx", "markdown", "rst", "txt", "adoc"].contains(&&*ending)
}

/// Whether a comment could be the very work that a step asks for.
pub(super) fn is_about_words(step: &str) -> bool {
    let step = step.to_lowercase();
    ["comment", "doc", "explain", "licen", "注释", "文档"].iter().any(|word| step.contains(word))
}
