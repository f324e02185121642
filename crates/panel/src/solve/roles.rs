//! Who drafts, who criticises and who rules.

use crate::member::distinct;
use verdict::Family;

use crate::{Member, Roster};

/// A name for each role, from a department or the user.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct RoleChoices {
    pub generator: Option<String>,
    pub critic: Option<String>,
    pub arbiter: Option<String>,
    pub fallback: Option<String>,
}

#[derive(Clone)]
pub struct Roles {
    pub generator: Member,
    pub critic: Member,
    pub arbiter: Option<Member>,
    pub fallback: Option<Member>,
    /// Each wish that could not be met, in a sentence.
    pub notices: Vec<String>,
}

/// The seated member that a backend's name, a model's or a family's stands for.
///
/// The name may come from a repository, so it only ever chooses: it is never sent as a model,
/// and it cannot seat a backend that the user keeps as a fallback.
pub fn choose<'r>(roster: &'r Roster, name: &str) -> Option<&'r Member> {
    let name = name.trim().to_lowercase();
    // Routers put the vendor first, as in `deepseek/deepseek-chat`.
    let bare = |name: &str| name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let model = bare(&name);
    let seated = || roster.0.iter().filter(|member| !member.standby);
    let of_family = |word: &str| {
        let family: Family = word.parse().ok()?;
        seated().find(|member| member.family == family)
    };
    seated()
        .find(|member| member.name.eq_ignore_ascii_case(&name))
        .or_else(|| {
            seated().find(|m| m.backend.describe().model.is_some_and(|m| bare(&m) == model))
        })
        .or_else(|| of_family(&model))
        .or_else(|| of_family(model.split(|c: char| !c.is_alphabetic()).next()?))
        .or_else(|| of_family(name.split_once('/')?.0))
}

impl Roles {
    /// None if nobody is seated.
    pub fn new(roster: &Roster, role_choices: &RoleChoices) -> Option<Self> {
        let wished = |wish: &Option<String>| choose(roster, wish.as_deref()?);
        let leads = roster.first_of_each_family();
        let first = *leads.first()?;
        let besides = |taken: &[&Member]| {
            leads.iter().copied().find(|lead| taken.iter().all(|m| m.family != lead.family))
        };
        let generator = wished(&role_choices.generator)
            .or_else(|| besides(&[wished(&role_choices.critic)?]))
            .unwrap_or(first);
        let critic =
            wished(&role_choices.critic).or_else(|| besides(&[generator])).unwrap_or(generator);
        let is_third = |m: &&Member| m.family != generator.family && m.family != critic.family;
        let arbiter = role_choices.arbiter.as_ref().and_then(|_| {
            let third = wished(&role_choices.arbiter).filter(is_third);
            third.or_else(|| besides(&[generator, critic])).or((leads.len() == 1).then_some(first))
        });
        let fallback = wished(&role_choices.fallback);
        let roles = [
            ("generator", &role_choices.generator, Some(generator)),
            ("critic", &role_choices.critic, Some(critic)),
            ("arbiter", &role_choices.arbiter, arbiter),
            ("fallback", &role_choices.fallback, fallback),
        ];
        let notices = roles.into_iter().filter_map(|(role, wish, given)| {
            let why = match wished(wish) {
                Some(member) if given.is_some_and(|given| given.name == member.name) => {
                    return None;
                }
                Some(_) => "is not of a third family",
                None => "matches none of your ready backends",
            };
            let instead = given.map_or("there is none".into(), |m| format!("it is {}", m.name));
            Some(format!("The {role} `{}` {why}, so {instead}.", wish.as_ref()?))
        });
        Some(Self {
            notices: notices.collect(),
            generator: generator.clone(),
            critic: critic.clone(),
            arbiter: arbiter.cloned(),
            fallback: fallback.cloned(),
        })
    }

    /// `first`, the fallback, and then the rest of the roster.
    pub(super) fn line_up<'a>(&'a self, first: &'a Member, roster: &'a Roster) -> Vec<&'a Member> {
        distinct([first].into_iter().chain(&self.fallback).chain(roster.line_up(first)))
    }
}
