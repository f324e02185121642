//! What a stored review gives to a later one of the same subject.

use std::collections::HashSet;

use record::{Baseline, Finding, Objection, Review, Status, Text};
use verdict::edit::{self, Edit};
use verdict::{Artifact, Index, Line, Mark, Role};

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
    Baseline {
        run_id: run_id.into(),
        complete_at: had_quorum.then_some(earlier.profile),
        terms: earlier.terms.clone(),
        added: added.iter().map(Into::into).collect(),
        deleted: deleted.iter().map(Into::into).collect(),
        removes_lines,
        unchecked: unchecked(earlier, artifact),
        findings: earlier.findings.clone(),
    }
}

/// The lines that the edits before `earlier` added, where they stand today, if some objection was
/// never rechecked against them. Without them, a fix that only added lines could not be shown.
fn unchecked(earlier: &Review, artifact: &Artifact) -> Vec<Text> {
    let mut objections = earlier.findings.iter().flat_map(Finding::objections);
    let Some(before) =
        earlier.baseline.as_ref().filter(|_| objections.any(Objection::missed_recheck))
    else {
        return Vec::new();
    };
    let lines = before.added.iter().chain(&before.unchecked).flat_map(|text| &text.lines);
    let lines: HashSet<_> = lines.map(|(_, mark, text)| (*mark, &**text)).collect();
    let was_added = |line: Line| line.mark != Mark::Gap && lines.contains(&(line.mark, line.text));
    let excerpts = artifact
        .sources()
        .iter()
        .map(|source| source.excerpt((0..source.len()).filter(|&n| was_added(source.line(n)))));
    excerpts.filter(|excerpt| !excerpt.is_empty()).map(|excerpt| Text::from(&excerpt)).collect()
}
