mod bug_report;

use backend::{Billing, Readiness};
use engine::doctor::{self, BackendState, Diagnosis, State, Trouble, Use};
use engine::{Options, Session};
use project::settings::Settings;
use record::words::list;
use report::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN};

use crate::exit::{Exit, ExitStatus};
use crate::output::{self, PlainSink};
use crate::runtime::interruptible;

/// Check which backends are ready, how each is billed, and how to fix the rest
#[derive(clap::Args)]
pub struct Args {
    /// Check only this backend
    name: Option<String>,
    /// Also make one small real call to each, which proves the login, a schema and a reading tool, and spends a little quota
    #[arg(long)]
    live: bool,
    /// Print what a bug report needs, with no secret
    #[arg(long, conflicts_with = "sink")]
    report: bool,
    /// The format
    #[arg(long, value_enum, default_value_t)]
    sink: PlainSink,
}

pub fn run(args: Args) -> Exit {
    let (session, diagnosis) = interruptible(async {
        let session = Session::open(Options::default()).await?;
        let diagnosis = doctor::run(&session, args.name.as_deref(), args.live).await?;
        Ok((session, diagnosis))
    })?;
    output::print(&match args.sink {
        _ if args.report => bug_report::write(&session, &diagnosis)?,
        PlainSink::Json => report::json::to_string(&diagnosis),
        PlainSink::Terminal => {
            let mut page = output::page();
            diagnosis.backends.iter().for_each(|backend| write_backend(backend, &mut page));
            if args.name.is_none() {
                write_conclusion(&diagnosis, args.live, &mut page);
            }
            let offer = args.name.is_none().then(|| offer(&session.settings, &diagnosis));
            page.finish() + &offer.unwrap_or_default()
        }
    })?;
    let any_ready = match args.name {
        Some(_) => diagnosis.backends.iter().any(BackendState::is_ready),
        None => !diagnosis.ready_families.is_empty(),
    };
    Ok(if any_ready { ExitStatus::Success } else { ExitStatus::Failed })
}

/// The commands that seat more families on a login that the user has, or nothing.
pub(super) fn offer(settings: &Settings, diagnosis: &Diagnosis) -> String {
    let offers = diagnosis.offers();
    // Someone who has chosen their families would have to choose again.
    if offers.is_empty() || !settings.families.is_empty() {
        return String::new();
    }
    let mut text = String::from("\nTo review with the login that you have:\n");
    for BackendState { name, kind, .. } in offers {
        text += &format!("  challenge-plans config set backends.{name}.kind {kind}\n");
    }
    text
}

/// Its state in a few words, and what follows them.
fn outcome(backend: &BackendState) -> (&str, String) {
    let state = match backend.state {
        State::Probed(Readiness::Ready) => "ready",
        State::Probed(Readiness::NotInstalled) => "not installed",
        State::Probed(Readiness::NotLoggedIn) => "not logged in",
        State::Probed(Readiness::WouldBillApi) => "would bill an API",
        State::Probed(Readiness::UnsupportedVersion) => "unsupported version",
        State::Probed(Readiness::NoNetwork) => "no network",
        State::Probed(Readiness::Broken) => "broken",
        State::Troubled(Trouble::UsageLimit) => "out of quota",
        State::Troubled(Trouble::LiveCallFailed) => "call failed",
    };
    let live = match (backend.answered_live && backend.is_ready(), backend.read_live) {
        (true, Some(true)) => ", and answered a live call with a schema and a reading tool",
        (true, _) => ", and answered a live call with a schema",
        (false, _) => "",
    };
    match !backend.is_ready() && backend.detail.contains(state) {
        true => (&backend.detail, String::new()),
        false => (state, format!(": {}{live}", backend.detail)),
    }
}

fn facts(backend: &BackendState) -> String {
    let billing = match backend.billing {
        Billing::Subscription => Some("billed to your subscription"),
        Billing::PerToken => Some("billed per token"),
        Billing::Local => Some("runs on this machine"),
        Billing::Unknown => backend.is_ready().then_some("billing unknown"),
    };
    let facts = [
        Some(format!(
            "family {}{}",
            backend.family,
            if backend.family_declared { " (as you declared)" } else { "" }
        )),
        backend.version.as_ref().map(|version| format!("version {version}")),
        backend.model.clone(),
        backend.effort.as_ref().map(|effort| format!("{effort} effort")),
        Some(format!("{}K context", backend.context_tokens / 1000)),
        backend.via.as_ref().map(|via| format!("through {via}")),
        billing.map(String::from),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn write_backend(backend: &BackendState, page: &mut Page) {
    let (style, used) = match backend.used {
        Use::Unused => (DIM, "  (not used unless you name it)"),
        Use::Fallback => (if backend.is_ready() { GOOD } else { WARN }, "  (fallback)"),
        Use::Seated => (if backend.is_ready() { GOOD } else { BAD }, ""),
    };
    let (state, detail) = outcome(backend);
    page.blank();
    page.hanging(
        &[(BOLD, &format!("{:8} ", backend.name))],
        &[(style, state), (PLAIN, &detail), (DIM, used)],
    );
    page.paragraph(9, &[(DIM, &facts(backend))]);
    if let Some(fix) = &backend.fix {
        let label = if backend.is_ready() { "   Note  " } else { "    Fix  " };
        page.hanging(&[(BOLD, label)], &[(PLAIN, fix)]);
    }
    for warning in &backend.warnings {
        page.hanging(&[(WARN, "Warning  ")], &[(PLAIN, warning)]);
    }
}

fn write_conclusion(diagnosis: &Diagnosis, live: bool, page: &mut Page) {
    let families = list(&diagnosis.ready_families);
    let (style, headline, rest) = match diagnosis.ready_families.len() {
        0 if !diagnosis.offers().is_empty() => {
            (WARN, "No ready backend is in use.", "`challenge-plans init` sets one up.".into())
        }
        0 => (
            BAD,
            "No backend is ready.",
            "`challenge-plans demo` shows a review with no login.".into(),
        ),
        1 if diagnosis.min_families == 1 => (
            WARN,
            "No cross-family verification:",
            format!("only {families} is ready, so it checks itself and no finding earns a tick."),
        ),
        1 => (
            WARN,
            "No cross-family verification:",
            format!(
                "only {families} is ready, so the best verdict is discuss. Add a family, or pass --min-families 1."
            ),
        ),
        _ => (
            GOOD,
            "Cross-family verification is possible:",
            format!("{families} check each other."),
        ),
    };
    page.blank();
    page.paragraph(0, &[(style, headline), (PLAIN, " "), (PLAIN, &rest)]);
    if !live && !diagnosis.ready_families.is_empty() {
        page.paragraph(
            0,
            &[(DIM, "No quota was spent. --live proves each backend with one small call.")],
        );
    }
}
