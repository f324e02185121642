//! Turns the names in the settings into the members who play each role.

use panel::ask::{RoleChoices, Roles};
use panel::{Member, Roster};
use project::settings::{AskSettings, BackendEntry, Seating};
use record::ask::Role;

use crate::{Error, Session};

pub(super) fn nobody() -> Error {
    Error::not_ready("no backend is ready; `challenge-plans doctor` checks the set-up")
}

/// The backend with this name, or else the first of this family.
fn entry<'s>(session: &'s Session, role: Role, name: &str) -> Result<&'s BackendEntry, Error> {
    let entry = session.settings.backends_called(name).map_err(|suggestion| {
        let name = name.escape_debug();
        Error::input(format!("unknown family or backend `{name}` as {role}; {suggestion}"))
    })?[0];
    let families = &session.settings.families;
    if entry.seating == Seating::Unused && !families.is_empty() {
        return Err(Error::input(format!(
            "{} cannot be the {role}, since only {} may be used; add it to --families",
            entry.name,
            families.join(", ")
        )));
    }
    Ok(entry)
}

/// One that is not seated plays only the role that it was named for.
async fn member(
    session: &Session,
    roster: &mut Roster,
    role: Role,
    entry: &BackendEntry,
) -> Result<Member, Error> {
    if let Some(member) = roster.named(&entry.name) {
        return Ok(member.clone());
    }
    let checked =
        session.check(Member { standby: true, ..session.member_with_fallbacks(entry)? }).await;
    let member = checked.map_err(|unready| {
        Error::new(unready.kind, format!("{} cannot be the {role}: {}", entry.name, unready.why))
    })?;
    roster.0.push(member.clone());
    Ok(member)
}

/// Every name is checked before anything is started.
pub(super) async fn assign(session: &Session, ask: &AskSettings) -> Result<(Roster, Roles), Error> {
    let classifies = !ask.no_mirror && !ask.no_classify;
    let mut role_choices = RoleChoices::default();
    let chosen = [
        (Role::Original, &ask.original, true, &mut role_choices.original),
        (Role::Challenger, &ask.challenger, !ask.no_mirror, &mut role_choices.challenger),
        (Role::Judge, &ask.judge, !ask.no_mirror && !ask.no_judge, &mut role_choices.judge),
        (Role::Classifier, &ask.classifier, classifies, &mut role_choices.classifier),
    ];
    let mut named = Vec::new();
    for (role, name, plays, wish) in chosen {
        let entry = name.as_ref().map(|name| entry(session, role, name)).transpose()?;
        named.extend(entry.filter(|_| plays).map(|entry| (role, entry, wish)));
    }
    let mut roster = match session.ready(false).await {
        // The one that was named may be the only one that is ready.
        Err(error) if error.kind().is_unavailable() && ask.original.is_some() => Roster::default(),
        ready => ready?,
    };
    for (role, entry, wish) in named {
        *wish = Some(member(session, &mut roster, role, entry).await?);
    }
    if roster.first_of_each_family().is_empty() {
        roster.0.iter_mut().for_each(|member| member.standby = false);
    }
    let mut roles = Roles::new(&roster, role_choices).ok_or_else(nobody)?;
    // Under a name of its own, so that a model that is unknown or used up does not put its
    // whole backend out of play.
    if let Some(model) = ask.classifier_model.as_ref().filter(|_| classifies) {
        roles.classifier.name += &format!("/{model}");
        roles.classifier.standby = true;
        roster.0.push(roles.classifier.clone());
    }
    Ok((roster, roles))
}
