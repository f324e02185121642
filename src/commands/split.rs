use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use project::text::{self, Limit};
use record::words::count;
use report::page::{DIM, PLAIN};
use verdict::split::{self, Strategy};

use crate::exit::{Exit, ExitStatus};
use crate::flags::word;
use crate::output;

/// Cut a long document into files at its headings, never inside a code fence or a table
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Fill each part with whole sections, or also start one at each "Phase N" heading
    #[arg(long, default_value = "sections", ignore_case = true, value_parser = word::<Strategy>(Strategy::WORDS, &[]))]
    strategy: Strategy,
    /// The most lines in a part, unless one fence or table is longer
    #[arg(long, value_name = "N", default_value = "500")]
    max_lines: NonZeroUsize,
    /// Where the parts go [default: `splits` beside the file]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Show the parts, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> Exit {
    let text = text::read_file(&args.file, Limit::ARTIFACT)?;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let parts = split::by_lines(&text, args.strategy, args.max_lines.get());
    let mut page = output::page();
    if parts.len() < 2 {
        let why = format!(
            "{} has {} and stays in one part, so nothing was written.",
            args.file.display(),
            count(lines.len(), "line")
        );
        page.paragraph(0, &[(PLAIN, &why)]);
        return output::print(&page.finish()).map(|()| ExitStatus::Success);
    }
    let folder =
        args.out.unwrap_or_else(|| args.file.parent().unwrap_or(Path::new("")).join("splits"));
    let stem = args.file.file_stem().unwrap_or_default().to_string_lossy();
    let ending = args.file.extension().map_or("md".into(), |ending| ending.to_string_lossy());
    let digits = parts.len().to_string().len().max(2);
    let paths: Vec<_> =
        (1..=parts.len()).map(|n| folder.join(format!("{stem}-{n:0digits$}.{ending}"))).collect();
    if let Some(taken) =
        paths.iter().find(|path| path.symlink_metadata().is_ok()).filter(|_| !args.dry_run)
    {
        bail!(
            "{} exists, so nothing was written. Remove it, or choose another folder with --out",
            taken.display()
        );
    }
    for (part, path) in parts.iter().zip(&paths) {
        if !args.dry_run {
            let file =
                std::fs::create_dir_all(&folder).and_then(|()| std::fs::File::create_new(path));
            let written =
                file.and_then(|mut file| file.write_all(lines[part.clone()].concat().as_bytes()));
            written.with_context(|| format!("{} cannot be written", path.display()))?;
        }
        let about = format!(
            "  lines {}-{}  {}",
            part.start + 1,
            part.end,
            report::text::head(lines[part.start].trim(), 40)
        );
        page.paragraph(0, &[(PLAIN, &path.display().to_string()), (DIM, &about)]);
    }
    let done = if args.dry_run { "would be written" } else { "written" };
    page.paragraph(0, &[(PLAIN, &format!("{} {done}.", count(parts.len(), "part")))]);
    output::print(&page.finish())?;
    Ok(ExitStatus::Success)
}
