//! Holds a review to its earlier documents.

use std::path::{Path, PathBuf};

use panel::review::{Against, Job, StepList};
use record::words::count;
use record::{Finding, Status, Step};
use verdict::{ArtifactType, Document, Index, Mark, Role, Source, edit};

use super::Request;
use crate::target::{approved_text, latest_open_reviews};
use crate::{Error, Session};

/// A longer list would crowd out the change itself.
const MOST_OPEN_FINDINGS: usize = 20;
/// Of the steps that a notice names.
const MOST_NAMED: usize = 5;

/// None if the request has no earlier document. `request` is admitted.
pub(super) fn step_list(
    session: &Session,
    request: &Request,
    job: &Job,
) -> Result<Option<StepList>, Error> {
    let Request { target, instructions } = request;
    if instructions.against.is_empty() {
        return Ok(None);
    }
    let gate = session.masking();
    let before = [
        target.against_at_base.clone(),
        deleted_plans(request, job),
        approved_plans(session, request),
    ]
    .concat();
    let masked = |plan: Document| Document::new(&plan.path, gate.mask(&plan.path, &plan.text));
    let checks: Vec<_> = instructions.checks.iter().map(|command| gate.mask("", command)).collect();
    let mut list = StepList::new(Against {
        documents: &instructions.against,
        before: &before.into_iter().map(masked).collect::<Vec<_>>(),
        only: &instructions.steps,
        checks: &checks,
    })
    .map_err(Error::input)?;
    let removed: Vec<_> = list.removed().filter(|step| step.is_task()).collect();
    if !removed.is_empty() {
        let named = |step: &&Step| format!("“{}”", step.text);
        let names: Vec<_> = removed.iter().take(MOST_NAMED).map(named).collect();
        session.notice(format!(
            "The change removed {} from its own plan, and is still held to it: {}",
            count(removed.len(), "step"),
            names.join(", ")
        ));
    }
    if job.artifact.kind == ArtifactType::Diff {
        list.open_findings = open_findings(session, &instructions.against, job);
    }
    if !list.open_findings.is_empty() {
        let findings = count(list.open_findings.len(), "finding");
        session.notice(format!("Reviewers were told of {findings} left open on the plan."));
    }
    Ok(Some(list))
}

/// The plans that the change deletes from a folder that it is held to, or moves to a new path.
fn deleted_plans(request: &Request, job: &Job) -> Vec<Document> {
    let instructions = &request.instructions;
    let is_deleted = |file: &&Source| {
        file.path.ends_with(".md")
            && file.lines().all(|l| !matches!(l.mark, Mark::Added | Mark::Plain))
    };
    let document = |file: &Source| {
        let lines = file.lines().filter(|line| line.mark == Mark::Removed);
        Document::new(&file.path, lines.flat_map(|line| [line.text, "\n"]).collect::<String>())
    };
    let is_plan = |old: &Document| {
        let path = Path::new(&old.path);
        let mut folders = path.ancestors().filter(|folder| folder.file_name().is_some());
        let was_moved_to = |plan: &Document| {
            Path::new(&plan.path).file_name() == path.file_name()
                && edit::is_same_document(
                    &[old.source(Role::Against)],
                    &[plan.source(Role::Against)],
                )
        };
        folders
            .any(|folder| instructions.against_folders.iter().any(|named| named.ends_with(folder)))
            || instructions.against.iter().any(was_moved_to)
    };
    job.artifact.sources().iter().filter(is_deleted).map(document).filter(is_plan).collect()
}

/// The plans that git has no earlier version of, as they were when a review approved them.
fn approved_plans(session: &Session, request: &Request) -> Vec<Document> {
    let approved = |plan: &Document| {
        let source = approved_text(session, &session.cwd.join(&plan.path).canonicalize().ok()?)?;
        let lines: Vec<_> = source.lines().collect();
        // A very long line is held in several pieces.
        let lines = lines.chunk_by(|a, b| a.number == b.number);
        let text = lines.flat_map(|pieces| pieces.iter().map(|piece| piece.text).chain(["\n"]));
        edit::is_same_document(std::slice::from_ref(&source), &[plan.source(Role::Against)])
            .then(|| Document::new(&plan.path, text.collect::<String>()))
    };
    let plans = request.instructions.against.iter();
    plans.filter(|plan| request.target.lacks_earlier(&plan.path)).filter_map(approved).collect()
}

/// What the last reviews of these plans left open about text that they still have, a line each.
fn open_findings(session: &Session, plans: &[Document], job: &Job) -> Vec<String> {
    let real = |plan: &Document| session.cwd.join(&plan.path).canonicalize().ok();
    let records =
        latest_open_reviews(session, &plans.iter().filter_map(real).collect::<Vec<PathBuf>>());
    let text = Index::new(plans.iter().map(|plan| plan.source(Role::Artifact)).collect());
    let dismissals: Vec<_> =
        job.dismissals.iter().flat_map(|d| d.applicable(&text, None)).collect();
    let line = |finding: &Finding| {
        let lead = &finding.lead;
        let anchor = text.find(&lead.anchor()?.quote())?;
        let is_open =
            finding.status() == Status::Live && !dismissals.iter().any(|d| d.covers(lead));
        let place = format!("{}:{}", anchor.path(), anchor.spans().first()?.line);
        is_open.then(|| format!("{place}: {}. {}", lead.title.trim_end_matches('.'), lead.failure))
    };
    let reviews = records.iter().filter_map(|record| record.review());
    let mut lines = Vec::new();
    for line in reviews.flat_map(|review| &review.findings).filter_map(line) {
        if lines.len() < MOST_OPEN_FINDINGS && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}
