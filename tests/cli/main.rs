//! The binary, run as a user would, in a sandbox whose CLIs are scripted.

mod support;

mod admission;
mod against;
mod agents;
mod ask;
mod checks;
mod config;
mod context;
mod dismissals;
mod doctor;
mod failures;
mod git;
mod hard_use;
mod help;
mod history;
mod inputs;
mod install;
mod large;
mod long_reports;
mod offline;
mod processes;
mod profiles;
#[cfg(target_os = "linux")]
mod prove;
mod real_clis;
mod replies;
mod reply;
mod reports;
mod rereview;
mod reviewers;
mod revise;
mod sinks;
mod solve;
mod subjects;
mod targets;
mod verdicts;
mod weigh;
