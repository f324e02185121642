//! What came of testing a finding, for a terminal and in Markdown.

use record::Finding;
use record::proof::{Proof, ProofStatus, Reproduction};
use verdict::Answer;

use crate::markdown::{block, prose};
use crate::page::{BOLD, DIM, PLAIN, Page};

/// What follows a reproduced finding's title.
pub(crate) fn tag(finding: &Finding) -> Option<&'static str> {
    let status = finding.proof.as_ref().map(|proof| proof.status);
    status.filter(|&status| status == ProofStatus::Reproduced).map(ProofStatus::as_str)
}

pub(crate) fn summary(proof: &Proof) -> String {
    let Proof { status, reason, reproduction, check } = proof;
    let status = status.as_str().replace('_', " ");
    let Some(Reproduction { regression, .. }) = reproduction else {
        return format!("{status}, which changes nothing. {reason}");
    };
    let checked = match check {
        None => "No other family has checked the test".into(),
        Some(check) => match check.answer {
            Answer::Confirmed => format!("{} agrees that it shows this failure", check.by),
            Answer::Unsure => format!("{} is unsure whether it shows this failure", check.by),
            Answer::Refuted => format!("{} finds that it does not show this failure", check.by),
        },
    };
    let base = if *regression { " and before the change" } else { "" };
    format!(
        "{status}. A test fails on the change, and passes with a fix{base}. {checked}: {reason}"
    )
}

/// Each text that is shown whole, after its heading.
pub(crate) fn exhibits(proof: &Proof) -> Vec<(String, &str)> {
    let Some(shown) = &proof.reproduction else { return Vec::new() };
    vec![
        ("Observed on the change".into(), &shown.witness_on_change),
        ("Observed with the fix".into(), &shown.witness_with_fix),
        (format!("The test, {}", shown.test_path), &shown.test),
        ("The fix".into(), &shown.fix),
    ]
}

pub(super) fn terminal(proof: &Proof, page: &mut Page) {
    page.hanging(&[(BOLD, "  Test   ")], &[(PLAIN, &summary(proof))]);
    for (heading, text) in exhibits(proof) {
        page.paragraph(2, &[(DIM, &heading)]);
        crate::check::write_lines(text.replace('\t', "    ").lines(), page);
    }
}

pub(super) fn markdown(proof: &Proof) -> String {
    let exhibits = exhibits(proof).into_iter();
    let exhibits = exhibits
        .map(|(heading, text)| format!("  - {}:\n{}", prose(&heading), block(text, "    ")));
    format!("  - Test: {}\n{}", prose(&summary(proof)), exhibits.collect::<String>())
}
