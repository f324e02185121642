//! The binary, run as a user would, in a sandbox whose CLIs are scripted.

mod support;

mod ask;
mod config;
mod dismissals;
mod doctor;
mod failures;
mod history;
mod inputs;
mod large;
mod processes;
mod profiles;
mod real_clis;
mod replies;
mod reports;
mod rereview;
mod revise;
mod solve;
mod verdicts;
mod weigh;
