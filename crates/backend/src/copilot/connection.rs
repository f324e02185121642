//! JSON-RPC on Copilot's stdin and stdout, where each message follows a `Content-Length` header.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::cli::Cli;
use crate::http::Problem;
use crate::process::{Cap, End, Process};
use crate::{Failure, FailureKind};

/// It repeats the conversation on every turn, and wraps each token in two events.
const MOST_BYTES: usize = 16 * Cap::DEFAULT_BYTES;
const METHOD_NOT_FOUND: i32 = -32601;

#[derive(Deserialize)]
struct Message {
    id: Option<Value>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    #[serde(default)]
    result: Value,
    error: Option<Problem>,
}

/// Our end. It works only under [`Server::run_during`].
pub struct Connection {
    outgoing: UnboundedSender<String>,
    incoming: UnboundedReceiver<Vec<u8>>,
    /// Those that came while a call was waiting.
    events: VecDeque<Value>,
    calls: u64,
}

/// The program, not yet started.
pub struct Server<'a> {
    cli: &'a Cli,
    command: Command,
    stdin: UnboundedReceiver<String>,
    messages: UnboundedSender<Vec<u8>>,
}

pub fn open(cli: &Cli, command: Command) -> (Connection, Server<'_>) {
    let ((outgoing, stdin), (messages, incoming)) = (unbounded_channel(), unbounded_channel());
    let connection = Connection { outgoing, incoming, events: VecDeque::new(), calls: 0 };
    (connection, Server { cli, command, stdin, messages })
}

impl Server<'_> {
    /// Ends the program as soon as `dialogue` ends, so that it makes no further request.
    pub async fn run_during<T>(
        self,
        limit: Duration,
        dialogue: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let Self { cli, command, stdin, messages } = self;
        let mut frames = Frames::default();
        let listener = |bytes: &[u8]| match frames
            .push(bytes)
            .into_iter()
            .all(|frame| messages.send(frame).is_ok())
        {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let process = Process::new(command, limit).cap(Cap::Fail(MOST_BYTES));
        let output = tokio::select! {
            biased;
            result = dialogue => return result,
            output = process.more_stdin(Some(stdin)).stream_bytes(listener) => output,
        };
        if output.as_ref().is_ok_and(|output| output.end == End::TimedOut) {
            return Err(Failure::new(FailureKind::Timeout, format!("no answer within {limit:?}")));
        }
        Err(cli.ending(output)?.into_failure())
    }
}

impl Connection {
    pub async fn call<T: DeserializeOwned>(
        &mut self,
        method: &str,
        params: Value,
    ) -> Result<T, Failure> {
        self.calls += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}));
        loop {
            match self.receive().await? {
                Some(Message { error: Some(problem), .. }) => {
                    return Err(Failure::rejected(problem.message()));
                }
                Some(Message { result, .. }) => {
                    return serde_json::from_value(result).map_err(|_| Failure::damaged());
                }
                None => {}
            }
        }
    }

    pub async fn next_event(&mut self) -> Result<Value, Failure> {
        loop {
            if let Some(event) = self.events.pop_front() {
                return Ok(event);
            }
            self.receive().await?;
        }
    }

    /// Gives a response, keeps an event, and refuses whatever the program asks of us.
    async fn receive(&mut self) -> Result<Option<Message>, Failure> {
        let frame = self.incoming.recv().await.ok_or_else(Failure::empty)?;
        let mut message: Message =
            serde_json::from_slice(&frame).map_err(|_| Failure::damaged())?;
        match (message.method.as_deref(), &message.id) {
            (None, _) => return Ok(Some(message)),
            (Some(_), Some(id)) => {
                let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
                self.send(&json!({"jsonrpc": "2.0", "id": id, "error": error}));
            }
            (Some("session.event"), None) => {
                self.events.extend(message.params.get_mut("event").map(Value::take));
            }
            (Some(_), None) => {}
        }
        Ok(None)
    }

    fn send(&self, message: &Value) {
        let body = message.to_string();
        // If the program has gone, its exit says why.
        let _ = self.outgoing.send(format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }
}

/// Cuts a stream of bytes into messages. Other lines, such as a launcher's, are skipped.
#[derive(Default)]
struct Frames {
    unfinished: Vec<u8>,
    /// From the last header.
    length: Option<usize>,
    is_in_body: bool,
}

impl Frames {
    fn push(&mut self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut whole = Vec::new();
        for &byte in bytes {
            self.unfinished.push(byte);
            if self.is_in_body && self.length == Some(self.unfinished.len()) {
                whole.push(std::mem::take(self).unfinished);
            } else if !self.is_in_body && byte == b'\n' {
                let line = String::from_utf8_lossy(&self.unfinished);
                if let Some(length) = line.strip_prefix("Content-Length:") {
                    self.length = length.trim().parse().ok();
                }
                self.is_in_body = line.trim().is_empty() && self.length > Some(0);
                self.unfinished.clear();
            }
        }
        whole
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_whole_however_the_bytes_arrive() {
        let stream = "Starting\n\nContent-Length: 4\r\n\r\n\"é\"Content-Length: 3\r\nA: b\r\n\r\n[\n]\
                      Content-Length: 9\r\n\r\n{}";
        for size in 1..=stream.len() {
            let mut frames = Frames::default();
            let pieces = stream.as_bytes().chunks(size);
            let whole: Vec<_> = pieces.flat_map(|bytes| frames.push(bytes)).collect();
            assert_eq!(whole, ["\"é\"".as_bytes(), b"[\n]"], "{size}");
        }
    }
}
