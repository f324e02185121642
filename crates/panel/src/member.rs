//! Who is on the panel, and in which order they are asked.

use std::sync::Arc;
use std::time::Duration;

use backend::Backend;
use verdict::Family;

/// Cautious for English, and about right for code and for Chinese.
const BYTES_PER_TOKEN: usize = 3;
const MOST_REPLY_TOKENS: usize = 32_000;

/// A ready backend, with what the settings say about it.
#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub family: Family,
    pub backend: Arc<dyn Backend>,
    pub timeout: Duration,
    /// For a call that may read the repository.
    pub reading_timeout: Duration,
    /// Who takes over when it fails: its fallback, that one's, and so on. Some may not be ready.
    pub fallbacks: Vec<String>,
    /// It gets no seat, and only takes over as a fallback.
    pub standby: bool,
    /// The user's settings declare its family.
    pub declared: bool,
    pub per_token: bool,
}

impl Member {
    /// Reviews that read are reported to take nine minutes.
    pub const READING_TIMEOUT: Duration = Duration::from_secs(900);

    pub fn new(name: impl Into<String>, family: Family, backend: Arc<dyn Backend>) -> Self {
        let timeout = backend::Request::DEFAULT_TIMEOUT;
        Self {
            name: name.into(),
            family,
            backend,
            timeout,
            reading_timeout: Self::READING_TIMEOUT,
            fallbacks: Vec::new(),
            standby: false,
            declared: false,
            per_token: false,
        }
    }

    /// Thinking at a high effort is reported to take as long as reading.
    pub fn timeout_of_call(&self, reads: bool) -> Duration {
        let effort = self.backend.describe().effort;
        let thinks_long = matches!(effort.as_deref(), Some("high" | "xhigh" | "max" | "ultra"));
        if reads || thinks_long { self.reading_timeout } else { self.timeout }
    }

    /// Whether its kind of backend can be given the reading tools.
    pub fn can_read(&self) -> bool {
        self.backend.describe().reads_repository
    }

    /// How many bytes a request may hold, leaving room for the reply.
    pub fn room(&self) -> usize {
        let tokens = self.backend.describe().context_tokens as usize;
        (tokens - (tokens / 4).min(MOST_REPLY_TOKENS)) * BYTES_PER_TOKEN
    }
}

/// Each member where it first stands.
pub(crate) fn distinct<'a>(members: impl IntoIterator<Item = &'a Member>) -> Vec<&'a Member> {
    let mut seen = std::collections::HashSet::new();
    members.into_iter().filter(|member| seen.insert(&member.name)).collect()
}

/// The ready members, in the user's order.
#[derive(Clone, Default)]
pub struct Roster(pub Vec<Member>);

impl Roster {
    /// The first member of each family that gets seats.
    pub fn first_of_each_family(&self) -> Vec<&Member> {
        let mut leads: Vec<&Member> = Vec::new();
        for member in self.0.iter().filter(|member| !member.standby) {
            if leads.iter().all(|lead| lead.family != member.family) {
                leads.push(member);
            }
        }
        leads
    }

    pub fn named(&self, name: &str) -> Option<&Member> {
        self.0.iter().find(|member| member.name == name)
    }

    /// Those of a member's fallbacks that are on this roster, in order.
    pub fn fallbacks<'a>(&'a self, member: &'a Member) -> impl Iterator<Item = &'a Member> {
        member.fallbacks.iter().filter_map(|name| self.named(name))
    }

    /// `first`, then who takes over from it: its fallbacks, its own family, and the rest.
    pub fn line_up<'a>(&'a self, first: &'a Member) -> Vec<&'a Member> {
        let kin = self.0.iter().filter(|member| member.family == first.family);
        let seated = kin.chain(&self.0).filter(|member| !member.standby);
        let with_fallbacks = |member| std::iter::once(member).chain(self.fallbacks(member));
        distinct(std::iter::once(first).chain(seated).flat_map(with_fallbacks))
    }

    /// Who can check this family's objections, starting with the next family in turn.
    pub fn others(&self, author: &Family) -> Vec<&Member> {
        let leads = self.first_of_each_family();
        let next = leads.iter().position(|lead| lead.family == *author).map_or(0, |at| at + 1);
        let first =
            leads.iter().cycle().skip(next).take(leads.len()).find(|lead| lead.family != *author);
        let line = first.map(|first| self.line_up(first)).unwrap_or_default();
        line.into_iter().filter(|member| member.family != *author).collect()
    }

    /// Who rules on this family's objections, in order. Its own members take a second look if
    /// there is nobody else or, under `min_families: 1`, if everybody else fails.
    pub fn verifiers(&self, author: &Family, min_families: usize) -> Vec<&Member> {
        let mut line = self.others(author);
        if line.is_empty() || min_families <= 1 {
            line.extend(self.0.iter().filter(|member| member.family == *author));
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use backend::{Config, Kind};

    use super::*;

    #[test]
    fn a_high_effort_gets_as_long_as_a_call_that_reads() {
        let seconds = |effort: &str| {
            let (model, effort) = (Some("gpt-6".into()), Some(effort.into()));
            let backend = backend::open(&Config { model, effort, ..Config::new(Kind::OpenAi) });
            Member::new("a", Family::gpt(), backend.unwrap()).timeout_of_call(false).as_secs()
        };
        assert_eq!([seconds("medium"), seconds("xhigh")], [300, 900]);
    }
}
