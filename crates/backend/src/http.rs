//! What the backends that call a server have in common.

mod address;
mod draft;
mod problem;
mod tool_use;

use std::error::Error;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder, Response, Url, redirect};
use schemars::Schema;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

pub use draft::Draft;
pub use problem::Problem;
pub use tool_use::{FunctionCall, Said, ToolTurn, append};

use crate::lines::Lines;
use crate::process::Cap;
use crate::wording::{system_with_schema, transcript};
use crate::{
    Backend, Billing, Config, ConfigError, Description, Event, Failure, FailureKind, Message,
    OnEvent, Probe, Prompt, Readiness, Reply, Request, Tool, Usage, async_trait,
};
use address::Address;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// The pause before the one retry, when the server names none.
const PAUSE: Duration = Duration::from_secs(1);
/// A server that asks for a longer pause has a limit that is spent.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// The wording of one API.
pub trait Api: Send + Sync {
    const VENDOR_URL: &str;
    /// What follows the base URL.
    const ROUTE: &str;
    /// What a server calls the field with the schema, when rejecting it.
    const SCHEMA_FIELD: &str;
    /// What the vendor is asked for when the settings name no effort.
    const DEFAULT_EFFORT: Option<&str> = None;
    /// What begins a line that holds an event.
    const EVENT_PREFIX: &[u8] = b"data:";

    fn headers(key: Option<&str>, is_vendor: bool) -> Vec<(&'static str, String)>;
    fn body(question: &Question) -> Value;
    /// Events that we do not know are skipped.
    fn read(event: &[u8], draft: &mut Draft);
}

/// A request, without what the server has been found to reject.
pub struct Question<'a> {
    pub model: &'a str,
    pub system: String,
    turns: &'a [Message],
    pub tools: Vec<Tool>,
    /// They follow the messages.
    pub tool_turns: &'a [ToolTurn],
    pub schema: Option<Schema>,
    pub temperature: Option<f32>,
    pub asks_for_usage: bool,
    pub effort: Option<&'a str>,
    pub max_output_tokens: Option<u32>,
    pub context_tokens: u32,
    /// The same, if the settings give it.
    pub declared_context_tokens: Option<u32>,
    pub is_vendor: bool,
}

impl Question<'_> {
    pub fn messages(&self) -> impl Iterator<Item = Value> {
        self.turns.iter().map(|turn| json!({"role": turn.role, "content": turn.text}))
    }

    /// All the messages, for the APIs that are shaped like Chat Completions.
    pub fn chat_messages(&self, of_turn: fn(&ToolTurn) -> Vec<Value>) -> Value {
        let system = Some(&self.system).filter(|system| !system.is_empty());
        let system = system.map(|system| json!({"role": "system", "content": system}));
        let messages = system.into_iter().chain(self.messages());
        messages.chain(self.tool_turns.iter().flat_map(of_turn)).collect()
    }

    /// The tools for those APIs, if there are any.
    pub fn functions(&self) -> Option<Value> {
        let functions = self.tools.iter().map(|tool| {
            let function = json!({
                "name": tool.name, "description": tool.description, "parameters": tool.parameters,
            });
            json!({"type": "function", "function": function})
        });
        (!self.tools.is_empty()).then(|| functions.collect())
    }
}

/// The fields that a call can do without.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extra {
    DefaultEffort,
    Schema,
    Temperature,
    Tools,
    Usage,
}

pub struct Endpoint<A> {
    config: Config,
    address: Address,
    client: OnceCell<Client>,
    rejected: Mutex<Vec<Extra>>,
    api: PhantomData<A>,
}

impl<A: Api> Endpoint<A> {
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        if config.model.is_none() {
            return Err(ConfigError::Missing { kind: config.kind, key: "model" });
        }
        let address = Address::new(config.base_url.as_deref(), A::VENDOR_URL, A::ROUTE)?;
        Ok(Self::at(address, config))
    }

    fn at(address: Address, config: &Config) -> Self {
        let (client, rejected) = Default::default();
        Self { address, config: config.clone(), client, rejected, api: PhantomData }
    }

    /// The API `B` of this same server, if its front page begins with `greeting`.
    pub async fn other_api<B: Api>(&self, greeting: &str) -> Option<Endpoint<B>> {
        let front = self.address.front_page()?;
        let get = self.request(Method::GET, front.clone()).await.ok()?.timeout(CONNECT_TIMEOUT);
        let start = get.send().await.ok()?.chunk().await.ok()??;
        let url = front.join(B::ROUTE.trim_start_matches('/')).ok()?;
        let address = Address { url, ..self.address };
        start.starts_with(greeting.as_bytes()).then(|| Endpoint::at(address, &self.config))
    }

    fn rejected(&self) -> MutexGuard<'_, Vec<Extra>> {
        self.rejected.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn effort(&self) -> Option<&str> {
        let is_wanted = self.address.is_vendor && !self.rejected().contains(&Extra::DefaultEffort);
        self.config.effort.as_deref().or(A::DEFAULT_EFFORT.filter(|_| is_wanted))
    }

    fn question<'a>(&'a self, request: &'a Request, tool_turns: &'a [ToolTurn]) -> Question<'a> {
        let rejected = self.rejected().clone();
        let takes = |extra| !rejected.contains(&extra);
        // Other servers may ignore the schema, or enforce it without showing it to the model.
        let sees_schema = self.address.is_vendor && takes(Extra::Schema);
        let tools =
            request.tools.as_ref().filter(|_| takes(Extra::Tools) || !tool_turns.is_empty());
        Question {
            tools: tools.map(|tools| tools.list()).unwrap_or_default(),
            tool_turns,
            model: self.config.model_for(request).unwrap_or_default(),
            system: if sees_schema { request.system.clone() } else { system_with_schema(request) },
            turns: &request.messages,
            schema: request.bare_schema().filter(|_| takes(Extra::Schema)),
            temperature: request.temperature.filter(|_| takes(Extra::Temperature)),
            asks_for_usage: takes(Extra::Usage),
            effort: self.effort(),
            max_output_tokens: self.config.max_output_tokens,
            context_tokens: self.describe().context_tokens,
            declared_context_tokens: self.config.context_tokens,
            is_vendor: self.address.is_vendor,
        }
    }

    /// The field of this question that a rejection names, if the call can do without it.
    fn blamed(&self, question: &Question, complaint: &str) -> Option<Extra> {
        let names = |word| complaint.contains(word);
        let names_schema = names(A::SCHEMA_FIELD) || names("schema") || names("output_config:");
        let is_first_turn = !question.tools.is_empty() && question.tool_turns.is_empty();
        let has_default_effort = question.effort.is_some() && self.config.effort.is_none();
        [
            (Extra::Temperature, question.temperature.is_some() && names("temperature")),
            (Extra::DefaultEffort, has_default_effort && names("effort")),
            (Extra::Usage, question.asks_for_usage && names("stream_options")),
            (Extra::Schema, question.schema.is_some() && names_schema),
            (Extra::Tools, is_first_turn && (names("tool") || names("function"))),
        ]
        .into_iter()
        .find_map(|(extra, is_blamed)| is_blamed.then_some(extra))
    }

    async fn check(&self) -> Result<Probe, Probe> {
        let Self { config, address, .. } = self;
        config.environment.require_network()?;
        config.require_named_key()?;
        let billing = match config.secret() {
            _ if address.is_loopback => {
                address.require_listener().await.map(|()| Billing::Local)?
            }
            Some(_) => Billing::PerToken,
            None if address.is_vendor => {
                let fix = "set `api_key_env` to the name of the variable that holds your key";
                return Err(Probe::unready(Readiness::NotLoggedIn, "it has no key", fix));
            }
            None => Billing::Unknown,
        };
        Ok(Probe::ready(billing, address.origin()))
    }

    fn build_client(&self) -> Result<Client, Failure> {
        // This fails only when a provider is installed already.
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("challenge-plans/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            // A redirect would carry the key and the document to a host that nobody chose.
            .redirect(redirect::Policy::none());
        if self.address.is_loopback {
            builder = builder.no_proxy();
        }
        if self.address.url.scheme() == "http" {
            // Loading the system's certificates takes time, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        builder.build().map_err(|error| self.unreachable(&error))
    }

    /// With the key.
    async fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, Failure> {
        let client = self.client.get_or_try_init(async || self.build_client()).await?;
        let mut request = client.request(method, url);
        for (name, value) in A::headers(self.config.secret(), self.address.is_vendor) {
            let mut value = HeaderValue::try_from(value).map_err(|_| {
                let message = "the key holds a line break or a control character; copy it again";
                Failure::new(FailureKind::Auth, message)
            })?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        Ok(request)
    }

    async fn send(&self, question: &Question<'_>) -> Result<Response, Failure> {
        let post = self.request(Method::POST, self.address.url.clone()).await?;
        let post = post.header(CONTENT_TYPE, "application/json");
        post.body(A::body(question).to_string()).send().await.map_err(|e| self.unreachable(&e))
    }

    /// Hands over the body as it arrives, up to the cap on any backend's output.
    async fn download(
        &self,
        mut response: Response,
        mut on_bytes: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<(), Failure> {
        let mut size = 0;
        while let Some(bytes) = response.chunk().await.map_err(|error| self.unreachable(&error))? {
            size += bytes.len();
            if size > Cap::DEFAULT_BYTES {
                return Err(Failure::flood());
            }
            if on_bytes(&bytes).is_break() {
                break;
            }
        }
        Ok(())
    }

    async fn whole_body(&self, response: Response) -> Result<Vec<u8>, Failure> {
        let mut body = Vec::new();
        let keep = |bytes: &[u8]| {
            body.extend_from_slice(bytes);
            ControlFlow::Continue(())
        };
        self.download(response, keep).await?;
        Ok(body)
    }

    async fn receive(
        &self,
        response: Response,
        on_event: OnEvent<'_>,
    ) -> Result<(Reply, Said), Failure> {
        let mut draft = Draft::new(on_event);
        let kind = response.headers().get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        if kind.is_some_and(|kind| kind.starts_with(b"application/json")) {
            A::read(&self.whole_body(response).await?, &mut draft);
            return draft.finish_turn();
        }
        let mut on_line = |line: &[u8]| read_line::<A>(line, &mut draft);
        let mut lines = Lines::default();
        match self.download(response, |bytes| lines.push(bytes, &mut on_line)).await {
            Ok(()) => drop(lines.finish(&mut on_line)),
            Err(failure) => draft.interrupt(failure),
        }
        draft.finish_turn()
    }

    /// Gets one turn from the model.
    async fn ask(
        &self,
        request: &Request,
        tool_turns: &[ToolTurn],
        on_event: OnEvent<'_>,
    ) -> Result<(Reply, Said), Failure> {
        let mut may_retry = true;
        loop {
            let question = self.question(request, tool_turns);
            let response = self.send(&question).await?;
            let status = response.status();
            if status.is_success() {
                let (reply, said) = self.receive(response, on_event).await?;
                return Ok((draft::require_all_read(request, reply)?, said));
            }
            let pause = retry_after(&response);
            let problem = Problem::parse(&self.whole_body(response).await?);
            let blamed = self.blamed(&question, problem.text());
            let failure = problem.into_failure(Some(status));
            match (failure.kind, blamed, pause.unwrap_or(PAUSE)) {
                (FailureKind::Unusable, Some(extra), _) => self.rejected().push(extra),
                (FailureKind::Overload, _, pause) if pause > LONGEST_PAUSE && status == 429 => {
                    return Err(Failure::quota(Timestamp::now().checked_add(pause).ok()));
                }
                (FailureKind::Overload, _, pause)
                    if may_retry && pause <= LONGEST_PAUSE.min(request.timeout) =>
                {
                    may_retry = false;
                    tokio::time::sleep(pause).await;
                }
                _ => return Err(failure),
            }
        }
    }

    fn unreachable(&self, error: &(dyn Error + 'static)) -> Failure {
        let root = std::iter::successors(Some(error), |&error| error.source()).last();
        Failure::network(&format!("{}: {}", self.address.origin(), root.unwrap_or(error)))
    }
}

#[async_trait]
impl<A: Api> Backend for Endpoint<A> {
    fn describe(&self) -> Description {
        Description { effort: self.effort().map(String::from), ..self.config.describe(true, true) }
    }

    async fn probe(&self) -> Probe {
        self.check().await.unwrap_or_else(|unready| unready)
    }

    fn prompt(&self, request: &Request) -> Prompt {
        Prompt { system: self.question(request, &[]).system, text: transcript(&request.messages) }
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let (mut tool_turns, mut usage) = (Vec::new(), Usage::default());
        loop {
            let asked = self.ask(request, &tool_turns, on_event).await;
            let (reply, said) = asked.map_err(|failure| {
                let usage = usage + failure.usage;
                failure.costing(usage)
            })?;
            usage = usage + reply.usage;
            let turns = tool_turns.len() as u32 + 1;
            let tools = match &request.tools {
                // It calls tools that it was never offered.
                None if !said.calls.is_empty() => return Err(Failure::cut_off().costing(usage)),
                Some(tools) if !said.calls.is_empty() => tools,
                tools => {
                    let lacked =
                        tools.is_some() && turns == 1 && self.rejected().contains(&Extra::Tools);
                    let without_tools = lacked.then(|| "its server rejects tools".to_owned());
                    return Ok(Reply { usage, turns, without_tools, ..reply });
                }
            };
            if turns > tools.most_turns() {
                return Err(Failure::out_of_turns().costing(usage));
            }
            on_event(Event::Restart);
            tool_turns.push(ToolTurn::serve(&**tools, turns, reply.text, said).await);
        }
    }
}

/// Reads one line of an event stream.
pub fn read_line<A: Api>(line: &[u8], draft: &mut Draft) -> ControlFlow<()> {
    match line.strip_prefix(A::EVENT_PREFIX).map(<[u8]>::trim_ascii) {
        Some(b"[DONE]") => return ControlFlow::Break(()),
        Some(event) => A::read(event, draft),
        None => {}
    }
    ControlFlow::Continue(())
}

/// The header gives either seconds or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let time = jiff::fmt::rfc2822::parse(value).ok()?.timestamp();
    Some(Duration::try_from(time.duration_since(Timestamp::now())).unwrap_or_default())
}
