//! Runs the user's checks, and has one model explain a failure. The result follows the checks.

use panel::Roster;
use record::validate::Validation;
use record::{Check, Outcome, Record};
use verdict::{Document, Role};

use crate::{Error, Session, Started};

/// One after another, since two commands may well share a build folder.
pub(crate) async fn run_checks(
    session: &Session,
    commands: &[String],
    started: Started,
) -> Vec<Check> {
    let admission = session.masking();
    let mut checks = Vec::new();
    for command in commands {
        let timeout = session.settings.verify_timeout;
        let timeout = session.time_left(started).map_or(timeout, |left| left.min(timeout));
        let project::checks::Outcome { status, exit_code, output_tail } =
            project::checks::run(command, &session.cwd, timeout, &admission).await;
        checks.push(Check { command: admission.mask("", command), status, exit_code, output_tail });
    }
    checks
}

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Without it, the `checks` of the settings.
    pub command: Option<String>,
    /// What the work was meant to do, to explain a failure beside.
    pub against: Option<Document>,
    /// Ask no model, whatever fails.
    pub unexplained: bool,
}

pub async fn run(session: &Session, request: &Request) -> Result<Record, Error> {
    let started = Started::now();
    let commands = request
        .command
        .clone()
        .map_or_else(|| session.settings.checks.clone(), |command| vec![command]);
    if commands.is_empty() {
        let file = project::settings::PROJECT_FILE;
        return Err(Error::input(format!(
            "there is nothing to run. Name a command, as in `validate \"cargo test\"`, or list `checks` in {file}"
        )));
    }
    let mut validation =
        Validation { checks: run_checks(session, &commands, started).await, explanation: None };
    let mut roster = Roster::default();
    if validation.failed().next().is_some() && !request.unexplained {
        match session.ready(false).await {
            Ok(ready) => roster = ready,
            Err(_) => session.notice(
                "No backend is ready to explain this; see `challenge-plans doctor`.".into(),
            ),
        }
    }
    let panel = session.panel(roster, started);
    let against =
        session.admit(request.against.clone()).map(|document| document.source(Role::Against));
    match panel::explain::run(&panel, &validation, against, session.language().as_deref()).await {
        Ok(explanation) => validation.explanation = Some(explanation),
        Err(failures) => failures
            .iter()
            .for_each(|failure| session.notice(format!("No explanation from {failure}."))),
    }
    let mut record = started.record(Outcome::Validate(Box::new(validation)), panel.take_log());
    session.keep(&mut record);
    Ok(record)
}
