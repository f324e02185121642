//! How much one call may read.

use std::time::{Duration, Instant};

use minijinja::context;

use super::tools::MOST_REQUESTS;
use crate::Member;
use crate::prompt::{self, template};

/// Each turn sends the whole conversation again.
const TURNS: u32 = 25;
const MOST_BYTES: usize = 300_000;
/// Less would not hold one useful result.
const FEWEST_BYTES: usize = 4_000;
/// For the tools' descriptions, our instructions and the model's own requests.
const OVERHEAD: usize = 4_000;

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub turns: u32,
    pub bytes: usize,
}

impl Budget {
    /// What to keep free in a member's context, so that it can read beside a long artifact.
    pub fn reserve(member: &Member) -> usize {
        (member.room() / 4).min(MOST_BYTES)
    }

    /// For a request of `size` bytes. The error says why this member cannot read.
    pub fn new(member: &Member, size: usize) -> Result<Self, &'static str> {
        if !member.can_read() {
            return Err("this kind of backend cannot be given tools");
        }
        match member.room().saturating_sub(size + OVERHEAD) {
            ..FEWEST_BYTES => Err("its context had no room left"),
            room => Ok(Self { turns: TURNS, bytes: room.min(MOST_BYTES) }),
        }
    }

    pub fn instructions(self) -> String {
        let values = context! { turns => self.turns, kilobytes => self.bytes / 1000, requests => MOST_REQUESTS };
        prompt::render(template!("reading.md"), values)
    }
}

/// When a call that starts at `now` must stop reading. That leaves it a third of its own time to
/// answer in, and leaves most of the run's time to that answer and to the calls that check it.
pub fn time_to_answer(now: Instant, timeout: Duration, deadline: Option<Instant>) -> Instant {
    let of_run = deadline.map(|deadline| deadline.saturating_duration_since(now) / 5 * 2);
    now + (timeout / 3 * 2).min(of_run.unwrap_or(Duration::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_ends_well_before_the_timeout_and_the_deadline() {
        let (now, seconds) = (Instant::now(), Duration::from_secs);
        assert_eq!(time_to_answer(now, seconds(900), None), now + seconds(600));
        assert_eq!(time_to_answer(now, seconds(900), Some(now + seconds(540))), now + seconds(216));
    }
}
