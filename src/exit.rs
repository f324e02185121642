//! Exit codes, and the errors that lead to them.

use report::page::BAD;
use report::text::plain_lines;

use crate::output;

/// What a command ends with.
pub type Exit = anyhow::Result<u8>;

pub const OK: u8 = 0;
pub const FAILED: u8 = 1;
pub const BAD_INPUT: u8 = 2;
pub const UNREVIEWED: u8 = 3;
pub const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Prints an error, and returns its exit code.
pub fn report(error: &anyhow::Error) -> u8 {
    output::eprint_line(&format!("{BAD}error:{BAD:#} {}", plain_lines(&format!("{error:#}"))));
    match error.downcast_ref() {
        Some(engine::Error::NotReady(_)) => UNREVIEWED,
        _ if error.is::<Interrupted>() => INTERRUPTED,
        _ => BAD_INPUT,
    }
}
