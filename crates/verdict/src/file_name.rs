//! What a file's name says about its content.

#[rustfmt::skip]
const SOURCE_ENDINGS: &[&str] = &[
    "asm", "astro", "awk", "bash", "bat", "bicep", "bzl", "c", "cc", "cjs", "clj", "cljs", "cmake",
    "cmd", "coffee", "cpp", "cs", "cshtml", "csproj", "css", "cts", "cu", "cxx", "dart", "elm",
    "erb", "erl", "ex", "exs", "f90", "fish", "fs", "go", "gradle", "graphql", "groovy", "h", "hh",
    "hpp", "hs", "htm", "html", "java", "jl", "js", "jsp", "jsx", "kt", "kts", "less", "lisp",
    "lua", "m", "mjs", "mk", "ml", "mm", "mts", "nim", "nix", "pas", "php", "pl", "pm", "prisma",
    "proto", "ps1", "psd1", "psm1", "py", "pyi", "pyx", "r", "rake", "rb", "rs", "s", "sass",
    "scala", "scss", "sh", "sol", "sql", "sv", "svelte", "swift", "tcl", "tf", "ts", "tsx", "v",
    "vb", "vbs", "vue", "zig", "zsh",
];
const SOURCE_NAMES: &[&str] =
    &["dockerfile", "gemfile", "jenkinsfile", "justfile", "makefile", "procfile", "rakefile"];
#[rustfmt::skip]
const SETTINGS_ENDINGS: &[&str] = &[
    "cfg", "cnf", "conf", "config", "env", "hcl", "ini", "json", "json5", "jsonc", "properties",
    "tfvars", "toml", "xml", "yaml", "yml",
];
const DOCUMENT_ENDINGS: &[&str] = &["adoc", "markdown", "md", "mdx", "org", "rst", "txt"];
const COPY_ENDINGS: &[&str] = &["~", ".bak", ".backup", ".old", ".orig", ".save", ".swp", ".copy"];
const TEMPLATE_WORDS: &[&str] = &["example", "sample", "template", "dist", "tpl", "tmpl", "j2"];

/// A path in lower case, with forward slashes and without the ending of a backup copy.
#[derive(Debug, Clone)]
pub struct FileName {
    path: String,
    /// Where the last part starts.
    start: usize,
}

impl FileName {
    pub fn new(path: &str) -> Self {
        let mut path = path.trim_end().replace('\\', "/").to_ascii_lowercase();
        while let Some(ending) = COPY_ENDINGS.iter().find(|ending| path.ends_with(*ending)) {
            path.truncate(path.len() - ending.len());
        }
        Self { start: path.rfind('/').map_or(0, |slash| slash + 1), path }
    }

    pub fn name(&self) -> &str {
        &self.path[self.start..]
    }

    /// The name before its first dot, and without a leading one.
    pub fn stem(&self) -> &str {
        self.name().trim_start_matches('.').split('.').next().unwrap_or("")
    }

    /// What follows the last dot. Empty for `Makefile` and for `.envrc`.
    pub fn ending(&self) -> &str {
        self.name().trim_start_matches('.').rsplit_once('.').map_or("", |(_, ending)| ending)
    }

    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.path[..self.start].split('/').filter(|folder| !matches!(*folder, "" | "." | ".."))
    }

    /// Whether the path is `tail`, or ends in a slash and `tail`.
    pub fn ends_in(&self, tail: &str) -> bool {
        self.path.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    }

    pub fn is_source(&self) -> bool {
        SOURCE_ENDINGS.contains(&self.ending()) || SOURCE_NAMES.contains(&self.name())
    }

    pub fn is_settings(&self) -> bool {
        let is_setting = |part: &str| SETTINGS_ENDINGS.contains(&part);
        is_setting(self.ending())
            || self.is_template() && self.name().split('.').skip(1).any(is_setting)
            || self.name().starts_with('.') && self.name().ends_with("rc")
    }

    pub fn is_document(&self) -> bool {
        DOCUMENT_ENDINGS.contains(&self.ending())
    }

    /// Whether people write such a file by hand, so that it must be text.
    pub fn is_written(&self) -> bool {
        self.is_source() || self.is_settings() || self.is_document()
    }

    /// Such as `.env.example`, which shows the form of a file and none of its values.
    pub fn is_template(&self) -> bool {
        self.name().split(['.', '-', '_']).skip(1).any(|part| TEMPLATE_WORDS.contains(&part))
    }
}
