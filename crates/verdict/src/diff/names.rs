//! File names, as diffs write them.

use std::path::Path;

/// Undoes git's C-style quoting, and drops the date that `diff -u` puts after a tab.
pub(super) fn unquote(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"') else {
        return name.split('\t').next().unwrap_or(name).to_owned();
    };
    let mut bytes = quoted.bytes();
    let mut plain = Vec::new();
    while let Some(byte) = bytes.next().filter(|&byte| byte != b'"') {
        plain.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                let digits = bytes.by_ref().take(2);
                digits.fold(first - b'0', |value, digit| value << 3 | digit & 7)
            }
            Some(letter) => match b"abtnvfr".iter().position(|&known| known == letter) {
                Some(offset) => 7 + offset as u8,
                None => letter,
            },
        });
    }
    String::from_utf8_lossy(&plain).into_owned()
}

/// The path that two names share once their prefixes (`a/`, `w/`, `old/`, none) are gone.
fn shared<'a>(old: &str, new: &'a str) -> Option<&'a str> {
    if old == new {
        return Some(new);
    }
    let (old, new) = (old.split_once('/')?.1, new.split_once('/')?.1);
    (old == new && !new.is_empty()).then_some(new)
}

/// The changed file's path, from the names on `---` and `+++`.
pub(crate) fn of_pair(old: &str, new: &str) -> String {
    let (old, new) = (unquote(old), unquote(new));
    let path = if new == "/dev/null" {
        old.strip_prefix("a/").unwrap_or(&old)
    } else if let Some(path) = shared(&old, &new).filter(|_| !new.starts_with('/')) {
        path
    } else {
        new.strip_prefix("b/")
            .filter(|_| old == "/dev/null" || old.starts_with("a/"))
            .unwrap_or(&new)
    };
    path.strip_prefix("./").unwrap_or(path).to_owned()
}

/// The path from what follows `diff --git`, where names may hold spaces without quotes.
pub(super) fn of_git_header(names: &str) -> String {
    let cuts = || names.match_indices(' ').take(64).map(|(at, _)| (&names[..at], &names[at + 1..]));
    let pair = cuts()
        .find(|(old, new)| shared(old, new).is_some())
        .or_else(|| cuts().find(|(_, new)| new.trim_start_matches('"').starts_with("b/")))
        .or_else(|| cuts().next());
    pair.map_or_else(|| unquote(names), |(old, new)| of_pair(old, new))
}

/// Whether a name that may still have its prefix means this path.
pub(super) fn same_file(named: &str, path: &str) -> bool {
    let (named, path) = (Path::new(named), Path::new(path));
    named.ends_with(path) || path.ends_with(named)
}

/// The path in a line such as `diff --git a/x b/x` or `diff -r old/x new/x`.
pub(crate) fn of_command(line: &str) -> Option<String> {
    let (option, rest) = line.strip_prefix("diff ")?.split_once(' ')?;
    Some(match option {
        "--git" => of_git_header(rest),
        "--cc" | "--combined" => unquote(rest),
        _ => unquote(rest.rsplit(' ').next()?),
    })
}
