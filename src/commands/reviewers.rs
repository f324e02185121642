use engine::{Options, Session};
use panel::Persona;
use project::reviewers::{Origin, Reviewers};
use record::words::list;
use report::page::{BAD, BOLD, DIM, PLAIN};
use serde::Serialize;
use verdict::{ArtifactType, Family};

use crate::exit::{Exit, ExitStatus};
use crate::output::{self, PlainSink};
use crate::runtime::interruptible;

/// List the reviewers that --persona can seat, and where each is defined
#[derive(clap::Args)]
pub struct Args {
    /// The format
    #[arg(long, value_enum, default_value_t)]
    sink: PlainSink,
}

#[derive(Default, Serialize)]
struct Listed {
    name: String,
    description: String,
    source: String,
    /// Every review of its type seats it.
    standard: bool,
    aliases: Vec<String>,
    /// Empty means any.
    types: Vec<ArtifactType>,
    family: Option<Family>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Listing {
    reviewers: Vec<Listed>,
    broken: Vec<String>,
}

fn listing(session: &Session) -> Listing {
    let found = Reviewers::load(&session.dirs.config, &session.files);
    let standard = ArtifactType::ALL.iter().flat_map(|&kind| {
        Persona::standard(kind).into_iter().map(move |persona| Listed {
            name: persona.name,
            description: persona.angle,
            source: Origin::Shipped.to_string(),
            standard: true,
            types: vec![kind],
            ..Listed::default()
        })
    });
    let extra = found.usable().cloned().map(|reviewer| Listed {
        name: reviewer.name,
        description: reviewer.description,
        source: reviewer.origin.to_string(),
        standard: false,
        aliases: reviewer.aliases,
        types: reviewer.types,
        family: reviewer.family,
        notes: reviewer.notes,
    });
    Listing {
        reviewers: standard.chain(extra).collect(),
        broken: found.broken().map(ToString::to_string).collect(),
    }
}

pub fn run(args: Args) -> Exit {
    let listing = listing(&interruptible(async { Ok(Session::open(Options::default()).await?) })?);
    if args.sink == PlainSink::Json {
        return output::print(&report::json::to_string(&listing)).map(|()| ExitStatus::Success);
    }
    let mut page = output::page();
    let (standard, extra): (Vec<_>, Vec<_>) =
        listing.reviewers.iter().partition(|listed| listed.standard);
    page.paragraph(0, &[(BOLD, "Seated by the artifact's type"), (DIM, " (built in)")]);
    for of_type in standard.chunk_by(|a, b| a.types == b.types) {
        let names: Vec<_> = of_type.iter().map(|listed| &*listed.name).collect();
        page.hanging(
            &[(DIM, &format!("  {:10}", list(&of_type[0].types)))],
            &[(PLAIN, &names.join(", "))],
        );
    }
    page.blank();
    page.paragraph(0, &[(BOLD, "Seated with --persona NAME")]);
    for Listed { name, description, source, aliases, types, family, notes, .. } in extra {
        let facts = [
            Some(source.clone()),
            (!aliases.is_empty()).then(|| format!("also {}", list(aliases))),
            (!types.is_empty()).then(|| format!("for {}", list(types))),
            family.as_ref().map(|family| format!("prefers {family}")),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        page.paragraph(2, &[(BOLD, name), (PLAIN, "  "), (DIM, &facts)]);
        page.paragraph(4, &[(PLAIN, description)]);
        notes.iter().for_each(|note| page.paragraph(4, &[(DIM, "Note: "), (DIM, note)]));
    }
    for broken in &listing.broken {
        page.hanging(&[(BAD, "Unusable  ")], &[(PLAIN, broken)]);
    }
    output::print(&page.finish()).map(|()| ExitStatus::Success)
}
