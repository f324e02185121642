//! Just enough HTTP: one request a connection.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::Mode;

pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines();
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let mut words = first.split(' ').map(String::from);
        let (method, path) = words.next().zip(words.next()).ok_or(io::ErrorKind::InvalidData)?;
        let headers: HashMap<_, _> = lines
            .map_while(Result::ok)
            .map_while(|line| {
                line.split_once(':').map(|(k, v)| (k.to_lowercase(), v.trim().to_owned()))
            })
            .collect();
        let length = headers.get("content-length").and_then(|length| length.parse().ok());
        let mut body = vec![0; length.unwrap_or_default()];
        reader.read_exact(&mut body)?;
        Ok(Self { method, path, headers, body })
    }
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub chunks: Vec<String>,
}

impl Response {
    pub fn json(status: u16, body: &Value) -> Self {
        Self { status, headers: Vec::new(), chunks: vec![body.to_string()] }
            .header("content-type", "application/json")
    }

    /// Server-sent events. A reply that breaks off loses `ending`.
    pub fn events(mut events: Vec<Value>, ending: Vec<Value>, mode: &Mode) -> Self {
        if !matches!(mode, Mode::Hang | Mode::Cut | Mode::Flood) {
            events.extend(ending);
        }
        let chunks = events.iter().map(|event| match (event["type"].as_str(), event.as_str()) {
            (Some(name), _) => format!("event: {name}\ndata: {event}\n\n"),
            (_, Some(word)) => format!("data: {word}\n\n"),
            _ => format!("data: {event}\n\n"),
        });
        Self { status: 200, headers: Vec::new(), chunks: chunks.collect() }
            .header("content-type", "text/event-stream")
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    pub fn write(self, stream: &mut TcpStream, mode: &Mode) -> io::Result<()> {
        let headers: String = self.headers.iter().map(|(k, v)| format!("{k}: {v}\r\n")).collect();
        let framing = "transfer-encoding: chunked\r\nconnection: close\r\n";
        let head = format!("HTTP/1.1 {} Mock\r\n{headers}{framing}\r\n", self.status);
        stream.write_all(head.as_bytes())?;
        let mut send =
            |text: &str| stream.write_all(format!("{:x}\r\n{text}\r\n", text.len()).as_bytes());
        self.chunks.iter().filter(|chunk| !chunk.is_empty()).try_for_each(|chunk| send(chunk))?;
        match mode {
            Mode::Cut => Ok(()),
            Mode::Hang => stream.read(&mut [0]).map(drop),
            Mode::Flood => loop {
                send(&"x".repeat(65_536))?;
            },
            _ => send(""),
        }
    }
}
