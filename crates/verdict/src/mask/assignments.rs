//! Literal values that are given to a name such as `DB_PASSWORD` or `apiKey`.

use std::ops::Range;

use super::{has_digit_and_letter, is_placeholder, looks_random, run};
use crate::{Exclusion, FileName};

/// No name or value is longer, and it bounds the cost of a line full of assignments.
const LONGEST_NAME: usize = 80;
const LONGEST_VALUE: usize = 4096;
const SHORTEST_IN_SETTINGS: usize = 4;
pub(super) const SHORTEST_PASSWORD: usize = 7;
/// A constant such as `JWT_SECRET` with this many letters is no label.
const SHORTEST_CONSTANT: usize = 20;

const PASSWORD_ENDINGS: &[&str] =
    &["password", "passwd", "passphrase", "passwordconfirmation", "secret", "secretkey"];
#[rustfmt::skip]
const TOKEN_ENDINGS: &[&str] = &[
    "token", "apikey", "accesskey", "accountkey", "authkey", "clientkey", "encryptionkey",
    "licensekey", "masterkey", "privatekey", "signingkey", "secretkeybase", "clientkeydata",
];
/// Values that say how a setting behaves, or what its type is.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "false", "true", "null", "none", "read", "write", "inherit", "string", "required", "optional",
];

/// How a file writes values, which decides what counts as a literal one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// Only what is quoted is a literal.
    Source,
    /// Prose or a program's output, where a value must look like a secret.
    Prose,
    /// Any value of a secret's name is one.
    Settings,
    /// A script that sets variables, such as `.envrc`. Any literal value may be a secret.
    Variables,
    /// Each line may be a secret.
    Store,
}

impl Syntax {
    pub fn of(path: &str) -> Self {
        let file = FileName::new(path);
        if Exclusion::of_path(path) == Some(Exclusion::Secret) {
            Self::Store
        } else if file.name().starts_with(".env") && !file.is_template() {
            Self::Variables
        } else if file.is_source() {
            Self::Source
        } else if file.is_settings() {
            Self::Settings
        } else {
            Self::Prose
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Named {
    /// People choose these, so they may be words.
    Password,
    /// Machines make these. Parsers and caches use the same names for other things.
    Token,
}

fn named(name: &str) -> Option<Named> {
    let lower = name.to_ascii_lowercase();
    let joined = lower.replace(['_', '-', '.'], "");
    let ends = |endings: &[&str]| endings.iter().any(|ending| joined.ends_with(ending));
    // `PWD` alone is the shell's folder, and `pass` alone a test's result.
    let is_short =
        ["_pass", "-pass", ".pass", "_pwd", "_pw"].iter().any(|end| lower.ends_with(end));
    if joined.contains("publickey") {
        None
    } else if ends(PASSWORD_ENDINGS) || is_short || name == "Pwd" {
        Some(Named::Password)
    } else {
        (ends(TOKEN_ENDINGS) || name.ends_with("_KEY") || name == "auth").then_some(Named::Token)
    }
}

/// A name with the value that follows it.
struct Assignment<'a> {
    name: &'a str,
    value: &'a str,
    start: usize,
    is_quoted: bool,
    /// It is written `NAME=value`, as variables and connection strings are.
    is_tight: bool,
    /// Nothing but a comment follows the value.
    ends_line: bool,
}

/// The name before the sign at `at`.
fn name_before(line: &str, at: usize) -> &str {
    let before = line[..at].trim_end_matches(' ').trim_end_matches([']', '"', '\'', '\\']);
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    &before[before.len() - before.bytes().rev().take(LONGEST_NAME).take_while(is_name).count()..]
}

impl<'a> Assignment<'a> {
    fn read(line: &'a str, name: &'a str, at: usize) -> Option<Self> {
        let after = &line[at..];
        let sign = [":=", "=>", "=", ":", ">"].into_iter().find(|sign| after.starts_with(sign))?;
        let rest = after[sign.len()..].trim_start_matches([' ', '\t']);
        // `==` compares, `::` is a path, and `>` gives a value only as the end of an XML tag.
        let is_tag = line[..at].strip_suffix(name).is_some_and(|before| before.ends_with('<'));
        if rest.starts_with(['=', ':']) || sign == ">" && !is_tag {
            return None;
        }
        let quote = ["\\\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote));
        let inner = &rest[quote.map_or(0, str::len)..];
        let is_tight = sign == "=" && rest.len() + 1 == after.len() && line[..at].ends_with(name);
        let mut bytes = inner.bytes().take(LONGEST_VALUE);
        let length = match quote {
            Some(quote) => bytes.position(|byte| byte == quote.as_bytes()[0])?,
            None => {
                let is_last =
                    |byte: u8| byte <= b' ' || b"\"'`;".contains(&byte) || is_tag && byte == b'<';
                bytes.take_while(|&byte| !is_last(byte)).count()
            }
        };
        let whole = inner.get(..length)?;
        let value = match quote {
            Some(_) => whole,
            // In an address, the next parameter is not part of it.
            None if is_tight && line[..at - name.len()].ends_with(['?', '&']) => {
                whole.split('&').next()?
            }
            None => whole.trim_end_matches([',', '.', ')', '}']),
        };
        let follows = inner[length..].trim_start();
        Some(Self {
            name,
            value,
            start: line.len() - inner.len(),
            is_quoted: quote.is_some(),
            is_tight,
            ends_line: follows.is_empty() || follows.starts_with(['#', '<', ';', '"', '\'']),
        })
    }

    /// Whether the value is text as it stands, and no reference, path or expression.
    fn is_literal(&self) -> bool {
        let value = self.value;
        let is_name = |part: &str| {
            !part.is_empty() && run(part, |b| b.is_ascii_alphabetic() || b == b'_') == part.len()
        };
        let is_reference = value.contains('.') && value.split('.').all(is_name)
            || value.contains('_') && is_name(value) && !value.contains(char::is_lowercase);
        let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
        // Such as that of a package whose name ends in `password`.
        let is_version = value.contains('.')
            && value.bytes().all(|b| b.is_ascii_digit() || b"^~<>=.x".contains(&b));
        !is_placeholder(value)
            && !is_version
            && !is_reference
            && (!is_path || looks_random(value))
            && !value.contains("://")
            && !KEYWORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
            && (self.is_quoted
                || !value.contains(['(', '[', '|']) && !value.starts_with(['!', '&']))
    }

    fn is_secret(&self, named: Option<Named>, syntax: Syntax) -> bool {
        let value = self.value;
        let is_variable = self.is_tight && !self.name.contains(char::is_lowercase);
        let is_one_word = !value.contains(' ');
        // A translation of the word "password" is no password.
        let is_set = value.len() >= SHORTEST_IN_SETTINGS
            && value.is_ascii()
            && !named_after_itself(value)
            && (self.is_quoted || self.ends_line || is_variable);
        let is_chosen = value.len() >= SHORTEST_PASSWORD && has_digit_and_letter(value);
        let is_long_constant = !self.name.contains(char::is_lowercase)
            && value.len() >= SHORTEST_CONSTANT
            && value.bytes().all(|byte| byte.is_ascii_alphabetic());
        match (named, syntax) {
            (_, Syntax::Variables) if is_variable => true,
            (None, _) => false,
            (Some(_), Syntax::Source) if !self.is_quoted && !is_variable => false,
            (Some(_), _) if is_one_word && looks_random(value) => true,
            (Some(Named::Password), Syntax::Settings | Syntax::Variables) => {
                is_set && (is_one_word || is_chosen && self.name.ends_with("phrase"))
            }
            (Some(Named::Password), _) => {
                is_one_word && (is_chosen || is_long_constant || is_variable && is_set)
            }
            (Some(Named::Token), Syntax::Source) => false,
            (Some(Named::Token), _) if self.name.ends_with("_KEY") || self.name == "auth" => {
                is_one_word && is_chosen
            }
            (Some(Named::Token), Syntax::Prose) => is_one_word && is_variable && is_set,
            (Some(Named::Token), _) => is_one_word && is_set,
        }
    }
}

/// Such as the label `Password`.
fn named_after_itself(value: &str) -> bool {
    ["password", "secret", "token"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Values on a command line, as in `--password hunter2x`.
fn find_in_flags(line: &str, add: &mut impl FnMut(Range<usize>)) {
    for at in memchr::memmem::find_iter(line.as_bytes(), " --") {
        let flag = &line[at + 3..];
        let length = flag.bytes().take(LONGEST_NAME).position(|byte| byte == b' ');
        let Some(name) = length.map(|length| &flag[..length]) else { continue };
        let Some(named) = named(name).filter(|_| !name.contains('=')) else { continue };
        let rest = flag[name.len() + 1..].trim_start_matches(['"', '\'']);
        let bytes = rest.bytes().take(LONGEST_VALUE);
        let length = bytes.take_while(|&byte| byte > b' ' && !b"\"'`;".contains(&byte)).count();
        let Some(value) = rest.get(..length).map(|v| v.trim_end_matches([',', '.', ')'])) else {
            continue;
        };
        let start = line.len() - rest.len();
        let assignment =
            Assignment { name, value, start, is_quoted: false, is_tight: false, ends_line: false };
        if assignment.is_literal() && assignment.is_secret(Some(named), Syntax::Prose) {
            add(start..start + value.len());
        }
    }
}

/// What earlier lines say about the values that follow.
#[derive(Default)]
pub(super) struct Assignments {
    /// From a `name: DB_PASSWORD`, for the `value:` after it.
    pair: Option<Named>,
    /// The YAML document is a Kubernetes `Secret`.
    is_secret_manifest: bool,
    /// The indentation of its `data:`, while the lines are under that.
    data: Option<usize>,
}

impl Assignments {
    pub fn find(&mut self, line: &str, syntax: Syntax, add: &mut impl FnMut(Range<usize>)) {
        let indentation = line.len() - line.trim_start().len();
        if syntax == Syntax::Store {
            return add(indentation..line.len());
        }
        find_in_flags(line, add);
        let is_data = self.enter_manifest_line(line.trim(), indentation);
        let (mut seen_to, mut pair) = (0, self.pair.take());
        for at in memchr::memchr3_iter(b'=', b':', b'>', line.as_bytes()) {
            let name = if at < seen_to { "" } else { name_before(line, at) };
            let is_label = syntax != Syntax::Source && matches!(name, "name" | "key");
            let (named, syntax) = match name {
                "" => continue,
                _ if is_data => (Some(Named::Password), Syntax::Settings),
                "value" => (pair, syntax),
                _ => (named(name), syntax),
            };
            if (named.is_some() || is_label || syntax == Syntax::Variables)
                && let Some(assignment) = Assignment::read(line, name, at)
            {
                let bytes = assignment.start..assignment.start + assignment.value.len();
                if is_label {
                    pair = Some(assignment.value)
                        .filter(|v| v.len() <= LONGEST_NAME)
                        .and_then(self::named);
                    self.pair = pair;
                }
                seen_to = bytes.end;
                if assignment.is_literal() && assignment.is_secret(named, syntax) {
                    add(bytes);
                }
            }
        }
    }

    /// Whether the line is under the `data:` of a `Secret`.
    fn enter_manifest_line(&mut self, line: &str, indentation: usize) -> bool {
        self.data = self.data.filter(|&data| indentation > data);
        let is_data = self.data.is_some();
        match line {
            _ if line.starts_with("kind:") => self.is_secret_manifest = line == "kind: Secret",
            "---" => self.is_secret_manifest = false,
            "data:" | "stringData:" if self.is_secret_manifest => self.data = Some(indentation),
            _ => {}
        }
        is_data
    }
}
