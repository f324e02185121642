//! Our own format for a reviewer.

use serde::Deserialize;
use verdict::{ArtifactType, Family};

use super::{Origin, Reviewer};
use crate::settings::Seconds;
use crate::yaml;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: Option<Name>,
    description: Option<String>,
    prompt: Prompt,
    aliases: Option<Vec<Name>>,
    types: Option<Vec<ArtifactType>>,
    tags: Option<Vec<Name>>,
    family: Option<Family>,
    timeout: Option<Seconds>,
}

/// Of a reviewer or a tag. It is typed on command lines, and stands in `family:persona`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Name(pub String);

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let valid = text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
            && text.chars().count() <= 64;
        valid
            .then_some(Self(text))
            .ok_or("a name is a letter, then up to 63 letters, digits, `-` and `_`")
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Prompt(pub String);

impl TryFrom<String> for Prompt {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.trim() {
            "" => Err("the prompt is empty; say what this reviewer should look for"),
            text => Ok(Self(text.into())),
        }
    }
}

/// `stem` is its name if the file gives none.
pub(super) fn parse(text: &str, stem: &str, origin: Origin) -> Result<Reviewer, yaml::Error> {
    let file: File = yaml::parse(text, &origin.to_string())?;
    let name = file.name.map_or_else(|| Name::try_from(stem.to_owned()), Ok).map_err(|rule| {
        yaml::Error { name: origin.to_string(), line: None, message: format!("add `name`: {rule}") }
    })?;
    let names = |names: Option<Vec<Name>>| names.into_iter().flatten().map(|name| name.0).collect();
    Ok(Reviewer {
        name: name.0,
        description: file.description.unwrap_or_default().trim().into(),
        prompt: file.prompt.0,
        aliases: names(file.aliases),
        types: file.types.unwrap_or_default(),
        tags: names(file.tags),
        family: file.family,
        timeout: file.timeout.map(Into::into),
        origin,
        notes: Vec::new(),
    })
}
