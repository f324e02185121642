//! Random histories of one project. After each step it is reviewed with its history and without.
//!
//! `PROPTEST_CASES=2000 cargo test --test histories` is the long form.

mod model;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use challenge_plans_engine::review::{self, Instructions};
use challenge_plans_engine::target::{GitRevision, Selection, Target};
use challenge_plans_engine::{Options, Session, dismiss};
use model::{BANNER, HEADING, OWNER_RULE, PROBLEMS, REGION_RULE, SNAPSHOT};
use panel::Roster;
use project::dirs::UserDirs;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use record::{Finding, Record, Review, Status};
use verdict::{Document, Profile, Severity, Verdict};

#[derive(Debug, Clone)]
enum Step {
    /// Adds this line, or deletes it if it is there.
    Line(&'static str),
    /// Puts a harmless line in the place of this one.
    Replace(&'static str),
    Rule(&'static str),
    Fact(&'static str),
    Focus,
    Dismiss,
    /// The second family leaves, or returns.
    Away,
    Profile(Profile),
    Fresh,
    /// The next change is a child of this commit, and does not amend it.
    Commit,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        10 => select(model::lines()).prop_map(Step::Line),
        2 => select(model::lines()).prop_map(Step::Replace),
        4 => select(vec![OWNER_RULE, REGION_RULE]).prop_map(Step::Rule),
        2 => select(vec![SNAPSHOT, BANNER]).prop_map(Step::Fact),
        1 => Just(Step::Focus),
        2 => Just(Step::Dismiss),
        3 => Just(Step::Away),
        1 => select(Profile::ALL).prop_map(Step::Profile),
        1 => Just(Step::Fresh),
        1 => Just(Step::Commit),
    ]
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
struct Terms {
    rules: Vec<&'static str>,
    facts: Vec<&'static str>,
    has_focus: bool,
}

fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T) {
    match list.iter().position(|known| *known == item) {
        Some(at) => drop(list.remove(at)),
        None => list.push(item),
    }
}

struct Project {
    folder: tempfile::TempDir,
    /// Each version is a commit, which amends the last. Otherwise it is a plain file.
    in_git: bool,
    lines: Vec<String>,
    terms: Terms,
    /// Of a commit, the rules in its parent hold.
    parent_rules: Vec<&'static str>,
    is_alone: bool,
    profile: Profile,
}

impl Project {
    fn root(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    fn git(&self, words: &str) {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.current_dir(self.root()).args([
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.invalid",
        ]);
        assert!(git.args(words.split(' ')).output().unwrap().status.success(), "{words}");
    }

    fn new(in_git: bool, lines: Vec<&str>) -> Self {
        let routine = (1..=6).map(|n| format!("Count the rows of table {n} on both servers"));
        let lines =
            [HEADING.into()].into_iter().chain(routine).chain(lines.into_iter().map(Into::into));
        let project = Self {
            folder: tempfile::tempdir().unwrap(),
            in_git,
            lines: lines.collect(),
            terms: Terms::default(),
            parent_rules: Vec::new(),
            is_alone: false,
            profile: Profile::Standard,
        };
        fs::create_dir_all(project.root().join(".challenge-plans")).unwrap();
        if in_git {
            project.git("init -q");
            project.git("commit -q --allow-empty -m root");
            project.git("commit -q --allow-empty -m work");
        }
        project
    }

    fn save(&self) {
        fs::write(self.root().join("plan.md"), self.lines.join("\n") + "\n").unwrap();
        let rules = self.root().join(".challenge-plans/rules.md");
        fs::write(rules, self.terms.rules.join("\n")).unwrap();
        if self.in_git {
            self.git("add plan.md");
            self.git("commit -q --amend --allow-empty --no-edit");
        }
    }

    fn terms_in_force(&self) -> Terms {
        let rules = if self.in_git { &self.parent_rules } else { &self.terms.rules };
        Terms { rules: rules.clone(), ..self.terms.clone() }
    }

    fn options(&self) -> Options {
        let members = [model::member("first", true), model::member("second", false)];
        let members = members.into_iter().take(if self.is_alone { 1 } else { 2 });
        let home = |name| self.folder.path().join(name);
        let mut options = Options {
            cwd: Some(self.root()),
            roster: Some(Roster(members.collect())),
            dirs: Some(UserDirs { config: home("config"), data: home("data") }),
            ..Options::default()
        };
        options.flags.profile = Some(self.profile);
        options
    }

    async fn review(&self, options: Options) -> Record {
        let selection = if self.in_git {
            Selection::Change { revision: GitRevision::Commit("HEAD".into()), paths: Vec::new() }
        } else {
            Target::read(&["plan.md".into()], &self.root(), std::io::empty()).unwrap().into()
        };
        let facts = self.terms.facts.iter().map(|fact| Document::new(&fact[..4], *fact));
        let instructions = Instructions {
            focus: self.terms.has_focus.then(|| "cost".into()),
            context: facts.collect(),
            ..Instructions::default()
        };
        let (session, request) =
            selection.resolve(instructions, options, Session::open).await.unwrap();
        review::run(&session, &request).await.unwrap()
    }

    async fn take(&mut self, step: &Step, latest: Option<&Review>) {
        let harmless = format!("Tell the team about day {}", self.lines.concat().len());
        match *step {
            Step::Line(line) => toggle(&mut self.lines, line.into()),
            Step::Replace(line) => {
                self.lines
                    .iter_mut()
                    .filter(|known| *known == line)
                    .for_each(|l| l.clone_from(&harmless));
            }
            Step::Rule(rule) => toggle(&mut self.terms.rules, rule),
            Step::Fact(fact) => toggle(&mut self.terms.facts, fact),
            Step::Focus => self.terms.has_focus ^= true,
            Step::Away => self.is_alone ^= true,
            Step::Profile(profile) => self.profile = profile,
            Step::Dismiss => {
                if let Some(finding) = latest.and_then(|review| standing(review).next()) {
                    let session = Session::open(self.options()).await.unwrap();
                    // It refuses a finding that is dismissed already, in a file not yet committed.
                    dismiss::add(
                        &session,
                        std::slice::from_ref(&finding.key),
                        dismiss::Scope::OneProblem,
                        "Accepted",
                        None,
                    )
                    .ok();
                }
            }
            Step::Commit if self.in_git => {
                self.git("add -A");
                self.git("commit -q --amend --allow-empty --no-edit");
                self.git("commit -q --allow-empty -m work");
                self.parent_rules.clone_from(&self.terms.rules);
                self.lines.push(harmless);
            }
            Step::Commit | Step::Fresh => {}
        }
        self.save();
    }
}

fn standing(review: &Review) -> impl Iterator<Item = &Finding> {
    review.findings.iter().filter(|finding| finding.lead.stands())
}

fn titles(review: &Review, test: impl Fn(&record::Objection) -> bool) -> HashSet<&str> {
    let objections = review.findings.iter().flat_map(Finding::objections);
    objections.filter(|objection| test(objection)).map(|objection| &*objection.title).collect()
}

/// What the histories came upon, so that the test cannot hold for want of any.
#[derive(Debug, Default)]
struct Seen {
    approvals: usize,
    fixes: usize,
    notes: usize,
    credits: usize,
}

async fn check(
    in_git: bool,
    lines: Vec<&str>,
    steps: &[Step],
    seen: &mut Seen,
) -> Result<(), TestCaseError> {
    let mut project = Project::new(in_git, lines);
    let mut runs = HashMap::<String, (Terms, usize)>::new();
    let mut fair_notes = HashSet::<(String, Terms)>::new();
    let mut latest: Option<Record> = None;
    for (n, step) in [&Step::Fresh].into_iter().chain(steps).enumerate() {
        project.take(step, latest.as_ref().and_then(Record::review)).await;
        let fresh = matches!(step, Step::Fresh);
        let record = project.review(Options { fresh, ..project.options() }).await;
        let mut options = project.options();
        options.flags.history = Some(false);
        let first_time = project.review(options).await;
        let (with, without) = (record.review().unwrap(), first_time.review().unwrap());
        let terms = project.terms_in_force();

        let notes = titles(with, |objection| objection.status() == Status::Note);
        let baseline = with.baseline.as_ref().map(|baseline| &runs[&baseline.run_id]);
        if baseline.is_some_and(|(then, lines)| *then == terms && *lines <= project.lines.len()) {
            fair_notes.extend(notes.iter().map(|&title| (title.into(), terms.clone())));
        }
        let problems = titles(without, |objection| objection.stands());
        if with.verdict == Verdict::Approve && without.verdict != Verdict::Approve {
            let is_fair = |title: &&str| {
                let is_lesser =
                    PROBLEMS.iter().any(|p| p.title == *title && p.severity == "medium");
                is_lesser
                    && notes.contains(title)
                    && fair_notes.contains(&((*title).into(), terms.clone()))
            };
            let is_excused = !problems.is_empty() && problems.iter().all(is_fair);
            prop_assert!(is_excused, "step {n} approves {problems:?}: {}", without.reason);
        }
        let fixed = titles(with, |objection| objection.status() == Status::Fixed);
        if !project.is_alone {
            let real = titles(without, |objection| !objection.status().is_closed());
            let is_confirmed_or_serious = |o: &record::Objection| {
                o.stands() && (o.state.is_confirmed() || o.severity > Severity::Medium)
            };
            let held = titles(with, is_confirmed_or_serious);
            prop_assert!(held.is_subset(&real), "step {n} keeps {held:?}, of {real:?}");
            prop_assert!(fixed.is_disjoint(&problems), "step {n} calls {fixed:?} fixed");
            prop_assert!(with.complete, "step {n}: {}", with.reason);
        }
        seen.approvals += usize::from(with.verdict == Verdict::Approve);
        seen.fixes += fixed.len();
        seen.notes += notes.len();
        seen.credits += usize::from(with.coverage.edit_only);
        runs.insert(record.id.clone(), (terms, project.lines.len()));
        latest = Some(record);
    }
    Ok(())
}

#[test]
fn history_approves_nothing_that_a_first_review_blocks_and_keeps_nothing_whose_cause_is_gone() {
    let config = Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner =
        proptest::test_runner::TestRunner::new(proptest::test_runner::contextualize_config(config));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let seen = std::cell::RefCell::new(Seen::default());
    let (outage, unowned) = (PROBLEMS[1].line, PROBLEMS[3].line);
    let rule = || Step::Rule(OWNER_RULE);
    // Chance seldom makes a note, or brings a withdrawn rule back.
    for (lines, steps) in [
        (vec![outage, BANNER], vec![Step::Replace(BANNER), Step::Line(SNAPSHOT), Step::Focus]),
        (vec![unowned], vec![Step::Away, rule(), rule(), Step::Line(BANNER), Step::Away, rule()]),
    ] {
        runtime.block_on(check(false, lines, &steps, &mut seen.borrow_mut())).unwrap();
    }
    let histories = (
        prop::bool::weighted(0.2),
        subsequence(model::lines(), 0..6).prop_shuffle(),
        prop::collection::vec(step(), 1..12),
    );
    let result = runner.run(&histories, |(in_git, lines, steps)| {
        runtime.block_on(check(in_git, lines, &steps, &mut seen.borrow_mut()))
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    let Seen { approvals, fixes, notes, credits } = *seen.borrow();
    assert!([approvals, fixes, notes, credits].iter().all(|&count| count > 0), "{seen:?}");
}
