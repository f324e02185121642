//! An anchor's text is on the line that it names. The input is a quote, a line feed and a source.

#![no_main]

use verdict::{Index, Mark, Quote, Role, Source, diff};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (quote, text) = input.split_once('\n').unwrap_or((input, input));
    let sources = match diff::parse(text) {
        Ok(diff) => diff.files.into_iter().map(|file| file.source).collect(),
        Err(_) => vec![Source::document("plan.md", Role::Artifact, text)],
    };
    let index = Index::new(sources);
    // Text taken from the source itself is found far more often than the fuzzer's own.
    let lines: Vec<_> = index.sources().iter().flat_map(Source::lines).map(|l| l.text).collect();
    let copied = lines.chunks(3).take(4).map(|lines| lines.join("\n"));
    for quote in copied.chain([quote.to_owned()]) {
        let Some(anchor) = index.find(&Quote::new(quote)) else { continue };
        assert!(!anchor.lines().is_empty());
        for span in anchor.spans() {
            let named = index.sources().iter().filter(|source| source.path == anchor.path());
            assert!(!span.quoted.is_empty() && anchor.lines().contains(&span.line));
            assert!(named.flat_map(Source::lines).any(|line| {
                line.number == span.line
                    && (line.mark == Mark::Removed) == anchor.is_removed()
                    && line.text.contains(&span.quoted)
            }));
        }
    }
});
