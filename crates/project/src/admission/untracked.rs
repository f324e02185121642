//! Untracked files that are more likely private than part of the work.

use verdict::{FileName, Source};

#[rustfmt::skip]
const DATA_ENDINGS: &[&str] = &[
    "csv", "dat", "db", "dump", "eml", "har", "ics", "jsonl", "ldif", "log", "mbox", "ndjson", "out",
    "psv", "tfvars", "tsv", "vcf",
];
/// Dot-folders that a project commits. Any other belongs to one person's tools.
#[rustfmt::skip]
const PROJECT_FOLDERS: &[&str] = &[
    ".azure-pipelines", ".buildkite", ".cargo", ".challenge-plans", ".changeset", ".ci", ".circleci",
    ".devcontainer", ".forgejo", ".gitea", ".githooks", ".github", ".gitlab", ".husky", ".mvn",
    ".storybook", ".vitepress", ".well-known",
];
/// What `pg_dump` and its like write in their first lines.
const DUMP_HEADERS: &[&str] =
    &["-- PostgreSQL database dump", "-- MySQL dump", "-- MariaDB dump", "-- phpMyAdmin SQL Dump"];
const HEADER_LINES: usize = 6;

/// Whether the path of an untracked file says that it is data, or in a tool's dot-folder.
pub fn is_private_path(path: &str) -> bool {
    let name = FileName::new(path);
    let stem = name.stem().trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    DATA_ENDINGS.contains(&name.ending())
        || name.ending() == "sql" && (matches!(stem, "backup" | "export") || stem.ends_with("dump"))
        || name.name().starts_with('.') && name.name().ends_with("history")
        || name
            .folders()
            .any(|folder| folder.starts_with('.') && !PROJECT_FOLDERS.contains(&folder))
}

/// As [`is_private_path`], also going by the first lines of the file.
pub fn is_private(file: &Source) -> bool {
    let mut start =
        file.lines().filter(|line| line.number > 0).take(HEADER_LINES).map(|line| line.text);
    let is_data = match FileName::new(&file.path).ending() {
        "sql" => start.any(|line| DUMP_HEADERS.iter().any(|header| line.starts_with(header))),
        // Settings are an object, and records a list.
        "json" => start.next().is_some_and(|line| line.starts_with('[')),
        _ => false,
    };
    is_data || is_private_path(&file.path)
}
