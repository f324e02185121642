//! The closed sets of words that users, models and stored runs share.

/// A closed set of words, with one spelling in code, JSON, settings and on the command line.
#[macro_export]
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let found = Self::ALL.iter().find(|v| v.as_str().eq_ignore_ascii_case(text.trim()));
                found.copied().ok_or_else(|| $crate::UnknownWord::new(text, Self::WORDS))
            }
        }
    };
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{found:?} is not one of: {}", known.join(", "))]
pub struct UnknownWord {
    found: String,
    known: &'static [&'static str],
}

impl UnknownWord {
    pub fn new(found: &str, known: &'static [&'static str]) -> Self {
        Self { found: found.into(), known }
    }
}

words! {
    /// What kind of thing is reviewed.
    ArtifactType {
        Plan = "plan",
        Spec = "spec",
        Decision = "decision",
        Diff = "diff",
    }
}

words! {
    /// How much reviewing to pay for, from least to most.
    Profile {
        Fast = "fast",
        Standard = "standard",
        Deep = "deep",
    }
}

words! {
    /// From least to most severe.
    Severity {
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

impl Severity {
    pub fn is_serious(self) -> bool {
        self >= Self::High
    }
}

words! {
    /// From strictest to mildest.
    Verdict {
        SchemaInvalid = "schema_invalid",
        RequestChanges = "request_changes",
        Inconclusive = "inconclusive",
        Discuss = "discuss",
        ApproveWithUnverifiedTimeouts = "approve_with_unverified_timeouts",
        Approve = "approve",
    }
}
