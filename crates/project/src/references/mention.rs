//! What a plan names, and what it means to do with it.

use std::sync::LazyLock;

use regex::Regex;

const LONGEST_PATH: usize = 300;

/// Endings that make a word a file's name, where `log` or `env` would catch `console.log`.
const EXTENSIONS: &str = "astro bash c cc cfg cjs clj cmake conf cpp cs css csv dart erb ex exs go \
    gradle graphql h hpp hs html ini ipynb java jl js json jsonc jsx kt kts lua md mdx mjs mts php \
    prisma proto ps1 py rb rs rst sass scala scss sh sql svelte svg swift tf toml ts tsx txt vue xml \
    yaml yml zig";
const NAMES: &[&str] = &["Dockerfile", "Makefile", "Gemfile", ".gitignore", ".gitattributes"];

static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    // Yarn and Bun run programs by name too, and no program's name has a colon.
    let forms = [
        r"p?npm run(?:-script)? ([a-zA-Z][a-zA-Z0-9_:-]*)",
        r"p?npm (test)",
        r"(?:yarn|pnpm|bun)(?: run)? ([a-z][a-zA-Z0-9_-]*:[a-zA-Z0-9_:-]+)",
    ];
    Regex::new(&format!(r"(?:^|[ ;&(])(?:{})(?:[ ;&)]|$)", forms.join("|"))).expect("it is tested")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target<'a> {
    /// Without `./` or a closing slash.
    Path(&'a str),
    Script(&'a str),
    /// A step adds scripts, and may not name them.
    AnyScript,
    /// A step runs a generator, whose files we cannot know.
    AnyFile,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    Change,
    Delete,
    Run,
    Create,
    MayCreate,
}

impl Intent {
    /// For those that need their target to exist.
    pub fn verb(self) -> Option<&'static str> {
        match self {
            Self::Read => Some("reads"),
            Self::Change => Some("changes"),
            Self::Delete => Some("deletes"),
            Self::Run => Some("runs"),
            Self::Create | Self::MayCreate => None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Mention<'a> {
    pub target: Target<'a>,
    pub intent: Intent,
    /// The byte of the document at which it stands.
    pub at: usize,
    /// The first line that it names, as in `a.rs:10-20`.
    pub line: Option<usize>,
    /// Whether it is the verb's own object.
    pub is_direct: bool,
    /// Whether it is in a list item, rather than in prose.
    pub is_step: bool,
}

impl<'a> Mention<'a> {
    pub fn new(target: Target<'a>, intent: Intent, at: usize) -> Self {
        Self { target, intent, at, line: None, is_direct: false, is_step: false }
    }
}

/// `word` as a path in a repository, with the line that it names, if it can be nothing else.
pub fn path(word: &str) -> Option<(&str, Option<usize>)> {
    let (path, place) = word.split_once([':', '#']).unwrap_or((word, ""));
    let digits = place.trim_start_matches('L').split(|c: char| !c.is_ascii_digit()).next();
    let path = path.strip_prefix("./").unwrap_or(path);
    let (path, is_folder) = path.strip_suffix('/').map_or((path, false), |path| (path, true));
    let name = path.rsplit('/').next()?;
    let extension = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
    let is_file = NAMES.contains(&name)
        || extension.is_some_and(|(_, end)| EXTENSIONS.split(' ').any(|known| known == end));
    let is_host = path.split_once('/').is_some_and(|(first, _)| first.rfind('.') > Some(0));
    let is_placeholder =
        ["path/to", "...", "XX", "xxx", "YYYY", "NNN"].iter().any(|part| path.contains(part));
    let is_plain = path.len() <= LONGEST_PATH
        && path.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c))
        && path.split('/').all(|part| !matches!(part, "" | "." | ".."));
    ((is_file || is_folder) && is_plain && !is_host && !is_placeholder)
        .then(|| (path, digits.and_then(|digits| digits.parse().ok())))
}

/// The package scripts that a line of shell runs.
pub fn scripts(command: &str) -> impl Iterator<Item = &str> {
    let may_run = ["npm ", "yarn ", "bun "].iter().any(|tool| command.contains(tool))
        && !command.contains("--if-present");
    let found = may_run.then(|| SCRIPT.captures_iter(command)).into_iter().flatten();
    found.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
}

pub fn runs_generator(command: &str) -> bool {
    let generators = [
        "cargo init",
        "cargo new",
        "django-admin start",
        "dotnet new",
        "git clone",
        "npm create",
        "npm init",
        "npx create-",
        "rails g",
        "rails new",
        "yarn create",
    ];
    generators.iter().any(|generator| command.contains(generator))
}
