//! Has another family say whether a test shows the stated failure, which code cannot tell.

use record::proof::Reproduction;
use record::{Objection, Purpose};
use verdict::objection::CheckedRuling;
use verdict::{Answer, Index, Role, Source};

use super::barred;
use crate::prompt::{self, template};
use crate::review::material::ReviewMaterial;
use crate::schema::Shape;
use crate::verification::{Asked, Quotable, RawRulings};
use crate::{Member, Query};

fn exhibit(reproduction: &Reproduction, test: &Source) -> String {
    let Reproduction { fix, witness_on_change, witness_with_fix, regression, .. } = reproduction;
    format!(
        "\n\nThe test:\n{}\nThe fix:\n{}\nOn the change, the test observed:\n{}With the fix, it observed:\n{}On the code before the change, it {}.",
        prompt::listing(std::slice::from_ref(test), true),
        barred(fix),
        barred(witness_on_change),
        barred(witness_with_fix),
        if *regression { "passes" } else { "does not pass, as is usual for a new feature" },
    )
}

impl ReviewMaterial<'_> {
    /// The error says why there is no ruling.
    pub(super) async fn check_test(
        &self,
        objection: &Objection,
        writer: &Member,
        reproduction: &Reproduction,
    ) -> Result<CheckedRuling, String> {
        let min_families = self.job.min_families;
        let mut checkers = self.panel.roster.verifiers(&objection.family, min_families);
        checkers.retain(|checker| {
            objection.can_be_ruled_by(&checker.family, min_families)
                && (checker.family != writer.family || min_families <= 1)
        });
        let raised = objection.as_raised();
        let asked = Asked { objections: vec![&raised], paths: true };
        let test = Source::document(&reproduction.test_path, Role::Context, &reproduction.test);
        let mut why = String::from("No other family is ready.");
        for checker in checkers {
            let mut shown = self.material_about(objection, checker);
            let query = Query {
                purpose: Purpose::CheckTest,
                text: shown.text + &exhibit(reproduction, &test) + &asked.listing(&[0]),
                schema: Some(asked.narrow(Shape::of::<RawRulings>(), &[0]).strict()),
                ..self.query(
                    template!("prove-check.md"),
                    checker,
                    format!("{} checks a test", checker.family),
                )
            };
            shown.sources.push(test.clone());
            let repository = self.job.repository.as_ref().map(|tree| (tree, &self.everything));
            let quotable = Quotable { repository, ..Quotable::only(Index::new(shown.sources)) };
            let read = |text: &str| {
                let ruled = asked.read(text, &[0], &checker.family, &quotable)?.pop();
                let mut ruling = ruled.ok_or("it has no ruling with a true quote")?.1.ruling;
                if ruling.answer == Answer::Confirmed {
                    ruling.evidence.retain(|quote| quote.path() != test.path);
                }
                match ruling.is_backed() {
                    true => Ok(ruling),
                    false => Err("it confirms with quotes of the test alone".into()),
                }
            };
            match self.panel.call(checker, &query, read).await {
                Ok(ruling) => return Ok(ruling),
                Err(failure) => why = failure.to_string(),
            }
        }
        Err(why)
    }
}
