//! The binary, run as a user would, in a sandbox whose CLIs are scripted.

mod support;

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
mod verdicts;
