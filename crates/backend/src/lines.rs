//! Cuts a stream of bytes into lines.

use std::ops::ControlFlow;

#[derive(Default)]
pub struct Lines {
    unfinished: Vec<u8>,
}

impl Lines {
    /// Hands over each line that `bytes` completes, without its line ending.
    pub fn push<B>(
        &mut self,
        bytes: &[u8],
        on_line: &mut impl FnMut(&[u8]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.finish(on_line)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Hands over a last line that has no line ending.
    pub fn finish<B>(
        &mut self,
        on_line: &mut impl FnMut(&[u8]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if self.unfinished.is_empty() {
            return ControlFlow::Continue(());
        }
        let line = self.unfinished.strip_suffix(b"\n").unwrap_or(&self.unfinished);
        let flow = on_line(line.strip_suffix(b"\r").unwrap_or(line));
        self.unfinished.clear();
        flow
    }
}
