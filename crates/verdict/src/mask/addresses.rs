//! Passwords in addresses, such as `postgres://shop:PASSWORD@db/shop`.

use std::ops::Range;

use super::{is_placeholder, looks_random, run};

/// No user's name and password are longer.
const LONGEST_LOGIN: usize = 512;

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split("://").skip(1).filter_map(|address| {
        let start = address.as_ptr().addr() - text.as_ptr().addr();
        let within = password(address)?;
        Some(start + within.start..start + within.end)
    })
}

fn password(address: &str) -> Option<Range<usize>> {
    let is_inside = |byte: &u8| !byte.is_ascii_whitespace() && !b"\"'`<>\\\x1b".contains(byte);
    let length = address.bytes().take(LONGEST_LOGIN).take_while(is_inside).count();
    let address = address.get(..length)?;
    let host_end = address.find('/').unwrap_or(length);
    // People leave `@` and `/` in passwords unescaped.
    let login = &address[..address[..host_end].rfind('@').or_else(|| address.find('@'))?];
    let Some((user, password)) = login.split_once(':') else {
        return (login.len() < host_end && looks_random(login)).then_some(0..login.len());
    };
    let after_digits = &password[run(password, |byte| byte.is_ascii_digit())..];
    let is_port = password.contains('/') && after_digits.starts_with(['/', '$', '{', '%']);
    let is_example = password.len() < 2 || matches!(password, "pass" | "password");
    let is_secret =
        !is_example && !user.contains(['/', '[', '?']) && !is_port && !is_placeholder(password);
    is_secret.then_some(user.len() + 1..login.len())
}
