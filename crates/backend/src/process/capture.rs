//! One output of a program, held within its cap.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

use super::{Cap, End, Listener};

pub struct Capture {
    cap: Cap,
    kept: VecDeque<u8>,
    seen: usize,
}

impl Capture {
    pub fn new(cap: Cap) -> Self {
        Self { cap, kept: VecDeque::new(), seen: 0 }
    }

    /// Reads until the pipe closes, or gives the reason to end the run early.
    pub(super) async fn read(
        &mut self,
        pipe: Option<impl AsyncRead + Unpin>,
        mut listener: Option<&mut Listener<'_>>,
    ) -> Result<(), End> {
        let Some(mut pipe) = pipe else { return Ok(()) };
        let mut buffer = vec![0; 32 * 1024];
        while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
            self.seen = self.seen.saturating_add(count);
            if matches!(self.cap, Cap::Fail(most) if self.seen > most) {
                return Err(End::TooMuchOutput);
            }
            match &mut listener {
                Some(listener) => {
                    if listener(&buffer[..count]).is_break() {
                        return Err(End::Stopped);
                    }
                }
                None => self.keep(&buffer[..count]),
            }
            // A program that never stops writing must not starve the deadline.
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.kept.extend(bytes);
        if let Cap::KeepTail(most) = self.cap {
            self.kept.drain(..self.kept.len().saturating_sub(most));
        }
    }

    pub fn is_truncated(&self) -> bool {
        matches!(self.cap, Cap::KeepTail(most) if self.seen > most)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.kept.into()
    }
}
