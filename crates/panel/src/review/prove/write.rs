//! Has a test and a fix written and run, with one more try if they reproduce nothing.

use record::proof::{Proof, ProofStatus, Reproduction};
use record::{Objection, Purpose};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Harness, TestRunner, Trial, barred};
use crate::prompt::{self, one_line, template};
use crate::reply::{self, lenient};
use crate::review::material::ReviewMaterial;
use crate::schema::Shape;
use crate::{Member, Query};

const TRIES: usize = 2;
const MOST_TEST_BYTES: usize = 16_000;
const MOST_EDITS: usize = 20;

/// A test and a fix that have not been run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Candidate {
    pub test_path: String,
    /// It ends in a line feed.
    pub test: String,
    pub edits: Vec<FixEdit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FixEdit {
    pub path: String,
    pub old: String,
    pub new: String,
}

#[derive(Deserialize, JsonSchema)]
struct RawCandidate {
    #[serde(default, deserialize_with = "lenient::text")]
    reason: String,
    #[serde(default, deserialize_with = "lenient::optional_text")]
    test_path: Option<String>,
    #[serde(default)]
    test: Option<String>,
    #[serde(default)]
    edits: Vec<FixEdit>,
}

enum Written {
    Test(Candidate),
    /// With the reason.
    Nothing(String),
}

fn read(text: &str, runner: &dyn TestRunner) -> Result<Written, String> {
    let RawCandidate { reason, test_path, test, edits } = reply::parse(text, "test_path")?;
    let Some(test) = test.filter(|test| !test.trim().is_empty()) else {
        return Ok(Written::Nothing(reason));
    };
    let fix_bytes: usize = edits.iter().map(|edit| edit.old.len() + edit.new.len()).sum();
    if test.len().max(fix_bytes) > MOST_TEST_BYTES || edits.len() > MOST_EDITS {
        return Err("the test or the fix is far too long".into());
    }
    let test_path = test_path.ok_or("it has a test, and no test_path")?;
    let candidate = Candidate { test_path, test: format!("{}\n", test.trim_end()), edits };
    runner.admits(&candidate).map(|()| Written::Test(candidate))
}

fn task(objection: &Objection, harness: &Harness) -> String {
    let Harness { command, folder, example, fixable } = harness;
    let mut text = format!(
        "\n\nThe command that runs a test, where {{file}} is its path, {{name}} its name without the ending and {{dir}} its folder:\n{}",
        barred(command)
    );
    if !folder.is_empty() {
        text += &format!("It runs in {}, so the test must be under that.\n", one_line(folder));
    }
    if let Some(example) = example {
        text += "\nThe start of a test that passes under it:\n";
        text += &prompt::listing(std::slice::from_ref(example), true);
    }
    let quotes: String = objection
        .passages
        .iter()
        .map(|p| barred(&format!("{}: {}", p.place(false), p.text())))
        .collect();
    let [title, failure, fix] =
        [&objection.title, &objection.failure, &objection.fix].map(|text| one_line(text));
    format!(
        "{text}\nThe only files that the fix may edit:\n{}\nThe objection: {title}\nIts failure: {failure}\nIts suggested fix: {fix}\nIts quotes:\n{quotes}",
        barred(&fixable.join("\n"))
    )
}

impl<'a> ReviewMaterial<'a> {
    /// The objection's own family, which leaves every other free to check the test.
    fn writers(&self, objection: &Objection) -> Vec<&'a Member> {
        let members = &self.panel.roster.0;
        let own: Vec<_> =
            members.iter().filter(|member| member.family == objection.family).collect();
        if own.is_empty() { members.iter().take(1).collect() } else { own }
    }

    /// The error says why there is no reproduction.
    pub(super) async fn reproduce(
        &self,
        objection: &Objection,
        runner: &dyn TestRunner,
    ) -> Result<(&'a Member, Reproduction), Box<Proof>> {
        let ended = |status, why: String| Box::new(Proof::without_test(status, why));
        if runner.harness().fixable.is_empty() {
            return Err(ended(
                ProofStatus::NotTestable,
                "The change has no source file that a fix may edit.".into(),
            ));
        }
        let (mut text, mut last_shortfall) = (task(objection, runner.harness()), None);
        for _ in 0..TRIES {
            let query = |member: &Member| Query {
                purpose: Purpose::WriteTest,
                text: self.material_about(objection, member).text + &text,
                schema: Some(Shape::of::<RawCandidate>().strict()),
                ..self.query(
                    template!("prove.md"),
                    member,
                    format!("{} writes a test", member.family),
                )
            };
            let writers = self.writers(objection);
            let (written, failures) =
                self.panel.call_any(&writers, query, |text| read(text, runner)).await;
            let (writer, candidate) = match (written, &last_shortfall) {
                (Some((writer, Written::Test(candidate))), _) => (writer, candidate),
                (Some((_, Written::Nothing(why))), None) => {
                    return Err(ended(ProofStatus::NotTestable, why));
                }
                (Some((_, Written::Nothing(why))), Some(_)) => {
                    return Err(ended(ProofStatus::NotReproduced, why));
                }
                (None, _) => {
                    let why = failures.last().map(ToString::to_string).unwrap_or_default();
                    return Err(ended(ProofStatus::NotTried, why));
                }
            };
            let trial =
                runner.run(&candidate).await.map_err(|why| ended(ProofStatus::NotTried, why))?;
            let (shortfall, witness, output_tail) = match trial {
                Trial::Reproduced(reproduction) => return Ok((writer, reproduction)),
                Trial::Failed { shortfall, witness, output_tail } => {
                    (shortfall, witness, output_tail)
                }
            };
            text += &format!(
                "\nYour first try:\n{}\nIt reproduced nothing: {shortfall}. In that run it observed:\n{}And the output ended:\n{}\nYou have one more try. If this shows that the objection is wrong, give no test.\n",
                serde_json::to_string(&candidate).unwrap_or_default(),
                barred(&prompt::shortened(&witness, verdict::proof::MOST_WITNESS_BYTES)),
                barred(&output_tail),
            );
            last_shortfall = Some(shortfall);
        }
        let why = last_shortfall.map(|shortfall| format!("At the second try, {shortfall}."));
        Err(ended(ProofStatus::NotReproduced, why.unwrap_or_default()))
    }
}
