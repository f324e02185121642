use backend::{Billing, Readiness};
use engine::doctor::{self, BackendState, Diagnosis, State, Trouble, Use};
use engine::{Options, Session};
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
    /// Also make one small real call to each, which proves the login and spends a little quota
    #[arg(long)]
    live: bool,
    /// The format
    #[arg(long, value_enum, default_value_t)]
    sink: PlainSink,
}

pub fn run(args: Args) -> Exit {
    let diagnosis = interruptible(async {
        let session = Session::open(Options::default()).await?;
        Ok(doctor::run(&session, args.name.as_deref(), args.live).await?)
    })?;
    output::print(&match args.sink {
        PlainSink::Json => report::json::to_string(&diagnosis),
        PlainSink::Terminal => {
            let mut page = output::page();
            diagnosis.backends.iter().for_each(|backend| write_backend(backend, &mut page));
            if args.name.is_none() {
                write_conclusion(&diagnosis, args.live, &mut page);
            }
            page.finish()
        }
    })?;
    let any_ready = match args.name {
        Some(_) => diagnosis.backends.iter().any(BackendState::is_ready),
        None => !diagnosis.ready_families.is_empty(),
    };
    Ok(if any_ready { ExitStatus::Success } else { ExitStatus::Failed })
}

fn write_backend(backend: &BackendState, page: &mut Page) {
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
    let (style, used) = match backend.used {
        Use::Unused => (DIM, "  (not used unless you name it)"),
        Use::Fallback => (if backend.is_ready() { GOOD } else { WARN }, "  (fallback)"),
        Use::Seated => (if backend.is_ready() { GOOD } else { BAD }, ""),
    };
    let (state, detail) = match !backend.is_ready() && backend.detail.contains(state) {
        true => (&*backend.detail, String::new()),
        false => (state, format!(": {}", backend.detail)),
    };
    let live = if backend.answered_live { ", and answered a live call" } else { "" };
    page.blank();
    page.hanging(
        &[(BOLD, &format!("{:8} ", backend.name))],
        &[(style, state), (PLAIN, &detail), (PLAIN, live), (DIM, used)],
    );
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
        Some(format!("{}K context", backend.context_tokens / 1000)),
        billing.map(String::from),
    ];
    page.paragraph(9, &[(DIM, &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))]);
    if let Some(fix) = &backend.fix {
        page.hanging(
            &[(BOLD, if backend.is_ready() { "   Note  " } else { "    Fix  " })],
            &[(PLAIN, fix)],
        );
    }
}

fn write_conclusion(diagnosis: &Diagnosis, live: bool, page: &mut Page) {
    let families = list(&diagnosis.ready_families);
    let (style, headline, rest) = match diagnosis.ready_families.len() {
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
            &[(DIM, "No quota was spent. --live proves each login with one small call.")],
        );
    }
}
