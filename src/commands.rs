//! A file for each command, with its `Args` and its `run`.

pub mod ask;
pub mod chat;
pub mod check_tone;
pub mod completions;
pub mod config;
pub mod demo;
pub mod dismiss;
pub mod doctor;
pub mod history;
pub mod hook;
pub mod init;
pub mod man;
pub mod mcp;
pub mod reply;
pub mod reviewers;
pub mod revise;
pub mod run;
pub mod solve;
pub mod split;
pub mod validate;
pub mod weigh;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(Box<run::Args>),
    Doctor(doctor::Args),
    Demo(demo::Args),
    Weigh(Box<weigh::Args>),
    Ask(Box<ask::Args>),
    Chat(Box<chat::Args>),
    Solve(Box<solve::Args>),
    Revise(Box<revise::Args>),
    CheckTone(Box<check_tone::Args>),
    Config(Box<config::Args>),
    Init(Box<init::Args>),
    Validate(Box<validate::Args>),
    Reviewers(Box<reviewers::Args>),
    Reply(Box<reply::Args>),
    Dismiss(dismiss::Args),
    History(history::Args),
    Split(split::Args),
    Completions(completions::Args),
    Man(man::Args),
    Hook(Box<hook::Args>),
    Mcp(Box<mcp::Args>),
}

impl Command {
    pub fn run(self) -> Exit {
        match self {
            Self::Run(args) => run::run(*args),
            Self::Doctor(args) => doctor::run(args),
            Self::Demo(args) => demo::run(args),
            Self::Weigh(args) => weigh::run(*args),
            Self::Ask(args) => ask::run(*args),
            Self::Chat(args) => chat::run(*args),
            Self::Solve(args) => solve::run(*args),
            Self::Revise(args) => revise::run(*args),
            Self::CheckTone(args) => check_tone::run(*args),
            Self::Config(args) => config::run(*args),
            Self::Init(args) => init::run(*args),
            Self::Validate(args) => validate::run(*args),
            Self::Reviewers(args) => reviewers::run(*args),
            Self::Reply(args) => reply::run(*args),
            Self::Dismiss(args) => dismiss::run(args),
            Self::History(args) => history::run(args),
            Self::Split(args) => split::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
            Self::Hook(args) => hook::run(*args),
            Self::Mcp(args) => mcp::run(*args),
        }
    }
}
