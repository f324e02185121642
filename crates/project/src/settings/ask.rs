//! The `ask` section. The comments on [`AskLayer`] are the schema's descriptions.

use record::ask::{Intensity, Layout};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Threshold;
use super::resolve::Resolver;

const WINDOW: usize = 10;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AskLayer {
    /// The family or backend that answers. Default: the first that is ready.
    pub original: Option<String>,
    /// The family or backend that challenges. Default: the next family.
    pub challenger: Option<String>,
    /// The family or backend that judges. Default: a third family, else the challenger's.
    pub judge: Option<String>,
    /// The family or backend that decides whether to challenge. Default: the original.
    pub classifier: Option<String>,
    /// A cheaper model on the classifier's backend.
    pub classifier_model: Option<String>,
    /// How sure the classifier must be to skip the challenge. Default: 0.75.
    pub threshold: Option<Threshold>,
    /// How hard the challenger pushes. Default: moderate.
    pub intensity: Option<Intensity>,
    /// The reviewer whose angle the challenger takes, or `none`.
    pub persona: Option<String>,
    /// The challenger reads the answer and attacks that. Default: false.
    pub rebut: Option<bool>,
    /// Challenge nothing. Default: false.
    pub no_mirror: Option<bool>,
    /// Challenge everything, with no classifier. Default: false.
    pub no_classify: Option<bool>,
    /// Give the two answers, and no judgement. Default: false.
    pub no_judge: Option<bool>,
    /// Where two answers stand on a terminal. Default: auto.
    pub layout: Option<Layout>,
    /// Show the tokens and latency of each role. Default: false.
    pub stats: Option<bool>,
    /// How many earlier turns of a chat the models are told of. Default: 10.
    pub window: Option<usize>,
}

/// An [`AskLayer`] with its defaults filled in.
#[derive(Debug, Clone)]
pub struct AskSettings {
    pub original: Option<String>,
    pub challenger: Option<String>,
    pub judge: Option<String>,
    pub classifier: Option<String>,
    pub classifier_model: Option<String>,
    pub threshold: Threshold,
    pub intensity: Intensity,
    pub persona: Option<String>,
    pub rebut: bool,
    pub no_mirror: bool,
    pub no_classify: bool,
    pub no_judge: bool,
    pub layout: Layout,
    pub stats: bool,
    pub window: usize,
}

impl AskSettings {
    pub(super) fn resolve(r: &mut Resolver) -> Self {
        Self {
            original: r.optional("ask.original", |l| &l.ask.original),
            challenger: r.optional("ask.challenger", |l| &l.ask.challenger),
            judge: r.optional("ask.judge", |l| &l.ask.judge),
            classifier: r.optional("ask.classifier", |l| &l.ask.classifier),
            classifier_model: r.optional("ask.classifier_model", |l| &l.ask.classifier_model),
            threshold: r.or("ask.threshold", |l| &l.ask.threshold, Threshold::DEFAULT),
            intensity: r.or("ask.intensity", |l| &l.ask.intensity, Intensity::Moderate),
            persona: r.optional("ask.persona", |l| &l.ask.persona),
            rebut: r.or("ask.rebut", |l| &l.ask.rebut, false),
            no_mirror: r.or("ask.no_mirror", |l| &l.ask.no_mirror, false),
            no_classify: r.or("ask.no_classify", |l| &l.ask.no_classify, false),
            no_judge: r.or("ask.no_judge", |l| &l.ask.no_judge, false),
            layout: r.or("ask.layout", |l| &l.ask.layout, Layout::Auto),
            stats: r.or("ask.stats", |l| &l.ask.stats, false),
            window: r.or("ask.window", |l| &l.ask.window, WINDOW),
        }
    }
}
