//! Why there is no result, and what to do about it.

use std::fmt;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// What kind of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request, a file or the settings are at fault.
    Input,
    /// Too few backends are installed or logged in.
    NotReady,
    /// Too few backends can be asked until a usage limit resets.
    UsageLimit,
    /// The time allowed ran out.
    Deadline,
    /// The caller gave up.
    Cancelled,
    /// The machine is at fault, as with a full disk.
    System,
}

impl ErrorKind {
    /// Whether the same request may succeed later, with nothing changed by the user.
    pub fn is_temporary(self) -> bool {
        matches!(self, Self::UsageLimit | Self::Deadline | Self::Cancelled)
    }

    /// Whether the request was sound, and the backends could not be asked.
    pub fn is_unavailable(self) -> bool {
        matches!(self, Self::NotReady | Self::UsageLimit | Self::Deadline)
    }
}

/// Who reads a message, which decides what they can be told to do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Audience {
    #[default]
    CommandLine,
    /// The user of the hook or the MCP server, who can change settings but pass no flag.
    Hosted,
}

impl Audience {
    /// Rewords advice that is stored or passed on as a sentence, such as a review's next step or
    /// a call's failure. It is for our own sentences, never for a model's or the user's.
    pub fn adapt(self, sentence: &str) -> String {
        const HOSTED: [(&str, &str); 11] = [
            ("pass --min-families ", "set `panel.min_families` to "),
            (" --timeout", " the setting `timeout`"),
            (" --deadline", " the setting `deadline`"),
            (" --max-calls", " the setting `max_calls`"),
            (" --verify-timeout", " the setting `verify_timeout`"),
            (" --collect asks", " The deep profile asks"),
            (", or pass --fresh to try it anyway", ""),
            ("use --staged", "use `staged`"),
            (" --type", " `type`"),
            (" --against", " `against`"),
            (" --context", " `context`"),
        ];
        let changes = if self == Self::Hosted { &HOSTED[..] } else { &[] };
        changes.iter().fold(sentence.into(), |text, (flag, hosted)| text.replace(flag, hosted))
    }
}

/// A next step, as a whole sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hint {
    command_line: String,
    hosted: Option<String>,
}

impl Hint {
    /// One that names a flag, and so is left out for those who can pass none.
    pub fn flag(sentence: impl Into<String>) -> Self {
        Self { command_line: sentence.into(), hosted: None }
    }

    /// What those who can pass no flag are told instead.
    pub fn or_hosted(self, sentence: impl Into<String>) -> Self {
        Self { hosted: Some(sentence.into()), ..self }
    }

    pub fn text(&self, audience: Audience) -> Option<&str> {
        match audience {
            Audience::CommandLine => Some(&self.command_line),
            Audience::Hosted => self.hosted.as_deref(),
        }
    }
}

/// A sentence that holds for every audience.
impl<T: Into<String>> From<T> for Hint {
    fn from(sentence: T) -> Self {
        let sentence = sentence.into();
        Self::flag(sentence.clone()).or_hosted(sentence)
    }
}

/// It displays as [`Error::message`] for the command line.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: Cause,
    hints: Vec<Hint>,
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Into<Cause>) -> Self {
        Self { kind, cause: cause.into(), hints: Vec::new() }
    }

    pub fn input(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    pub fn not_ready(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::NotReady, cause)
    }

    pub fn system(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::System, cause)
    }

    pub fn with_hint(mut self, hint: impl Into<Hint>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong, without the hints.
    pub fn cause(&self) -> &(dyn std::error::Error + Send + Sync + 'static) {
        &*self.cause
    }

    pub fn hints(&self, audience: Audience) -> impl Iterator<Item = &str> {
        self.hints.iter().filter_map(move |hint| hint.text(audience))
    }

    /// The cause, and then the hints that this audience can follow.
    pub fn message(&self, audience: Audience) -> String {
        let cause = audience.adapt(&self.cause.to_string());
        let hints: Vec<_> = self.hints(audience).collect();
        if hints.is_empty() {
            return cause;
        }
        let separator = if cause.contains('\n') { "\n" } else { ". " };
        format!("{}{separator}{}", cause.trim_end_matches('.'), hints.join(" "))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message(Audience::CommandLine))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_command_line_is_told_of_flags() {
        let error = Error::input("too many calls")
            .with_hint(Hint::flag("Raise --max-calls.").or_hosted("Raise `max_calls`."))
            .with_hint(Hint::flag("Or pass --no-mirror."))
            .with_hint("Or give it less.");
        assert_eq!(
            error.to_string(),
            "too many calls. Raise --max-calls. Or pass --no-mirror. Or give it less."
        );
        assert_eq!(
            error.message(Audience::Hosted),
            "too many calls. Raise `max_calls`. Or give it less."
        );
    }
}
