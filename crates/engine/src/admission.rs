//! Passes what a mode was given through the admission gate.
//!
//! Each kind of material is a line of an [`Admit`] below. Those name every field, so a new field
//! does not compile until it is masked or passed over on purpose.

mod attached;
mod review;

use project::admission::Admission;
use record::ask::Attachment;
use record::weigh::{Brief, Choice};
use record::words::count;
use verdict::{Document, mask};

pub(crate) use review::{AdmittedReview, is_excluded};

use crate::target::Instructions;
use crate::{Error, Session, weigh};

impl Session {
    /// The gate for all text that goes to a model, a record or a sink.
    pub fn admission(&self) -> Result<Admission, Error> {
        self.masking().excluding(&self.settings.exclude).map_err(Error::input)
    }

    /// The gate without `exclude`, for text that is no file of a review.
    pub(crate) fn masking(&self) -> Admission {
        let keys = self.settings.backends.iter().filter_map(|entry| entry.config.key.as_ref());
        Admission::of_this_process(keys.map(|key| key.expose()))
    }

    /// Masks the secrets in what a mode was given, and says in the report how many there were.
    pub(crate) fn admit<T: Admit>(&self, mut material: T) -> T {
        let masks = material.admit(&self.masking());
        if masks > 0 {
            self.notice(format!("Masked {} before sending.", count(masks, "likely secret")));
        }
        material
    }
}

/// Holds text that the user or a repository supplied.
pub(crate) trait Admit {
    /// Masks it, and gives the number of new masks.
    fn admit(&mut self, admission: &Admission) -> usize;
}

fn admit_file(path: &str, text: &mut String, admission: &Admission) -> usize {
    let before = mask::count(text);
    *text = admission.mask(path, text);
    mask::count(text).saturating_sub(before)
}

fn admit_all<const N: usize>(fields: [&mut dyn Admit; N], admission: &Admission) -> usize {
    fields.into_iter().map(|field| field.admit(admission)).sum()
}

impl Admit for String {
    fn admit(&mut self, admission: &Admission) -> usize {
        admit_file("", self, admission)
    }
}

impl Admit for Document {
    fn admit(&mut self, admission: &Admission) -> usize {
        admit_file(&self.path, &mut self.text, admission)
    }
}

impl Admit for Attachment {
    fn admit(&mut self, admission: &Admission) -> usize {
        admit_file(&self.path, &mut self.text, admission)
    }
}

impl<T: Admit> Admit for Option<T> {
    fn admit(&mut self, admission: &Admission) -> usize {
        self.as_mut().map_or(0, |item| item.admit(admission))
    }
}

impl<T: Admit> Admit for Vec<T> {
    fn admit(&mut self, admission: &Admission) -> usize {
        self.iter_mut().map(|item| item.admit(admission)).sum()
    }
}

impl Admit for Instructions {
    fn admit(&mut self, admission: &Admission) -> usize {
        let Self {
            focus,
            context,
            against,
            // These must run as they are. Their record is masked.
            checks: _,
            left_out: _,
            kind: _,
            personas: _,
            has_context_folder: _,
            against_folders: _,
            steps: _,
            gated: _,
            prove: _,
            accept_dismissals: _,
        } = self;
        admit_all([focus, context, against], admission)
    }
}

impl Admit for panel::Persona {
    fn admit(&mut self, admission: &Admission) -> usize {
        self.angle.admit(admission)
    }
}

impl Admit for Choice {
    fn admit(&mut self, admission: &Admission) -> usize {
        // An id is often the text itself, and one secret counts once.
        self.id.admit(admission).max(self.text.admit(admission))
    }
}

impl Admit for weigh::Request {
    fn admit(&mut self, admission: &Admission) -> usize {
        let Self { brief, options, attachments, collect: _, gated: _ } = self;
        let Brief { question, context, criteria, constraints } = brief;
        admit_all([question, context, criteria, constraints, options, attachments], admission)
    }
}

impl Admit for panel::ask::Job {
    fn admit(&mut self, admission: &Admission) -> usize {
        let Self {
            question,
            attachments,
            persona,
            // Each was admitted when it was asked.
            turns: _,
            routing: _,
            intensity: _,
            rebut: _,
            language: _,
            date: _,
            uncached: _,
            // It has a gate of its own.
            repository: _,
        } = self;
        admit_all([question, attachments, persona], admission)
    }
}

impl Admit for panel::solve::Job {
    fn admit(&mut self, admission: &Admission) -> usize {
        let Self {
            task,
            on_behalf_of,
            critic_role,
            constitution,
            checklist,
            department: _,
            banned: _,
            rounds: _,
            mode: _,
            language: _,
            min_families: _,
        } = self;
        admit_all([task, on_behalf_of, critic_role, constitution, checklist], admission)
    }
}
