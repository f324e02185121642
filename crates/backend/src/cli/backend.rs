//! A backend that starts a program, with what all of them do alike written once.

use super::Cli;
use crate::wording::{Worded, system_with_schema, transcript};
use crate::{
    Backend, Description, Details, Environment, Event, Failure, Probe, Prompt, Reply, Request,
    async_trait,
};

/// The methods are those of [`Backend`].
#[async_trait]
pub trait CliBackend: Send + Sync {
    fn cli(&self) -> &Cli;

    fn describe(&self) -> Description;

    async fn probe(&self) -> Probe;

    async fn details(&self) -> Details {
        Details { version: self.cli().version().await, ..self.cli().details(self.describe()) }
    }

    fn model_sources(&self) -> Vec<String> {
        Vec::from_iter(self.cli().model_source())
    }

    /// For a program that takes no schema, and acts on nothing in the text.
    fn prompt(&self, request: &Request) -> Prompt {
        let (system, text) = (system_with_schema(request), transcript(&request.messages));
        Worded::of(request, system, text, &[]).with_some_system().prompt
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure>;
}

#[async_trait]
impl<T: CliBackend> Backend for T {
    fn describe(&self) -> Description {
        CliBackend::describe(self)
    }

    fn is_installed(&self) -> bool {
        self.cli().locate().is_ok()
    }

    async fn probe(&self) -> Probe {
        CliBackend::probe(self).await
    }

    async fn details(&self) -> Details {
        CliBackend::details(self).await
    }

    fn model_sources(&self) -> Vec<String> {
        CliBackend::model_sources(self)
    }

    fn environment(&self) -> Option<&Environment> {
        Some(&self.cli().config.environment)
    }

    fn prompt(&self, request: &Request) -> Prompt {
        CliBackend::prompt(self, request)
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        CliBackend::answer(self, request, on_event).await
    }
}
