//! Words a request for a program that takes one text, so that nothing in it acts.

use crate::{Message, Prompt, Request, Role};

/// A character with which a CLI is made to read a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sigil {
    /// `$skill`. Prices such as `$5,000` stay as they are.
    Dollar,
}

impl Sigil {
    fn character(self) -> char {
        match self {
            Self::Dollar => '$',
        }
    }

    /// JSON's own escape, so that a quote which copies it into a reply decodes to the original.
    fn escape(self) -> &'static str {
        match self {
            Self::Dollar => r"\u0024",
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
        }
    }

    fn defuse(self, text: &str) -> String {
        let mut safe = String::with_capacity(text.len());
        let mut copied = 0;
        for (at, _) in text.match_indices(self.character()) {
            if self.acts(&text[..at], &text[at + 1..]) {
                safe.extend([&text[copied..at], self.escape()]);
                copied = at + 1;
            }
        }
        safe + &text[copied..]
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
        let (mut system, mut text) = (request.system.clone(), transcript(&request.messages));
        // A text that began with one of these would be run as a command.
        if text.trim_start().starts_with(['/', '!']) {
            text.insert_str(0, "Message:\n");
        }
        let mut escaped = Vec::new();
        for &sigil in sigils {
            let safe = sigil.defuse(&text);
            if safe.len() == text.len() {
                continue;
            }
            let (escape, character) = (sigil.escape(), sigil.character());
            system += &format!(
                "\n\nIn the message, `{escape}` stands for `{character}`. It was escaped in \
                 transit: read it and write it as `{character}`."
            );
            // Where the text holds that escape itself, a reply that repeats it may be right.
            if !text.contains(escape) {
                escaped.push(sigil);
            }
            text = safe;
        }
        Self { prompt: Prompt { system, text }, escaped, reply_is_json: request.schema.is_some() }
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

/// The first message stays first and unchanged, so that a follow-up shares its cached prefix.
pub fn transcript(messages: &[Message]) -> String {
    let (mut text, rest) = match messages {
        [Message { role: Role::User, text }, rest @ ..] => (text.clone(), rest),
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
        assert!(prompt.system.contains(r"`\u0024` stands for `$`"));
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
}
