//! The test's side of the stand-in program.

#[path = "../stand_in/wire.rs"]
mod wire;

use std::io;
use std::net::TcpStream;
use std::time::Instant;

use crate::stage::Stage;
use crate::{Spawn, fake, real};

pub const PROGRAM: &str = concat!(env!("OUT_DIR"), "/stand-in");

pub struct StandIn(TcpStream);

impl StandIn {
    pub fn order(&mut self, words: &[&str]) -> io::Result<()> {
        wire::send(&mut self.0, words)
    }

    pub fn stdin(&mut self) -> io::Result<String> {
        self.order(&["read"])?;
        Ok(wire::receive(&mut self.0)?.concat())
    }

    pub fn stdin_line(&mut self) -> io::Result<String> {
        self.order(&["read-line"])?;
        Ok(wire::receive(&mut self.0)?.concat())
    }

    pub fn print_line(&mut self, line: &serde_json::Value) -> io::Result<()> {
        self.order(&["stdout", &format!("{line}\n")])
    }

    pub fn exit(&mut self, code: i32, stdout: &str, stderr: &str) -> io::Result<()> {
        self.order(&["stdout", stdout])?;
        self.order(&["stderr", stderr])?;
        self.order(&["exit", &code.to_string()])
    }

    /// Returns when the program has been killed.
    pub fn hang(&mut self) -> io::Result<()> {
        wire::receive(&mut self.0).map(drop)
    }
}

pub fn handle(stage: &Stage, mut stream: TcpStream) -> io::Result<()> {
    let [program, pid, folder]: [String; 3] =
        wire::receive(&mut stream)?.try_into().map_err(|_| io::ErrorKind::InvalidData)?;
    let argv = wire::receive(&mut stream)?;
    let variables = wire::receive(&mut stream)?;
    let spawn = Spawn {
        program,
        pid: pid.parse().map_err(io::Error::other)?,
        started: Some(Instant::now()),
        folder: folder.into(),
        argv,
        variables: variables.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
    };
    let number = {
        let mut state = stage.state();
        state.spawns.push(spawn.clone());
        state.spawns.len() - 1
    };
    let mut stand_in = StandIn(stream);
    match stage.pins.and_then(|pins| pins.command(&spawn.program)) {
        Some(command) => real::start(stage, &mut stand_in, &spawn, number, command),
        None => fake::act(stage, &mut stand_in, &spawn),
    }
}
