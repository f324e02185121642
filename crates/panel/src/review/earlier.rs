//! What a review takes over from earlier runs, and from the user's dismissals. The rules are in
//! `verdict`, and docs/internals/objections.md explains them.

use std::collections::BTreeSet;

use record::{Baseline, Finding, Objection, Status, Text};
use verdict::edit::Edit;
use verdict::objection::Terms;
use verdict::objection::inherit::{Carried, Earlier, Inherited, Now, inherit};
use verdict::{Index, Role};

use super::Job;
use super::material::ReviewMaterial;
use super::tracked::TrackedObjection;

const MOST_KNOWN: usize = 60;

/// What earlier runs left, brought to today's text and terms.
pub(super) struct Inheritance {
    /// From the latest run of other text. It alone shapes the prompts, so that another run of
    /// this text finds its calls in the cache.
    pub baseline: Inherited,
    /// From the latest run of this same text. It is joined in when the calls are done.
    pub same_text: Inherited,
    terms: Terms,
    code: Option<Index>,
}

fn earlier(run: &Baseline) -> Earlier<'_> {
    let sources = |texts: &[Text]| texts.iter().map(Text::source).collect::<Vec<_>>();
    let findings = run.findings.iter().chain(&run.closed);
    Earlier {
        objections: findings.flat_map(|f| f.objections().map(|o| (&*f.key, o))).collect(),
        terms: run.terms.as_ref(),
        edit: Edit {
            added: sources(&run.added),
            deleted: sources(&run.deleted),
            removes_lines: run.removes_lines,
        },
        unchecked: sources(&run.unchecked),
        complete_at: run.complete_at,
    }
}

/// The files of the tree that these findings and their rulings quote.
pub(super) fn quoted_files(findings: &[Finding]) -> impl Iterator<Item = &String> {
    let passages = findings.iter().flat_map(Finding::objections).flat_map(Objection::all_passages);
    passages.filter(|passage| passage.role == Role::Repository).map(|passage| &passage.path)
}

impl Inheritance {
    pub fn new(job: &Job, text: &Index) -> Self {
        let runs = || job.baseline.iter().chain(&job.same_text);
        let read = runs().flat_map(|run| &run.terms).flat_map(|terms| terms.files_read.keys());
        let quoted: BTreeSet<_> = runs()
            .flat_map(|run| quoted_files(&run.findings).chain(quoted_files(&run.closed)))
            .collect();
        let files = || Index::new(quoted.iter().filter_map(|path| job.file(path)).collect());
        let mut this = Self {
            baseline: Inherited::default(),
            same_text: Inherited::default(),
            terms: job.terms(read.collect::<BTreeSet<_>>()),
            code: job.repository.is_some().then(files),
        };
        let from = |run: &Baseline| {
            let mut inherited = inherit(&earlier(run), &this.now(job, text));
            let is_left_out = |carried: &mut Carried| {
                job.against.as_ref().is_some_and(|list| list.leaves_out(&carried.objection))
            };
            inherited.ended.extend(inherited.open.extract_if(.., is_left_out));
            inherited
        };
        let [baseline, same_text] =
            [&job.baseline, &job.same_text].map(|run| run.as_ref().map(from));
        (this.baseline, this.same_text) =
            (baseline.unwrap_or_default(), same_text.unwrap_or_default());
        this
    }

    fn now<'n>(&'n self, job: &Job, text: &'n Index) -> Now<'n> {
        let (profile, min_families) = (job.profile, job.min_families);
        Now { text, code: self.code.as_ref(), terms: &self.terms, profile, min_families }
    }

    /// Every objection of both runs, the later run's first.
    pub fn all(&self) -> impl Iterator<Item = &Carried> {
        [&self.same_text, &self.baseline]
            .into_iter()
            .flat_map(|run| run.open.iter().chain(&run.closed).chain(&run.ended))
    }

    /// The keys of the findings that the latest run had, and that have ended since.
    pub fn ended(&self, job: &Job, findings: &[Finding]) -> Vec<String> {
        let latest = if job.same_text.is_some() { &self.same_text } else { &self.baseline };
        let keys: BTreeSet<_> = latest.ended.iter().map(|carried| &carried.key).collect();
        let is_gone = |key: &&String| findings.iter().all(|finding| finding.key != **key);
        keys.into_iter().filter(is_gone).cloned().collect()
    }

    /// The rules that some finding has yet to be rechecked without.
    pub fn withdrawn_rules(&self, findings: &[Finding]) -> Vec<String> {
        let mut objections = findings.iter().flat_map(Finding::objections);
        if !objections
            .any(|objection| objection.status() == Status::Live && objection.missed_recheck())
        {
            return Vec::new();
        }
        let runs = [&self.same_text, &self.baseline];
        let rules: BTreeSet<_> = runs.iter().flat_map(|run| &run.changes.withdrawn_rules).collect();
        rules.into_iter().cloned().collect()
    }
}

/// One title for each problem, to tell reviewers what not to repeat.
pub(super) fn titles<'o>(objections: impl Iterator<Item = &'o Objection>) -> Vec<String> {
    let objections: Vec<_> = objections.collect();
    let claims: Vec<_> = objections.iter().map(|objection| objection.claim()).collect();
    let groups = verdict::merge::group(&claims, &[]);
    let title = |group: &Vec<usize>| {
        crate::prompt::one_line(&objections[group[0]].title).chars().take(200).collect()
    };
    groups.iter().take(MOST_KNOWN).map(title).collect()
}

impl ReviewMaterial<'_> {
    /// The objection with its quotes where they stand in the whole text.
    pub fn reanchored(&self, objection: &Objection) -> Objection {
        self.inheritance.now(self.job, &self.everything).reanchored(objection)
    }

    /// What still stood in the baseline.
    pub fn carried(&self) -> Vec<TrackedObjection> {
        let open = self.inheritance.baseline.open.iter();
        let mut items: Vec<_> = open.map(TrackedObjection::carried).collect();
        items.iter_mut().for_each(|item| item.objection.from_baseline = true);
        self.set_aside(&mut items);
        items
    }

    /// The problems of the baseline that reviewers need not raise again.
    pub fn known_titles(&self) -> Vec<String> {
        let Inherited { open, changes, .. } = &self.inheritance.baseline;
        titles(open.iter().map(|carried| &carried.objection).filter(|o| changes.makes_known(o)))
    }

    /// What an earlier run left against this same text. Asking again neither loses it nor moves
    /// it, so it takes the place of its copy in `items` unless that was raised anew and weighs
    /// as much.
    pub fn rejoin(&self, items: &mut Vec<TrackedObjection>) -> Vec<TrackedObjection> {
        let Inherited { open, closed, changes, .. } = &self.inheritance.same_text;
        let min_families = self.job.min_families;
        let mut earlier: Vec<_> =
            open.iter().chain(closed).map(TrackedObjection::carried).collect();
        self.set_aside(&mut earlier);
        earlier.retain_mut(|kept| {
            let is_copy = |item: &TrackedObjection| item.objection.repeats(&kept.objection);
            let carried = items.iter().position(|item| item.key.is_some() && is_copy(item));
            let raised = items.iter().position(|item| item.key.is_none() && is_copy(item));
            // The copy was just ruled on under today's terms, and this was closed under others.
            if carried.is_some() && kept.objection.status().is_closed() && !changes.equal_terms {
                return false;
            }
            let was_owed = kept.objection.is_owed(min_families);
            kept.objection.from_baseline = carried.is_some();
            if let Some(copy) = carried.or(raised) {
                kept.outcome = items[copy].outcome.clone();
                if was_owed || kept.objection.recheck.is_some() {
                    kept.outcome.apply(&mut kept.objection, min_families, changes);
                }
            }
            let status = kept.objection.status();
            match (carried, raised) {
                (Some(copy), _) => drop(items.remove(copy)),
                (None, Some(copy)) if status == Status::Fixed => {
                    if !items[copy].objection.status().is_closed() {
                        return false;
                    }
                    items.remove(copy);
                }
                (None, Some(copy)) => {
                    return !was_owed && kept.objection.weight() > items[copy].objection.weight();
                }
                (None, None) if status == Status::Fixed => return changes.equal_terms,
                (None, None) => return status != Status::Refuted,
            }
            true
        });
        earlier
    }

    /// Sets aside the objections that the user dismissed, and the notes.
    pub fn set_aside(&self, items: &mut [TrackedObjection]) {
        self.match_dismissals(items.iter_mut().map(|item| &mut item.objection).collect());
        for item in items.iter_mut().filter(|item| item.key.is_none()) {
            item.objection.note_if_minor(&self.inheritance.baseline.changes);
        }
    }

    pub fn match_dismissals(&self, objections: Vec<&mut Objection>) {
        let read = self.job.repository.as_ref().map(|tree| |path: &str| tree.text(path));
        let read = read.as_ref().map(|read| read as verdict::dismissal::ReadFile);
        let dismissals = self.job.dismissals.iter();
        let dismissals: Vec<_> =
            dismissals.flat_map(|d| d.applicable(&self.everything, read)).collect();
        for objection in objections {
            let covering = dismissals.iter().find(|known| known.covers(objection));
            objection.set_dismissal(covering.map(|known| &*known.dismissal.reason));
        }
    }
}
