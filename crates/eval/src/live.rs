//! Runs the user's own panel, once they know what it costs.

use std::io::IsTerminal;

use anyhow::{bail, ensure};
use engine::{Options, Session, Started};
use eval::case::Case;
use eval::trial::Trial;
use panel::{Panel, review};
use project::settings::{Layer, PanelLayer};
use record::words::{count, list};
use verdict::Profile;

use crate::runtime::interruptible;
use crate::{Flags, Run, eprint_line, print, trials};

async fn open(flags: &Flags) -> anyhow::Result<(Session, Panel)> {
    let panel = PanelLayer { families: flags.families.clone(), min_families: flags.min_families };
    let layer = Layer { panel, profile: flags.profile, ..Layer::default() };
    let options = Options { flags: layer, fresh: flags.fresh, ..Options::default() };
    let session = Session::open(options).await?;
    // As under a gate: figures for half a panel must not pass for those of the whole.
    let roster = match session.ready(true).await {
        Err(why) if why.kind().is_unavailable() && flags.dry_run => {
            session.notice(format!("A real run would stop: {why}"));
            session.chosen()?
        }
        ready => ready?,
    };
    let panel = session.panel(roster, Started::now());
    Ok((session, panel))
}

fn cost(session: &Session, panel: &Panel, trials: &[Trial]) -> String {
    let planned: Vec<_> = trials.iter().flat_map(|trial| review::plan(panel, &trial.job)).collect();
    let sizes = planned.iter().map(|c| c.system.len() + c.prompt.size() + c.schema.len());
    let leads = panel.roster.first_of_each_family();
    let profile = session.settings.profile;
    let (batches, more) = match profile {
        Profile::Fast if session.settings.min_families == 1 => (1, ""),
        Profile::Fast => (1, " A review that is not blocked then gets a second reader."),
        Profile::Standard => (leads.len(), ""),
        Profile::Deep => (leads.len(), " Each review may add two rounds of four calls."),
    };
    let names: Vec<_> = leads.iter().map(|lead| &lead.name).collect();
    let mut lines = vec![format!(
        "{} ({profile}) on {}: {} by reviewers, sending {} KB, then up to {} by verifiers, each \
         of about a reviewer's size.{more} An unusable reply is asked for once more.",
        count(trials.len(), "review"),
        list(&names),
        count(planned.len(), "call"),
        sizes.sum::<usize>().div_ceil(1000),
        batches * trials.len(),
    )];
    let billed = panel.roster.0.iter().filter(|member| member.per_token);
    lines.extend(billed.map(|member| format!("{} is billed by the token.", member.name)));
    lines.push(match session.store() {
        None => "History is off, so a run that stops cannot resume.".into(),
        Some(_) if session.is_fresh() => "With --fresh, every call is paid for again.".into(),
        Some(_) => "Replies that are in the cache cost nothing.".into(),
    });
    lines.extend(session.notices());
    report::text::plain_lines(&lines.join("\n"))
}

fn confirm() -> anyhow::Result<()> {
    ensure!(std::io::stdin().is_terminal(), "this spends your quota; pass --yes to agree");
    eprint_line("Spend that? [y/N]");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => bail!("stopped before any call"),
    }
}

/// None after a dry run.
pub fn run<'a>(flags: &Flags, cases: &'a [Case]) -> anyhow::Result<Option<Run<'a>>> {
    interruptible(async {
        let (session, mut panel) = open(flags).await?;
        let mut trials = trials(cases, session.settings.profile, session.settings.min_families)?;
        let cost = cost(&session, &panel, &trials);
        if flags.dry_run {
            print(&format!("{cost}\n"))?;
            return Ok(None);
        }
        eprint_line(&cost);
        if !flags.yes {
            // On another thread, so that Ctrl-C still ends the question.
            tokio::task::spawn_blocking(confirm).await??;
        }
        let total = trials.len();
        for (number, trial) in (1..).zip(&mut trials) {
            eprint_line(&format!("{number}/{total} {}", report::text::plain(&trial.name())));
            // Each from the last, so that a backend out of quota is not asked again.
            panel = panel.sibling();
            trial.run(&mut panel).await;
        }
        Ok(Some(Run { trials, notes: session.notices() }))
    })
}
