//! The processes below a program, which a signal to its group misses if they have left it.

use std::collections::HashMap;
use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

#[derive(Clone, Copy)]
struct Status {
    id: i32,
    parent: i32,
    /// Tells it from a later process with the same id.
    started: u64,
}

impl Status {
    fn of(id: i32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
        // The name, in brackets, may hold anything.
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        let mut fields = str::from_utf8(after_name).ok()?.split_whitespace();
        let parent = fields.nth(1)?.parse().ok()?;
        Some(Self { id, parent, started: fields.nth(17)?.parse().ok()? })
    }
}

#[derive(Default)]
pub struct Descendants(Vec<Status>);

impl Descendants {
    /// Call it while the program lives: afterwards its children have another parent.
    pub fn of(program: u32) -> Self {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let mut children = HashMap::<_, Vec<_>>::new();
        for status in ids.filter_map(Status::of) {
            children.entry(status.parent).or_default().push(status);
        }
        let (mut found, mut parents) = (Vec::new(), vec![program.cast_signed()]);
        while let Some(parent) = parents.pop() {
            let below = children.remove(&parent).unwrap_or_default();
            parents.extend(below.iter().map(|child| child.id));
            found.extend(below);
        }
        Self(found)
    }

    pub fn kill(&self) {
        for &Status { id, started, .. } in &self.0 {
            if Status::of(id).is_some_and(|now| now.started == started) {
                // This fails only when it has just ended.
                let _ = kill(Pid::from_raw(id), Signal::SIGKILL);
            }
        }
    }
}
