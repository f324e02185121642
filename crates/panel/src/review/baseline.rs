//! What a stored review gives to a later one of the same subject.

use std::collections::HashSet;

use record::{Baseline, Finding, Objection, Review, Status, Text};
use verdict::edit::{self, Edit, Touched};
use verdict::{Artifact, Index, Line, Mark, Role, Source};

/// The baseline that an earlier review gives, unless the artifact is now a different document.
pub fn baseline(run_id: &str, earlier: &Review, artifact: &Artifact) -> Option<Baseline> {
    let old: Vec<_> = earlier.texts.iter().map(Text::source).collect();
    let new = artifact.sources();
    // However much was rewritten, a problem whose text is still there is not forgotten.
    let still_quoted = || {
        let index = Index::new(new.to_vec());
        let live = earlier.findings.iter().filter(|finding| finding.status() == Status::Live);
        let mut leading =
            live.filter_map(|finding| finding.lead.anchor()).filter(|p| p.role == Role::Artifact);
        leading.any(|passage| {
            passage.text().split_whitespace().count() > 3 && index.find(&passage.quote()).is_some()
        })
    };
    (edit::is_same_document(&old, new) || still_quoted())
        .then(|| carry_over(run_id, earlier, artifact))
}

/// The baseline that an earlier review gives to what is known to be a version of its artifact.
pub fn carry_over(run_id: &str, earlier: &Review, artifact: &Artifact) -> Baseline {
    let old: Vec<_> = earlier.texts.iter().map(Text::source).collect();
    let Edit { added, deleted, removes_lines } = Edit::between(&old, artifact.sources());
    let had_quorum = earlier.complete && earlier.families.len() >= earlier.min_families;
    let touched = earlier.credit.as_ref().map(|_| Touched::between(&old, artifact.sources()));
    Baseline {
        run_id: run_id.into(),
        complete_at: had_quorum.then_some(earlier.profile),
        terms: earlier.terms.clone(),
        added: added.iter().map(Into::into).collect(),
        deleted: deleted.iter().map(Into::into).collect(),
        removes_lines,
        unchecked: unchecked(earlier, artifact),
        credit: earlier.credit.clone(),
        touched: touched.unwrap_or_default(),
        findings: earlier.findings.clone(),
        closed: closed_before(earlier).cloned().collect(),
        dismissals_told: earlier.dismissals_told.clone(),
    }
}

/// What was refuted or fixed before `earlier`, if that read only an edit. Its lines may not be
/// read again, so nothing else would bring it back when its answer goes.
fn closed_before(earlier: &Review) -> impl Iterator<Item = &Finding> {
    let before = earlier.baseline.iter().filter(|_| earlier.coverage.edit_only);
    before.flat_map(|baseline| baseline.findings.iter().chain(&baseline.closed)).filter(|finding| {
        finding.status().is_closed()
            && earlier.findings.iter().all(|later| later.key != finding.key)
    })
}

/// What the edits before `earlier` added and deleted, as far as that still holds, if some objection
/// was never rechecked against it. Without it, no later ruling could quote the fix.
fn unchecked(earlier: &Review, artifact: &Artifact) -> Vec<Text> {
    let mut objections = earlier.findings.iter().flat_map(Finding::objections);
    let Some(before) =
        earlier.baseline.as_ref().filter(|_| objections.any(Objection::missed_recheck))
    else {
        return Vec::new();
    };
    let edits = || before.added.iter().chain(&before.deleted).chain(&before.unchecked);
    let (deleted, added): (Vec<_>, Vec<_>) = edits().partition(|text| text.role == Role::Deleted);
    let deleted: Vec<_> = deleted.into_iter().map(Text::source).collect();
    let added: Vec<_> = added.into_iter().map(Text::source).collect();
    let (was_added, stands) = (written(&added), written(artifact.sources()));
    let excerpt = |source: &Source, keep: &dyn Fn((Mark, &str)) -> bool| {
        let is_kept = |line: Line| line.mark != Mark::Gap && keep((line.mark, line.text));
        source.excerpt((0..source.len()).filter(|&n| is_kept(source.line(n))))
    };
    let added = artifact.sources().iter().map(|s| excerpt(s, &|line| was_added.contains(&line)));
    let deleted = deleted.iter().map(|source| excerpt(source, &|line| !stands.contains(&line)));
    added.chain(deleted).filter(|lines| !lines.is_empty()).map(|lines| Text::from(&lines)).collect()
}

fn written(sources: &[Source]) -> HashSet<(Mark, &str)> {
    sources.iter().flat_map(Source::lines).map(|line| (line.mark, line.text)).collect()
}
