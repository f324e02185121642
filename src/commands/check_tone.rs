use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use engine::solve::Config;
use project::text::{self, Limit};
use report::solve::tone::{self, ToneCheck};
use report::text::plain;

use crate::exit::{Exit, ExitStatus};
use crate::output::{self, PlainSink};

/// Look for the banned words of rules.yaml in a text, with no model; exit 1 on a hit
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true))]
pub struct Args {
    /// The file to check; `-` reads stdin
    #[arg(group = "input")]
    file: Option<PathBuf>,
    /// The text to check, or the name of a file that holds it
    #[arg(long, short, value_name = "TEXT|FILE", group = "input", allow_hyphen_values = true)]
    text: Option<String>,
    /// The folder with rules.yaml [default: .challenge-plans/solve]
    #[arg(long, short, value_name = "DIR")]
    config: Option<PathBuf>,
    /// The format
    #[arg(long, value_enum, default_value_t)]
    sink: PlainSink,
}

/// A mistyped file name has no banned word, and must not pass for a clean text.
fn names_a_file(text: &str) -> bool {
    let path = Path::new(text);
    let endings = ["md", "markdown", "mdx", "txt", "html", "rst"];
    let has_ending =
        path.extension().is_some_and(|e| endings.iter().any(|k| e.eq_ignore_ascii_case(k)));
    text == "-" || path.is_file() || has_ending && !text.contains(char::is_whitespace)
}

pub fn run(args: Args) -> Exit {
    let config = Config::load(args.config.as_deref(), &std::env::current_dir()?)?;
    config
        .notices
        .iter()
        .for_each(|notice| output::eprint_line(&format!("warning: {}", plain(notice))));
    let lexicon = config.banned.context(
        "no word is banned, so there is nothing to check. List some under `banned_words` in \
         rules.yaml, which `challenge-plans init --solve` writes, or name its folder with -c",
    )?;
    let file = args.file.or(args.text.as_ref().filter(|text| names_a_file(text)).map(Into::into));
    let (name, text) = match file {
        None => ("text".into(), args.text.unwrap_or_default()),
        Some(file) if file == Path::new("-") => {
            ("stdin".into(), text::read(std::io::stdin(), "stdin", Limit::ARTIFACT)?)
        }
        Some(file) => (file.display().to_string(), text::read_file(&file, Limit::ARTIFACT)?),
    };
    if text.trim().is_empty() {
        bail!("{name}: it is empty, so there is nothing to check");
    }
    let found = lexicon.check(&text);
    if args.sink == PlainSink::Json {
        output::print(&report::json::to_string(&ToneCheck::of(&found)))?;
    } else {
        let mut page = output::page();
        tone::write(&found, &name, &mut page);
        output::print(&page.finish())?;
    }
    Ok(if found.hits.is_empty() { ExitStatus::Success } else { ExitStatus::Failed })
}
