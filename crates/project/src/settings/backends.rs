//! Which backends there are, and the settings of each.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use backend::{Config, ConfigError, Kind};
use serde_json::{Value, json};
use verdict::Family;

use super::values::VariableName;
use super::{BackendLayer, Error, Layer, Origin, Seating, Seconds, Shown, Variables};
use crate::Suggestion;

/// `CP_BYO_<n>_MODEL` is optional. Compatible endpoints map Claude's names to their own models.
const BYO_MODEL: &str = "claude-sonnet-4-5";

#[derive(Debug, Clone)]
pub struct BackendEntry {
    pub name: String,
    pub family: Family,
    /// Whether we have only the user's word for the family.
    pub family_declared: bool,
    pub timeout: Duration,
    /// Whether the user chose it. Otherwise a call that reads the repository gets longer.
    pub is_timeout_set: bool,
    /// Always a known backend within the chosen families. Two may name each other.
    pub fallback: Option<String>,
    pub seating: Seating,
    /// Where it is defined: [`Origin::Default`] for a preset that has no entry.
    pub origin: Origin,
    pub config: Config,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("a name may have only letters, digits, `-` and `_`")]
    Name,
    #[error(
        "it needs `kind` (one of {kinds}), unless it is a misspelt name; {0}",
        kinds = Kind::ALL.map(Kind::name).join(", ")
    )]
    NoKind(Suggestion),
    #[error("it needs `family`, such as `qwen`, so that no model is taken to check itself")]
    NoFamily,
    #[error("its fallback `{}` is not another backend; {suggestion}", name.escape_debug())]
    Fallback { name: String, suggestion: Suggestion },
    #[error("set {0} too")]
    NoVariable(String),
    #[error(transparent)]
    Family(#[from] verdict::BadFamily),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

struct Definition {
    name: String,
    origin: Origin,
    layer: BackendLayer,
}

/// The backends as they are written: the vendors' CLIs, the user's file, then `CP_BYO_<n>_*`.
pub(super) struct Definitions(Vec<Definition>);

impl Definitions {
    pub fn new(user: &Layer, origin: &Origin, variables: &Variables) -> Result<Self, Error> {
        let presets = Kind::presets().map(|(_, preset)| Definition {
            name: preset.name.into(),
            origin: Origin::Default,
            layer: BackendLayer::default(),
        });
        let written = user.backends.iter().map(|(name, layer)| Definition {
            name: name.clone(),
            origin: origin.clone(),
            layer: layer.clone().unwrap_or_default(),
        });
        let numbers: BTreeSet<u32> = (variables.names())
            .filter_map(|name| name.strip_prefix("CP_BYO_")?.split_once('_')?.0.parse().ok())
            .collect();
        let brought = numbers.into_iter().map(|n| Definition::from_variables(n, variables));

        let mut all = Vec::from_iter(presets);
        for definition in written.map(Ok).chain(brought) {
            let definition = definition?;
            match all.iter_mut().find(|known| known.name == definition.name) {
                Some(known) => *known = definition,
                None => all.push(definition),
            }
        }
        Ok(Self(all))
    }

    /// `timeout` is the general one. It beats a backend's own only if it was given for this run.
    pub fn resolve(
        &self,
        (timeout, timeout_origin): &(Seconds, Origin),
        variables: &Variables,
        cwd: &Path,
    ) -> Result<Vec<BackendEntry>, Error> {
        let for_this_run = matches!(timeout_origin, Origin::Flag | Origin::Variable(_));
        let entry = |Definition { name, origin, layer }: &Definition| {
            if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
                return Err(Problem::Name);
            }
            let others = || self.0.iter().map(|other| other.name.as_str()).filter(|n| n != name);
            let preset = Kind::presets().find(|(_, preset)| preset.name == name);
            let named = Kind::ALL.into_iter().find(|kind| kind.name() == name);
            let kind = layer.kind.or(preset.map(|(kind, _)| kind)).or(named);
            let kind = kind.ok_or_else(|| Problem::NoKind(Suggestion::new(name, others())))?;
            if let Some(name) = layer.fallback.clone().filter(|n| others().all(|other| other != n))
            {
                return Err(Problem::Fallback {
                    suggestion: Suggestion::new(&name, others()),
                    name,
                });
            }
            let mut config = config(kind, layer.clone(), variables, cwd);
            let preset_model = preset.filter(|(of, _)| *of == kind).and_then(|(_, p)| p.model);
            config.model = config.model.or(preset_model.map(String::from));
            let known = config.family();
            if known.is_none() && kind.has_several_families() {
                // A missing model is the likelier mistake than a missing family.
                backend::open(&config)?;
            }
            let family = layer.family.clone().or(known.clone()).ok_or(Problem::NoFamily)?;
            Ok(BackendEntry {
                name: name.clone(),
                family_declared: known.as_ref() != Some(&family),
                family,
                timeout: layer.timeout.filter(|_| !for_this_run).unwrap_or(*timeout).into(),
                is_timeout_set: layer.timeout.is_some() || *timeout_origin != Origin::Default,
                fallback: layer.fallback.clone(),
                seating: Seating::Unused,
                origin: origin.clone(),
                config,
            })
        };
        self.0.iter().map(|each| entry(each).map_err(|problem| each.error(problem))).collect()
    }

    pub fn shown(&self) -> impl Iterator<Item = Shown> {
        self.0.iter().flat_map(|Definition { name, origin, layer }| {
            let Value::Object(values) = json!(without_secrets(layer.clone())) else {
                return vec![];
            };
            let set = values.into_iter().filter(|(_, value)| !value.is_null());
            let shown = |(key, value)| Shown {
                key: format!("backends.{name}.{key}"),
                value,
                origin: origin.clone(),
            };
            set.map(shown).collect()
        })
    }
}

impl Definition {
    fn from_variables(number: u32, variables: &Variables) -> Result<Self, Error> {
        let variable = |part: &str| format!("CP_BYO_{number}_{part}");
        let required = |part| {
            variables.get(&variable(part)).ok_or_else(|| Problem::NoVariable(variable(part)))
        };
        let layer = || -> Result<_, Problem> {
            Ok(BackendLayer {
                kind: Some(Kind::Anthropic),
                base_url: Some(required("BASE_URL")?),
                family: Some(required("FAMILY")?.parse()?),
                model: variables.get(&variable("MODEL")).or(Some(BYO_MODEL.into())),
                api_key_env: Some(VariableName(variable("TOKEN"))),
                ..BackendLayer::default()
            })
        };
        let (name, origin) = (format!("byo-{number}"), Origin::Variable(variable("*")));
        match layer() {
            Ok(layer) => Ok(Self { name, origin, layer }),
            Err(problem) => Err(Error::backend(origin, name, problem)),
        }
    }

    fn error(&self, problem: Problem) -> Error {
        Error::backend(self.origin.clone(), self.name.clone(), problem)
    }
}

fn config(kind: Kind, layer: BackendLayer, variables: &Variables, cwd: &Path) -> Config {
    let mut config = Config::new(kind);
    config.model = layer.model;
    config.effort = layer.effort;
    config.context_tokens = layer.context_tokens.map(u32::from);
    config.max_output_tokens = layer.max_output_tokens.map(u32::from);
    config.command = layer.command.unwrap_or_default();
    config.base_url = layer.base_url;
    config.api_key_env = layer.api_key_env.map(|name| name.0);
    config.key = config.api_key_env.as_ref().and_then(|name| variables.secret(name, cwd));
    config.allow_api_key = layer.allow_api_key.unwrap_or_default();
    config.environment = variables.environment();
    config
}

/// People do put keys in addresses and arguments.
fn without_secrets(mut layer: BackendLayer) -> BackendLayer {
    if let Some(url) = &mut layer.base_url {
        if let Some(at) = url.rfind('@') {
            url.replace_range(url[..at].find("://").map_or(0, |scheme| scheme + 3)..at, "…");
        }
        if let Some(query) = url.find('?') {
            url.replace_range(query + 1.., "…");
        }
    }
    if let Some(command) = layer.command.as_mut().filter(|command| command.len() > 1) {
        command.splice(1.., ["…".into()]);
    }
    layer
}
