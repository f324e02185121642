//! What reviewers may see of a request, and what the user should know before it goes.

use std::collections::HashSet;

use project::admission::{Admission, untracked};
use project::dirs::slashed;
use project::git::Tree;
use record::words::count;
use verdict::{Artifact, ArtifactType, Document, Exclusion, Invalid, Mark, Source, Withheld, mask};

use super::Admit;
use crate::inputs::has_folder;
use crate::target::{Request, Subject};
use crate::words::some_of;
use crate::{Error, Session};

/// A smaller file costs too little to be worth a word, whatever its share.
const SMALLEST_DOMINANT: usize = 50_000;

/// A request whose texts are masked, and whose withheld files are gone.
pub(crate) struct AdmittedReview {
    pub request: Request,
    admission: Admission,
    left_out: Vec<Withheld>,
    artifact_masks: usize,
    other_masks: usize,
}

impl AdmittedReview {
    pub fn new(session: &Session, request: &Request) -> Result<Self, Error> {
        let (admission, mut request) = (session.admission()?, request.clone());
        let Request { target, instructions } = &mut request;
        let mut left_out = [&target.left_out[..], &instructions.left_out].concat();
        for file in left_out.iter_mut().filter(|file| is_excluded(&file.path, &admission, session))
        {
            file.reason = Exclusion::Excluded;
        }
        let is_folder =
            matches!(&target.subject, Subject::Files(named) if has_folder(named, &session.cwd));
        let lists = [
            (&mut target.documents, is_folder),
            (&mut instructions.context, instructions.has_context_folder),
        ];
        // A file that is named alone is meant, whatever `exclude` says.
        for (documents, _) in
            lists.into_iter().filter(|(list, is_folder)| *is_folder || list.len() > 1)
        {
            left_out.extend(take_excluded(documents, &admission, session));
        }
        target.against_at_base.admit(&admission);
        let artifact_masks = target.documents.admit(&admission);
        let other_masks = instructions.admit(&admission);
        Ok(Self { request, admission, left_out, artifact_masks, other_masks })
    }

    /// Masks more that is shown beside the artifact.
    pub fn admit<T: Admit>(&mut self, mut material: T) -> T {
        self.other_masks += material.admit(&self.admission);
        material
    }

    /// Call it last, since it takes the count of the masks.
    pub fn artifact(&self, session: &Session, kind: ArtifactType) -> Result<Artifact, Invalid> {
        let target = &self.request.target;
        let is_excluded = |file: &Withheld| file.reason == Exclusion::Excluded;
        if target.documents.is_empty() && self.left_out.iter().any(is_excluded) {
            return Err(Invalid::AllExcluded);
        }
        let untracked: HashSet<&str> = match &target.tree {
            Tree::Working { untracked } => untracked.iter().map(String::as_str).collect(),
            _ => HashSet::new(),
        };
        let rule = |file: &Source| {
            let is_private = || untracked.contains(&*file.path) && untracked::is_private(file);
            let excluded = self.admission.excludes(&file.path).then_some(Exclusion::Excluded);
            excluded.or_else(|| is_private().then_some(Exclusion::Untracked))
        };
        let mut artifact = Artifact::withholding(kind, &target.documents, &target.withheld, rule)?;
        artifact.left_out = self.left_out.clone();
        artifact.masks = self.other_masks + self.masks_in(&artifact);

        let sent = artifact.files.iter().filter(|file| file.exclusion.is_none());
        let sent = sent.map(|file| &*file.path).filter(|path| untracked.contains(path));
        if let Some(files) = some_of(sent) {
            session.announce(format!("Untracked, and sent with the change: {files}."));
        }
        dominant(&artifact).into_iter().for_each(|sentence| session.announce(sentence));
        caveats(&artifact).for_each(|sentence| session.notice(sentence));
        Ok(artifact)
    }

    /// A mask in a withheld file is not shown, and one that the author typed is not ours.
    fn masks_in(&self, artifact: &Artifact) -> usize {
        let lines = artifact.sources().iter().chain(&artifact.messages).flat_map(Source::lines);
        match self.artifact_masks {
            0 => 0,
            added => added.min(lines.map(|line| mask::count(line.text)).sum()),
        }
    }
}

/// For a path from the current folder. Globs start at the repository's root, as a diff's paths do.
pub(crate) fn is_excluded(path: &str, admission: &Admission, session: &Session) -> bool {
    if session.settings.exclude.is_empty() {
        return false;
    }
    let in_git = session.cwd.ancestors().find(|folder| folder.join(".git").exists());
    let path = session.cwd.join(path);
    admission.excludes(&slashed(
        path.strip_prefix(in_git.unwrap_or(session.files.root())).unwrap_or(&path),
    ))
}

fn take_excluded(
    documents: &mut Vec<Document>,
    admission: &Admission,
    session: &Session,
) -> Vec<Withheld> {
    let excluded = documents.extract_if(.., |file| is_excluded(&file.path, admission, session));
    excluded.map(|document| Withheld { path: document.path, reason: Exclusion::Excluded }).collect()
}

/// Names a file that is more than all the others together.
fn dominant(artifact: &Artifact) -> Option<String> {
    let sources = artifact.sources();
    let largest =
        sources.iter().max_by_key(|source| source.size()).filter(|_| sources.len() > 1)?;
    let (size, all) = (largest.size(), sources.iter().map(Source::size).sum::<usize>());
    (size >= SMALLEST_DOMINANT && size * 2 > all).then(|| {
        format!(
            "{} is {} KB of the {} KB that each reviewer reads. `exclude` or --exclude leaves it out.",
            largest.path,
            size / 1000,
            all / 1000
        )
    })
}

/// How what reviewers see of a change differs from its files.
fn caveats(artifact: &Artifact) -> impl Iterator<Item = String> {
    let is_garbled = |source: &&Source| {
        let mut now = source.lines().filter(|line| line.mark != Mark::Removed);
        source.is_change && now.any(|line| line.text.contains(char::REPLACEMENT_CHARACTER))
    };
    let garbled = some_of(artifact.sources().iter().filter(is_garbled).map(|source| &*source.path));
    let garbled = garbled
        .map(|files| format!("Not UTF-8, so reviewers saw \u{FFFD} for some characters: {files}."));
    let shortened = some_of(artifact.shortened.iter().map(|(path, _)| &**path)).map(|files| {
        let bytes = artifact.shortened.iter().map(|(_, bytes)| bytes).sum();
        format!("Left out {} of very long lines in {files}.", count(bytes, "unchanged byte"))
    });
    garbled.into_iter().chain(shortened)
}
