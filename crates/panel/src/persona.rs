//! A reviewer's one job.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use verdict::{ArtifactType, Family};

use crate::prompt::template;

/// The name of the seat that holds the artifact to an earlier document.
pub(crate) const STEPS: &str = "steps";
const ALL_ANGLES: &str = "all-angles";

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Persona {
    pub name: String,
    /// What it is asked to look for.
    pub angle: String,
    /// Allowed beside the artifact type's own.
    #[serde(skip)]
    pub tags: Vec<String>,
    /// Where it sits, if that family is ready.
    #[serde(skip)]
    pub family: Option<Family>,
    #[serde(skip)]
    pub timeout: Option<Duration>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Standard {
    pub personas: Vec<Persona>,
    pub tags: Vec<String>,
}

impl Standard {
    pub fn of(kind: ArtifactType) -> Self {
        let all = serde_json::from_str::<BTreeMap<ArtifactType, Self>>(template!("personas.json"));
        all.expect("the bundled personas are tested").remove(&kind).unwrap_or_default()
    }
}

impl Persona {
    /// The three personas of an artifact type.
    pub fn standard(kind: ArtifactType) -> Vec<Self> {
        Standard::of(kind).personas
    }

    /// Whether a built-in seat has this name, which no other persona may then take.
    pub fn is_built_in(name: &str) -> bool {
        let mut standard = ArtifactType::ALL.iter().flat_map(|&kind| Self::standard(kind));
        [ALL_ANGLES, STEPS].contains(&name) || standard.any(|persona| persona.name == name)
    }

    /// One reviewer with the angles of several.
    pub(crate) fn all_of(personas: &[Self]) -> Self {
        let angles =
            personas.iter().map(|persona| format!("\n- {}: {}", persona.name, persona.angle));
        Self {
            name: ALL_ANGLES.into(),
            angle: format!("all of these.{}", angles.collect::<String>()),
            ..Self::default()
        }
    }
}
