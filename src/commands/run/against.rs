//! Flags for the earlier documents.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use engine::review::Instructions;
use verdict::steps::Selector;

const ID: &str = "against";

#[derive(clap::Args)]
pub struct AgainstFlags {
    #[command(flatten)]
    against: Paths,
    /// Only these of its steps, by id or position, such as T004 or 1-3,5; --dry-run lists them
    #[arg(long, requires = ID, value_delimiter = ',')]
    steps: Vec<Selector>,
}

impl AgainstFlags {
    /// `--against` takes all that a glob gives, and so also what was meant as the artifact. A later
    /// value stays an earlier document only if it is Markdown and the artifact is named without it.
    pub fn give_back(&mut self, inputs: &mut Vec<PathBuf>, names_change: bool) {
        let artifact_is_named = names_change || !inputs.is_empty();
        for path in self.against.later.drain(..) {
            let is_markdown = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
            if artifact_is_named && is_markdown {
                self.against.first.push(path);
            } else {
                inputs.push(path);
            }
        }
    }

    /// `inputs` name the artifact.
    pub fn read(
        &self,
        instructions: &mut Instructions,
        inputs: &[PathBuf],
        cwd: &Path,
    ) -> anyhow::Result<()> {
        let reads_stdin = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new("-"));
        anyhow::ensure!(
            !(reads_stdin(inputs) && reads_stdin(&self.against.first)),
            "the artifact and --against cannot both come from stdin; save one to a file"
        );
        instructions.steps.clone_from(&self.steps);
        Ok(instructions.read_against(&self.against.first, cwd, std::io::stdin())?)
    }
}

/// A derived argument could not tell which values came first after the flag.
#[derive(Default)]
struct Paths {
    first: Vec<PathBuf>,
    later: Vec<PathBuf>,
}

impl clap::FromArgMatches for Paths {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flag = Self::default();
        for mut values in matches.get_occurrences::<PathBuf>(ID).into_iter().flatten() {
            flag.first.extend(values.next().cloned());
            flag.later.extend(values.cloned());
        }
        Ok(flag)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flag| *self = flag)
    }
}

impl clap::Args for Paths {
    fn augment_args(command: Command) -> Command {
        let help =
            "Hold a diff to its plan, or a plan to the request: files, a folder, or `-` for stdin";
        let values = Arg::new(ID).long(ID).value_name("FILE").value_parser(value_parser!(PathBuf));
        command.arg(values.num_args(1..).action(ArgAction::Append).help(help))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
