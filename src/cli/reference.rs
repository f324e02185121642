//! Every command and flag, in Markdown.

use std::fmt::Write;

use clap::{Arg, Command};

use super::{NAME, help};

const INTRODUCTION: &str = "# Reference

Every command and flag, as `challenge-plans man --markdown` prints them. Each command also takes \
`--help`. [Settings](settings.md) has the variables and files.
";

/// A command's flags under one heading.
struct Table {
    heading: String,
    rows: String,
    command: String,
}

pub fn markdown() -> String {
    let mut program = super::documented();
    program.build();
    let mut out = INTRODUCTION.to_owned();
    write_commands(&program, &mut Vec::new(), &mut out);
    out
}

fn write_commands(parent: &Command, known: &mut Vec<Table>, out: &mut String) {
    let mut commands: Vec<_> = parent.get_subcommands().collect();
    commands.retain(|command| !command.is_hide_set() && command.get_name() != "help");
    commands.sort_by_key(|command| command.get_display_order());
    for command in commands {
        let name = command.get_bin_name().unwrap_or_default().trim_start_matches(NAME).trim();
        let about = command.get_long_about().or(command.get_about()).cloned().unwrap_or_default();
        let about = about.to_string().replacen("\n\n", ".\n\n", 1);
        let usage = command.clone().render_usage().to_string().replace("\n       ", "\n");
        let _ = write!(
            out,
            "\n## {name}\n\n{}.\n\n```sh\n{}\n{}```\n",
            about.trim_end_matches('.'),
            usage.trim_start_matches("Usage: "),
            help::script(command)
        );
        for table in tables(name, command) {
            let Table { heading, rows, .. } = &table;
            let same = known.iter().find(|k| (&k.heading, &k.rows) == (heading, rows));
            let _ = match same.filter(|_| rows.lines().count() > 2) {
                Some(Table { command, .. }) => {
                    let anchor = command.replace(' ', "-");
                    writeln!(out, "\n{heading}: as for [{command}](#{anchor}).")
                }
                None => write!(out, "\n| {heading} | |\n|---|---|\n{rows}"),
            };
            known.push(table);
        }
        write_commands(command, known, out);
    }
}

fn tables(name: &str, command: &Command) -> Vec<Table> {
    let mut tables: Vec<Table> = Vec::new();
    for arg in command.get_arguments().filter(|arg| !arg.is_hide_set() && arg.get_id() != "help") {
        let heading = arg.get_help_heading().unwrap_or("Arguments");
        match tables.iter_mut().find(|table| table.heading == heading) {
            Some(table) => table.rows += &row(arg),
            None => {
                tables.push(Table { heading: heading.into(), rows: row(arg), command: name.into() })
            }
        }
    }
    tables
}

fn row(arg: &Arg) -> String {
    let short = arg.get_short().map(|short| format!("-{short}"));
    let aliases = arg.get_visible_aliases().into_iter().flatten().map(|alias| format!("--{alias}"));
    let names = short.into_iter().chain([arg.to_string()]).chain(aliases);
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    let help = arg.get_long_help().or(arg.get_help()).cloned().unwrap_or_default();
    let mut help = help.to_string().trim_end_matches('.').replace("\n\n", ". ").replace('\n', " ");
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values().into_iter().filter(|value| !value.is_hide_set());
        let values: Vec<_> = values.map(|value| format!("`{}`", value.get_name())).collect();
        if let [default] = arg.get_default_values() {
            let _ = write!(help, " [default: {}]", default.to_string_lossy());
        }
        if !values.is_empty() {
            let _ = write!(help, ". Values: {}", values.join(", "));
        }
    }
    format!("| {} | {} |\n", names.join(", ").replace('|', "\\|"), help.replace('|', "\\|"))
}
