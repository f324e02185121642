//! The flags that set up coding agents.

use std::path::Path;

use crate::agents::{self, Action, Change, Outcome, Part, Site};
use project::dirs::slashed;
use report::page::{DIM, GOOD, PLAIN, WARN};
use report::text::plain;

use super::{agrees, is_on_terminal, say};
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Agents")]
#[group(id = "for_agents")]
pub struct AgentFlags {
    /// Install the skill for Claude Code, Codex and Gemini, and offer --mcp and --handoffs
    #[arg(long)]
    agents: bool,
    /// Register the MCP server with each of them that is installed
    #[arg(long)]
    mcp: bool,
    /// Add the plan, review, implement and check hand-offs to AGENTS.md
    #[arg(long)]
    handoffs: bool,
    /// Have plans reviewed as Claude Code leaves plan mode
    #[arg(long)]
    hook: bool,
    /// In your own files, for every project [default, unless a terminal can ask]
    #[arg(long, conflicts_with = "project")]
    user: bool,
    /// In this project's files, which you can commit
    #[arg(long)]
    project: bool,
    /// Take out what those flags added; alone, all of it
    #[arg(long)]
    undo: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl AgentFlags {
    fn names_a_part(&self) -> bool {
        self.agents || self.mcp || self.handoffs || self.hook
    }

    pub fn is_given(&self) -> bool {
        self.names_a_part() || self.undo || self.user || self.project || self.dry_run
    }

    async fn parts(&self) -> anyhow::Result<Vec<Part>> {
        let undoes_all = self.undo && !self.names_a_part();
        let undoes_agents = undoes_all || self.undo && self.agents;
        let offers = self.agents && is_on_terminal();
        let mcp = self.mcp
            || undoes_agents
            || offers && agrees("Register the MCP server too? It works from a sandbox.").await?;
        let handoffs = self.handoffs
            || undoes_agents
            || offers
                && agrees("Have AGENTS.md ask for a review before and after big changes?").await?;
        let wanted = [
            (Part::Skill, self.agents || undoes_all),
            (Part::Mcp, mcp),
            (Part::Handoffs, handoffs),
            (Part::Hook, self.hook || undoes_all),
        ];
        Ok(wanted.into_iter().filter_map(|(part, wanted)| wanted.then_some(part)).collect())
    }

    pub async fn run(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.names_a_part() || self.undo,
            "say what to set up: --agents, --hook, --mcp or --handoffs"
        );
        let is_project = self.project
            || !self.user
                && is_on_terminal()
                && agrees("In this project's files, rather than your own?").await?;
        let site =
            if is_project { Site::project(&std::env::current_dir()?) } else { Site::user()? };
        let parts = self.parts().await?;
        let action = if self.undo { Action::Remove } else { Action::Add };
        let changes = match self.dry_run {
            true => site.preview(&parts, action)?,
            false => site.apply(&parts, action)?,
        };
        let name = |path: &Path| match path.strip_prefix(site.base()) {
            Ok(inside) if is_project => slashed(inside),
            Ok(inside) => format!("~/{}", slashed(inside)),
            Err(_) => slashed(path),
        };
        for change in &changes {
            output::print(&describe(change, &name(&change.path), self.dry_run))?;
        }
        self.conclude(&changes, &parts, is_project)
    }

    fn conclude(&self, changes: &[Change], parts: &[Part], is_project: bool) -> anyhow::Result<()> {
        let (scope, other) = if is_project { ("project", "user") } else { ("user", "project") };
        if self.undo {
            return match changes.iter().all(|change| change.outcome == Outcome::Absent) {
                true => output::print(&format!("Nothing to remove. Did you mean --{other}?\n")),
                false => Ok(()),
            };
        }
        let has = |part| changes.iter().any(|change| change.part == part);
        if parts.contains(&Part::Mcp) && !has(Part::Mcp) {
            say(&[(WARN, "No MCP server was registered: "), (PLAIN, "no agent is installed.")])?;
        }
        if !agents::is_on_path() {
            let advice =
                "Agents run `challenge-plans` by name, so add this program's folder to it.";
            say(&[(WARN, "Not on your PATH. "), (PLAIN, advice)])?;
        }
        if has(Part::Hook) {
            let cost = "Each plan will cost about five model calls. With only one CLI you see the \
                findings, but a plan goes back to Claude only if panel.min_families is 1.";
            say(&[(PLAIN, cost)])?;
        }
        if self.dry_run {
            return Ok(());
        }
        let mut next = String::from("\nRestart your agent to load this.\n");
        let offers = [
            (Part::Mcp, "Add the MCP server:", "mcp"),
            (Part::Handoffs, "Add the hand-offs:", "handoffs"),
            (Part::Hook, "Review plan mode:", "hook"),
        ];
        for (_, what, flag) in offers.iter().filter(|o| self.agents && !parts.contains(&o.0)) {
            next += &format!("{what:20}challenge-plans init --{flag} --{scope}\n");
        }
        output::print(&format!(
            "{next}{:20}challenge-plans init --undo --{scope}\n",
            "Remove it all:"
        ))
    }
}

fn describe(Change { part, outcome, .. }: &Change, file: &str, dry_run: bool) -> String {
    let what = match part {
        Part::Skill => "the skill",
        Part::Mcp => "the MCP server",
        Part::Handoffs => "the hand-offs",
        Part::Hook => "the hook",
    };
    let verb = |did, would| if dry_run { would } else { did };
    let (style, verb, rest) = match outcome {
        Outcome::Added(_) => (GOOD, verb("Added", "Would add"), "to"),
        Outcome::Updated => (GOOD, verb("Updated", "Would update"), "in"),
        Outcome::Removed => (GOOD, verb("Removed", "Would remove"), "from"),
        Outcome::Present => (DIM, "Already there:", "in"),
        Outcome::Foreign => (WARN, "Left alone, since init did not write it like this:", "in"),
        Outcome::Absent => return String::new(),
    };
    let mut text = format!("{style}{verb}{style:#} {what} {rest} {}\n", plain(file));
    if let Outcome::Added(Some(added)) = outcome {
        let lines = added.lines().filter(|line| !line.is_empty());
        text.extend(lines.map(|line| format!("  {DIM}+ {}{DIM:#}\n", plain(line))));
    }
    text
}
