//! A reply with objections never reads as an empty list, wherever it is cut off.

#![no_main]

#[allow(dead_code)]
#[path = "../../crates/panel/src"]
mod panel {
    pub mod reply;
}

use panel::reply::{self, lenient};
use serde::Deserialize;

#[derive(Deserialize)]
struct Review {
    objections: Vec<Objection>,
}

#[derive(Deserialize)]
#[allow(dead_code)]
struct Objection {
    #[serde(default, deserialize_with = "lenient::quotes")]
    evidence: Vec<serde_json::Value>,
    #[serde(default, deserialize_with = "lenient::line")]
    line: Option<u32>,
    #[serde(default, deserialize_with = "lenient::word")]
    tag: String,
}

fn count(text: &str) -> Option<usize> {
    reply::parse::<Review>(text, "objections").ok().map(|review| review.objections.len())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let cuts = |whole: &str, from: usize| {
        for cut in (from..whole.len()).filter(|&cut| whole.is_char_boundary(cut)) {
            assert_ne!(count(&whole[..cut]), Some(0), "{}", &whole[..cut]);
        }
    };
    if count(text).is_some_and(|count| count > 0) {
        cuts(text, text.len().saturating_sub(64));
    }
    // Nor does anything that the model wrote before it, such as a sample.
    let real = r#"{"steelman":"s","objections":[{"tag":"t"}]}"#;
    cuts(&format!("{text}{real}"), text.len() + 2);
});
