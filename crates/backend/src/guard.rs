//! The promises that hold for every kind of backend, kept in one place.

use std::sync::{Mutex, PoisonError};

use crate::{
    Backend, Config, Description, Details, Event, Failure, FailureKind, OnEvent, Probe, Prompt,
    Readiness, Reply, Request, async_trait,
};

/// Anything shorter is a placeholder such as `ollama`, and hiding it would garble messages.
const SHORTEST_SECRET: usize = 8;
/// A variable such as `SORT_KEY` may hold a plain word, which a reply must keep.
const SHORTEST_TOKEN: usize = 16;

/// Texts that are never shown, the longest first.
struct Secrets(Vec<String>);

impl Secrets {
    fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let mut secrets: Vec<_> =
            secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).map(String::from).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets)
    }

    fn hide(&self, text: &mut String) {
        *text = self.release(text, false);
    }

    /// Takes what can be shown. If more may follow, it leaves an end that could begin a secret.
    fn release(&self, text: &mut String, may_go_on: bool) -> String {
        let (mut shown, mut rest) = (String::new(), text.as_str());
        while let Some(next) = rest.chars().next() {
            if may_go_on && self.0.iter().any(|s| s.len() > rest.len() && s.starts_with(rest)) {
                break;
            }
            if let Some(after) = self.0.iter().find_map(|secret| rest.strip_prefix(secret)) {
                shown.push_str("[hidden]");
                rest = after;
            } else {
                shown.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        *text = rest.to_owned();
        shown
    }
}

pub struct Guard {
    inner: Box<dyn Backend>,
    /// Servers and programs repeat a rejected key in their errors.
    secrets: Secrets,
    /// Those that are hidden in a reply too.
    keys: Secrets,
    sandbox_advice: Option<String>,
    /// Whether the last probe passed. No call is made before one has, since it could bill an API.
    is_ready: tokio::sync::Mutex<bool>,
}

impl Guard {
    pub fn new(inner: Box<dyn Backend>, config: &Config) -> Self {
        let is_token = |value: &&str| {
            value.len() >= SHORTEST_TOKEN
                && value.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        };
        let configured = || config.secret().into_iter();
        let environment = inner.environment().unwrap_or(&config.environment);
        Self {
            secrets: Secrets::new(configured().chain(environment.secrets())),
            keys: Secrets::new(configured().chain(environment.secrets().filter(is_token))),
            sandbox_advice: environment.sandbox_advice(),
            inner,
            is_ready: false.into(),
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
        self.secrets.hide(&mut description.fingerprint);
        description
    }

    async fn probe(&self) -> Probe {
        let mut is_ready = self.is_ready.lock().await;
        let mut probe = self.inner.probe().await;
        *is_ready = probe.readiness == Readiness::Ready;
        self.secrets.hide(&mut probe.detail);
        if let (Readiness::Broken, Some(advice)) = (probe.readiness, &self.sandbox_advice) {
            probe.fix = Some(advice.clone());
        }
        probe
    }

    fn is_installed(&self) -> bool {
        self.inner.is_installed()
    }

    async fn details(&self) -> Details {
        self.inner.details().await
    }

    fn model_sources(&self) -> Vec<String> {
        self.inner.model_sources()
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
        let held = Mutex::new(String::new());
        let forward = |event| {
            let mut held = held.lock().unwrap_or_else(PoisonError::into_inner);
            match event {
                _ if !streams => {}
                Event::Text(more) => {
                    held.push_str(&more);
                    shown.send(Event::Text(self.keys.release(&mut held, true)));
                }
                Event::Restart => {
                    held.clear();
                    shown.send(Event::Restart);
                }
            }
        };
        let result = crate::awake::timeout(request.timeout, self.call(request, &forward)).await;
        match result.unwrap_or_else(|| Err(Failure::timeout(request.timeout))) {
            Ok(mut reply) => {
                self.keys.hide(&mut reply.text);
                reply.model.iter_mut().for_each(|model| self.keys.hide(model));
                if streams {
                    shown.finish(&reply.text);
                }
                Ok(reply)
            }
            Err(mut failure) => {
                self.secrets.hide(&mut failure.message);
                use FailureKind::{Auth, Crashed, Network, Timeout, Unusable};
                if let (Auth | Crashed | Network | Timeout | Unusable, Some(advice)) =
                    (failure.kind, &self.sandbox_advice)
                {
                    failure.message += &format!(". {advice}");
                }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_hidden_wherever_the_pieces_part() {
        let secrets = Secrets::new(["sk-12345", "sk-12345-long"].into_iter());
        let text: Vec<_> = "é sk-sk-12345-long, sk-12345 sk-1".chars().collect();
        for size in 1..=text.len() {
            let (mut held, mut shown) = (String::new(), String::new());
            for piece in text.chunks(size) {
                held.extend(piece);
                shown += &secrets.release(&mut held, true);
            }
            assert_eq!((&*shown, &*held), ("é sk-[hidden], [hidden] ", "sk-1"));
        }
    }
}
