//! A live line for each call on a terminal, and a plain one as each ends anywhere else.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use panel::{Event, Listener};
use record::Call;
use report::text::{plain, plain_lines};

use crate::output::eprint_line;

struct Display {
    /// None where stderr is no terminal.
    live: Option<MultiProgress>,
    lines: Mutex<HashMap<usize, ProgressBar>>,
    quiet: bool,
    debug: bool,
}

/// Dropping it clears the live lines, to make way for the report.
pub struct Progress(Arc<Display>);

impl Progress {
    pub fn new(quiet: bool, debug: bool) -> Self {
        let is_live = std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let live = (is_live && !quiet && !debug).then(MultiProgress::new);
        Self(Arc::new(Display { live, lines: Mutex::default(), quiet, debug }))
    }

    pub fn listener(&self) -> Listener {
        let display = self.0.clone();
        Arc::new(move |event| display.show(event))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let lines =
            std::mem::take(&mut *self.0.lines.lock().unwrap_or_else(PoisonError::into_inner));
        lines.values().for_each(ProgressBar::finish_and_clear);
        self.0.live.iter().for_each(|live| drop(live.clear()));
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}

fn outcome(call: &Call) -> String {
    let seconds = call.elapsed_ms as f64 / 1000.0;
    call.failure.as_ref().map_or_else(
        || format!("answered in {seconds:.1} s"),
        |failure| plain(&failure.to_string()),
    )
}

impl Display {
    fn show(&self, event: Event) {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        match (event, &self.live) {
            (Event::Started { id, label, .. }, Some(live)) => {
                let line = live.add(ProgressBar::new_spinner());
                line.set_style(style("{spinner:.cyan} {prefix:28} {elapsed:.dim}"));
                line.set_prefix(plain(&label));
                line.enable_steady_tick(Duration::from_millis(120));
                lines.insert(id, line);
            }
            (Event::Finished { id, call }, Some(_)) => {
                if let Some(line) = lines.get(&id) {
                    let failed = call.failure.is_some();
                    line.set_style(style(if failed {
                        "! {prefix:28} {wide_msg:.yellow}"
                    } else {
                        "· {prefix:28} {wide_msg:.dim}"
                    }));
                    line.finish_with_message(outcome(call));
                }
            }
            (Event::Finished { call, .. }, None) if self.debug || !self.quiet => {
                eprint_line(&format!("challenge-plans: {}: {}", plain(&call.label), outcome(call)));
                if self.debug {
                    let Call {
                        backend, model, system, prompt, input_tokens, output_tokens, ..
                    } = call;
                    let (model, bytes) = (
                        plain(model.as_deref().unwrap_or("model not named")),
                        system.len() + prompt.size(),
                    );
                    eprint_line(&format!(
                        "  {backend}, {model}: {bytes} bytes sent, {input_tokens} tokens in, {output_tokens} out"
                    ));
                    plain_lines(call.reply.as_deref().unwrap_or(""))
                        .lines()
                        .for_each(|line| eprint_line(&format!("  < {line}")));
                }
            }
            (Event::Announced { sentence }, _) if !self.quiet => {
                eprint_line(&format!("challenge-plans: {}", plain(sentence)));
            }
            _ => {}
        }
    }
}
