//! Which variables hold secrets.

/// Anything shorter is a placeholder such as `ollama`, and masking it would garble ordinary text.
const SHORTEST: usize = 8;
/// A value of this length is no common word, even in lower case.
const SHORTEST_WORD: usize = 12;
/// A variable such as `SORT_KEY` holds a key only if its value is this long.
const SHORTEST_KEY: usize = 16;

#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL",
    "CREDENTIALS",
];
/// A variable whose name ends in one of these says where a secret is, or what it is called.
#[rustfmt::skip]
const POINTER_WORDS: &[&str] =
    &["FILE", "PATH", "DIR", "URL", "URI", "ENDPOINT", "NAME", "ENV", "TYPE", "HELPER", "STORE"];

/// The values to mask: each line of each key, and of each secret variable.
pub(super) fn secrets<'a>(
    variables: impl IntoIterator<Item = (&'a str, &'a str)>,
    keys: impl IntoIterator<Item = &'a str>,
) -> impl Iterator<Item = &'a str> {
    let values = variables.into_iter().filter(|(name, value)| is_secret(name, value.trim()));
    let lines = values.map(|(_, value)| value).chain(keys).flat_map(str::lines).map(str::trim);
    // The first and last line of a PEM key are the same in every key.
    lines.filter(|line| line.len() >= SHORTEST && !line.starts_with("-----"))
}

fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let last = name.rsplit('_').next().unwrap_or(&name);
    let is_path =
        value.starts_with("./") || value.starts_with('/') && std::path::Path::new(value).exists();
    let is_word = value.bytes().all(|byte| byte.is_ascii_lowercase() || b"_-".contains(&byte));
    if is_path || POINTER_WORDS.contains(&last) {
        return false;
    }
    let says_secret = |part: &str| SECRET_WORDS.iter().any(|word| part.ends_with(word));
    if name.split('_').any(says_secret)
        || ["API_KEY", "_PASS", "_PWD", "_PAT"].iter().any(|end| name.ends_with(end))
    {
        !is_word || value.len() >= SHORTEST_WORD
    } else {
        matches!(last, "KEY" | "AUTH") && !is_word && value.len() >= SHORTEST_KEY
    }
}
