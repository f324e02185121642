//! The processes below a program, which a signal to its group misses if they have left it.

use std::collections::HashMap;
use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::mark::Mark;

/// A daemon may start another while it is being killed.
const MOST_SWEEPS: usize = 5;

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

    fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::of(entry.file_name().to_str()?.parse().ok()?))
    }

    fn kill(self) {
        if Self::of(self.id).is_some_and(|now| now.started == self.started) {
            // This fails only when it has just ended.
            let _ = kill(Pid::from_raw(self.id), Signal::SIGKILL);
        }
    }
}

pub struct Descendants {
    mark: Mark,
    /// The program, if we had to stop it. One that ends by itself may leave a daemon on purpose,
    /// as a build leaves its server for the next.
    stopped: Option<Status>,
    below: Vec<Status>,
}

impl Descendants {
    pub fn new(mark: Mark) -> Self {
        Self { mark, stopped: None, below: Vec::new() }
    }

    /// Call it while the program lives: afterwards its children have another parent.
    pub fn note(&mut self, program: u32) {
        self.stopped = Status::of(program.cast_signed());
        let mut children = HashMap::<_, Vec<_>>::new();
        for status in Status::all() {
            children.entry(status.parent).or_default().push(status);
        }
        let mut parents = vec![program.cast_signed()];
        while let Some(parent) = parents.pop() {
            let below = children.remove(&parent).unwrap_or_default();
            parents.extend(below.iter().map(|child| child.id));
            self.below.extend(below);
        }
    }

    pub fn kill(&self) {
        self.below.iter().copied().for_each(Status::kill);
        let Some(program) = self.stopped else { return };
        let is_marked =
            |status: &Status| status.started >= program.started && self.mark.is_on(status.id);
        for _ in 0..MOST_SWEEPS {
            let marked: Vec<_> = Status::all().filter(is_marked).collect();
            if marked.is_empty() {
                break;
            }
            marked.into_iter().for_each(Status::kill);
        }
    }
}
