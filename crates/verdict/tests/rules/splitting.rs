use challenge_plans_verdict::split::{Boundary, Layout, boundaries, events};
use challenge_plans_verdict::{Artifact, ArtifactType, Document, Role, Source};
use proptest::prelude::*;

fn plan(text: &str) -> Artifact {
    Artifact::new(ArtifactType::Plan, &[Document::new("p.md", text)], &[]).unwrap()
}

#[test]
fn headings_are_found_outside_fences_and_tables() {
    let text = "Title\n=====\n\n````\n```\n# code\n````\n## Two\na | b\n--|--\n1 | 2\n\nend";
    use Boundary::*;
    assert_eq!(
        boundaries(&Source::document("p", Role::Artifact, text)),
        [
            Heading(1),
            Line,
            Line,
            Block,
            Inside,
            Inside,
            Inside,
            Heading(2),
            Line,
            Inside,
            Inside,
            Line,
            Block
        ]
    );
}

#[test]
fn a_long_document_has_the_boundaries_of_its_short_parts() {
    let of = |text: &str| boundaries(&Source::document("p", Role::Artifact, text));
    let section = "## Two\n\ntext\n\n```\n# code\n\n```\n\na | b\n--|--\n1 | 2\n\n";
    assert!(of(&section.repeat(8000)) == of(section).repeat(8000));
    let fence = of(&format!("---\na: b\n---\n```\n{}```\n# End\n", "# code\n".repeat(60_000)));
    let outside = fence.into_iter().filter(|&boundary| boundary != Boundary::Inside);
    assert_eq!(Vec::from_iter(outside), [Boundary::Block, Boundary::Line, Boundary::Heading(1)]);
}

#[test]
fn parts_start_at_headings_and_keep_real_line_numbers() {
    let artifact = plan(&format!("## Section\n{}", "Some words of a step.\n".repeat(9)).repeat(12));
    let parts = Layout::new(&artifact).split(artifact.whole(), 1200);
    let firsts: Vec<_> =
        parts.chunks(1).map(|part| artifact.excerpt(part)[0].line(0).number).collect();
    assert_eq!(firsts, [1, 41, 81]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn parts_cover_every_line_once_and_fit(text in "a[a#`| \n-]{0,300}", capacity in 1..300usize) {
        let artifact = plan(&text);
        let layout = Layout::new(&artifact);
        let parts = layout.split(artifact.whole(), capacity);
        prop_assert!(parts.iter().all(|part| part.len() == 1 || layout.size(part) <= capacity));
        prop_assert!(parts.into_iter().flatten().eq(artifact.whole()));
    }
}

#[test]
fn a_long_document_gives_the_events_that_it_would_if_parsed_whole() {
    use pulldown_cmark::{Options, Parser};

    let fence = format!("```sh\n{}```\n\n", "# no heading\n\nmake `all`\n".repeat(6000));
    let section = |n| format!("## Step {n}\n\n- Edit `a_{n}.rs`\n  - and *test* it\n\n");
    let sections: String = (0..2000).map(section).collect();
    let text = [&*sections, &fence, &sections].concat();
    let whole = Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter();
    assert!(events(&text, Options::ENABLE_TABLES).eq(whole));
}
