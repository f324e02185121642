//! Lets codex's shell read one folder and nothing else of the user's.
//!
//! Its read-only sandbox would read the whole disk, so this defines a permission profile.
//! It still runs in an empty folder, where it finds none of the repository's settings or skills.

use std::path::{Path, PathBuf};

use super::{quoted, quoted_path, set};
use crate::cli::{Cli, Ending, Flag, Folder};
use crate::{Failure, FailureKind};

/// Parts of the system that `:minimal` opens on Linux, but where secrets and projects are kept.
const CLOSED: [&str; 4] = ["/etc", "/usr/src", "/usr/local/etc", "/usr/local/src"];

/// The shell gets none of our variables, some of which hold tokens.
const SHELL_VARIABLES: &str =
    r#"{inherit="none",set={PATH="/usr/bin:/bin:/run/current-system/sw/bin"}}"#;

const PROFILE: &str = "permissions.review.filesystem";

/// Fails unless a trial shows that the profile works here. Otherwise a model whose every command
/// failed, as in a container without namespaces, would still answer as if it had read.
pub async fn flags(cli: &Cli, folder: &Folder, repository: &Path) -> Result<Vec<Flag>, Failure> {
    let mut readable = vec![repository.to_owned(), folder.empty()];
    let mut trial = try_out(cli, folder, repository, &profile(&readable)).await?;
    // On Linux the sandbox starts codex itself again. Behind launchers and shims, this
    // complaint is the one way to learn where that is.
    if let Some(program) = missing_program(&trial.stderr) {
        let tools = program.ancestors().nth(2).map(|package| package.join("codex-path"));
        readable.extend(tools.filter(|tools| tools.is_dir()).into_iter().chain([program]));
        trial = try_out(cli, folder, repository, &profile(&readable)).await?;
    }
    if trial.code != Some(0) {
        let cause = trial.cause();
        let message = format!(
            "its sandbox cannot confine it to the repository here ({cause}); leave out --repo"
        );
        return Err(Failure::new(FailureKind::Unusable, message));
    }
    Ok(vec![
        set("default_permissions", &quoted("review")),
        set(PROFILE, &profile(&readable)),
        set("shell_environment_policy", SHELL_VARIABLES),
        set("allow_login_shell", "false"),
    ])
}

fn profile(readable: &[PathBuf]) -> String {
    let closed =
        CLOSED.iter().map(Path::new).filter(|path| cfg!(target_os = "linux") && path.exists());
    let rules = readable
        .iter()
        .map(|path| (path.as_path(), "read"))
        .chain(closed.map(|path| (path, "deny")));
    let rules: String =
        rules.map(|(path, access)| format!(r#",{}="{access}""#, quoted_path(path))).collect();
    format!(r#"{{":minimal"="read"{rules}}}"#)
}

/// Succeeds if the repository can be read but not written, and a file outside it cannot be read.
async fn try_out(
    cli: &Cli,
    folder: &Folder,
    repository: &Path,
    profile: &str,
) -> Result<Ending, Failure> {
    let outside = folder.write("home/config.toml", "")?;
    let mut command = cli.command(folder)?;
    command
        .args([
            "sandbox",
            "--permission-profile=review",
            "-c",
            &format!("{PROFILE}={profile}"),
            "--",
        ])
        .args(["/bin/sh", "-c", r#"test -r "$0" && ! test -w "$0" && ! test -r "$1""#])
        .args([repository, &outside])
        // This command has no flag for ignoring the user's config.
        .envs(outside.parent().map(|home| (super::home::VARIABLE, home)));
    Ok(cli.run_briefly(command).await?.1)
}

fn missing_program(stderr: &str) -> Option<PathBuf> {
    let (path, _) = stderr.split_once("bwrap: execvp ")?.1.split_once(": No such file")?;
    Some(PathBuf::from(path)).filter(|path| path.is_file())
}
