//! The query of each role.

use std::time::Duration;

use backend::Message;
use minijinja::context;
use record::Purpose;
use record::ask::{Category, Role};

use super::read::{RawIntent, RawJudgement};
use super::{Job, Turn};
use crate::prompt::{self, one_line, render, template};
use crate::schema::Shape;
use crate::{Member, Query, digest};

/// The challenge waits for the classifier, so a stalled one is given up early.
const LONGEST_ROUTING: Duration = Duration::from_secs(60);
/// Characters of the last answer that tell the classifier what a follow-up is about.
const GLIMPSE: usize = 400;

/// Untrusted text between two marks, which it cannot contain since they hold its hash.
fn enclosed(title: &str, text: &str) -> String {
    let mark = &digest([text])[..12];
    format!("<<<{mark} {}\n{}\n{mark}>>>\n\n", one_line(title), text.trim_end())
}

fn language(job: &Job) -> String {
    match &job.language {
        Some(chosen) => prompt::language(Some(chosen)),
        None => "Write in the language of the question.".into(),
    }
}

/// The latest turn is retold in full, since a follow-up may be about any part of it. Of an
/// earlier one, the conclusion is enough.
fn remember(query: &mut Query, turns: &[Turn], mut room: usize) {
    for (age, turn) in turns.iter().rev().enumerate() {
        let (mut answer, mut beside) = (&turn.answer, String::new());
        if age == 0 {
            let shown = [("A challenge to", &turn.challenge), ("A judgement on", &turn.synthesis)];
            beside.extend(shown.iter().filter_map(|(what, text)| {
                let title = format!("{what} the last answer, which the user has read");
                Some(enclosed(&title, text.as_ref()?))
            }));
        } else if let Some(synthesis) = &turn.synthesis {
            answer = synthesis;
        }
        let Some(left) = room.checked_sub(turn.question.len() + answer.len() + beside.len()) else {
            return;
        };
        room = left;
        query.text = format!("{beside}{}", query.text).into();
        query.history.splice(..0, [Message::user(&*turn.question), Message::assistant(&**answer)]);
    }
}

/// The files, the question, and then the `answers` that this role is to read.
fn query(job: &Job, member: &Member, role: Role, system: String, answers: &str) -> Query {
    let files = job.attachments.iter();
    let files: String =
        files.map(|file| enclosed(&format!("Attached: {}", file.path), &file.text)).collect();
    let text = format!("{files}The question ({}):\n{}\n\n{answers}", job.date, job.question);
    let mut query = Query {
        purpose: Purpose::Ask(role),
        label: role.label(&member.family),
        system,
        text: text.trim_end().into(),
        schema: (role == Role::Judge).then(|| Shape::of::<RawJudgement>().strict()),
        uncached: job.uncached,
        repository: job.repository.clone().filter(|_| role != Role::Judge),
        ..Query::default()
    };
    let room = member.room().saturating_sub(query.size_for(member));
    remember(&mut query, &job.turns, room);
    query
}

pub fn original(job: &Job, member: &Member) -> Query {
    let system = render(template!("ask-original.md"), context! { language => language(job) });
    query(job, member, Role::Original, system, "")
}

pub fn challenger(job: &Job, member: &Member, target: Option<&str>) -> Query {
    let persona = job.persona.as_ref();
    let values = context! {
        rebuttal => target.is_some(),
        intensity => job.intensity.as_str(),
        persona => persona.map(|persona| one_line(&persona.name)),
        angle => persona.map(|persona| persona.angle.trim()),
        language => language(job),
    };
    let target = target.map(|text| enclosed("The answer to attack", text)).unwrap_or_default();
    query(job, member, Role::Challenger, render(template!("ask-challenger.md"), values), &target)
}

pub fn judge(job: &Job, member: &Member, [a, b]: [&str; 2]) -> Query {
    let system = render(template!("ask-judge.md"), context! { language => language(job) });
    query(job, member, Role::Judge, system, &(enclosed("Answer A", a) + &enclosed("Answer B", b)))
}

/// It gets the names of the files, and not their text.
pub fn classifier(job: &Job, member: &Member, model: &Option<String>) -> Query {
    let mut text = String::new();
    if let Some(Turn { question, answer, .. }) = job.turns.last() {
        let glimpse = |text: &str| text.chars().take(GLIMPSE).collect::<String>();
        text += &enclosed("The start of the previous question", &glimpse(question));
        text += &enclosed("The start of its answer", &glimpse(answer));
    }
    for file in &job.attachments {
        text += &format!("Attached: {}\n", one_line(&file.path));
    }
    Query {
        purpose: Purpose::Ask(Role::Classifier),
        label: Role::Classifier.label(&member.family),
        system: template!("ask-classifier.md").trim_end().into(),
        text: format!("{text}The question:\n{}", job.question).into(),
        schema: Some(Shape::of::<RawIntent>().allow("category", Category::WORDS).strict()),
        model: model.clone(),
        timeout: Some(member.timeout.min(LONGEST_ROUTING)),
        ..Query::default()
    }
}
