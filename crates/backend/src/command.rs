//! Any program that reads a prompt and prints a reply.

use crate::cli::{Cli, CliBackend, Progress, Vendor};
use crate::wording::{Sigil, Worded, system_with_schema, transcript};
use crate::{
    Billing, Config, ConfigError, Description, Details, Event, Failure, Probe, Prompt, Reply,
    Request, async_trait,
};

const ANY: Vendor = Vendor {
    program: "",
    install: "install it, or give its full path in `command`",
    home_folders: &[],
    tested_version: "",
    login_variables: &[],
    billing_variables: &[],
    key_variable: None,
};

/// In an argument, these stand for the model, and for a private file that replaces stdin.
const MODEL: &str = "{model}";
const PROMPT_FILE: &str = "{prompt_file}";

/// A program does not say whether its reply is whole, so a model ends its prose with this line.
const END: &str = "[end of reply]";

pub struct Command {
    cli: Cli,
}

impl Command {
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        let missing = |key| Err(ConfigError::Missing { kind: config.kind, key });
        match config.command.first() {
            None => missing("command"),
            Some(_) if uses(config, MODEL) && config.model.is_none() => missing("model"),
            Some(_) if uses(config, "{prompt}") => Err(ConfigError::Invalid {
                key: "command",
                problem: "cannot take the prompt as an argument, which other users could read; \
                          it comes on stdin, or in `{prompt_file}`",
            }),
            Some(_) => Ok(Self { cli: Cli::new(config, &ANY) }),
        }
    }
}

#[async_trait]
impl CliBackend for Command {
    fn cli(&self) -> &Cli {
        &self.cli
    }

    fn describe(&self) -> Description {
        self.cli.config.describe(true, false)
    }

    /// It is not started, since there is no telling what would cost quota.
    async fn probe(&self) -> Probe {
        let found = self.cli.config.require_named_key().and_then(|()| self.cli.locate());
        found.map_or_else(
            |unready| unready,
            |path| Probe::ready(Billing::Unknown, format!("found at {}", path.display())),
        )
    }

    async fn details(&self) -> Details {
        self.cli.details(self.describe())
    }

    fn prompt(&self, request: &Request) -> Prompt {
        Prompt { system: String::new(), text: joined(&word(request).prompt) }
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let config = &self.cli.config;
        let (worded, is_prose) = (word(request), request.schema.is_none());
        let folder = self.cli.folder()?;
        let mut stdin = joined(&worded.prompt);
        let mut file = String::new();
        if uses(config, PROMPT_FILE) {
            // In its own folder, which is all that some programs may read.
            let path = folder.write("empty/prompt.md", &std::mem::take(&mut stdin))?;
            file = path.to_string_lossy().into_owned();
        }
        let model = config.model_for(request).unwrap_or_default();
        let fill = |word: &String| word.replace(PROMPT_FILE, &file).replace(MODEL, model);
        let arguments: Vec<_> = config.command.iter().skip(1).map(fill).collect();

        // Line breaks wait for the next words, so that none ends the reply.
        let (mut text, mut breaks) = (String::new(), String::new());
        let mut has_ended = false;
        let on_line = |line: &[u8]| {
            let mut line = worded.restore(&String::from_utf8_lossy(line));
            if let Some(words) = line.trim_end().strip_suffix(END).filter(|_| is_prose) {
                (line, has_ended) = (words.trim_end().into(), true);
            }
            if !line.trim().is_empty() {
                let piece = std::mem::take(&mut breaks) + &line;
                text.push_str(&piece);
                on_event(Event::Text(piece));
            }
            if !text.is_empty() {
                breaks.push('\n');
            }
            Progress::More
        };
        let command = self.cli.command_with(&folder, &arguments)?;
        let mut ending = self.cli.stream(command, stdin, on_line).await?;
        if ending.code != Some(0) {
            if ending.stderr.trim().is_empty() {
                ending.stderr = text;
            }
            return Err(ending.into_failure());
        }
        worded.require_whole(&text)?;
        if is_prose && !has_ended && breaks_off(&text) {
            return Err(Failure::cut_off());
        }
        Ok(Reply { text, ..Reply::default() })
    }
}

/// Whether prose stops inside a sentence or a block of code. One word is a whole answer.
fn breaks_off(text: &str) -> bool {
    let fences = text.lines().filter(|line| line.trim_start().starts_with("```")).count();
    let is_open = |c: char| c.is_alphanumeric() || ",;:-([{，、：".contains(c);
    let is_one_word = text.len() < 40 && text.split_whitespace().count() == 1;
    fences % 2 == 1 || text.trim_end().ends_with(is_open) && !is_one_word
}

fn uses(config: &Config, placeholder: &str) -> bool {
    config.command.iter().any(|word| word.contains(placeholder))
}

/// The system text travels in the message, so it is made inert with it.
fn word(request: &Request) -> Worded {
    let mut text = format!("{}\n\n{}", system_with_schema(request), transcript(&request.messages));
    if request.schema.is_none() {
        text += &format!("\n\nAfter your whole reply, write one more line: {END}");
    }
    Worded::of(request, String::new(), text.trim_start().to_owned(), &[Sigil::At, Sigil::Dollar])
}

/// What the wording added to the empty system text explains the escapes, and goes last.
fn joined(prompt: &Prompt) -> String {
    format!("{}{}", prompt.text, prompt.system)
}

#[cfg(test)]
mod tests {
    use super::breaks_off;

    #[test]
    fn prose_breaks_off_inside_a_sentence_or_a_block_of_code() {
        for text in [
            "We should not",
            "First this,",
            "Run:\n```sh\nmake all;\n}",
            "我们不应该在周一删除旧的数据库因为",
        ] {
            assert!(breaks_off(text), "{text}");
        }
        for text in ["We should not.", "Paris", "Run:\n```sh\nmake\n```", "不应该。", "| a | b |"]
        {
            assert!(!breaks_off(text), "{text}");
        }
    }
}
