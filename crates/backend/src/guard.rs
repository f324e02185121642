//! The promises that hold for every kind of backend, kept in one place.

use std::sync::{Mutex, PoisonError};

use crate::{
    Backend, Config, Description, Event, Failure, OnEvent, Probe, Prompt, Readiness, Reply,
    Request, async_trait,
};

/// Anything shorter is a placeholder such as `ollama`, and hiding it would garble messages.
const SHORTEST_SECRET: usize = 8;

pub struct Guard {
    inner: Box<dyn Backend>,
    secrets: Vec<String>,
    /// Whether the last probe passed. No call is made before one has, since it could bill an API.
    is_ready: tokio::sync::Mutex<bool>,
}

impl Guard {
    pub fn new(inner: Box<dyn Backend>, config: &Config) -> Self {
        let secrets = config.secret().into_iter().chain(config.environment.secrets());
        let secrets = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).map(String::from);
        Self { inner, secrets: secrets.collect(), is_ready: false.into() }
    }

    /// Servers and programs repeat a rejected key in their errors.
    fn hide_secrets(&self, text: &mut String) {
        for secret in &self.secrets {
            *text = text.replace(secret, "[hidden]");
        }
    }

    async fn call(&self, request: &Request, on_event: OnEvent<'_>) -> Result<Reply, Failure> {
        {
            let mut is_ready = self.is_ready.lock().await;
            if !*is_ready {
                let probe = self.inner.probe().await;
                if probe.readiness != Readiness::Ready {
                    return Err(probe.into_failure());
                }
                *is_ready = true;
            }
        }
        let reply = self.inner.answer(request, on_event).await?;
        if reply.text.trim().is_empty() {
            return Err(Failure::empty().costing(reply.usage));
        }
        Ok(reply)
    }
}

#[async_trait]
impl Backend for Guard {
    fn describe(&self) -> Description {
        let mut description = self.inner.describe();
        self.hide_secrets(&mut description.fingerprint);
        description
    }

    async fn probe(&self) -> Probe {
        let mut is_ready = self.is_ready.lock().await;
        let mut probe = self.inner.probe().await;
        *is_ready = probe.readiness == Readiness::Ready;
        self.hide_secrets(&mut probe.detail);
        probe
    }

    async fn version(&self) -> Option<String> {
        self.inner.version().await
    }

    fn prompt(&self, request: &Request) -> Prompt {
        self.inner.prompt(request)
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let streams = request.schema.is_none() && self.inner.describe().streams;
        let shown = Shown { text: Mutex::default(), on_event };
        let forward = |event| {
            if streams {
                shown.send(event);
            }
        };
        let result = tokio::time::timeout(request.timeout, self.call(request, &forward)).await;
        match result.unwrap_or_else(|_| Err(Failure::timeout(request.timeout))) {
            Ok(reply) => {
                if streams {
                    shown.finish(&reply.text);
                }
                Ok(reply)
            }
            Err(mut failure) => {
                self.hide_secrets(&mut failure.message);
                Err(failure)
            }
        }
    }
}

/// The text that the caller has seen so far.
struct Shown<'a> {
    text: Mutex<String>,
    on_event: OnEvent<'a>,
}

impl Shown<'_> {
    fn send(&self, event: Event) {
        let mut text = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        match &event {
            Event::Text(more) if !more.is_empty() => text.push_str(more),
            Event::Restart if !text.is_empty() => text.clear(),
            _ => return,
        }
        (self.on_event)(event);
    }

    /// Makes the events add up to the reply.
    fn finish(&self, reply: &str) {
        let text = self.text.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let rest = reply.strip_prefix(&text).unwrap_or_else(|| {
            self.send(Event::Restart);
            reply
        });
        self.send(Event::Text(rest.to_owned()));
    }
}
