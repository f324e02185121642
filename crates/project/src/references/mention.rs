//! What a plan names, and what it means to do with it.

use std::sync::LazyLock;

use regex::Regex;

const LONGEST_PATH: usize = 300;

/// Endings that make a word a file's name, where `log` or `env` would catch `console.log`.
const SOURCE_EXTENSIONS: &str = "astro bash c cc cjs clj cmake cpp cs css dart erb ex exs go gradle \
    graphql h hpp hs java jl js jsx kt kts lua mjs mts php prisma proto ps1 py rb rs sass scala scss \
    sh sql svelte swift tf ts tsx vue zig";
const OTHER_EXTENSIONS: &str = "bat cfg cmd conf csv dot html ini ipynb json jsonc md mdx mk mod \
    plist png rst svg tmpl toml txt xml yaml yml";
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

static MAKE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|&& |; )make(?: -[js]\d*| \w+=\S*)* ([a-zA-Z][\w./-]*)\s*(?:$|[;&#|]|\w+=|[a-z][\w-]*\s*$)")
        .expect("it is tested")
});

static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "class|const|def|enum|fn|func|function|interface|let|struct|trait|type|var";
    Regex::new(&format!(r"\b(?:{keywords}) (?:\([^()]*\) )?([a-zA-Z_][a-zA-Z0-9_]*)"))
        .expect("it is tested")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Path,
    /// Of a `package.json`.
    Script,
    MakeTarget,
    Symbol,
    Dependency,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    Change,
    Delete,
    Run,
    /// The plan names it, and does not say whether it exists.
    Unstated,
    /// The plan itself is not sure of it.
    Doubted,
    /// The words around it are in a language that we do not know, and may create it.
    Unread,
    Create,
    MayCreate,
}

impl Intent {
    pub fn creates(self) -> bool {
        matches!(self, Self::Create | Self::MayCreate)
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Change => "changes",
            Self::Delete => "deletes",
            Self::Run => "runs",
            Self::Unstated | Self::Doubted | Self::Unread | Self::Create | Self::MayCreate => {
                "names"
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Prose,
    /// A list item, whose place in the plan is its order.
    Item,
    /// A drawing of folders and files.
    Diagram,
    Code,
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub kind: Kind,
    /// A path has no `./` or closing slash. Empty for a step that may add any of its kind, as a
    /// generator does.
    pub name: String,
    pub intent: Intent,
    /// The byte of the document at which it stands.
    pub at: usize,
    pub setting: Setting,
    /// The first line that it names, as in `a.rs:10-20`.
    pub line: Option<usize>,
    /// Whether it is the verb's own object.
    pub is_direct: bool,
    pub is_folder: bool,
}

impl Mention {
    pub fn new(kind: Kind, name: &str, intent: Intent, at: usize) -> Self {
        let (name, setting) = (name.into(), Setting::Prose);
        Self { kind, name, intent, at, setting, line: None, is_direct: false, is_folder: false }
    }

    /// For one in an unknown language. What a known verb says of it still holds.
    pub fn leave_unread(&mut self) {
        if matches!(self.intent, Intent::Unstated | Intent::Run) {
            self.intent = Intent::Unread;
        }
    }

    /// `word` as a path in a repository, if it can be nothing else.
    pub fn of_path(word: &str, intent: Intent, at: usize) -> Option<Self> {
        let (path, place) = word.split_once([':', '#']).unwrap_or((word, ""));
        let digits = place.trim_start_matches('L').split(|c: char| !c.is_ascii_digit()).next();
        let path = path.strip_prefix("./").unwrap_or(path);
        let (path, is_folder) = path.strip_suffix('/').map_or((path, false), |path| (path, true));
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_file = |name: &str| {
            NAMES.contains(&name) || is_source(name) || has_extension(name, OTHER_EXTENSIONS)
        };
        let is_host = folder.split('/').next().is_some_and(|first| first.rfind('.') > Some(0));
        // `_test.go` and `.d.ts` are endings.
        let is_ending = name.starts_with("_test.")
            || name.starts_with('.') && is_source(name) && folder.is_empty();
        let is_placeholder =
            ["path/to", "...", "XX", "xxx", "YYYY", "NNN"].iter().any(|part| path.contains(part));
        let is_plain = path.len() <= LONGEST_PATH
            && path.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c))
            && path.split('/').all(|part| !matches!(part, "" | "." | ".."));
        let line = digits.and_then(|digits| digits.parse().ok());
        ((is_file(name) || is_folder) && is_plain && !is_host && !is_ending && !is_placeholder)
            .then(|| Self { line, is_folder, ..Self::new(Kind::Path, path, intent, at) })
    }
}

fn has_extension(name: &str, known: &str) -> bool {
    let extension = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
    extension.is_some_and(|(_, end)| known.split(' ').any(|known| known == end))
}

pub fn is_source(name: &str) -> bool {
    has_extension(name, SOURCE_EXTENSIONS)
}

pub fn is_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with("test_")
        || ["_test.", ".test.", ".spec.", "Tests."].iter().any(|end| name.contains(end))
}

/// The package scripts and make targets that a line of shell runs.
pub fn commands(line: &str) -> impl Iterator<Item = (Kind, &str)> {
    let runs_script = ["npm ", "yarn ", "bun "].iter().any(|tool| line.contains(tool))
        && !line.contains("--if-present");
    let forms =
        [(Kind::Script, runs_script, &SCRIPT), (Kind::MakeTarget, line.contains("make "), &MAKE)];
    forms.into_iter().filter(|(_, may_run, _)| *may_run).flat_map(move |(kind, _, form)| {
        let found = form.captures_iter(line);
        found.filter_map(move |found| Some((kind, found.iter().skip(1).flatten().next()?.as_str())))
    })
}

/// The targets of a line such as `build test: deps` in a Makefile.
pub fn make_targets(line: &str) -> impl Iterator<Item = &str> {
    let rule = line.split_once(':').filter(|(targets, rest)| {
        !targets.starts_with(['\t', '#']) && !targets.contains('=') && !rest.starts_with('=')
    });
    rule.into_iter().flat_map(|(targets, _)| targets.split_whitespace())
}

/// The names that a line of code defines.
pub fn definitions(line: &str) -> impl Iterator<Item = &str> {
    DEFINITION.captures_iter(line).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// The last name in `Store::open()` or `user.first_name`, if it is written as only code is.
pub fn symbol(code: &str) -> Option<&str> {
    let (whole, is_call) = code.split_once('(').map_or((code, false), |(name, _)| (name, true));
    let name = whole.rsplit(['.', ':']).next()?;
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let has_parts = name.contains('_') || name.chars().skip(1).any(|c| c.is_ascii_uppercase());
    let is_plain = whole.chars().all(|c| is_name(c) || ".:".contains(c))
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && !name.ends_with('_');
    (is_plain && name.len() > 2 && (is_call || has_parts || name.starts_with(char::is_uppercase)))
        .then_some(name)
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
