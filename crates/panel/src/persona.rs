//! A reviewer's one job.

use std::collections::BTreeMap;
use std::time::Duration;

use minijinja::context;
use serde::Deserialize;
pub(crate) use verdict::objection::STEP_JUDGE as STEPS;
use verdict::{ArtifactType, Family};

use crate::prompt::{self, template};

const ALL_ANGLES: &str = "all-angles";

verdict::words! {
    /// How a reviewer works. One model finds more with two methods than with two angles.
    Method {
        /// Checks what the artifact assumes, and what else it reaches.
        Audit = "audit",
        /// Carries the artifact out on concrete cases.
        Rehearsal = "rehearsal",
        /// Holds a document to its goals, or a change to its tests. It needs only the artifact.
        Goals = "goals",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Persona {
    pub name: String,
    /// What it is asked to look for.
    pub angle: String,
    /// Empty for a persona of the user's, which has only its angle.
    pub methods: Vec<Method>,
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
            methods: personas.iter().flat_map(|persona| persona.methods.clone()).collect(),
            ..Self::default()
        }
    }

    /// Whether its seat gets the reading tools, where a review has them.
    pub(crate) fn reads(&self) -> bool {
        self.methods != [Method::Goals]
    }

    /// The steps of its methods, for a seat that has the reading tools or lacks them.
    pub(crate) fn instructions(&self, kind: ArtifactType, has_tools: bool) -> String {
        let methods: Vec<_> = self.methods.iter().map(|method| method.as_str()).collect();
        let values = context! { methods, kind => kind.as_str(), repository => has_tools };
        prompt::render(template!("methods.md"), values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seats go to the families in turn, so each of two families gets one of the readers.
    #[test]
    fn every_type_has_an_audit_and_a_rehearsal_in_adjacent_seats_and_one_seat_that_does_not_read() {
        for &kind in ArtifactType::ALL {
            let personas = Persona::standard(kind);
            let readers: Vec<_> = (0..personas.len()).filter(|&n| personas[n].reads()).collect();
            assert!(matches!(readers[..], [0, 1] | [1, 2]), "{kind}");
            let alone = Persona::all_of(&personas);
            assert!(alone.reads());
            let steps = alone.instructions(kind, true);
            assert!(steps.contains("Your method is an audit"), "{steps}");
            assert!(steps.contains("Your second method is a"), "{steps}");
        }
    }

    #[test]
    fn a_seat_without_tools_is_never_told_to_read_or_search() {
        for &kind in ArtifactType::ALL {
            for persona in Persona::standard(kind) {
                let steps = persona.instructions(kind, false);
                assert!(steps.starts_with("Your method"), "{steps}");
                assert!(
                    !["search", "Read the code", "read that"].iter().any(|w| steps.contains(w))
                );
            }
        }
    }
}
