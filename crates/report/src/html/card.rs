//! One finding, as a card.

use record::{Aside, Change, Finding, Objection, Passage, Review, Status};
use verdict::State;

use super::markup::{Html, html};
use super::term;
use crate::review::{also, checked, mark, place};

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

fn label(objection: &Objection) -> Html {
    match objection.status() {
        Status::Live => {
            let mark = Html::fixed(mark(objection)).wrap(|mark| html!(" {}", mark));
            html!("{}{}", objection.severity.as_str(), mark)
        }
        status => html!("{}", status.as_str()),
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

    fn badges(&self) -> Html {
        let change = match self.finding.change {
            _ if self.finding.status() != Status::Live => None,
            Some(Change::New) => Some("new"),
            Some(Change::Persisting) => Some("still open"),
            _ => None,
        };
        let change = change.map(|change| html!(r#" <span class="tag">{}</span>"#, change));
        html!(
            r#"<span class="number">{}</span> <span class="badge">{}</span>{}"#,
            self.number,
            label(&self.finding.lead),
            change
        )
    }

    /// Its line in the list of findings.
    pub fn link(&self) -> Html {
        let lead = &self.finding.lead;
        let at = lead.anchor().or(lead.passages.first());
        let at = at.map_or("unanchored".into(), |passage| place(passage, self.review));
        html!(
            "<li class=\"finding {}\">{} <a href=\"#{}\">{}</a> <span class=\"dim\">{}</span></li>\n",
            self.classes(),
            self.badges(),
            self.id(),
            Html::prose(&lead.title),
            at
        )
    }

    fn quotes<'p>(&self, passages: impl IntoIterator<Item = &'p Passage>) -> Html {
        let quote = |passage: &Passage| {
            let at = place(passage, self.review);
            html!(r#"<p><span class="dim">{}</span> <q>{}</q></p>"#, at, passage.text())
        };
        passages.into_iter().map(quote).collect()
    }

    fn ruling(&self) -> Html {
        let lead = &self.finding.lead;
        let why = lead.ruling.as_ref().map(|ruling| {
            // A confirmation mostly quotes what the objection did.
            let new = ruling.passages.iter().filter(|passage| {
                !lead.passages.iter().any(|known| known.text() == passage.text())
            });
            html!(". {}{}", Html::prose(&ruling.reason), self.quotes(new))
        });
        let aside = match &lead.aside {
            Some(Aside::Dismissed { reason }) => term("Dismissed", Html::prose(reason)),
            Some(Aside::Fixed(ruling)) => {
                let (reason, quotes) = (Html::prose(&ruling.reason), self.quotes(&ruling.passages));
                term("Fixed", html!("checked by {}. {}{}", ruling.by.as_str(), reason, quotes))
            }
            Some(Aside::Note) | None => Html::default(),
        };
        let is_moot = lead.aside.is_some() && lead.ruling.is_none();
        let ruling = (!is_moot).then(|| term("Ruling", html!("{}{}", checked(lead), why)));
        html!("{}{}", ruling, aside)
    }

    fn others(&self) -> Html {
        let other = |(other, differs): (&Objection, bool)| {
            let more = differs
                .then(|| html!(": {}{}", Html::prose(&other.failure), self.quotes(other.anchor())));
            html!(
                "<div><b>{}</b> {}{}</div>",
                label(other),
                Html::prose(other.title.trim_end_matches('.')),
                more
            )
        };
        also(self.finding).into_iter().map(other).collect()
    }

    /// `beside` is the passage that stands next to it, and need not be repeated.
    pub fn write(&self, beside: Option<&Passage>) -> Html {
        let lead = &self.finding.lead;
        let unanchored = lead.passages.is_empty().then(|| match lead.false_quotes.first() {
            Some(quote) => html!("Unanchored: <q>{}</q> is not in the text.", quote),
            None => html!("Unanchored: it quotes nothing."),
        });
        let quotes = self.quotes(lead.passages.iter().filter(|&passage| Some(passage) != beside));
        let terms = [
            term("Fails", Html::prose(&lead.failure)),
            term("Fix", Html::prose(&lead.fix)),
            term("Quote", html!("{}{}", unanchored, quotes)),
            term("Also", self.others()),
            self.ruling(),
        ];
        html!(
            "<article class=\"finding card {}\" id=\"{}\" tabindex=\"-1\"><h3>{} {}</h3><dl>{}</dl>\
             <p class=\"dim\">Raised by {} · {} · key <code>{}</code></p></article>\n",
            self.classes(),
            self.id(),
            self.badges(),
            Html::prose(&lead.title),
            terms.into_iter().collect::<Html>(),
            self.finding.raised_by().join(", "),
            lead.tag.replace('_', " "),
            self.finding.key
        )
    }
}
