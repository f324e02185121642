//! A panel whose replies come from files.

use std::sync::Arc;

use backend::{Backend, Description, Event, Failure, Probe, Prompt, Reply, Request};
use engine::Started;
use engine::demo::Canned;
use panel::{Limits, Member, Panel, Roster};
use verdict::Family;

/// None means that the reply is not there yet.
pub type LookUp = Option<Result<String, Failure>>;

struct Offline<F>(F);

pub fn member(
    family: &Family,
    look_up: impl Fn(&Request) -> LookUp + Send + Sync + 'static,
) -> Member {
    Member::new(family.as_str(), family.clone(), Arc::new(Offline(look_up)))
}

/// Without a cache or a limit on jobs: a call that waits must not hold up another.
pub fn panel(members: Vec<Member>) -> Panel {
    let limits = Limits { jobs: usize::MAX, ..Limits::default() };
    Panel::new(Roster(members), limits, Started::now().date())
}

#[backend::async_trait]
impl<F: Fn(&Request) -> LookUp + Send + Sync> Backend for Offline<F> {
    fn describe(&self) -> Description {
        Canned(Vec::new()).describe()
    }

    async fn probe(&self) -> Probe {
        Canned(Vec::new()).probe().await
    }

    fn prompt(&self, request: &Request) -> Prompt {
        Canned(Vec::new()).prompt(request)
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        match self.0(request) {
            Some(result) => result.map(|text| Reply { text, ..Reply::default() }),
            // A failure would move the seat, or send half of the objections to a verifier.
            None => std::future::pending().await,
        }
    }
}
