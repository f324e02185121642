//! `run --each`: a review for every file, one after the other, and one report of them all.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use engine::review::{self, Instructions, Request};
use engine::{Error, Session, Started};
use panel::review::Job;
use panel::{Event, Listener, Log};
use record::{Outcome, Record, Review};
use verdict::{Artifact, ArtifactType, Invalid, Verdict};

use super::{Args, paths, summary};
use crate::exit::{self, Exit, ExitStatus};
use crate::progress::Progress;
use crate::runtime::interruptible;

/// One artifact, or the name of one that cannot be read.
type Entry = Result<Request, (String, Error)>;

/// A folder stands for its Markdown files, and a file that is named twice is reviewed once.
fn read(args: &Args, instructions: &Instructions, cwd: &Path) -> Vec<Entry> {
    let read = |input: &PathBuf| {
        Request::read(std::slice::from_ref(input), cwd, std::io::stdin())
            .map_err(|error| (project::dirs::slashed(input), error))
    };
    let mut entries = Vec::new();
    for input in &args.inputs {
        match read(input) {
            Ok(folder) if input.is_dir() => {
                entries.extend(paths(&folder.target.documents).map(|file| read(&file)));
            }
            file => entries.push(file),
        }
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| {
        entry.as_ref().map_or(true, |read| seen.insert(read.target.subject().clone()))
    });
    entries
        .into_iter()
        .map(|entry| entry.map(|read| Request { instructions: instructions.clone(), ..read }))
        .collect()
}

/// Progress says which file a call is about.
fn naming(name: String, listener: Listener) -> Listener {
    Arc::new(move |event| match event {
        Event::Started { id, purpose, label, backend } => {
            listener(Event::Started { id, purpose, label: format!("{name} {label}"), backend })
        }
        Event::Finished { id, call } => {
            let call = record::Call { label: format!("{name} {}", call.label), ..call.clone() };
            listener(Event::Finished { id, call: &call })
        }
        other => listener(other),
    })
}

/// A session for each artifact keeps its notices its own. The deadline is that of the whole run.
async fn open(args: &Args, name: &str, began: Instant) -> Result<(Session, Progress), Error> {
    let (mut options, progress) = args.options();
    options.listener = options.listener.map(|listener| naming(name.into(), listener));
    let mut session = Session::open(options).await?;
    let deadline = &mut session.settings.deadline;
    *deadline = deadline.map(|whole| whole.saturating_sub(began.elapsed()));
    Ok((session, progress))
}

/// Reports the error, and gives a record that shows it in every sink, with its exit code.
fn unreviewed(name: String, verdict: Verdict, error: Error) -> (Record, ExitStatus) {
    let cause = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let job = Job::new(&name, Artifact::nothing(ArtifactType::Plan), String::new());
    let review = Review {
        verdict,
        reason: format!("Not reviewed: {}.", cause.trim_end_matches('.')),
        next_step: "Fix that, then run again.".into(),
        ..panel::review::invalid(&job, &Invalid::Empty(ArtifactType::Plan))
    };
    let log = Log { backends: Vec::new(), calls: Vec::new() };
    let record = Started::now().record(Outcome::Review(Box::new(review)), log);
    (record, exit::report(&error.into()))
}

async fn preview(args: &Args, entries: Vec<Entry>) -> Exit {
    let (mut each, mut code) = (Vec::new(), ExitStatus::Success);
    for entry in entries {
        match entry {
            Ok(request) => {
                let (session, _) = open(args, &request.target.name, Instant::now()).await?;
                let preview = review::preview(&session, &request).await?;
                each.push((summary(&preview), preview.calls, session.notices()));
            }
            Err((_, error)) => code = exit::report(&error.into()),
        }
    }
    args.dry_run.show_each(&each, args.output.sink())?;
    Ok(code)
}

async fn review_all(args: &Args, entries: Vec<Entry>) -> Exit {
    let began = Instant::now();
    let mut results = Vec::new();
    for entry in entries {
        results.push(match entry {
            Err((name, error)) => unreviewed(name, Verdict::SchemaInvalid, error),
            Ok(request) => {
                let reviewed = async {
                    let (session, _progress) = open(args, &request.target.name, began).await?;
                    review::run(&session, &request).await
                };
                match reviewed.await {
                    Ok(record) => {
                        let code = ExitStatus::of_run(&record, args.gate.gate());
                        (record, code)
                    }
                    Err(error) => unreviewed(request.target.name, Verdict::Inconclusive, error),
                }
            }
        });
    }
    let failed = results.iter().filter(|(_, code)| *code != ExitStatus::Success);
    let strictest = failed.min_by_key(|(record, _)| record.review().map(|review| review.verdict));
    let code = strictest.map_or(ExitStatus::Success, |(_, code)| *code);
    let records: Vec<_> = results.into_iter().map(|(record, _)| record).collect();
    args.output.emit_all(&records, true)?;
    Ok(code)
}

pub fn run(args: &Args, instructions: &Instructions, cwd: &Path) -> Exit {
    let entries = read(args, instructions, cwd);
    args.output.refuse_overwrite(
        entries.iter().flatten().flat_map(|request| paths(&request.target.documents)),
    )?;
    interruptible(async {
        // Bad settings are no fault of one file, and are said once.
        Session::open(args.options().0).await?;
        if args.dry_run.is_on() {
            preview(args, entries).await
        } else {
            review_all(args, entries).await
        }
    })
}
