//! However a document is cut, each line is in exactly one part. Masking keeps its lines.

#![no_main]

use std::ops::Range;

use verdict::edit::Edit;
use verdict::mask::{self, Masker};
use verdict::split::{self, Layout, Strategy};
use verdict::{Artifact, ArtifactType, Document};

fn assert_covers(parts: Vec<Range<usize>>, whole: Range<usize>) {
    assert!(parts.iter().all(|part| !part.is_empty()));
    assert!(parts.into_iter().flatten().eq(whole));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let size = text.len() % 97;
    for strategy in [Strategy::Sections, Strategy::Phases] {
        assert_covers(split::by_lines(text, strategy, size % 9 + 1), 0..text.lines().count());
    }
    let path = ["plan.md", "app.yml", "main.rs", ".envrc"][text.len() % 4];
    let masked = mask::apply(text, &Masker::new([]).find(path, text));
    assert_eq!(masked.matches('\n').count(), text.matches('\n').count());
    let documents = [Document::new("plan.md", text)];
    let _ = verdict::detect_type(&documents);
    let Ok(artifact) = Artifact::new(ArtifactType::Plan, &documents, &[]) else { return };
    let layout = Layout::new(&artifact);
    let parts = layout.split(artifact.whole(), size);
    assert!(parts.iter().all(|part| part.len() == 1 || layout.size(part) <= size));
    assert!(split::outline(&artifact, size).len() <= size + "…\n".len());
    let edit = Edit::between(artifact.sources(), &artifact.excerpt(&parts));
    assert!(edit.added.is_empty() && edit.deleted.is_empty());
    assert_covers(parts, artifact.whole());
});
