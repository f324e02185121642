//! Reads a code block: its commands, its diagram of folders, and what it may show to be new.

use super::mention::{self, Intent, Kind, Mention, Setting};
use super::sentence;

const SHELLS: &[&str] = &["", "bash", "console", "sh", "shell", "zsh"];
/// Programs that need every file that they are given.
const READERS: &[&str] = &[
    "bash", "cat", "grep", "head", "node", "python", "python3", "rg", "sh", "source", "tail", "wc",
];
const BRANCHES: &[&str] = &["├", "└", "|--", "`--", "+--"];
/// Those that may make the files that they are given.
const WRITERS: &[&str] =
    &["cp", "ln", "mkdir", "mv", "rsync", "tee", "touch", "-o", "--out", "--output"];

/// `at` is the byte at which `text` starts.
pub fn read(language: &str, text: &str, mut at: usize, found: &mut Vec<Mention>) {
    let is_diagram = is_diagram(language, text);
    let mut folders = Vec::new();
    // What follows `<<` is a file's text, and what follows `cd $DIR` may be in another project.
    let mut is_ours = SHELLS.contains(&language);
    for line in text.split_inclusive('\n') {
        if is_diagram {
            found.extend(entry(line, at, &mut folders));
        } else {
            is_ours &= !["cd /", "cd $", "cd \"$", "cd ~"].iter().any(|cd| line.contains(cd));
            code_line(line.trim(), is_ours, at, found);
            is_ours &= !line.contains("<<");
        }
        at += line.len();
    }
}

/// It draws branches, or most of its lines are a path and perhaps a remark.
fn is_diagram(language: &str, text: &str) -> bool {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let is_listed = |line: &&str| {
        let word = line.split_whitespace().next().unwrap_or_default().trim_end_matches(',');
        !word.starts_with("./") && Mention::of_path(word, Intent::Unstated, 0).is_some()
    };
    BRANCHES.iter().any(|branch| text.contains(branch))
        || ["", "text", "txt"].contains(&language)
            && lines.clone().filter(is_listed).count() * 2 > lines.count()
}

/// A folder of a diagram.
struct Folder {
    column: usize,
    path: String,
    is_new: bool,
}

/// One line of a diagram. `folders` are those above it.
fn entry(line: &str, at: usize, folders: &mut Vec<Folder>) -> Option<Mention> {
    let text = line.trim_start_matches(|c: char| c.is_whitespace() || "│├└─|`+-".contains(c));
    let column = line[..line.len() - text.len()].chars().count();
    let word = text
        .split([' ', '\t', '\r', '\n', ','])
        .next()
        .filter(|word| !word.is_empty() && !word.starts_with('#'))?;
    folders.retain(|folder| folder.column < column);
    let path = folders.last().map_or("", |folder| &folder.path).to_owned() + word;
    let intent = match sentence::remark(&text[word.len()..]) {
        _ if folders.last().is_some_and(|folder| folder.is_new) => Intent::MayCreate,
        // Authors seldom mark the documents and tests that they are about to write.
        Intent::Unstated if !mention::is_source(word) || mention::is_test(word) => Intent::Doubted,
        intent => intent,
    };
    let mention = Mention::of_path(&path, intent, at);
    if word.ends_with('/') || !word.trim_start_matches('.').contains('.') && mention.is_none() {
        let path = format!("{}/", path.trim_end_matches('/'));
        folders.push(Folder { column, path, is_new: intent.creates() });
    }
    Some(Mention { setting: Setting::Diagram, is_direct: true, ..mention? })
}

/// The paths that a line of shell needs or may make.
fn shell_paths(line: &str, is_ours: bool, at: usize, found: &mut Vec<Mention>) {
    for command in line.split(['&', ';', '|']).map(str::trim) {
        let words = || command.split([' ', '\t', '"', '\'', '`', '>', '=', '(', ')']);
        let program = words().next().unwrap_or_default();
        let writes =
            command.replace("2>", "").contains('>') || words().any(|word| WRITERS.contains(&word));
        let reads =
            READERS.contains(&program) || program.contains('/') || command.starts_with("git add ");
        // What stands in quotes is mostly a pattern.
        let is_argument =
            |word: &&str| word.contains('/') && command.split(' ').any(|own| own == *word);
        match (writes, is_ours && reads) {
            (true, _) => {
                found.extend(words().filter_map(|w| Mention::of_path(w, Intent::MayCreate, at)))
            }
            (false, true) => {
                let arguments = words().filter(is_argument);
                found.extend(arguments.filter_map(|w| Mention::of_path(w, Intent::Unstated, at)));
            }
            (false, false) => {}
        }
    }
}

/// The paths of a command in a sentence, such as `bash scripts/check.sh`.
pub fn read_span(span: &str, at: usize, found: &mut Vec<Mention>) {
    if span.contains(' ') {
        shell_paths(span, true, at, found);
    }
}

fn code_line(line: &str, is_shell: bool, at: usize, found: &mut Vec<Mention>) {
    let in_code = |mention| Mention { setting: Setting::Code, ..mention };
    let command = line.trim_start_matches("$ ");
    let program = command.split(' ').next().unwrap_or_default();
    let mut paths = Vec::new();
    shell_paths(command, is_shell, at, &mut paths);
    // A comment that holds only a path names the file that its block shows.
    let comment = ["//", "#", "--"].iter().find_map(|mark| line.strip_prefix(mark));
    paths.extend(comment.and_then(|path| Mention::of_path(path.trim(), Intent::MayCreate, at)));
    found.extend(paths.into_iter().map(in_code));

    let added = line.trim_start_matches(['+', ' ']);
    let may_create = |kind, name| in_code(Mention::new(kind, name, Intent::MayCreate, at));
    if let Some((key, _)) = added.strip_prefix('"').and_then(|rest| rest.split_once("\":")) {
        found.push(may_create(Kind::Script, if key == "scripts" { "" } else { key }));
    } else if mention::runs_generator(command) {
        found.push(may_create(Kind::Path, ""));
    } else if is_shell && ["npm", "pnpm", "yarn", "bun", "make", "cd"].contains(&program) {
        let commands = mention::commands(command);
        found.extend(
            commands.map(|(kind, name)| in_code(Mention::new(kind, name, Intent::Run, at))),
        );
    }
    found.extend(mention::make_targets(added).map(|name| may_create(Kind::MakeTarget, name)));
    found.extend(mention::definitions(added).map(|name| may_create(Kind::Symbol, name)));
}
