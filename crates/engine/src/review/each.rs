//! A review of its own for each file, or for each commit of a range.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use futures_util::{StreamExt, stream};
use panel::{Event, Listener};
use project::dirs::slashed;
use project::documents;
use record::{Call, Record};
use verdict::{ArtifactType, Exclusion, Verdict, Withheld};

use super::{Instructions, Preview, Request, unreviewed};
use crate::session::Batch;
use crate::target::{GitRevision, ResolvedChange, Target};
use crate::{Error, Options, Session};

/// What to review one by one.
pub struct Each(Items);

/// What a folder among the inputs stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Folders {
    /// A review of each of its Markdown files.
    FileByFile,
    /// One review of them all.
    Whole,
}

enum Items {
    Files { files: Vec<Item>, left_out: Vec<Withheld> },
    Commits { range: String, paths: Vec<PathBuf> },
}

enum Item {
    File(Box<Target>),
    Unreadable {
        name: String,
        error: Error,
    },
    /// Its diff is read only when its turn comes.
    Commit(Box<ResolvedChange>),
}

/// The items of an [`Each`], with the settings that hold for all of them.
pub struct OpenEach {
    session: Session,
    instructions: Instructions,
    items: Vec<Item>,
}

/// One item that got no review.
pub struct Unreviewed {
    pub error: Error,
    /// Shows the error in any sink.
    pub record: Box<Record>,
}

impl Item {
    fn name(&self) -> &str {
        match self {
            Self::File(target) => &target.name,
            Self::Unreadable { name, .. } => name,
            Self::Commit(change) => change.name(),
        }
    }
}

impl Each {
    /// A file that is named twice is reviewed once. One that cannot be read costs no other its review.
    pub fn files(inputs: &[PathBuf], folders: Folders, cwd: &Path, mut stdin: impl Read) -> Self {
        let (mut files, mut left_out, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let unreadable = |path: &Path, error| Item::Unreadable {
            name: slashed(path.strip_prefix(cwd).unwrap_or(path)),
            error,
        };
        for input in inputs {
            let mut paths = vec![input.clone()];
            if folders == Folders::FileByFile && cwd.join(input).is_dir() {
                match documents::list(input, cwd) {
                    Ok(folder) => {
                        paths = folder.markdown;
                        left_out.extend(folder.left_out);
                    }
                    Err(error) => {
                        files.push(unreadable(input, Error::input(error)));
                        continue;
                    }
                }
            }
            for path in paths {
                let real = cwd.join(&path).canonicalize().unwrap_or_else(|_| path.clone());
                if seen.insert(real) {
                    let read = Target::read(std::slice::from_ref(&path), cwd, &mut stdin);
                    files
                        .push(read.map_or_else(|e| unreadable(&path, e), |t| Item::File(t.into())));
                }
            }
        }
        left_out
            .retain(|file| !cwd.join(&file.path).canonicalize().is_ok_and(|f| seen.contains(&f)));
        Self(Items::Files { files, left_out })
    }

    /// The commits of `A..B`, or one commit. The start of the range judges them all, so that no
    /// commit chooses the judges of the next.
    pub fn commits(range: String, paths: Vec<PathBuf>) -> Self {
        Self(Items::Commits { range, paths })
    }

    pub async fn open(
        self,
        instructions: Instructions,
        options: Options,
    ) -> Result<OpenEach, Error> {
        match self.0 {
            Items::Files { files, left_out } => {
                let session = Session::open(options).await?;
                let items = without_excluded(&session, files, left_out)?;
                Ok(OpenEach { session, instructions, items })
            }
            Items::Commits { range, paths } => {
                let instructions = instructions.for_change()?;
                let whole =
                    ResolvedChange::new(&options, &GitRevision::Commit(range), paths).await?;
                let session = Session::open(whole.trusting_base(options).await?).await?;
                let commits = whole.commits(&session).await.map_err(Error::input)?;
                let items = commits.into_iter().map(|commit| Item::Commit(commit.into())).collect();
                Ok(OpenEach { session, instructions, items })
            }
        }
    }
}

/// Takes out what `exclude` matches, and names all that gets no review.
fn without_excluded(
    session: &Session,
    mut files: Vec<Item>,
    mut left_out: Vec<Withheld>,
) -> Result<Vec<Item>, Error> {
    let admission = session.admission()?;
    let is_excluded = |item: &Item| crate::admission::is_excluded(item.name(), &admission, session);
    // A file that is named alone is meant.
    if files.len() > 1 {
        let excluded = files.extract_if(.., |item| is_excluded(item));
        left_out.extend(
            excluded.map(|item| Withheld { path: item.name().into(), reason: Exclusion::Excluded }),
        );
    }
    if files.is_empty() {
        return Err(Error::input("every file is excluded; check `exclude` and --exclude"));
    }
    if let Some(files) = crate::words::some_of(left_out.iter().map(Withheld::to_string)) {
        session.notice(format!("Not reviewed: {files}."));
    }
    Ok(files)
}

impl OpenEach {
    /// Reviews them side by side, and gives the results in their order. The session's `jobs` and
    /// `deadline` bound all together, and `max_calls` each. A commit that changes nothing in the
    /// paths has no result.
    pub async fn run(self) -> Vec<Result<Record, Unreviewed>> {
        self.for_each(async |session, request| super::run(session, request).await).await
    }

    /// What each review would do, with its notices.
    pub async fn preview(self) -> Vec<Result<(Preview, Vec<String>), Unreviewed>> {
        self.for_each(async |session, request| {
            Ok((super::preview(session, request).await?, session.notices()))
        })
        .await
    }

    async fn for_each<T>(
        self,
        work: impl AsyncFn(&Session, &Request) -> Result<T, Error>,
    ) -> Vec<Result<T, Unreviewed>> {
        let Self { session: parent, instructions, items } = self;
        let (batch, began, count) = (Batch::new(&parent), Instant::now(), items.len());
        let one = async |(position, item): (usize, Item)| {
            let name = item.name().to_owned();
            let mut session = batch.session(&parent, |inner| naming(&name, position, count, inner));
            let deadline = &mut session.settings.deadline;
            *deadline = deadline.map(|whole| whole.saturating_sub(began.elapsed()));
            let kind = instructions.kind.unwrap_or(ArtifactType::Plan);
            let fail = |verdict, error: Error| Unreviewed {
                record: unreviewed::of_error(&name, kind, verdict, &error).into(),
                error,
            };
            let target = match item {
                Item::File(target) => Ok(*target),
                Item::Unreadable { error, .. } => Err(error),
                Item::Commit(change) => change.read(&session, &instructions).await,
            };
            let result =
                match target.map(|target| Request { target, instructions: instructions.clone() }) {
                    Err(error) => Some(Err(fail(Verdict::SchemaInvalid, error))),
                    Ok(request) if request.target.is_empty() => None,
                    Ok(request) => Some(
                        work(&session, &request).await.map_err(|e| fail(Verdict::Inconclusive, e)),
                    ),
                };
            (position, result)
        };
        // Two runs of one command may well share a build folder.
        let at_once = if instructions.checks.is_empty() { parent.settings.jobs.max(1) } else { 1 };
        let mut results: Vec<_> = stream::iter(items.into_iter().enumerate())
            .map(one)
            .buffer_unordered(at_once)
            .collect()
            .await;
        results.sort_by_key(|(position, _)| *position);
        results.into_iter().filter_map(|(_, result)| result).collect()
    }
}

/// Says which item a call is about, and keeps the ids of different items' calls apart.
fn naming(name: &str, position: usize, count: usize, listener: Listener) -> Listener {
    let (name, own) = (name.to_owned(), move |id: usize| id * count + position);
    Arc::new(move |event| match event {
        Event::Started { id, purpose, label, backend } => listener(Event::Started {
            id: own(id),
            purpose,
            label: format!("{name} {label}"),
            backend,
        }),
        Event::Streamed { id, event } => listener(Event::Streamed { id: own(id), event }),
        Event::Finished { id, call } => {
            let call = Call { label: format!("{name} {}", call.label), ..call.clone() };
            listener(Event::Finished { id: own(id), call: &call })
        }
        other => listener(other),
    })
}
