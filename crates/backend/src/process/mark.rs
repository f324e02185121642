//! A variable that a program hands down to all that it starts. It finds a daemon, which has left
//! both the program's group and its family tree.

use std::hash::{BuildHasher, RandomState};
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

const VARIABLE: &str = "CHALLENGE_PLANS_PROCESS";

/// How each mark of this process begins, as `/proc/ID/environ` shows it.
pub static OURS: LazyLock<String> =
    LazyLock::new(|| format!("{VARIABLE}={:x}-", RandomState::new().hash_one(std::process::id())));

pub struct Mark(String);

impl Mark {
    pub fn put_on(command: &mut Command) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let entry = format!("{}{}", *OURS, COUNT.fetch_add(1, Ordering::Relaxed));
        command.env(VARIABLE, &entry[VARIABLE.len() + 1..]);
        Self(entry)
    }

    pub fn is_on(&self, process: i32) -> bool {
        let variables = std::fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
        variables.split(|&byte| byte == 0).any(|entry| entry == self.0.as_bytes())
    }
}
