//! The readers of event streams, without their processes and connections, for `fuzz/`.

use std::ops::ControlFlow;

use crate::cli::{Ending, Progress};
use crate::http::{Api, Draft, read_line};
use crate::lines::Lines;
use crate::wording::{Sigil, Worded};
use crate::{Failure, Kind, Reply, Request, anthropic, claude, codex, gemini, openai, opencode};

/// What a backend makes of this output, when it arrives in pieces of this size.
pub fn read(kind: Kind, output: &[u8], piece: usize) -> Option<Result<Reply, Failure>> {
    let feed = |mut on_line: &mut dyn FnMut(&[u8]) -> ControlFlow<()>| {
        let mut lines = Lines::default();
        let _ = output.chunks(piece).try_for_each(|bytes| lines.push(bytes, &mut on_line));
        let _ = lines.finish(&mut on_line);
    };
    let flow = |progress| match progress {
        Progress::Stop => ControlFlow::Break(()),
        Progress::More | Progress::Done => ControlFlow::Continue(()),
    };
    match kind {
        Kind::Claude => {
            let mut reader = claude::output::Reader::new(false, &drop);
            feed(&mut |line| flow(reader.read(line)));
            reader.finish()
        }
        Kind::Codex => {
            let mut reader = codex::output::Reader::default();
            feed(&mut |line| flow(reader.read(line)));
            reader.finish()
        }
        Kind::Gemini => {
            let worded = Worded::new(&Request::new("", "@"), &[Sigil::At]);
            let mut reader = gemini::output::Reader::new(&worded, &drop);
            feed(&mut |line| flow(reader.read(line)));
            Some(reader.finish(Ending::default()))
        }
        Kind::OpenCode => {
            let mut reader = opencode::output::Reader::default();
            feed(&mut |line| flow(reader.read(line)));
            Some(reader.finish(Ending::default()))
        }
        Kind::OpenAi => Some(from_server::<openai::Chat>(feed)),
        Kind::Anthropic => Some(from_server::<anthropic::Messages>(feed)),
        Kind::Command | Kind::Copilot => None,
    }
}

fn from_server<A: Api>(
    feed: impl FnOnce(&mut dyn FnMut(&[u8]) -> ControlFlow<()>),
) -> Result<Reply, Failure> {
    let mut draft = Draft::new(&drop);
    feed(&mut |line| read_line::<A>(line, &mut draft));
    draft.finish()
}
