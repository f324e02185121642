//! One finding, as a card.

use maud::{Markup, html};
use record::{Aside, Change, Finding, Objection, Passage, Review, Status};
use verdict::{Role, State};

use super::layout::term;
use super::markup::{block, concat, dim, prose, quote, text, unanchored};
use crate::review::{also, checked, disagreement, is_minor, mark, place, proof};

verdict::words! {
    /// What a finding is filtered by, beside its severity. The style sheet has a rule for each.
    Standing {
        Verified = "verified",
        SelfConfirmed = "self-confirmed",
        Open = "open",
        Unanswered = "unanswered",
        Note = "note",
        Dismissed = "dismissed",
        Fixed = "fixed",
        Refuted = "refuted",
    }
}

impl Standing {
    pub fn of(objection: &Objection) -> Self {
        match (objection.status(), objection.state) {
            (Status::Fixed, _) => Self::Fixed,
            (Status::Refuted, _) | (_, State::Refuted) => Self::Refuted,
            (Status::Dismissed, _) => Self::Dismissed,
            (Status::Note, _) => Self::Note,
            (Status::Live, State::Verified) => Self::Verified,
            (Status::Live, State::SelfConfirmed) => Self::SelfConfirmed,
            (Status::Live, State::Open) => Self::Open,
            (Status::Live, State::Unanswered) => Self::Unanswered,
        }
    }
}

fn classes(objection: &Objection) -> String {
    format!("{} {}", objection.severity, Standing::of(objection))
}

fn label(objection: &Objection) -> String {
    match objection.status() {
        Status::Live => format!("{} {}", objection.severity, mark(objection)).trim_end().into(),
        status => status.to_string(),
    }
}

pub struct Card<'a> {
    pub finding: &'a Finding,
    pub review: &'a Review,
    /// That of its run on the page.
    pub run: usize,
    /// From 1, the weightiest first.
    pub number: usize,
}

impl Card<'_> {
    pub fn id(&self) -> String {
        format!("finding-{}-{}", self.run, self.number)
    }

    pub fn classes(&self) -> String {
        classes(&self.finding.lead)
    }

    fn heading(&self, title: Markup) -> Markup {
        let change = match self.finding.change {
            _ if self.finding.status() != Status::Live => None,
            Some(Change::New) => Some("new"),
            Some(Change::Persisting) => Some("still open"),
            _ => None,
        };
        html! {
            span.number { (self.number) } " " span.badge { (label(&self.finding.lead)) }
            @if let Some(change) = change { " " span.tag { (change) } }
            @if let Some(tag) = proof::tag(self.finding) { " " span.tag { (tag) } }
            " " (title)
        }
    }

    /// Its line in the list of findings.
    pub fn link(&self) -> Markup {
        let lead = &self.finding.lead;
        let at = lead.anchor().or(lead.passages.first());
        let at = at.map_or("unanchored".into(), |passage| place(passage, self.review));
        let link = html! { a href={ "#" (self.id()) } { (prose(&lead.title)) } };
        html! { li.finding.(self.classes()) { (self.heading(link)) " " (dim(&at)) } "\n" }
    }

    /// Code from the repository is shown as its lines, since the page has it nowhere else.
    fn quotes<'p>(&self, passages: impl IntoIterator<Item = &'p Passage>) -> Markup {
        concat(passages.into_iter().map(|passage| {
            let at = place(passage, self.review);
            if passage.role != Role::Repository {
                return quote(&at, &passage.text());
            }
            html! {
                p { (dim(&at)) }
                pre.quoted {
                    @for line in &passage.lines {
                        (text(line.before.trim_start()))
                        mark { (text(&line.quoted)) }
                        (text(line.after.trim_end())) "\n"
                    }
                }
            }
        }))
    }

    fn ruling(&self) -> Markup {
        let lead = &self.finding.lead;
        // A confirmation mostly quotes what the objection did.
        let is_new = |passage: &&Passage| lead.passages.iter().all(|p| p.text() != passage.text());
        let ruling = html! {
            (text(&checked(lead)))
            @if let Some(ruling) = &lead.ruling {
                ". " (prose(&ruling.reason)) (self.quotes(ruling.passages.iter().filter(is_new)))
            }
        };
        html! {
            @if lead.aside.is_none() || lead.ruling.is_some() { (term("Ruling", ruling)) }
            @match &lead.aside {
                Some(Aside::Dismissed { reason }) => (term("Dismissed", prose(reason))),
                Some(Aside::Fixed(ruling)) => (term("Fixed", html! {
                    "checked by " (text(ruling.by.as_str())) ". "
                    (prose(&ruling.reason)) (self.quotes(&ruling.passages))
                })),
                Some(Aside::Note) | None => {}
            }
        }
    }

    fn others(&self) -> Markup {
        html! {
            @for (other, differs) in also(self.finding) {
                @let title = html! {
                    b { (label(other)) } " " (prose(other.title.trim_end_matches('.')))
                };
                @if differs {
                    details {
                        summary { (title) }
                        (prose(&other.failure)) (self.quotes(other.anchor()))
                    }
                } @else {
                    div { (title) }
                }
            }
        }
    }

    /// `beside` is the passage that stands next to it, and need not be repeated.
    pub fn write(&self, beside: Option<&Passage>) -> Markup {
        let lead = &self.finding.lead;
        let quotes = match &lead.passages[..] {
            [] => unanchored(lead.false_quotes.first().map(String::as_str)),
            passages => self.quotes(passages.iter().filter(|&passage| Some(passage) != beside)),
        };
        let heading = html! { h3 { (self.heading(prose(&lead.title))) } };
        let details = html! {
            dl {
                (term("Fails", prose(&lead.failure)))
                (term("Fix", prose(&lead.fix)))
                (term("Quote", quotes))
                (term("Also", self.others()))
                (self.ruling())
                @if let Some(tested) = &self.finding.proof {
                    (term("Test", html! {
                        (prose(&proof::summary(tested)))
                        @for (heading, lines) in proof::exhibits(tested) {
                            p { (dim(&heading)) } (block(lines))
                        }
                    }))
                }
                @if let Some(why) = disagreement(self.finding) { (term("Disputed", prose(&why))) }
            }
            p.dim {
                "Raised by " (text(&self.finding.raised_by().join(", ")))
                " · " (text(&lead.tag.replace('_', " ")))
                " · key " code { (text(&self.finding.key)) }
            }
        };
        html! {
            article.finding.card.(self.classes()) id=(self.id()) tabindex="-1" {
                @if is_minor(self.finding) {
                    details { summary { (heading) } (details) }
                } @else {
                    (heading) (details)
                }
            }
            "\n"
        }
    }
}
