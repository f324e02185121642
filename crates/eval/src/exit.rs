//! Exit codes, which mean what those of `challenge-plans` do.

pub const OK: u8 = 0;
const BAD_INPUT: u8 = 2;
pub const UNREVIEWED: u8 = 3;
const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
#[error("interrupted; run the same command to resume")]
pub struct Interrupted;

/// Ends the process at once, from any thread.
pub fn as_interrupted() -> ! {
    crate::eprint_line(&format!("error: {Interrupted}"));
    std::process::exit(INTERRUPTED.into())
}

pub fn code(error: &anyhow::Error) -> u8 {
    match error.downcast_ref::<engine::Error>() {
        Some(error) if error.kind().is_unavailable() => UNREVIEWED,
        _ if error.is::<Interrupted>() => INTERRUPTED,
        _ => BAD_INPUT,
    }
}
