//! The flags of `ask` and `chat`.

use std::path::PathBuf;

use engine::{Options, Session};
use project::settings::{AskLayer, Threshold};
use record::ask::{Intensity, Layout};

use super::turn_display::TurnDisplay;
use crate::flags::{PanelFlags, RepoFlags, word};
use crate::output::OutputFlags;

#[derive(clap::Args)]
pub struct AskFlags {
    /// A file, or a folder of Markdown files, to give as context; it may be repeated
    #[arg(long = "file", short, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub challenge: ChallengeFlags,
    #[command(flatten)]
    roles: RoleFlags,
    #[command(flatten)]
    repo: RepoFlags,
    #[command(flatten)]
    panel: PanelFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    /// Where two answers stand [default: auto, which is side by side from 80 columns]
    #[arg(long, help_heading = "Output", ignore_case = true, value_parser = word::<Layout>(Layout::WORDS, &[]))]
    layout: Option<Layout>,
    /// Show the tokens and latency of each role
    #[arg(long, help_heading = "Output", overrides_with = "no_stats")]
    stats: bool,
    #[arg(long, hide = true)]
    no_stats: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Challenge")]
pub struct ChallengeFlags {
    /// How hard the challenger pushes [default: moderate]
    #[arg(long, ignore_case = true, value_parser = word::<Intensity>(Intensity::WORDS, &[]))]
    pub intensity: Option<Intensity>,
    /// The challenger's angle: a reviewer such as vc-skeptic or regulator, or none
    #[arg(long, value_name = "NAME")]
    pub persona: Option<String>,
    /// Have the challenger read the answer and attack that
    #[arg(long, overrides_with = "no_rebut")]
    rebut: bool,
    /// Challenge nothing: one answer, one call
    #[arg(long, overrides_with = "mirror")]
    no_mirror: bool,
    /// Challenge everything, with no classifier
    #[arg(long, overrides_with = "classify")]
    no_classify: bool,
    /// Give the two answers, and no judgement
    #[arg(long)]
    no_judge: bool,
    /// How sure the classifier must be to skip the challenge, from 0 to 1 [default: 0.75]
    #[arg(long, value_name = "N")]
    threshold: Option<Threshold>,
    // These undo a setting.
    #[arg(long, hide = true)]
    no_rebut: bool,
    #[arg(long, hide = true)]
    mirror: bool,
    #[arg(long, hide = true)]
    classify: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Roles, each a family or backend")]
struct RoleFlags {
    /// Who answers [default: the first family that is ready]
    #[arg(long, value_name = "NAME")]
    original: Option<String>,
    /// Who challenges [default: the next family]
    #[arg(long, value_name = "NAME")]
    challenger: Option<String>,
    /// Who judges [default: a third family, else the challenger's]
    #[arg(long, value_name = "NAME", alias = "judge-brain")]
    judge: Option<String>,
    /// Who decides whether to challenge [default: the original]
    #[arg(long, value_name = "NAME")]
    classifier: Option<String>,
    /// A cheaper model for the classifier, such as haiku
    #[arg(long, value_name = "MODEL")]
    classifier_model: Option<String>,
}

/// None leaves it to the settings.
fn switch(on: bool, off: bool) -> Option<bool> {
    (on || off).then_some(on)
}

impl AskFlags {
    pub fn options(&self) -> Options {
        let Self { challenge, roles, .. } = self;
        // The stage gives each turn a listener of its own.
        let mut options = Options { listener: None, ..self.panel.options().0 };
        self.repo.apply(&mut options);
        options.flags.ask = AskLayer {
            original: roles.original.clone(),
            challenger: roles.challenger.clone(),
            judge: roles.judge.clone(),
            classifier: roles.classifier.clone(),
            classifier_model: roles.classifier_model.clone(),
            threshold: challenge.threshold,
            intensity: challenge.intensity,
            persona: challenge.persona.clone(),
            rebut: switch(challenge.rebut, challenge.no_rebut),
            no_mirror: switch(challenge.no_mirror, challenge.mirror),
            no_classify: switch(challenge.no_classify, challenge.classify),
            no_judge: switch(challenge.no_judge, roles.judge.is_some()),
            layout: self.layout,
            stats: switch(self.stats, self.no_stats),
            window: None,
        };
        options
    }

    pub fn turn_display(&self, session: &Session) -> TurnDisplay<'_> {
        TurnDisplay::new(&self.output, &self.panel, &session.settings.ask)
    }
}
