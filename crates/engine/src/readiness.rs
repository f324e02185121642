//! Which of the chosen backends can be asked now.

use backend::{Billing, Readiness};
use futures_util::future::join_all;
use jiff::tz::TimeZone;
use panel::{Member, Roster};
use record::words::count;

use crate::store::Section;
use crate::store_cache::{limit_key, limited_until};
use crate::{Error, ErrorKind, Hint, Session};

/// A backend that cannot be asked, with the cause and the fix in `why`.
pub(crate) struct Unready {
    pub member: Member,
    pub is_installed: bool,
    pub kind: ErrorKind,
    pub why: String,
}

/// What came of checking each of the chosen backends.
pub(crate) type Checked = Vec<Result<Member, Unready>>;

/// An indented line for each, to follow a sentence.
pub(crate) fn causes<'a>(unready: impl IntoIterator<Item = &'a Unready>) -> String {
    unready
        .into_iter()
        .map(|Unready { member, why, .. }| format!("\n  {}: {why}", member.name))
        .collect()
}

/// Temporary if waiting would bring one of them back.
pub(crate) fn kind_of<'a>(unready: impl IntoIterator<Item = &'a Unready>) -> ErrorKind {
    let mut kinds = unready.into_iter().map(|backend| backend.kind);
    kinds.find(|kind| kind.is_temporary()).unwrap_or(ErrorKind::NotReady)
}

pub(crate) fn limit_message(resets_at: jiff::Timestamp) -> String {
    format!(
        "usage limit reached, resets {}",
        resets_at.to_zoned_datetime(TimeZone::system()).strftime("%a %H:%M")
    )
}

impl Session {
    pub(crate) async fn check(&self, mut member: Member) -> Result<Member, Unready> {
        if let Some(store) = self.store() {
            if self.is_fresh() {
                store.remove(Section::Limits, &limit_key(&member));
            } else if let Some(resets_at) = limited_until(store, &member) {
                let why = match self.audience {
                    crate::Audience::CommandLine => {
                        format!("{}; --fresh tries it anyway", limit_message(resets_at))
                    }
                    crate::Audience::Hosted => limit_message(resets_at),
                };
                return Err(Unready {
                    member,
                    is_installed: true,
                    kind: ErrorKind::UsageLimit,
                    why,
                });
            }
        }
        let patience = self.settings.deadline.unwrap_or(std::time::Duration::MAX);
        let Ok(probe) = tokio::time::timeout(patience, self.probe(&mut member)).await else {
            let why = "the deadline passed while its login was checked".into();
            return Err(Unready { member, is_installed: true, kind: ErrorKind::Deadline, why });
        };
        member.per_token = probe.billing == Billing::PerToken;
        if probe.readiness == Readiness::Ready {
            return Ok(member);
        }
        let why = [probe.detail].into_iter().chain(probe.fix);
        let is_installed = probe.readiness != Readiness::NotInstalled;
        Err(Unready {
            member,
            is_installed,
            kind: ErrorKind::NotReady,
            why: why.collect::<Vec<_>>().join("; "),
        })
    }

    /// The backends that are ready. It fails if none is or, under a gate, if too few families
    /// are: an expired login must not weaken a gate.
    pub async fn ready(&self, gated: bool) -> Result<Roster, Error> {
        Ok(self.seat(self.check_chosen().await?, gated)?.0)
    }

    pub(crate) async fn check_chosen(&self) -> Result<Checked, Error> {
        Ok(join_all(self.chosen()?.0.into_iter().map(|member| self.check(member))).await)
    }

    /// As [`Session::ready`], with the backends that are not.
    pub(crate) fn seat(&self, all: Checked, gated: bool) -> Result<(Roster, Vec<Unready>), Error> {
        let (mut ready, mut unready) = (Roster::default(), Vec::new());
        for checked in all {
            match checked {
                Ok(member) => ready.0.push(member),
                Err(backend) => unready.push(backend),
            }
        }
        for Unready { member, .. } in unready.iter().filter(|backend| !backend.member.standby) {
            let fallback = ready.fallbacks(member).next().map(|fallback| fallback.name.clone());
            if let Some(fallback) = ready.0.iter_mut().find(|m| Some(&m.name) == fallback.as_ref())
            {
                fallback.standby = false;
            }
        }
        let (families, needed) = (ready.first_of_each_family().len(), self.settings.min_families);
        let causes = causes(&unready);
        if families == 0 {
            let next = "`challenge-plans doctor` checks the set-up, and `challenge-plans demo` shows a review with no login.";
            return Err(Error::new(kind_of(&unready), format!("no backend is ready.{causes}"))
                .with_hint(next));
        }
        if gated && families < needed {
            let opinions = count(families, "opinion");
            let next = Hint::flag(format!(
                "Fix that, or pass --min-families {families} to accept {opinions}."
            ))
            .or_hosted(format!(
                "Fix that, or set `panel.min_families` to {families} to accept {opinions}."
            ));
            let cause = format!(
                "this gate needs {needed} model families, and only {families} can be asked.{causes}"
            );
            return Err(Error::new(kind_of(&unready), cause).with_hint(next));
        }
        // Someone with one CLI need not hear of the other in every report.
        let named = !self.settings.families.is_empty();
        for backend in unready.iter().filter(|backend| backend.is_installed || named) {
            self.notice(format!("Not seated: {}: {}.", backend.member.name, backend.why));
        }
        Ok((ready, unready))
    }
}
