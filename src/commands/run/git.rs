//! Flags that take the artifact, or its judges, from git.

use engine::Options;
use engine::target::GitRevision;

#[derive(clap::Args)]
#[command(next_help_heading = "From git")]
pub struct GitFlags {
    /// Review all since the merge base with REF, uncommitted and untracked work included
    #[arg(long, value_name = "REF", group = "revision")]
    base: Option<String>,
    /// Review what is staged
    #[arg(long, group = "revision")]
    staged: bool,
    /// Review one commit, or a range A..B as one change
    #[arg(long, value_name = "SHA", group = "revision")]
    pub commit: Option<String>,
    /// Read the project's settings, reviewers, rules and dismissals from REF [default: the change's base]
    #[arg(long, value_name = "REF")]
    settings_from: Option<String>,
    /// Under a gate, count the dismissals that the change itself adds
    #[arg(long)]
    pub accept_dismissals: bool,
}

impl GitFlags {
    pub fn revision(&self) -> Option<GitRevision> {
        let staged = self.staged.then_some(GitRevision::Staged);
        staged
            .or(self.base.clone().map(GitRevision::Base))
            .or(self.commit.clone().map(GitRevision::Commit))
    }

    pub fn apply(&self, options: &mut Options) {
        options.settings_from = self.settings_from.clone();
    }
}
