use challenge_plans_project::yaml;
use serde::Deserialize;

use crate::folder::assert_says;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ballot {
    question: String,
    options: Vec<String>,
}

fn refusal(text: &str) -> yaml::Error {
    yaml::parse::<Ballot>(text, "b.yaml").unwrap_err()
}

#[test]
fn yaml_and_json_agree_and_scalars_stay_as_typed() {
    let ballot: Ballot = yaml::parse("question: Q\noptions: [1, no, 1.10]", "b").unwrap();
    assert_eq!(ballot.options, ["1", "no", "1.10"]);
    let json = "{\n\t\"question\": \"\\u0051\",\n\t\"options\": [\"1\", \"no\", \"1.10\"]\n}";
    assert_eq!(yaml::parse::<Ballot>(json, "b").unwrap(), ballot);
}

#[test]
fn mistakes_name_the_file_and_line() {
    assert_says(refusal("question: Q\noptoins: []"), &["b.yaml:2:", "did you mean `options`?"]);
    assert_says(refusal("question: Q\nzebra: []"), &["known: question, options"]);
    assert_says(refusal("question: Q\nquestion: R"), &["b.yaml:2:", "duplicate"]);
    assert_says(refusal("question: Q\noptions: a"), &["b.yaml:2:", "a list"]);
    assert_says(refusal("question: Q"), &["`options` is missing"]);
    assert_says(refusal("options: []\nquestion: a: b"), &["b.yaml:2:"]);
}

#[test]
fn a_document_of_comments_is_none() {
    assert_eq!(yaml::parse::<Option<Ballot>>("# later\n", "b").unwrap(), None);
}

#[test]
fn bombs_are_refused() {
    let mut aliases = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
    for n in 1..10 {
        aliases += &format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    }
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), ["*a"; 90].join(", "));
    for bomb in [aliases, long, format!("{}{}", "[".repeat(100), "]".repeat(100))] {
        assert_says(yaml::parse::<serde_json::Value>(&bomb, "b").unwrap_err(), &["too large"]);
    }
}

#[test]
fn a_word_is_read_in_any_letter_case() {
    let read: Vec<verdict::Profile> = yaml::parse("[DEEP, Fast, 'deep']", "a.yaml").unwrap();
    assert_eq!(read, ["deep", "fast", "deep"].map(|word| word.parse().unwrap()));
    assert_eq!(yaml::parse("OpenAI", "a.yaml"), Ok(backend::Kind::OpenAi));
}

#[test]
fn a_mark_that_only_looks_right_is_named() {
    for (text, cause) in [
        ("question:\u{a0}Which?\noptions: [a]", "no-break or wide space"),
        ("question: Which?\noptions:\u{3000}[a]", "no-break or wide space"),
        ("question: Which?\noptions：[a]", "wide colon"),
    ] {
        assert_says(refusal(text), &[cause]);
    }
    assert!(!refusal("questoin: 问：哪个\u{a0}？").message.contains("The line has"));
}
