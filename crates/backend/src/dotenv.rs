//! The variables in a `.env` file.

/// Each `NAME=value` that has a value. `$OTHER` is not expanded, as dotenv libraries would: with
/// that, a repository could have any of the user's variables sent as a key.
pub fn variables(text: &str) -> impl DoubleEndedIterator<Item = (&str, String)> {
    text.lines().map(str::trim).filter_map(|line| {
        let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
        let value = shlex::split(value)?.into_iter().next().filter(|value| !value.is_empty())?;
        Some((name.trim(), value))
    })
}
