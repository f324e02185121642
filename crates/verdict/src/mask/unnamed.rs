//! Secrets that are not assigned to a name: in a command, in a sentence, or as a random literal.

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::assignments::SHORTEST_PASSWORD;
use super::{has_digit_and_letter, is_placeholder, looks_random, run};

/// It bounds the cost of a long line.
const LONGEST_COMMAND: usize = 300;
const SHORTEST: usize = 4;
/// A longer literal is data, such as an image.
const RANDOM_LENGTHS: RangeInclusive<usize> = 24..=64;

/// Programs, and what stands just before a password on their command line.
const COMMANDS: &[(&[&str], &[&str])] = &[
    (&["mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump"], &[" -p"]),
    (&["sshpass"], &[" -p ", " -p"]),
    (&["docker login", "podman login", "mongosh", "mongodump", "az login"], &[" -p "]),
    (&["redis-cli"], &[" -a "]),
    (&["sqlcmd"], &[" -P "]),
    (&["curl"], &[" -u ", " --user "]),
];
/// SQL's ways to set a password.
const STATEMENTS: &[&str] = &["IDENTIFIED BY ", "identified by ", " PASSWORD ", " with password "];
/// People choose these, so they may be words.
const CHOSEN: &[&str] = &["assword is ", "assphrase is ", "asscode is "];
/// What a text about a login says of any password.
const STATES: &[&str] = &["undefined", "required", "optional", "missing", "invalid", "expired"];
const MADE: &[&str] = &["ecret is ", "oken is ", " key is "];

#[derive(Clone, Copy)]
enum Cue {
    Command(&'static [&'static str]),
    Statement,
    Chosen,
    Made,
}

fn cues() -> impl Iterator<Item = (&'static str, Cue)> {
    let commands = COMMANDS.iter().map(|&(programs, flags)| (programs, Cue::Command(flags)));
    let others = [(STATEMENTS, Cue::Statement), (CHOSEN, Cue::Chosen), (MADE, Cue::Made)];
    commands.chain(others).flat_map(|(texts, cue)| texts.iter().map(move |&text| (text, cue)))
}

static CUES: LazyLock<AhoCorasick> =
    LazyLock::new(|| super::searcher(cues().map(|(text, _)| text)));

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let cued = CUES.find_iter(text).filter_map(|found| {
        let (_, cue) = cues().nth(found.pattern().as_usize())?;
        let rest = &text[found.end()..];
        let length = rest.char_indices().find(|&(at, c)| at >= LONGEST_COMMAND || c.is_control());
        let within = cue.secret_in(&rest[..length.map_or(rest.len(), |(at, _)| at)])?;
        Some(found.end() + within.start..found.end() + within.end)
    });
    cued.chain(random_literals(text))
}

impl Cue {
    /// `rest` is what follows it on its line.
    fn secret_in(self, rest: &str) -> Option<Range<usize>> {
        let (start, flag) = match self {
            Self::Command(flags) => {
                let command = rest.split(['|', ';', '&', '`']).next()?;
                let after = |flag: &&'static str| Some((command.find(flag)? + flag.len(), *flag));
                flags.iter().find_map(after).filter(|_| rest.starts_with(' '))?
            }
            _ => (0, ""),
        };
        let is_quoted = rest[start..].starts_with(['\'', '"', '`']);
        let mut start = start + usize::from(is_quoted);
        // A mask must not hide the command that follows.
        let ends: &[u8] = if is_quoted { b"'\"`;" } else { b"'\"`;|&<>" };
        let is_part = |byte: u8| byte.is_ascii_graphic() && !ends.contains(&byte);
        let word = &rest[start..start + run(&rest[start..], is_part)];
        let is_whole_literal =
            is_quoted && rest[start + word.len()..].starts_with(['\'', '"', '`']);
        let mut value =
            if is_whole_literal { word } else { word.trim_end_matches([',', '.', ')']) };
        if matches!(flag, " -u " | " --user ") {
            let (user, password) = value.split_once(':')?;
            (start, value) = (start + user.len() + 1, password);
        }
        let is_secret = match self {
            // `-p3306:3306` publishes the port of a container with that name.
            Self::Command(_) => !value.bytes().all(|b| b.is_ascii_digit() || b == b':'),
            Self::Statement => is_whole_literal,
            Self::Chosen => {
                let is_marked = is_whole_literal || has_digit_and_letter(value);
                is_marked && value.len() >= SHORTEST_PASSWORD && !STATES.contains(&value)
            }
            Self::Made => looks_random(value),
        };
        // In `"The password is "+password+"."`, the quote ends a string.
        let is_code = value.contains(['(', '$']) || value.starts_with(['+', '.', ',', '|', '&']);
        let is_literal = !is_placeholder(value) && !is_code;
        (is_secret && is_literal && value.len() >= SHORTEST).then(|| start..start + value.len())
    }
}

fn random_literals(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr3_iter(b'"', b'\'', b'`', text.as_bytes()).filter_map(|quote| {
        let start = quote + 1;
        let end = start + run(&text[start..], |byte| byte.is_ascii_alphanumeric());
        let is_literal = text.as_bytes().get(end) == text.as_bytes().get(quote);
        (is_literal && is_random_key(&text.as_bytes()[start..end])).then_some(start..end)
    })
}

/// A name has longer runs of one case, and a hash has only the letters of hexadecimal.
fn is_random_key(word: &[u8]) -> bool {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = |passes: &dyn Fn(u8, u8) -> bool| {
        word.windows(2).filter(|pair| passes(pair[0], pair[1])).count()
    };
    RANDOM_LENGTHS.contains(&word.len())
        && word.iter().any(|byte| (b'g'..=b'z').contains(byte))
        && word.iter().any(u8::is_ascii_uppercase)
        && pairs(&|a, b| a.is_ascii_digit() && !b.is_ascii_digit()) >= 2
        && pairs(&|a, b| class(a) != class(b)) * 2 >= word.len()
        && !is_encoded_text(word)
}

/// Whether it is ASCII in Base64. That may be a hidden command, which reviewers must see.
fn is_encoded_text(word: &[u8]) -> bool {
    /// Of each character in a group of four, the bit that is the highest of a byte.
    const HIGH_BITS: [u8; 4] = [0b10_0000, 0b1000, 0b10, 0];
    let value = |byte: u8| match byte {
        b'A'..=b'Z' => byte - b'A',
        b'a'..=b'z' => byte - b'a' + 26,
        digit => digit - b'0' + 52,
    };
    word.iter().zip(HIGH_BITS.iter().cycle()).all(|(&byte, high)| value(byte) & high == 0)
}
