use std::path::PathBuf;

use engine::{Options, Session};
use project::dirs::{self, UserDirs};
use project::settings::{self, Origin, PROJECT_FILE, Scope, Settings, Shown, Variables};
use record::words::list;
use report::page::{BOLD, DIM, PLAIN};
use report::text::{plain, width};
use serde::Serialize;

use crate::exit::{Exit, ExitStatus};
use crate::output::{self, PlainSink};
use crate::runtime::interruptible;

const FAMILIES: &str = "panel.families";
/// A longer value pushes its origin to the right, instead of everyone's.
const VALUE_COLUMN: usize = 24;

/// Show or change the settings
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each value and where it comes from. No secret is shown
    Show {
        /// The format
        #[arg(long, value_enum, default_value_t)]
        sink: PlainSink,
    },
    /// Set one value in your settings file, and keep its comments
    Set {
        /// Such as profile, panel.min_families or backends.claude.model
        key: String,
        /// A list is a,b or [a, b], and {key: value} sets several keys of a section
        #[arg(allow_negative_numbers = true)]
        value: String,
        /// Write to the project's .challenge-plans/config.yaml instead
        #[arg(long)]
        project: bool,
    },
    /// Choose the only families or backends to use
    Families {
        /// Such as claude,codex. An empty string restores the default
        #[arg(value_name = "A,B", required = true)]
        families: Vec<String>,
    },
}

#[derive(Serialize)]
struct Report<'a> {
    user_file: String,
    settings: Vec<Setting<'a>>,
    /// The backends that get seats if they are ready.
    seated: Vec<&'a str>,
}

#[derive(Serialize)]
struct Setting<'a> {
    key: &'a str,
    value: &'a serde_json::Value,
    origin: String,
}

pub fn user_file() -> anyhow::Result<PathBuf> {
    Ok(settings::user_file(&UserDirs::find()?, &Variables::current()))
}

fn load() -> anyhow::Result<Settings> {
    interruptible(async { Ok(Session::open(Options::default()).await?.settings) })
}

pub fn run(args: Args) -> Exit {
    match args.action {
        Action::Show { sink } => show(&load()?, sink)?,
        Action::Set { key, value, project } => {
            set(if project { Scope::Project } else { Scope::User }, &key, &value)?
        }
        Action::Families { families } => set(Scope::User, FAMILIES, &families.join(","))?,
    }
    Ok(ExitStatus::Success)
}

fn seated(settings: &Settings) -> String {
    let seats = settings.seated().map(|entry| match entry.family.as_str() {
        family if family == entry.name => entry.name.clone(),
        family => format!("{} (family {family})", entry.name),
    });
    format!("Seated when ready: {}.", list(&seats.collect::<Vec<_>>()))
}

fn show(settings: &Settings, sink: PlainSink) -> anyhow::Result<()> {
    let file = user_file()?;
    if sink == PlainSink::Json {
        let shown = settings.shown.iter().map(|Shown { key, value, origin }| Setting {
            key,
            value,
            origin: origin.to_string(),
        });
        return output::print(&report::json::to_string(&Report {
            user_file: file.display().to_string(),
            settings: shown.collect(),
            seated: settings.seated().map(|entry| &*entry.name).collect(),
        }));
    }
    let mut page = output::page();
    let keys = settings.shown.iter().map(|shown| width(&shown.key)).max().unwrap_or(0);
    let padded = |text: &str, columns: usize| {
        format!("{}{}  ", plain(text), " ".repeat(columns.saturating_sub(width(text))))
    };
    for shown in &settings.shown {
        let value = if shown.value.is_null() { "not set".into() } else { shown.text() };
        let style = if shown.origin == Origin::Default { PLAIN } else { BOLD };
        let origin = match &shown.origin {
            Origin::User(_) => "your file".into(),
            other => plain(&other.to_string()),
        };
        page.row(&[
            (PLAIN, &padded(&shown.key, keys)),
            (style, &padded(&value, VALUE_COLUMN)),
            (DIM, &origin),
        ]);
    }
    page.blank();
    page.paragraph(0, &[(PLAIN, &seated(settings))]);
    let state = if file.exists() { "" } else { " (not created yet)" };
    page.row(&[(PLAIN, "Your file: "), (PLAIN, &plain(&file.to_string_lossy())), (DIM, state)]);
    output::print(&page.finish())
}

/// It does not load the settings first, so that it can mend a bad value.
fn set(scope: Scope, key: &str, value: &str) -> anyhow::Result<()> {
    let file = match scope {
        Scope::User => user_file()?,
        Scope::Project => dirs::project_root(&std::env::current_dir()?).join(PROJECT_FILE),
    };
    let written = settings::set(&file, scope, key, value, &Variables::current())?;
    let done = format!("Set {key} to {} in {}", written.value, file.display());
    output::print(&format!("{}\n", plain(&done)))?;
    let notes = match (written.unfinished, load()) {
        (Some(lack), _) => vec![format!("No review can run until this is added. {lack}")],
        (None, Err(error)) => vec![format!("The settings still have a fault. {error}")],
        (None, Ok(settings)) => effects(&settings, scope, key),
    };
    notes.iter().for_each(|note| output::eprint_line(&plain(note)));
    Ok(())
}

/// What the user may not expect of a value that they have just set.
fn effects(settings: &Settings, scope: Scope, key: &str) -> Vec<String> {
    let mut notes = Vec::new();
    let origin = settings.shown.iter().find(|shown| shown.key == key).map(|shown| &shown.origin);
    if let (Some(origin @ Origin::Variable(_)), _) | (Some(origin @ Origin::Project), Scope::User) =
        (origin, scope)
    {
        notes.push(format!("It has no effect here, because {origin} sets {key} too."));
    }
    if key == FAMILIES {
        notes.push(seated(settings));
        let families: std::collections::BTreeSet<_> =
            settings.seated().map(|e| &e.family).collect();
        if families.len() < settings.min_families {
            notes.push(format!(
                "An approval needs {} families. To accept fewer: challenge-plans config set panel.min_families {}",
                settings.min_families,
                families.len()
            ));
        }
    }
    notes
}
