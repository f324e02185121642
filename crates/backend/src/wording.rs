//! Words a request for a program that takes one text, so that nothing in it acts.

use serde::de::IgnoredAny;

use crate::{Failure, Message, Prompt, Request, Role};

/// A character with which a CLI is made to read a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sigil {
    /// `$skill`. Prices such as `$5,000` stay as they are.
    Dollar,
    /// `@file`
    At,
}

impl Sigil {
    fn character(self) -> char {
        match self {
            Self::Dollar => '$',
            Self::At => '@',
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Dollar => "a dollar sign",
            Self::At => "an at sign",
        }
    }

    /// JSON's own escape, so that a quote which copies it into a reply decodes to the original.
    fn escape(self) -> &'static str {
        match self {
            Self::Dollar => r"\u0024",
            Self::At => r"\u0040",
        }
    }

    fn acts(self, before: &str, after: &str) -> bool {
        match self {
            Self::Dollar => {
                // `[$1](path)` names a skill by its path, whatever the label.
                let name = after.trim_start_matches(|c: char| c.is_ascii_digit());
                before.ends_with('[')
                    || name.starts_with(|c: char| c.is_ascii_alphabetic() || "_-:".contains(c))
            }
            Self::At => true,
        }
    }

    /// None if nothing in it acts.
    fn defuse(self, text: &str) -> Option<String> {
        let mut safe = String::new();
        let mut copied = 0;
        for (at, _) in text.match_indices(self.character()) {
            if self.acts(&text[..at], &text[at + 1..]) {
                safe.extend([&text[copied..at], self.escape()]);
                copied = at + 1;
            }
        }
        (copied > 0).then(|| safe + &text[copied..])
    }
}

/// A prompt, and what must be undone in the reply.
pub struct Worded {
    pub prompt: Prompt,
    escaped: Vec<Sigil>,
    reply_is_json: bool,
}

impl Worded {
    pub fn new(request: &Request, sigils: &[Sigil]) -> Self {
        Self::of(request, request.system.clone(), transcript(&request.messages), sigils)
    }

    /// For a program that takes the request as this system text and this message.
    pub fn of(request: &Request, mut system: String, mut text: String, sigils: &[Sigil]) -> Self {
        // A text that began with one of these would be run as a command.
        if text.trim_start().starts_with(['/', '!']) {
            text.insert_str(0, "Message:\n");
        }
        let mut escaped = Vec::new();
        for &sigil in sigils {
            let Some(safe) = sigil.defuse(&text) else { continue };
            // By its name, since this line may travel in the message too.
            let (escape, name) = (sigil.escape(), sigil.name());
            system += &format!(
                "\n\nIn the message, `{escape}` is {name} that was escaped in transit: read it \
                 and write it as the plain sign."
            );
            // Where the text holds that escape itself, a reply that repeats it may be right.
            if !text.contains(escape) {
                escaped.push(sigil);
            }
            text = safe;
        }
        Self { prompt: Prompt { system, text }, escaped, reply_is_json: request.schema.is_some() }
    }

    /// For a program that refuses to start on an empty system text.
    pub fn with_some_system(mut self) -> Self {
        if self.prompt.system.trim().is_empty() {
            self.prompt.system = "Answer the message.".to_owned();
        }
        self
    }

    /// Refuses JSON that stops short, for programs that do not say when a reply was cut off.
    pub fn require_whole(&self, reply: &str) -> Result<(), Failure> {
        let json = reply.trim_start().trim_start_matches("```").trim_start_matches("json").trim();
        let stops_short = || serde_json::from_str::<IgnoredAny>(json).is_err_and(|e| e.is_eof());
        if self.reply_is_json && json.starts_with('{') && stops_short() {
            return Err(Failure::cut_off());
        }
        Ok(())
    }

    /// Takes from `pending` what can be shown: all but a possible start of an escape.
    pub fn release(&self, pending: &mut String) -> String {
        let could_grow = |&at: &usize| {
            let tail = &pending[at..];
            self.escaped.iter().any(|sigil| sigil.escape().starts_with(tail))
        };
        let end = pending.rfind('\\').filter(could_grow).unwrap_or(pending.len());
        self.restore(pending.drain(..end).as_str())
    }

    /// Undoes the escapes that the model copied.
    pub fn restore(&self, reply: &str) -> String {
        self.escaped.iter().fold(reply.to_owned(), |reply, sigil| {
            let mut restored = String::with_capacity(reply.len());
            for piece in reply.split_inclusive(sigil.escape()) {
                let Some(before) = piece.strip_suffix(sigil.escape()) else {
                    return restored + piece;
                };
                // Inside a JSON string the escape's own backslash may have been doubled.
                let backslashes = before.len() - before.trim_end_matches('\\').len();
                let doubled = usize::from(self.reply_is_json && backslashes % 2 == 1);
                restored.push_str(&before[..before.len() - doubled]);
                restored.push(sigil.character());
            }
            restored
        })
    }
}

/// The system text, with the schema spelled out for a model that has no other way to see it.
pub fn system_with_schema(request: &Request) -> String {
    let Some(schema) = request.bare_schema() else { return request.system.clone() };
    let rule = "Reply with one JSON object and nothing else. It must match this JSON Schema:";
    format!("{}\n\n{rule}\n{}", request.system, schema.as_value())
}

/// The first message stays first and unchanged, and the later ones follow it in tags.
pub fn transcript(messages: &[Message]) -> String {
    let (mut text, rest) = match messages {
        [Message { role: Role::User, text }, rest @ ..] => (text.joined(), rest),
        all => (String::new(), all),
    };
    if !rest.is_empty() {
        text += "\n\nThe conversation went on as follows. Write only your next reply.";
    }
    for message in rest {
        let tag = match message.role {
            Role::User => "user",
            Role::Assistant => "you",
        };
        text += &format!("\n\n<{tag}>\n{}\n</{tag}>", message.text);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worded(text: &str, reply_is_json: bool) -> Worded {
        Worded { reply_is_json, ..Worded::new(&Request::new("", text), &[Sigil::Dollar]) }
    }

    #[test]
    fn prices_and_lone_dollars_are_left_alone() {
        let text = "$5,000, US$ 20, ${x} and $(pwd) cost 5$";
        assert_eq!(worded(text, false).prompt, Prompt { system: "".into(), text: text.into() });
    }

    #[test]
    fn whatever_could_name_a_skill_is_escaped_and_explained() {
        let prompt = worded(r"$a \$b $$c $1password [$1](x)", false).prompt;
        assert_eq!(prompt.text, r"\u0024a \\u0024b $\u0024c \u00241password [\u00241](x)");
        assert!(prompt.system.contains(r"`\u0024` is a dollar sign"));
    }

    #[test]
    fn a_copied_escape_is_undone_however_the_json_wrote_it() {
        let worded = worded(r"$a \$b", true);
        for reply in [r#""\u0024a \\\u0024b""#, r#""\\u0024a \\\\u0024b""#, r#""$a \\$b""#] {
            let quote: String = serde_json::from_str(&worded.restore(reply)).unwrap();
            assert_eq!(quote, r"$a \$b", "{reply}");
        }
    }

    #[test]
    fn prose_that_copies_the_prompt_comes_back_as_the_original() {
        let worded = worded(r"é$a \$b", false);
        assert_eq!(worded.restore(&worded.prompt.text), r"é$a \$b");
    }

    #[test]
    fn an_escape_that_the_text_itself_holds_is_kept() {
        assert_eq!(worded(r"$a is \u0024a", false).restore(r"\u0024a"), r"\u0024a");
    }

    #[test]
    fn an_escape_split_between_two_pieces_is_never_shown() {
        let worded = worded("$a", false);
        let mut pending = String::from(r"é \u00");
        assert_eq!(worded.release(&mut pending), "é ");
        pending += r"24a \n";
        assert_eq!(worded.release(&mut pending), r"$a \n");
    }
}
