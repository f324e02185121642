//! Private keys in PEM, OpenSSH and PGP form, on lines of their own or inside a string.

use std::ops::Range;

use super::run;

const BEGIN: &str = "-----BEGIN ";
const DASHES: &str = "-----";
/// How PEM and OpenSSH fill their lines. A hunk may show such lines without their `BEGIN`.
const FULL_WIDTHS: [usize; 2] = [64, 70];
/// A run of this many characters of base64 is no word.
const LONG: usize = 32;
const HEADERS: &[&str] = &["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];

/// Where the last line left off.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Keys {
    #[default]
    Outside,
    /// In a certificate, a signature or a public key.
    Public,
    /// After the `BEGIN` of a private key.
    Opened,
    /// After a long line of one.
    Inside,
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

/// The line without the comment marks, quotes and `\n` that code and prose put around a key.
fn content(line: &str) -> Range<usize> {
    let rest = line.trim_start_matches([' ', '\t', '#', '*', '>', '-']);
    let rest = ["// ", "+ "].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest);
    let rest = rest.trim_start_matches([' ', '"', '\'', '`']);
    let mut inner = rest.trim_end_matches([' ', '\t', '"', '\'', '`', ',', ';', '\\']);
    if let Some(joined) = inner.strip_suffix(" +").or(inner.strip_suffix("\"+")) {
        inner = joined.trim_end_matches([' ', '"', '\'']);
    }
    let inner = inner.trim_end_matches("\\n").trim_end_matches("\\r");
    let start = line.len() - rest.len();
    start..start + inner.len()
}

/// Whether a line between a key's markers is part of it. A command such as `reboot` is not.
pub(crate) fn is_key_line(text: &str) -> bool {
    text.bytes().all(|byte| is_base64(byte) || b"<>_-".contains(&byte))
        && text.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '=')
}

fn is_full_line(text: &str) -> bool {
    FULL_WIDTHS.contains(&text.len())
        && text.bytes().all(is_base64)
        && text.bytes().filter(u8::is_ascii_uppercase).count() > text.len() / 5
        && text.contains(|c: char| c.is_ascii_lowercase())
        && text.contains(|c: char| c.is_ascii_digit())
}

/// The length of a key that follows its `BEGIN` on the same line, as in JSON.
fn inline_length(rest: &str) -> usize {
    let is_spaced = run(rest.trim_start(), is_base64) >= LONG;
    let length = run(rest, |byte| is_base64(byte) || byte == b'\\' || is_spaced && byte == b' ');
    // The backslash of a closing `\"` is not the key's.
    let key = rest[..length].trim_end_matches('\\');
    if key.split('\\').any(|piece| piece.len() > 2) { key.len() } else { 0 }
}

impl Keys {
    pub fn find(&mut self, line: &str, add: &mut impl FnMut(Range<usize>)) {
        if line.contains(DASHES) && self.find_at_markers(line, add) {
            return;
        }
        if *self == Self::Outside && line.len() < FULL_WIDTHS[0] {
            return;
        }
        let bytes = content(line);
        let text = &line[bytes.clone()];
        if text.is_empty() || HEADERS.iter().any(|header| text.starts_with(header)) {
            return;
        }
        let is_key = match self {
            Self::Outside => is_full_line(text),
            Self::Public if text.bytes().all(is_base64) => return,
            Self::Public => false,
            Self::Opened | Self::Inside => is_key_line(text),
        };
        *self = match self {
            _ if !is_key => Self::Outside,
            _ if text.len() >= LONG => Self::Inside,
            Self::Inside => Self::Outside,
            _ => Self::Opened,
        };
        if is_key {
            add(bytes);
        }
    }

    /// Whether the line begins or ends a block.
    fn find_at_markers(&mut self, line: &str, add: &mut impl FnMut(Range<usize>)) -> bool {
        let mut last_begin = None;
        for (at, _) in line.match_indices(BEGIN) {
            let label = &line[at + BEGIN.len()..];
            let label = &label[..run(label, |byte| byte.is_ascii_alphanumeric() || byte == b' ')];
            let end = at + BEGIN.len() + label.len();
            let start = end + if line[end..].starts_with(DASHES) { DASHES.len() } else { 0 };
            let is_private = label.contains("PRIVATE KEY");
            if is_private {
                add(start..start + inline_length(&line[start..]));
            }
            *self = if is_private { Self::Opened } else { Self::Public };
            last_begin = Some(at);
        }
        let last_end = line.rfind("-----END ");
        if last_end > last_begin {
            // The last line of a key may share its line with the `END`.
            if let (Self::Opened | Self::Inside, None, Some(end)) = (*self, last_begin, last_end) {
                let bytes = content(&line[..end]);
                if line[bytes.clone()].bytes().all(is_base64) {
                    add(bytes);
                }
            }
            *self = Self::Outside;
        }
        last_begin.or(last_end).is_some()
    }
}
