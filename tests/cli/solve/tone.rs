//! `check-tone`.

use verdict::tone::{Banned, Lexicon};

use super::*;

/// Each hit as `line:column found`, and each hint after a `?`.
fn check(entries: &[&str], text: &str) -> Vec<String> {
    let entries = entries.iter().map(|&entry| Banned { entry: entry.into(), category: None });
    let tone = Lexicon::new(entries.collect()).unwrap().check(text);
    let hits = tone.hits.iter().map(|hit| format!("{}:{} {}", hit.line, hit.column, hit.found));
    hits.chain(tone.hints.iter().map(|hint| format!("?{}", hint.found))).collect()
}

#[test]
fn entries_match_whole_words_and_stems_are_explicit() {
    let treaty = "The treaty keeps health data secure.";
    assert_eq!(check(&["treat", "heal", "cure"], treaty), ["?treaty", "?health", "?secure"]);
    assert_eq!(check(&["treat"], "A treaty.\n  A Treat's_treat™"), ["2:5 Treat", "2:13 treat"]);
    assert_eq!(
        check(&["luxur*", "*free"], "Luxurious, carefree, deluxury"),
        ["1:1 Luxurious", "1:12 carefree"]
    );
    assert_eq!(check(&["100%", "c++"], "1100% or 100%! C++17"), ["1:10 100%", "1:16 C++"]);
}

#[test]
fn any_script_case_or_spelling_of_an_entry_matches() {
    for (entry, text) in [
        ("чудо", "ЧУДО"),
        ("straße", "STRASSE"),
        ("λόγος", "ΛΌΓΟΣ"),
        ("ilaç", "İLAÇ"),
        ("café", "cafe\u{301}"),
        ("cure", "ｃｕｒｅ"),
        ("cure", "cu\u{200b}re"),
        ("治愈", "可以治愈癌症"),
        ("cure", "可以cure癌症"),
        ("치료", "치료를"),
        ("world's best", "**World’s**\n  best"),
    ] {
        let found = check(&[entry], text);
        assert!(found.len() == 1 && found[0].starts_with("1:"), "{entry}: {found:?}");
    }
    assert_eq!(check(&["cafe", "가", "чудо"], "café 각 чудовище"), ["?чудовище"]);
}

#[test]
fn a_hit_exits_1_with_its_place_and_a_hint_does_not() {
    let sandbox = Sandbox::fake(clean);
    sandbox.write("c/rules.yaml", "banned_words: {medical: [cure], hype: [luxur]}");
    sandbox.write("post.md", "\u{feff}Hello.\r\n===INTERNAL===\r\nA CURE.\r\n");
    for input in ["post.md", "-t post.md"] {
        let run = sandbox.cli(&format!("check-tone -c c {input}"));
        assert_eq!(
            (run.code, &*run.stdout),
            (1, "post.md:3:3: “CURE” is banned (medical)\nFAIL  1 banned word.\n")
        );
    }
    let run = sandbox.cli("check-tone -c c -t Luxury");
    assert_eq!(run.code, 0);
    assert_says(&run.stdout, "such as “Luxury”; to ban those, write `luxur*`");
    assert_eq!(sandbox.cli("check-tone -c c -t cure --sink json").json()["passed"], false);
    assert!(sandbox.spawns().is_empty());
}

#[test]
fn a_check_that_could_not_fail_is_refused() {
    let sandbox = Sandbox::fake(clean);
    assert_refused(&sandbox.cli("check-tone -t cure"), "no word is banned");
    sandbox.write("c/rules.yml", "banned_words: [cure]");
    assert_refused(&sandbox.cli("check-tone -c c -t psot.md"), "psot.md: no such file");
    assert_refused(&sandbox.cli("check-tone -c c -"), "it is empty");
    sandbox.write("c/rules.yml", "banned_words: ['*']");
    assert_refused(&sandbox.cli("check-tone -c c -t cure"), "has nothing to match");
}
