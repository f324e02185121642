//! `revise`: an editor answers findings with exact replacements, which code checks and applies.

pub(crate) mod parts;
mod replace;
mod unsourced;

use futures_util::future::join_all;
use minijinja::context;
use record::Purpose;
use record::revise::{Edit, Question};
use record::{Failure, Finding};
use schemars::JsonSchema;
use serde::Deserialize;
use verdict::{Document, Role};

use crate::prompt::{self, listing, one_line, template};
use crate::reply::{self, lenient};
use crate::review::Job;
use crate::schema::Shape;
use crate::{Member, Panel, Query};
use parts::Part;
use replace::{Placed, Text};
use unsourced::Given;

/// However little room the findings leave, a part holds this many bytes.
const SMALLEST_PART: usize = 2048;

#[derive(Deserialize, JsonSchema)]
struct RawEdits {
    edits: Vec<RawEdit>,
    #[serde(default)]
    questions: Vec<Question>,
}

#[derive(Deserialize, JsonSchema)]
struct RawEdit {
    #[serde(alias = "finding", deserialize_with = "lenient::texts")]
    findings: Vec<String>,
    #[serde(default)]
    path: Option<String>,
    #[serde(default, deserialize_with = "lenient::line")]
    #[schemars(with = "u32")]
    line: Option<u32>,
    old: String,
    new: String,
}

/// What the editors made of some findings.
pub struct Edited {
    /// With the edits applied.
    pub documents: Vec<Document>,
    pub edits: Vec<Edit>,
    pub questions: Vec<Question>,
    pub failures: Vec<Failure>,
}

/// One round of editing.
pub struct Editing<'a> {
    /// Of the review that gave the findings.
    pub job: &'a Job,
    pub documents: &'a [Document],
    pub findings: &'a [&'a Finding],
    /// What the author adds to the document.
    pub facts: &'a [String],
}

fn describe(finding: &Finding, is_one_document: bool) -> String {
    let mut objections = Vec::new();
    for objection in finding.objections().filter(|objection| objection.stands()) {
        let quotes = objection.passages.iter().map(|p| {
            format!(" ({}: “{}”)", p.place(is_one_document && p.role == Role::Artifact), p.text())
        });
        let record::Objection { title, failure, fix, .. } = objection;
        let text = format!("{title}: {failure}{} Suggested fix: {fix}", quotes.collect::<String>());
        if !objections.contains(&text) {
            objections.push(text);
        }
    }
    one_line(&format!("{} [{}] {}", finding.key, finding.lead.severity, objections.join(" Also: ")))
}

impl Editing<'_> {
    fn query(&self, editor: &Member, part: &Part, findings: &[&Finding]) -> Query {
        let kind = self.job.artifact.kind.as_str();
        let is_one_document = self.documents.len() == 1;
        let beside: Vec<_> = self.job.background().cloned().collect();
        let system = context! { kind, language => prompt::language(self.job.language.as_deref()) };
        let task = context! {
            kind,
            outline => part.outline.as_str(),
            document => listing(&part.sources, !is_one_document),
            beside => listing(&beside, true),
            facts => self.facts.iter().map(|fact| one_line(fact)).collect::<Vec<_>>(),
            findings => findings.iter().map(|finding| describe(finding, is_one_document)).collect::<Vec<_>>(),
        };
        let keys = || findings.iter().map(|finding| &finding.key);
        Query {
            purpose: Purpose::Edit,
            label: format!("{}:editor{}", editor.family, part.label()),
            system: prompt::render(template!("revise.md"), system),
            text: prompt::render(template!("revise-task.md"), task).into(),
            schema: Some(
                Shape::of::<RawEdits>().allow("findings", keys()).allow("finding", keys()).strict(),
            ),
            repository: self.job.repository.clone(),
            ..Query::default()
        }
    }

    /// The parts of each document with the findings about it, or one part if all fit together.
    fn parts(&self, room: usize) -> Vec<(Vec<Part>, Vec<&Finding>)> {
        let whole = Part::whole(self.documents);
        if self.documents.len() > 1 && listing(&whole.sources, true).len() <= room {
            return vec![(vec![whole], self.findings.to_vec())];
        }
        let position = |finding: &Finding| {
            let path = finding.lead.anchor().map(|passage| &passage.path);
            self.documents.iter().position(|document| Some(&document.path) == path).unwrap_or(0)
        };
        let of_document = |(n, document): (usize, &Document)| {
            let findings = self.findings.iter().copied().filter(|finding| position(finding) == n);
            (parts::of(&document.path, &document.text, room), findings.collect())
        };
        self.documents.iter().enumerate().map(of_document).collect()
    }

    /// A finding's own words are not among them, since a reviewer can make a figure up too.
    fn given(&self) -> Given {
        let objections = self.findings.iter().flat_map(|finding| finding.objections());
        let quoted = objections.flat_map(|objection| &objection.passages).flat_map(|p| &p.lines);
        let beside = self.job.background().flat_map(|source| source.lines()).map(|line| line.text);
        let own = self.documents.iter().map(|document| &document.text).chain(self.facts);
        Given::new(own.chain(quoted.map(|line| &line.quoted)).map(String::as_str).chain(beside))
    }

    /// Makes the calls: one, unless the document is too long for that.
    pub async fn run(&self, panel: &Panel) -> Edited {
        let text = Text::new(self.documents);
        let leads = panel.roster.first_of_each_family();
        let line_up = leads.first().map(|first| panel.roster.line_up(first)).unwrap_or_default();
        let room = line_up.first().map_or(usize::MAX, |editor| {
            editor.room().saturating_sub(
                self.query(editor, &Part::default(), self.findings).size_for(editor),
            )
        });
        let parts = self.parts(room.max(SMALLEST_PART));
        let groups = parts.iter().flat_map(|(parts, findings)| {
            parts::group_by_part(parts, findings.iter().copied(), |f| parts::line_of(&f.lead))
        });
        let groups: Vec<_> = groups.collect();
        let calls = groups.iter().map(|(part, findings)| {
            panel.call_any(
                &line_up,
                |editor| self.query(editor, part, findings),
                |reply| read(reply, &text, findings),
            )
        });
        let (mut placed, mut questions, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for (answer, failed) in join_all(calls).await {
            failures.extend(failed);
            let Some((editor, (mut edits, asked))) = answer else { continue };
            edits.iter_mut().for_each(|placed| placed.edit.by = editor.name.clone());
            placed.extend(edits);
            questions.extend(asked);
        }
        let (documents, mut edits) = text.apply(placed);
        let given = self.given();
        edits.iter_mut().for_each(|edit| edit.unsourced = given.lacks(&edit.new));
        Edited { documents, edits, questions, failures }
    }
}

/// A reply counts only if every edit in it can be made, since one may lean on another.
fn read(
    reply: &str,
    text: &Text,
    findings: &[&Finding],
) -> Result<(Vec<Placed>, Vec<Question>), String> {
    let RawEdits { edits, questions } = reply::parse(reply, "edits")?;
    let is_known = |key: &String| findings.iter().any(|finding| finding.key == *key);
    if edits.iter().any(|edit| edit.findings.is_empty() || !edit.findings.iter().all(is_known))
        || !questions.iter().all(|question| is_known(&question.finding))
    {
        return Err("an edit or a question does not name the key of a finding".into());
    }
    let changes = edits.into_iter().filter(|edit| edit.old != edit.new);
    let placed = changes.map(|RawEdit { findings, path, line, old, new }| {
        text.place(path.as_deref(), findings, line, old, new)
    });
    let placed = text.reconcile(placed.collect::<Result<_, _>>()?)?;
    if placed.is_empty() && questions.is_empty() {
        return Err("it changes nothing and asks nothing".into());
    }
    Ok((placed, questions))
}
