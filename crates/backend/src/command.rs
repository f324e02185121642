//! Any program that reads a prompt and prints a reply.

use crate::cli::{Cli, Progress, Vendor};
use crate::wording::{Sigil, Worded, system_with_schema, transcript};
use crate::{
    Backend, Billing, Config, ConfigError, Description, Details, Event, Failure, Probe, Prompt,
    Reply, Request, async_trait,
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
impl Backend for Command {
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

    fn is_installed(&self) -> bool {
        self.cli.locate().is_ok()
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
        let worded = word(request);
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
        let on_line = |line: &[u8]| {
            let line = worded.restore(&String::from_utf8_lossy(line));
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
        Ok(Reply { text, ..Reply::default() })
    }
}

fn uses(config: &Config, placeholder: &str) -> bool {
    config.command.iter().any(|word| word.contains(placeholder))
}

/// The system text travels in the message, so it is made inert with it.
fn word(request: &Request) -> Worded {
    let text = format!("{}\n\n{}", system_with_schema(request), transcript(&request.messages));
    Worded::of(request, String::new(), text.trim_start().to_owned(), &[Sigil::At, Sigil::Dollar])
}

/// What the wording added to the empty system text explains the escapes, and goes last.
fn joined(prompt: &Prompt) -> String {
    format!("{}{}", prompt.text, prompt.system)
}
