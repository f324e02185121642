//! Runs one turn and shows it: as it is written on a terminal, and whole anywhere else.

use std::pin::pin;

use engine::ask::Chat;
use project::settings::AskSettings;
use record::Record;
use record::ask::Layout;
use report::Sink;
use report::ask::{Look, terminal};

use super::live::Live;
use super::tty::{self, Modes};
use crate::flags::PanelFlags;
use crate::output::{self, OutputFlags};
use crate::progress::Progress;

pub struct TurnDisplay<'a> {
    /// A line editor reads what is typed during a turn.
    pub is_interactive: bool,
    output: &'a OutputFlags,
    panel: &'a PanelFlags,
    layout: Layout,
    stats: bool,
    /// The notes under the last turn, which are not repeated under the next.
    said: Vec<String>,
}

/// None if `cancel` comes first, which drops `work` and so ends its processes.
async fn unless<T>(cancel: impl Future<Output = ()>, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        () = cancel => None,
        value = work => Some(value),
    }
}

impl<'a> TurnDisplay<'a> {
    pub fn new(output: &'a OutputFlags, panel: &'a PanelFlags, settings: &AskSettings) -> Self {
        let AskSettings { layout, stats, .. } = *settings;
        Self { is_interactive: false, output, panel, layout, stats, said: Vec::new() }
    }

    fn look(&self) -> Look {
        Look { width: output::width(), layout: self.layout, stats: self.stats }
    }

    /// None if it was cancelled before the answers were in. After that, only the judge is lost.
    pub async fn turn(
        &mut self,
        chat: &mut Chat<'_>,
        question: &str,
        cancel: impl Future<Output = ()>,
    ) -> anyhow::Result<Option<Record>> {
        let PanelFlags { quiet, debug, .. } = *self.panel;
        if self.output.sink() == Sink::Terminal && !quiet && !debug && tty::can_redraw() {
            return self.live(chat, question, cancel).await;
        }
        let mut cancel = pin!(cancel);
        let progress = Progress::new(quiet, debug);
        let answers = chat.answer(question, Some(progress.listener()), &|_, _| {});
        let Some(mut pending) = unless(&mut cancel, answers).await.transpose()? else {
            return Ok(None);
        };
        unless(cancel, chat.judge(&mut pending)).await;
        drop(progress);
        let record = chat.keep(pending);
        self.show(&record)?;
        Ok(Some(record))
    }

    async fn live(
        &mut self,
        chat: &mut Chat<'_>,
        question: &str,
        cancel: impl Future<Output = ()>,
    ) -> anyhow::Result<Option<Record>> {
        let mut cancel = pin!(cancel);
        let _modes = Modes::save().map(|modes| modes.hold_input(self.is_interactive));
        let mut live = Live::new();
        let drafts = live.drafts.clone();
        let settle = |role, answer: &_| drafts.settle(role, answer);
        let answers = unless(&mut cancel, chat.answer(question, Some(drafts.listener()), &settle));
        let Some(mut pending) = live.during(self.look(), answers).await.transpose()? else {
            return Ok(None);
        };
        live.commit(&terminal::answers(&pending.exchange, self.look()));
        live.during(self.look(), unless(cancel, chat.judge(&mut pending))).await;
        let record = chat.keep(pending);
        if let Some(exchange) = record.exchange() {
            live.commit(&terminal::end(exchange, &record, self.look(), &self.said));
            self.said = report::ask::notes(exchange, &record);
        }
        drop(live);
        self.output.deliver(std::slice::from_ref(&record), false)?;
        Ok(Some(record))
    }

    /// Prints a finished exchange.
    pub fn show(&self, record: &Record) -> anyhow::Result<()> {
        match (self.output.sink(), record.exchange()) {
            (Sink::Terminal, Some(exchange)) => {
                output::print(&terminal::whole(exchange, record, self.look()))?
            }
            (Sink::Markdown, Some(exchange)) => {
                output::print(&report::ask::markdown(exchange, record, self.stats))?
            }
            _ => return self.output.emit(record),
        }
        self.output.deliver(std::slice::from_ref(record), false)
    }
}
