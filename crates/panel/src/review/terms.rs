//! What a review depends on beside its text, as hashes of serialised data.

use record::{Key, Text};
use verdict::Source;
use verdict::objection::Terms;

use super::Job;
use crate::Persona;

fn lines(source: &Source) -> Vec<&str> {
    source.lines().map(|line| line.text).collect()
}

impl Job {
    /// The texts beside the artifact, its commit messages aside, which change along with it.
    pub(crate) fn background(&self) -> impl Iterator<Item = &Source> {
        let against = self.against.iter().flat_map(|list| list.sources());
        self.context.iter().chain(&self.rules).chain(against)
    }

    /// All that a verifier is shown beside the artifact.
    pub fn texts_beside(&self) -> Vec<Text> {
        self.artifact.messages.iter().chain(self.background()).map(Text::from).collect()
    }

    fn terms_hash(&self) -> Key {
        let standard = Persona::standard(self.artifact.kind);
        let personas = standard.iter().chain(&self.personas);
        let personas: Vec<_> =
            personas.map(|p| (&p.name, &p.angle, &p.methods, &p.tags, &p.family)).collect();
        let background: Vec<_> = self.background().map(Text::from).collect();
        let steps = self.against.as_ref().map(|list| list.terms());
        let settings = (self.artifact.kind, self.min_families, self.repository.is_some());
        Key::of(&("terms", settings, personas, &self.focus, background, steps))
    }

    /// Equal for two jobs that ask the same, whatever their text and history.
    pub fn fingerprint(&self) -> String {
        let settings = (self.profile, &self.language, &self.references);
        Key::of(&("review", self.terms_hash(), settings)).into()
    }

    /// The terms, where models read these files of the tree.
    pub(super) fn terms<'p>(&self, files_read: impl IntoIterator<Item = &'p String>) -> Terms {
        let hash = |source: &Source| String::from(Key::of(&lines(source)));
        let files =
            files_read.into_iter().filter_map(|path| Some((path.clone(), hash(&self.file(path)?))));
        let rules = self.rules.iter().flat_map(lines).filter(|line| !line.trim().is_empty());
        Terms {
            hash: self.terms_hash().into(),
            background: self
                .background()
                .map(|source| (source.path.clone(), hash(source)))
                .collect(),
            rules_path: self.rules.as_ref().map(|rules| rules.path.clone()),
            rules: rules.map(String::from).collect(),
            withdrawn_rules: Vec::new(),
            files_read: files.collect(),
        }
    }

    /// Whether a change to this file of the tree is an edit of the artifact, and so no change of
    /// the terms.
    pub(super) fn is_under_review(&self, path: &str) -> bool {
        let has_text_of =
            |source: &Source| self.file(path).is_some_and(|file| lines(&file) == lines(source));
        let name = |path: &'_ str| path.rsplit(['/', '\\']).next().map(String::from);
        self.artifact.sources().iter().any(|source| {
            if source.is_change {
                source.path == path
            } else {
                name(&source.path) == name(path) && has_text_of(source)
            }
        })
    }
}
