//! Gets a review ready to reproduce its findings, or refuses before any call.

#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod runner;

use panel::review::{Job, TestRunner};
use verdict::proof::is_runnable_test;

use crate::target::Target;
use crate::{Error, Hint, Session, Started};

/// The user's command that runs one test file.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
struct TestCommand(String);

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
impl TestCommand {
    fn of(session: &Session) -> Result<Self, Error> {
        let example = Hint::flag("For example: --prove \"pytest {file}\".");
        let problem = match &session.settings.prove.command {
            Some(command)
                if ["{file}", "{name}", "{dir}"].iter().any(|slot| command.contains(slot)) =>
            {
                return Ok(Self(command.clone()));
            }
            Some(_) => "the command that runs a test needs {file}, {name} or {dir}",
            None => "there is no command that runs a test; give one, or set `prove.command`",
        };
        Err(Error::input(problem).with_hint(example))
    }

    /// None unless the test is under `folder`, where the command runs, and needs no quoting.
    fn for_test(&self, folder: &str, path: &str) -> Option<String> {
        let file = path.strip_prefix(folder).filter(|_| is_runnable_test(path))?;
        let (dir, name) = file.rsplit_once('/').unwrap_or((".", file));
        let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        Some(self.0.replace("{file}", file).replace("{name}", name).replace("{dir}", dir))
    }
}

/// What can be refused without running anything.
fn command(session: &Session, target: &Target, job: &Job) -> Result<TestCommand, Error> {
    let command = TestCommand::of(session)?;
    if !target.is_change() {
        return Err(Error::input("only a change from git can be tested")
            .with_hint(Hint::flag("Use --prove with --base, --staged or --commit.")));
    }
    if job.needs_models() && job.repository.is_none() {
        return Err(Error::input(
            "a test can show a model any file, and models may not read this repository",
        )
        .with_hint(Hint::flag("Pass --repo, or leave out --prove.")));
    }
    Ok(command)
}

/// Says what a real run would add to a dry run's calls.
pub(super) fn preview(session: &Session, target: &Target, job: &Job) -> Result<(), Error> {
    command(session, target, job)?;
    session.notice(
        "Reproducing a serious finding takes up to three more calls. No test was run.".into(),
    );
    Ok(())
}

/// None if no model is asked, so that there can be no finding.
pub(super) async fn open<'a>(
    session: &'a Session,
    target: &Target,
    job: &Job,
    started: Started,
) -> Result<Option<Box<dyn TestRunner + 'a>>, Error> {
    let command = command(session, target, job)?;
    if !job.needs_models() {
        return Ok(None);
    }
    #[cfg(target_os = "linux")]
    return Ok(Some(Box::new(runner::Runner::open(session, command, target, job, started).await?)));
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (command, started);
        Err(Error::input(
            "tests run only in bubblewrap, which needs Linux; use a Linux machine, or WSL 2",
        ))
    }
}
