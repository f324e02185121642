//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use engine::Options;
use project::settings::{Lang, Layer, PanelLayer, Seconds};
use verdict::{Document, Gate, Profile, UnknownWord};

use crate::progress::Progress;

/// One of a closed set of words, or a hidden alias of one.
pub fn word<T>(
    words: &'static [&'static str],
    aliases: &'static [(&'static str, &'static str)],
) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = UnknownWord> + Clone + Send + Sync + 'static,
{
    let values = words.iter().map(|word| {
        PossibleValue::new(word)
            .aliases(aliases.iter().filter(|alias| alias.1 == *word).map(|alias| alias.0))
    });
    PossibleValuesParser::new(values).try_map(move |given| {
        aliases
            .iter()
            .find(|alias| alias.0.eq_ignore_ascii_case(&given))
            .map_or(&*given, |alias| alias.1)
            .parse()
    })
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Panel")]
pub struct PanelFlags {
    /// The only families or backends to use [default: claude, gpt and any that you configured]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    families: Option<Vec<String>>,
    /// The language of the models' prose, such as zh or German
    #[arg(long)]
    lang: Option<Lang>,
    /// How long one call may take [default: 300, or 900 if it reads]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    /// How long the whole run may take; what has arrived by then is reported
    #[arg(long, value_name = "SECONDS")]
    deadline: Option<Seconds>,
    /// How many calls run at once [default: 6]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The most calls to pay for [default: 40]
    #[arg(long, value_name = "N")]
    max_calls: Option<NonZeroUsize>,

    /// Ask the models again, whatever is stored
    #[arg(long, help_heading = "History")]
    fresh: bool,
    /// Store nothing, and use nothing that is stored
    #[arg(long, help_heading = "History")]
    no_history: bool,
    /// Also write the run's record into this folder
    #[arg(long, value_name = "DIR", help_heading = "History")]
    save: Option<PathBuf>,

    /// Show no progress
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
    /// Show each call's size, time and raw reply on stderr
    #[arg(long, help_heading = "Output")]
    pub debug: bool,
}

impl PanelFlags {
    /// The progress display stays up until it is dropped.
    pub fn options(&self) -> (Options, Progress) {
        let progress = Progress::new(self.quiet, self.debug);
        let flags = Layer {
            panel: PanelLayer { families: self.families.clone(), min_families: None },
            lang: self.lang.clone(),
            timeout: self.timeout,
            deadline: self.deadline,
            jobs: self.jobs,
            max_calls: self.max_calls,
            history: self.no_history.then_some(false),
            ..Layer::default()
        };
        let listener = Some(progress.listener());
        (
            Options {
                flags,
                fresh: self.fresh,
                save: self.save.clone(),
                listener,
                ..Options::default()
            },
            progress,
        )
    }
}

/// For the commands that end in a verdict.
#[derive(clap::Args)]
#[command(next_help_heading = "Panel")]
pub struct DepthFlags {
    /// How much reviewing to pay for [default: standard]
    #[arg(long, ignore_case = true, value_parser = word::<Profile>(Profile::WORDS, &[]))]
    profile: Option<Profile>,
    /// How many model families an approval needs; pass 1 if you have one CLI [default: 2]
    #[arg(long, value_name = "N")]
    min_families: Option<NonZeroUsize>,
}

impl DepthFlags {
    pub fn apply(&self, options: &mut Options) {
        options.flags.profile = self.profile;
        options.flags.panel.min_families = self.min_families;
    }
}

/// For the commands whose models may read the repository.
#[derive(clap::Args)]
#[command(next_help_heading = "Evidence")]
pub struct RepoFlags {
    /// Let models read the repository, new files included [default: if the text is about it]
    #[arg(long, overrides_with = "no_repo")]
    repo: bool,
    /// Let them read only what you name
    #[arg(long)]
    no_repo: bool,
}

impl RepoFlags {
    pub fn apply(&self, options: &mut Options) {
        options.flags.repo = (self.repo || self.no_repo).then_some(self.repo.into());
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Allowed {
    Discuss,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Gate")]
pub struct GateFlags {
    /// Exit 1 on request_changes, 2 on schema_invalid, 3 on inconclusive and 4 on discuss
    #[arg(long)]
    enforce: bool,
    /// As --enforce, and exit 3 if a medium objection got no ruling
    #[arg(long)]
    strict: bool,
    /// Let this verdict pass the gate
    #[arg(long, value_name = "VERDICT", ignore_case = true)]
    allow: Option<Allowed>,
}

impl GateFlags {
    pub fn gate(&self) -> Gate {
        Gate { enforce: self.enforce, strict: self.strict, allow_discuss: self.allow.is_some() }
    }
}

/// The one document that `--against` names.
pub fn read_against(path: Option<&Path>, cwd: &Path) -> anyhow::Result<Option<Document>> {
    let Some(path) = path else { return Ok(None) };
    anyhow::ensure!(
        !cwd.join(path).is_dir(),
        "{} is a folder; give --against one file",
        path.display()
    );
    Ok(engine::review::read_beside(&[path.into()], cwd)?.pop())
}
