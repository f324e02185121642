mod input;
mod slash;

use anyhow::{Context, ensure};
use engine::Session;
use engine::ask::Chat;
use record::ask::Attachment;
use record::words::count;
use report::Sink;
use report::page::{BOLD, DIM, PLAIN, Piece};

use super::ask::flags::AskFlags;
use super::ask::turn_display::TurnDisplay;
use crate::exit::{self, Exit, ExitStatus, Interrupted};
use crate::output;
use crate::runtime::{Signal, Signals};
use input::Input;
use slash::Slash;

/// Ask in turns, each with a challenge and a judgement where it helps
#[derive(clap::Args)]
pub struct Args {
    /// Go on from a stored exchange: the start of its id, or `last`
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "last")]
    resume: Option<String>,
    /// How many earlier turns the models are told of [default: 10]
    #[arg(long, value_name = "TURNS")]
    window: Option<usize>,
    #[command(flatten)]
    flags: AskFlags,
}

pub fn run(args: Args) -> Exit {
    ensure!(
        !args.flags.output.has_copies(),
        "each turn would replace the last, so chat has no --output or --open; pass them to \
         `challenge-plans history show`, or redirect `chat --sink markdown`"
    );
    // Before the handlers are in place, since a signal cannot end a blocked read.
    let files = slash::read(&args.flags.files)?;
    let (input, reader) = Input::open()?;
    let chat = std::thread::spawn(move || {
        let code = start(&args, files, input).unwrap_or_else(|error| exit::report(&error));
        // The main thread may be in a read that nothing can end.
        std::process::exit(code.code().into())
    });
    reader.serve();
    chat.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn start(args: &Args, files: Vec<Attachment>, mut input: Input) -> Exit {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.context("cannot start")?;
    let code = runtime.block_on(async {
        let mut signals = Signals::new()?;
        let mut options = args.flags.options();
        options.flags.ask.window = args.window;
        let session = Session::open(options).await?;
        let mut chat = signals.unless(Chat::open(&session)).await.map_err(|_| Interrupted)??;
        let mut turn_display = args.flags.turn_display(&session);
        turn_display.is_interactive = input.is_terminal();
        if let Some(id) = &args.resume {
            resume(&mut chat, id, &args.flags, &turn_display)?;
        }
        slash::attach(&mut chat, files);
        if input.is_terminal() {
            greet(&chat, session.settings.ask.no_mirror);
        }
        let code = converse(&mut chat, &mut turn_display, &mut input, &mut signals).await;
        let was_terminal = input.is_terminal();
        drop(input);
        if let Some(id) = chat.id().filter(|_| was_terminal) {
            output::eprint_line(&format!("{DIM}Resume: challenge-plans chat --resume {id}{DIM:#}"));
        }
        code
    });
    runtime.shutdown_background();
    code
}

/// On stderr, so that stdout holds only the exchanges.
fn say(pieces: &[Piece]) {
    let mut page = output::page();
    page.paragraph(0, pieces);
    output::eprint_line(page.finish().trim_end());
}

fn greet(chat: &Chat, is_alone: bool) {
    let (original, challenger) = (&chat.roles().original.name, &chat.roles().challenger.name);
    let mut roles = format!("{original} answers");
    if !is_alone {
        roles += &format!(", {challenger} challenges ({})", slash::manner(chat));
    }
    say(&[(BOLD, &roles), (DIM, ". /help lists the commands, and Ctrl-D leaves.")]);
    if !chat.attachments.is_empty() {
        say(&[(PLAIN, &slash::attached(chat))]);
    }
}

/// A flag beats what the stored chat had.
fn resume(
    chat: &mut Chat,
    id: &str,
    flags: &AskFlags,
    turn_display: &TurnDisplay,
) -> anyhow::Result<()> {
    let last = chat.resume(id)?;
    chat.intensity = flags.challenge.intensity.unwrap_or(chat.intensity);
    if let Some(name) = &flags.challenge.persona {
        chat.set_persona(Some(name))?;
    }
    if turn_display.is_interactive && flags.output.sink() == Sink::Terminal {
        turn_display.show(&last)?;
        output::eprint_line("");
        say(&[(PLAIN, &format!("Resumed with {}.", count(chat.turns().len(), "turn")))]);
    }
    Ok(())
}

/// On a terminal, a mistake or Ctrl-C costs one turn. In a script it ends the chat, since the
/// questions after it would be paid for on the wrong terms.
async fn converse(
    chat: &mut Chat<'_>,
    turn_display: &mut TurnDisplay<'_>,
    input: &mut Input,
    signals: &mut Signals,
) -> Exit {
    let is_terminal = input.is_terminal();
    chat.turns().iter().for_each(|turn| input.remember(&turn.question));
    let mut code = ExitStatus::Success;
    loop {
        let line = match signals.unless(input.line()).await {
            Ok(line) => line?,
            Err(Signal::Interrupt) if is_terminal => None,
            Err(_) => return Err(Interrupted.into()),
        };
        let Some(line) = line else { return Ok(code) };
        let mut signal = None;
        let done = match Slash::parse(&line) {
            _ if line.trim().is_empty() => Ok(()),
            Some(Ok(Slash::Exit)) => return Ok(code),
            Some(slash) => slash.and_then(|slash| slash.apply(chat)),
            None => {
                let cancel = async { signal = Some(signals.next().await) };
                let record = turn_display.turn(chat, &line, cancel).await;
                if let (Ok(Some(record)), false) = (&record, is_terminal) {
                    code = std::cmp::max_by_key(code, ExitStatus::of_ungated(record), |status| {
                        status.code()
                    });
                }
                record.map(drop)
            }
        };
        match (signal, done) {
            (Some(Signal::Interrupt), _) if is_terminal => say(&[(DIM, "Cancelled.")]),
            (Some(_), _) => return Err(Interrupted.into()),
            (None, Err(error)) if is_terminal => drop(exit::report(&error)),
            (None, done) => done?,
        }
        if is_terminal && !line.trim().is_empty() {
            output::eprint_line("");
        }
    }
}
