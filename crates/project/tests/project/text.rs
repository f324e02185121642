use std::io;

use challenge_plans_project::text::{self, Limit};

use crate::folder::{Folder, assert_says};

#[test]
fn every_way_of_saving_gives_the_same_text() {
    let saved = "\u{FEFF}# 计划\r\nGo.\r\n";
    let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [saved.as_bytes(), &little, &big, "# 计划\rGo.\r".as_bytes()] {
        assert_eq!(text::decode(bytes, "plan.md").unwrap(), "# 计划\nGo.\n");
    }
}

#[test]
fn what_is_not_text_is_named_with_the_fix() {
    let refusal = |bytes: &[u8]| text::decode(bytes, "plan").unwrap_err();
    assert_says(refusal(b"one\ncaf\xE9\n"), &["plan: line 2", "UTF-8"]);
    assert_says(refusal(b"a\0b\0"), &["NUL", "UTF-16"]);
    assert_says(refusal(b"%PDF-1.7\n"), &["pdftotext"]);
    assert_says(refusal(b"PK\x03\x04\0\0"), &["Word", "pandoc"]);
}

#[test]
fn a_missing_file_and_a_folder_are_told_apart() {
    let folder = Folder::new();
    let missing = folder.path().join("plan.md");
    assert_says(text::read_file(&missing, Limit::DATA).unwrap_err(), &["plan.md: no such file"]);
    assert_eq!(text::read_optional(&missing, Limit::DATA).unwrap(), None);
    assert_says(text::read_optional(folder.path(), Limit::DATA).unwrap_err(), &["folder"]);
}

#[test]
fn endless_input_is_refused_and_the_limit_itself_is_not() {
    assert_says(text::read(io::repeat(b'a'), "stdin", Limit::DATA).unwrap_err(), &["1 MB"]);
    let full = vec![b'a'; Limit::DATA.bytes()];
    assert_eq!(text::read(&full[..], "stdin", Limit::DATA).unwrap().len(), full.len());
}
