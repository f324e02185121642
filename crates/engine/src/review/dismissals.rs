//! Which of the user's dismissals count in one review.

use verdict::dismissal::{Dismissal, Wording};
use verdict::{Artifact, ArtifactType};

use super::Request;
use crate::dismiss::{FILE, from_root, load, parse};
use crate::{Error, Session};

/// Names each file of these dismissals as this review does, and drops what is about another.
fn localise(
    session: &Session,
    request: &Request,
    artifact: &Artifact,
    dismissals: &mut [Dismissal],
) {
    let is_diff = artifact.kind == ArtifactType::Diff;
    let documents = request
        .target
        .documents
        .iter()
        .map(|d| &d.path)
        .chain([&request.target.name])
        .filter(|_| !is_diff);
    let documents =
        documents.chain(request.instructions.against.iter().map(|document| &document.path));
    let mut known: Vec<_> = documents.map(|shown| (from_root(session, shown), shown)).collect();
    known.extend(artifact.files.iter().map(|file| (file.path.clone(), &file.path)));
    let rename = |file: &mut String| {
        // One that was dismissed from another folder than it was reviewed in has only a path's end.
        let is_partial = !is_diff && !session.files.root().join(&*file).exists();
        let found = known
            .iter()
            .find(|(path, _)| path == file || is_partial && path.ends_with(&format!("/{file}")));
        found.map(|(_, shown)| *file = (*shown).clone()).is_some()
    };
    for dismissal in dismissals {
        dismissal.objections.retain_mut(|Wording { quotes, file, .. }| {
            let files = quotes.iter_mut().map(|quote| &mut quote.file).chain(file);
            files.map(rename).reduce(|a, b| a && b).unwrap_or(false)
        });
    }
}

/// Those that count in a review. Any that the change under review adds are listed, and count
/// only without a gate, or if the user accepts them.
pub(crate) fn dismissals_in_force(
    session: &Session,
    request: &Request,
    artifact: &Artifact,
) -> Result<Vec<Dismissal>, Error> {
    let accept_added = !request.instructions.gated || request.instructions.accept_dismissals;
    let mut dismissals =
        parse(&session.files.read(FILE).map_err(Error::input)?.unwrap_or_default())?;
    let in_change = request.target.change.as_ref().and_then(|change| change.dismissals.as_ref());
    for added in parse(in_change.map_or("", |text| text))?.into_iter().chain(load(session)?) {
        if !dismissals.contains(&added) {
            let title = added.objections.first().map_or("", |wording| &wording.title);
            let counts = if accept_added {
                ""
            } else {
                " Under a gate that counts only with --accept-dismissals."
            };
            session.notice(format!(
                "This change dismisses {} ({title}): {}.{counts}",
                added.key,
                added.reason.trim_end_matches('.')
            ));
            dismissals.extend(accept_added.then_some(added));
        }
    }
    localise(session, request, artifact, &mut dismissals);
    Ok(dismissals)
}
