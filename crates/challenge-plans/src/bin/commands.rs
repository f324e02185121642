//! A file for each command, with its `Args` and its `run`.

pub mod demo;
pub mod dismiss;
pub mod doctor;
pub mod history;
pub mod run;
pub mod split;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(Box<run::Args>),
    Doctor(doctor::Args),
    Demo(demo::Args),
    Dismiss(dismiss::Args),
    History(history::Args),
    Split(split::Args),
}

impl Command {
    pub fn run(self) -> Exit {
        match self {
            Self::Run(args) => run::run(*args),
            Self::Doctor(args) => doctor::run(args),
            Self::Demo(args) => demo::run(args),
            Self::Dismiss(args) => dismiss::run(args),
            Self::History(args) => history::run(args),
            Self::Split(args) => split::run(args),
        }
    }
}
