//! Who plays each role, and who takes over.

use verdict::Family;

use crate::{Member, Roster};

/// The members that the user chose for a role. Only its own family or a fallback replaces one.
#[derive(Clone, Default)]
pub struct RoleChoices {
    pub original: Option<Member>,
    pub challenger: Option<Member>,
    pub judge: Option<Member>,
    pub classifier: Option<Member>,
}

#[derive(Clone)]
pub struct Roles {
    pub original: Member,
    pub challenger: Member,
    pub classifier: Member,
    role_choices: RoleChoices,
}

/// `first`, and who may take over from it.
fn line_up<'a>(roster: &'a Roster, first: &'a Member, is_wished: bool) -> Vec<&'a Member> {
    let mut line = roster.line_up(first);
    if is_wished {
        line.retain(|member| {
            member.family == first.family || first.fallbacks.contains(&member.name)
        });
    }
    line
}

/// Those that would not be the other side's own family, and the rest.
fn apart<'a>(line: Vec<&'a Member>, other: &Member) -> (Vec<&'a Member>, Vec<&'a Member>) {
    let own = &line[0].family;
    line.iter().partition(|member| member.family == *own || member.family != other.family)
}

impl Roles {
    /// Gives the roles to different families as far as there are any. None for an empty roster.
    pub fn new(roster: &Roster, role_choices: RoleChoices) -> Option<Self> {
        let is_of = |wish: &Option<Member>, member: &Member| {
            wish.as_ref().is_some_and(|wish| wish.family == member.family)
        };
        let choose = |wish: &Option<Member>, opponent: &Option<Member>| {
            let leads = roster.first_of_each_family().into_iter();
            let free =
                leads.min_by_key(|lead| (is_of(opponent, lead), is_of(&role_choices.judge, lead)));
            wish.as_ref().or(free).cloned()
        };
        let original = choose(&role_choices.original, &role_choices.challenger);
        let challenger = choose(&role_choices.challenger, &original)?;
        let original = original?;
        let classifier = role_choices.classifier.clone().unwrap_or_else(|| original.clone());
        Some(Self { original, challenger, classifier, role_choices })
    }

    /// Who answers beside a challenger, and who else may if there is no challenge.
    pub(super) fn originals<'a>(
        &'a self,
        roster: &'a Roster,
    ) -> (Vec<&'a Member>, Vec<&'a Member>) {
        apart(
            line_up(roster, &self.original, self.role_choices.original.is_some()),
            &self.challenger,
        )
    }

    pub(super) fn challengers<'a>(&'a self, roster: &'a Roster) -> Vec<&'a Member> {
        apart(
            line_up(roster, &self.challenger, self.role_choices.challenger.is_some()),
            &self.original,
        )
        .0
    }

    /// A family that wrote neither answer comes first, and that of the original comes last.
    pub fn judges<'a>(
        &'a self,
        roster: &'a Roster,
        original: &Family,
        challenger: &Family,
    ) -> Vec<&'a Member> {
        if let Some(judge) = &self.role_choices.judge {
            return line_up(roster, judge, true);
        }
        let mut line = roster.line_up(&self.challenger);
        line.sort_by_key(|m| (m.standby, m.family == *original, m.family == *challenger));
        line
    }
}
