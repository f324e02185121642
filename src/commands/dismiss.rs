use std::path::PathBuf;

use engine::dismiss::{self, Scope};
use engine::{Options, Session};
use report::page::{BOLD, DIM, GOOD, PLAIN, Page, WARN};
use verdict::dismissal::Dismissal;

use crate::exit::{Exit, ExitStatus};
use crate::output;
use crate::runtime::interruptible;

/// Record your decision that a finding is not a problem, so that it stops counting
#[derive(clap::Args)]
pub struct Args {
    /// The key of each finding, as the report shows it
    #[arg(value_name = "KEY", required_unless_present = "list")]
    keys: Vec<String>,
    /// Why it is not a problem
    #[arg(long, value_name = "TEXT", required_unless_present_any = ["list", "undo"])]
    reason: Option<String>,
    /// Take the finding from this JSON report, such as one from CI
    #[arg(long, value_name = "REPORT")]
    from: Option<PathBuf>,
    /// Also dismiss the objections in the finding that may be another problem
    #[arg(long)]
    all: bool,
    /// Let the finding count again
    #[arg(long, conflicts_with_all = ["reason", "from", "all"])]
    undo: bool,
    /// List the project's dismissals
    #[arg(long, exclusive = true)]
    list: bool,
}

pub fn run(args: Args) -> Exit {
    let session = interruptible(async { Ok(Session::open(Options::default()).await?) })?;
    let mut page = output::page();
    match (&args.keys[..], args.reason) {
        ([], _) => match &dismiss::load(&session)?[..] {
            [] => page.paragraph(0, &[(PLAIN, "Nothing is dismissed in this project.")]),
            all => all.iter().for_each(|dismissal| write(dismissal, &mut page)),
        },
        (keys, Some(reason)) => {
            let scope = if args.all { Scope::WholeFinding } else { Scope::OneProblem };
            let added = dismiss::add(&session, keys, scope, &reason, args.from.as_deref())?;
            added.iter().for_each(|one| write(&one.dismissal, &mut page));
            page.paragraph(
                0,
                &[
                    (GOOD, "Dismissed."),
                    (PLAIN, &format!(" Commit {} to share this.", dismiss::FILE)),
                ],
            );
            write_left(&added, &mut page);
        }
        (keys, None) => {
            dismiss::undo(&session, keys)?.iter().for_each(|dismissal| write(dismissal, &mut page));
            page.paragraph(0, &[(GOOD, "Undone."), (PLAIN, " It counts again.")]);
        }
    }
    output::print(&page.finish())?;
    Ok(ExitStatus::Success)
}

fn write(dismissal: &Dismissal, page: &mut Page) {
    let first = dismissal.objections.first();
    let file =
        first.and_then(|wording| wording.quotes.first()).map(|quote| format!("{}, ", quote.file));
    let about = format!("  ({}{})", file.unwrap_or_default(), dismissal.date);
    page.paragraph(
        0,
        &[
            (BOLD, &dismissal.key),
            (PLAIN, "  "),
            (PLAIN, first.map_or("", |wording| &wording.title)),
            (DIM, &about),
        ],
    );
    page.paragraph(8, &[(DIM, "Because: "), (PLAIN, &dismissal.reason)]);
}

fn write_left(added: &[dismiss::Added], page: &mut Page) {
    let mut keys = Vec::new();
    for one in added.iter().filter(|one| !one.left.is_empty()) {
        let key = &*one.dismissal.key;
        keys.push(key);
        for title in &one.left {
            page.hanging(&[(WARN, "Still counts: ")], &[(PLAIN, &format!("“{title}” [{key}]"))]);
        }
    }
    if !keys.is_empty() {
        let next_step = format!(
            "What still counts may be another problem. To dismiss it too, run `dismiss {} --all` with your reason.",
            keys.join(" ")
        );
        page.paragraph(0, &[(PLAIN, &next_step)]);
    }
}
