//! One model explains why a check failed.

use minijinja::context;
use record::Failure;
use record::Purpose;
use record::validate::{Explanation, Validation};
use verdict::Source;

use crate::prompt::{self, template};
use crate::{Member, Panel, Query};

/// With no member on the panel, it fails with no cause and no call.
pub async fn run(
    panel: &Panel,
    validation: &Validation,
    against: Option<Source>,
    language: Option<&str>,
) -> Result<Explanation, Vec<Failure>> {
    let system = prompt::render(
        template!("explain.md"),
        context! { against => against.is_some(), language => prompt::language(language) },
    );
    let outputs = validation.failed().map(|check| {
        let lines: String = check
            .output_tail
            .lines()
            .map(|line| format!("|{}\n", prompt::one_line(line)))
            .collect();
        let exit = check.exit_code.map(|code| format!(", exit code {code}")).unwrap_or_default();
        format!("Command ({}{exit}): {}\n{lines}\n", check.status, prompt::one_line(&check.command))
    });
    let outputs: String = outputs.collect();
    let query = |member: &Member| {
        let plan = against.iter().map(|plan| {
            prompt::clipped(prompt::listing(std::slice::from_ref(plan), true), member.room() / 2)
        });
        let text = plan.fold(outputs.clone(), |text, plan| {
            format!("{text}The plan, as numbered lines:\n{plan}")
        });
        Query {
            purpose: Purpose::Explain,
            label: format!("{} explains", member.family),
            system: system.clone(),
            text: text.into(),
            ..Query::default()
        }
    };
    let line_up = panel
        .roster
        .first_of_each_family()
        .first()
        .map(|first| panel.roster.line_up(first))
        .unwrap_or_default();
    let (answer, failures) =
        panel.call_any(&line_up, query, |text| Ok(text.trim().to_owned())).await;
    answer.map(|(member, text)| Explanation { by: member.family.clone(), text }).ok_or(failures)
}
