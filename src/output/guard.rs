//! Refuses a `--output` that cannot be written or would replace an input, before any command starts.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::ArgMatches;
use engine::{dismiss, solve};
use project::dirs::{UserDirs, project_root};
use project::reviewers::{RULES_FILE, Reviewers};
use project::settings::{PROJECT_FILE, Variables, user_file};
use project::{ProjectFiles, documents};
use same_file::Handle;

use super::ReportFile;

/// The id of `--output`.
const REPORTS: &str = "reports";
/// The ids of the flags that name a folder to write into.
const DESTINATIONS: [&str; 2] = ["prompts", "save"];

/// A report's file, open so that any other name for it can be recognised.
struct Claim<'a> {
    path: &'a Path,
    handle: Handle,
    /// Where it was created for this check.
    created: Option<PathBuf>,
}

impl<'a> Claim<'a> {
    /// None for a pipe or a device, since opening one can block or end it.
    fn new(path: &'a Path) -> anyhow::Result<Option<Self>> {
        let name = path.display();
        ensure!(!path.is_dir(), "--output: {name} is a folder; name a file in it");
        let existed = path.exists();
        if existed && !path.is_file() {
            return Ok(None);
        }
        let handle =
            File::options().append(true).create(true).open(path).and_then(Handle::from_file);
        let handle =
            handle.with_context(|| format!("{name} cannot be written; check its folder"))?;
        Ok(Some(Self { path, handle, created: path.canonicalize().ok().filter(|_| !existed) }))
    }
}

impl Drop for Claim<'_> {
    /// An empty file could pass for a report.
    fn drop(&mut self) {
        if let Some(created) = &self.created {
            let _ = fs::remove_file(created);
        }
    }
}

fn claim_all<'a>(
    reports: impl IntoIterator<Item = &'a ReportFile>,
) -> anyhow::Result<Vec<Claim<'a>>> {
    let mut claims: Vec<Claim> = Vec::new();
    for report in reports {
        let Some(claim) = Claim::new(&report.path)? else { continue };
        ensure!(
            claims.iter().all(|other| other.handle != claim.handle),
            "{} is named for two reports; give each its own file",
            claim.path.display()
        );
        claims.push(claim);
    }
    Ok(claims)
}

fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn refuse(
    claims: &[Claim],
    inputs: impl IntoIterator<Item = Handle>,
    advice: &str,
) -> anyhow::Result<()> {
    for input in inputs {
        if let Some(claim) = claims.iter().find(|claim| claim.handle == input) {
            anyhow::bail!("{} is an input too{advice}", claim.path.display());
        }
    }
    Ok(())
}

/// Fails if a report would replace one of these files.
pub(super) fn refuse_overwrite(
    reports: &[ReportFile],
    inputs: impl IntoIterator<Item = PathBuf>,
) -> anyhow::Result<()> {
    let claims = claim_all(reports.iter().filter(|report| report.path.is_file()))?;
    if claims.is_empty() {
        return Ok(());
    }
    let inputs = inputs.into_iter().filter_map(|path| identity(&path));
    let advice = ", and the report would overwrite it. Choose another file";
    refuse(&claims, inputs.chain(Handle::stdin()), advice)
}

/// Checks the reports of any command against all that it may read: each file and folder among its
/// arguments, stdin, and the settings.
pub fn check(mut arguments: &ArgMatches) -> anyhow::Result<()> {
    while let Some((_, inner)) = arguments.subcommand() {
        arguments = inner;
    }
    let Ok(Some(reports)) = arguments.try_get_many::<ReportFile>(REPORTS) else { return Ok(()) };
    let reports: Vec<_> = reports.cloned().collect();
    let cwd = std::env::current_dir()?;
    refuse_overwrite(&reports, named_files(arguments, &cwd))?;
    // New files exist during this check, so that a report cannot become a rule or a reviewer.
    let claims = claim_all(&reports)?;
    let settings = settings_files(&cwd).into_iter().filter_map(|path| identity(&path));
    refuse(&claims, settings, ": runs read it unasked. Choose another file")
}

/// What each argument stands for, if it names a file or a folder.
fn named_files(arguments: &ArgMatches, cwd: &Path) -> impl Iterator<Item = PathBuf> {
    let ids = arguments.ids().map(|id| id.as_str()).filter(|id| !DESTINATIONS.contains(id));
    ids.flat_map(move |id| {
        let is_path = matches!(arguments.try_get_many::<PathBuf>(id), Ok(Some(_)));
        let values = arguments.try_get_raw(id).ok().flatten().into_iter().flatten().map(Path::new);
        values.flat_map(move |path| {
            if !(is_path && path.is_dir()) {
                return vec![path.into()];
            }
            let documents = documents::list(path, cwd).map(|listed| listed.markdown);
            [documents.unwrap_or_default(), solve::Config::paths(Some(path), cwd)].concat()
        })
    })
}

/// The project's and the user's files that runs read unasked. They need not exist.
fn settings_files(cwd: &Path) -> Vec<PathBuf> {
    let root = project_root(cwd);
    let mut files = solve::Config::paths(None, cwd);
    files.extend([PROJECT_FILE, RULES_FILE, dismiss::FILE].map(|path| root.join(path)));
    files.extend([cwd, &root].map(|folder| folder.join(".env")));
    if let Ok(dirs) = UserDirs::find() {
        files.push(user_file(&dirs, &Variables::current()));
        for folder in Reviewers::folders(&dirs.config, &root) {
            let names = ProjectFiles::working(&folder).list("");
            files.extend(names.iter().map(|name| folder.join(name)));
        }
    }
    files
}
