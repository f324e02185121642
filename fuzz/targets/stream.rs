//! A stream gives a reply only if it says that it is complete, however its bytes arrive.
//! The first byte chooses the backend.

#![no_main]

use backend::Kind;
use backend::fuzzing::read;

const ENDINGS: [(Kind, &str); 5] = [
    (Kind::Claude, "is_error"),
    (Kind::Codex, "turn.completed"),
    (Kind::Gemini, "success"),
    (Kind::OpenAi, "finish_reason"),
    (Kind::Anthropic, "stop_reason"),
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, output)) = input.split_first() else { return };
    let (kind, ending) = ENDINGS[usize::from(choice) % ENDINGS.len()];
    let result = read(kind, output, usize::MAX);
    assert_eq!(result, read(kind, output, 1 + output.len() % 31));
    match result {
        Some(Ok(_)) => {
            let text = String::from_utf8_lossy(output);
            // JSON can spell a word in escapes, and serde takes a list for a struct.
            assert!(text.contains(ending) || text.contains("\\u") || text.contains('['));
        }
        Some(Err(failure)) => {
            assert!(failure.message.len() < 1000 && !failure.message.contains(char::is_control));
        }
        None => {}
    }
});
