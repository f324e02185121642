//! The closed sets of words that users, models and stored runs share.

/// A closed set of words, with one spelling in code, JSON, settings and on the command line. It
/// is read in any letter case.
#[macro_export]
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, schemars::JsonSchema)]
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

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                input.deserialize_str($crate::WordVisitor(Self::WORDS)).map(|n| Self::ALL[n])
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let found = $crate::WordVisitor(Self::WORDS).find(text);
                found.map(|n| Self::ALL[n]).ok_or_else(|| $crate::UnknownWord::new(text, Self::WORDS))
            }
        }
    };
}

/// Reads a word as its place among these.
#[doc(hidden)]
pub struct WordVisitor(pub &'static [&'static str]);

impl WordVisitor {
    pub fn find(&self, text: &str) -> Option<usize> {
        self.0.iter().position(|word| word.eq_ignore_ascii_case(text.trim()))
    }
}

impl serde::de::Visitor<'_> for WordVisitor {
    type Value = usize;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "one of: {}", self.0.join(", "))
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<usize, E> {
        self.find(text).ok_or_else(|| E::unknown_variant(text, self.0))
    }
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
