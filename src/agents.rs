//! Adds the skill, the hook, the MCP server and the hand-offs to agents' own files, and takes
//! them out again. What a person wrote or changed is never touched.

mod file;
mod json;
mod markdown;
mod toml;

use std::path::{Path, PathBuf};

use engine::Error;
use file::TextFile;
use json::Dialect;

const NAME: &str = "challenge-plans";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Skill,
    Mcp,
    Handoffs,
    Hook,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Add,
    Remove,
}

/// What became of a part in one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// With what was added, unless that is the whole file.
    Added(Option<String>),
    /// An earlier version's text was replaced.
    Updated,
    Present,
    Removed,
    Absent,
    /// Something of that name is there, but is not as we wrote it.
    Foreign,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub part: Part,
    pub path: PathBuf,
    pub outcome: Outcome,
}

/// An outcome, and the file's new text if it has one. A file with no text left is deleted.
type Edit = Result<(Outcome, Option<String>), String>;

#[derive(Clone, Copy)]
enum Format {
    Skill,
    Handoffs,
    Hook,
    JsonServer(Dialect),
    TomlServer,
}

/// Whose files to change.
pub struct Site {
    base: PathBuf,
    is_project: bool,
    /// How the agents are to start us.
    program: String,
}

/// Whether agents will find this very program by its name.
pub fn is_on_path() -> bool {
    let real = |path: PathBuf| path.canonicalize().ok();
    let found = which::which(NAME).ok().and_then(real);
    found.is_some() && found == std::env::current_exe().ok().and_then(real)
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Whether a program is ours, in whichever folder.
fn is_our_program(program: &str) -> bool {
    Path::new(program).file_stem().is_some_and(|stem| stem == NAME)
}

impl Site {
    pub fn user() -> Result<Self, Error> {
        let base = std::env::home_dir().ok_or_else(|| Error::input(project::dirs::NoHome))?;
        let path = std::env::current_exe().ok().filter(|_| !is_on_path());
        let path = path.and_then(|path| path.to_str().map(String::from));
        let program = path.filter(|path| is_our_program(path)).unwrap_or(NAME.into());
        Ok(Self { base, is_project: false, program })
    }

    /// Its files are shared, so they name no path of this machine.
    pub fn project(cwd: &Path) -> Self {
        Self { base: project::dirs::project_root(cwd), is_project: true, program: NAME.into() }
    }

    /// The folder that holds its files, unless a variable moves one.
    pub fn base(&self) -> &Path {
        &self.base
    }

    fn files(&self, part: Part, action: Action) -> Vec<(PathBuf, Format)> {
        let moved = |name| variable(name).filter(|_| !self.is_project);
        let claude = moved("CLAUDE_CONFIG_DIR").unwrap_or(self.base.join(".claude"));
        let codex = moved("CODEX_HOME").unwrap_or(self.base.join(".codex"));
        let gemini = moved("GEMINI_CLI_HOME").unwrap_or(self.base.clone()).join(".gemini");
        match part {
            // Codex and Gemini share the second.
            Part::Skill => [claude, self.base.join(".agents")]
                .map(|folder| (folder.join("skills").join(NAME).join("SKILL.md"), Format::Skill))
                .into(),
            Part::Hook => vec![(claude.join("settings.json"), Format::Hook)],
            Part::Handoffs => {
                let folder = if self.is_project { &self.base } else { &codex };
                vec![(folder.join("AGENTS.md"), Format::Handoffs)]
            }
            Part::Mcp => {
                let name = if self.is_project { ".mcp.json" } else { ".claude.json" };
                let for_claude = moved("CLAUDE_CONFIG_DIR").unwrap_or(self.base.clone()).join(name);
                let for_gemini = gemini.join("settings.json");
                let hosts = [
                    ("claude", &claude, for_claude, Format::JsonServer(Dialect::Strict)),
                    ("codex", &codex, codex.join("config.toml"), Format::TomlServer),
                    ("gemini", &gemini, for_gemini, Format::JsonServer(Dialect::Commented)),
                ];
                let wanted = hosts.into_iter().filter(|(program, folder, ..)| {
                    action == Action::Remove || folder.is_dir() || which::which(program).is_ok()
                });
                wanted.map(|(.., path, format)| (path, format)).collect()
            }
        }
    }

    fn edit(&self, text: &str, format: Format, action: Action) -> Edit {
        match format {
            Format::Skill => Ok(markdown::skill(text, action)),
            Format::Handoffs => markdown::handoffs(text, action),
            Format::Hook => json::hook(text, &self.program, action),
            Format::JsonServer(dialect) => json::server(text, dialect, &self.program, action),
            Format::TomlServer => toml::server(text, &self.program, action),
        }
    }

    fn visit(&self, parts: &[Part], action: Action, writes: bool) -> Result<Vec<Change>, Error> {
        let mut changes = Vec::new();
        for &part in parts {
            for (path, format) in self.files(part, action) {
                let change = || {
                    let file = TextFile::read(&path, self)?;
                    let (outcome, text) = self.edit(file.text(), format, action)?;
                    if let Some(text) = text {
                        file.check_writable()?;
                        writes.then(|| file.write(&text)).transpose()?;
                    }
                    Ok(outcome)
                };
                let outcome = change().map_err(|why: String| {
                    let state = match writes {
                        true => "Files before it may have changed; this is safe to run again",
                        false => "Nothing was changed; fix that, and run this again",
                    };
                    Error::input(format!("{}: {why}. {state}", path.display()))
                })?;
                changes.push(Change { part, path, outcome });
            }
        }
        Ok(changes)
    }

    /// What [`Site::apply`] would do.
    pub fn preview(&self, parts: &[Part], action: Action) -> Result<Vec<Change>, Error> {
        self.visit(parts, action, false)
    }

    /// Changes no file unless it can parse them all.
    pub fn apply(&self, parts: &[Part], action: Action) -> Result<Vec<Change>, Error> {
        self.preview(parts, action)?;
        self.visit(parts, action, true)
    }
}
