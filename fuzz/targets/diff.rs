//! A diff's counts agree with its lines, and no text of it is invented.

#![no_main]

use verdict::{Mark, diff};

libfuzzer_sys::fuzz_target!(|text: &str| {
    diff::begins_as_diff(text);
    let Ok(parsed) = diff::parse(text) else { return };
    let plain = diff::without_colour(text);
    for file in &parsed.files {
        let count = |mark| file.source.lines().filter(|line| line.mark == mark).count();
        // A long line is held in pieces.
        if text.len() <= 4096 {
            assert_eq!(count(Mark::Added), file.added as usize);
            assert_eq!(count(Mark::Removed), file.deleted as usize);
        }
        assert!(file.exclusion.is_some() || !file.source.is_empty());
        for line in file.source.lines() {
            assert!(text.contains(line.text) || plain.contains(line.text));
        }
    }
});
