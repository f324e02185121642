//! Makes the second attempt at a call warmer than the first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use backend::{Backend, Description, Event, Failure, Probe, Prompt, Reply, Request};

use crate::Member;

/// The second is the highest that every vendor takes.
const TEMPERATURES: [f32; 2] = [0.7, 1.0];

struct Warming {
    backend: Arc<dyn Backend>,
    was_asked: AtomicBool,
}

/// The member, for one call. Either attempt's reply is cached under the same key.
pub(super) fn warming(member: &Member) -> Member {
    let backend = Warming { backend: member.backend.clone(), was_asked: AtomicBool::new(false) };
    Member { backend: Arc::new(backend), ..member.clone() }
}

#[backend::async_trait]
impl Backend for Warming {
    fn describe(&self) -> Description {
        self.backend.describe()
    }

    async fn probe(&self) -> Probe {
        self.backend.probe().await
    }

    fn prompt(&self, request: &Request) -> Prompt {
        self.backend.prompt(request)
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let temperature = TEMPERATURES[usize::from(self.was_asked.swap(true, Ordering::Relaxed))];
        let request = Request { temperature: Some(temperature), ..request.clone() };
        self.backend.answer(&request, on_event).await
    }
}
