//! The kinds of backend. A new kind is a module that implements [`Backend`] and a row of the
//! table here; the settings, their schema, seating and `doctor` follow from the row.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::Family;

use super::{Config, ConfigError, Setting};
use crate::{
    Backend, anthropic, claude, codex, command, copilot, gemini, ollama, openai, opencode,
};

/// The fixed facts about a kind.
pub(crate) struct Spec {
    /// The optional settings that it uses. Any other is refused.
    pub settings: &'static [Setting],
    pub family: FamilyRule,
    pub presets: &'static [Preset],
    /// For a model that is not in the table of known ones.
    pub context_tokens: u32,
    pub open: Open,
}

type Open = fn(&Config) -> Result<Box<dyn Backend>, ConfigError>;

/// How a backend's family is known when the settings do not declare it.
pub(crate) enum FamilyRule {
    /// From the model's name. `otherwise` holds for no name or an unknown one, and is `None` for
    /// a program that serves several vendors alike.
    Model {
        otherwise: Option<fn() -> Family>,
    },
    /// The vendor's, unless `base_url` names another server, which may run anyone's model.
    Server(fn() -> Family),
    Unknown,
}

/// A backend that exists without an entry in the settings. A login that reaches several vendors
/// has one for each family.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub model: Option<&'static str>,
    /// Whether it takes part without being named.
    pub is_seated: bool,
}

/// Both of the tested releases of Copilot and OpenCode list these.
const USUAL_CLAUDE: &str = "claude-sonnet-5.5";
const USUAL_GPT: &str = "gpt-6.1-sol";

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal => $spec:expr,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
        #[serde(rename_all = "lowercase")]
        pub enum Kind {
            $($(#[$doc])* $kind,)+
        }

        impl Kind {
            pub const ALL: [Self; Self::NAMES.len()] = [$(Self::$kind),+];
            const NAMES: &'static [&'static str] = &[$($name),+];

            pub(crate) fn spec(self) -> Spec {
                use Setting::*;
                match self {
                    $(Self::$kind => $spec,)+
                }
            }
        }
    };
}

kinds! {
    /// The Claude Code CLI.
    Claude = "claude" => Spec {
        settings: &[Effort, MaxOutputTokens, Command, AllowApiKey],
        family: FamilyRule::Model { otherwise: Some(Family::claude) },
        presets: &[Preset { name: "claude", model: None, is_seated: true }],
        context_tokens: 200_000,
        open: |config| Ok(Box::new(claude::Claude::new(config))),
    },
    /// The Codex CLI.
    Codex = "codex" => Spec {
        settings: &[Effort, Command, AllowApiKey],
        family: FamilyRule::Model { otherwise: Some(Family::gpt) },
        presets: &[Preset { name: "codex", model: None, is_seated: true }],
        context_tokens: 272_000,
        open: |config| Ok(Box::new(codex::Codex::new(config))),
    },
    /// The Gemini CLI.
    Gemini = "gemini" => Spec {
        settings: &[Command, AllowApiKey],
        family: FamilyRule::Model { otherwise: Some(Family::gemini) },
        presets: &[Preset { name: "gemini", model: None, is_seated: false }],
        context_tokens: 1_000_000,
        open: |config| Ok(Box::new(gemini::Gemini::new(config))),
    },
    /// GitHub Copilot CLI.
    Copilot = "copilot" => Spec {
        settings: &[Effort, Command],
        family: FamilyRule::Model { otherwise: None },
        presets: &[
            Preset { name: "copilot-claude", model: Some(USUAL_CLAUDE), is_seated: false },
            Preset { name: "copilot-gpt", model: Some(USUAL_GPT), is_seated: false },
        ],
        context_tokens: 128_000,
        open: |config| Ok(Box::new(copilot::Copilot::new(config)?)),
    },
    /// OpenCode.
    OpenCode = "opencode" => Spec {
        settings: &[Effort, Command, AllowApiKey],
        family: FamilyRule::Model { otherwise: None },
        presets: &[
            Preset { name: "opencode-claude", model: Some(USUAL_CLAUDE), is_seated: false },
            Preset { name: "opencode-gpt", model: Some(USUAL_GPT), is_seated: false },
        ],
        context_tokens: 128_000,
        open: |config| Ok(Box::new(opencode::OpenCode::new(config)?)),
    },
    /// Any program that reads a prompt and prints a reply.
    Command = "command" => Spec {
        settings: &[Command],
        family: FamilyRule::Unknown,
        presets: &[],
        context_tokens: 128_000,
        open: |config| Ok(Box::new(command::Command::new(config)?)),
    },
    /// A server with OpenAI's Chat Completions API.
    OpenAi = "openai" => Spec {
        settings: &[Effort, MaxOutputTokens, BaseUrl],
        family: FamilyRule::Server(Family::gpt),
        presets: &[],
        context_tokens: 128_000,
        open: |config| Ok(Box::new(ollama::Server::<openai::Chat>::new(config)?)),
    },
    /// A server with Anthropic's Messages API.
    Anthropic = "anthropic" => Spec {
        settings: &[Effort, MaxOutputTokens, BaseUrl],
        family: FamilyRule::Server(Family::claude),
        presets: &[],
        context_tokens: 128_000,
        open: |config| Ok(Box::new(ollama::Server::<anthropic::Messages>::new(config)?)),
    },
}

impl Kind {
    /// As the settings write it.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether one login reaches the models of several vendors.
    pub fn has_several_families(self) -> bool {
        matches!(self.spec().family, FamilyRule::Model { otherwise: None })
    }

    /// The presets of all kinds, in seating order.
    pub fn presets() -> impl Iterator<Item = (Self, &'static Preset)> {
        let of = |kind: Self| kind.spec().presets.iter().map(move |preset| (kind, preset));
        Self::ALL.into_iter().flat_map(of)
    }
}

/// In any letter case, since people write `OpenAI`.
impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let word = String::deserialize(input)?;
        let found = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(&word));
        found.ok_or_else(|| serde::de::Error::unknown_variant(&word, Self::NAMES))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
