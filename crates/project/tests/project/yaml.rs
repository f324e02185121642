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
