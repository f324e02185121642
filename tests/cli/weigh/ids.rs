//! The user's short ids, beside the ballot's letters.

use super::*;

fn file(context: &str, [kafka, sqs, redis]: [&str; 3]) -> String {
    format!(
        "question: Q\ncontext: '{context}'\noptions: {{{kafka}: Kafka, {sqs}: SQS, {redis}: Redis}}"
    )
}

#[test]
fn voters_can_tell_which_option_a_short_id_means() {
    let sandbox = voting(|call| call.ballot(&["SQS"]));
    let letters = ["A", "B", "C"];
    for (context, ids, is_named) in [
        ("B needs a licence", letters, true),
        ("Options A and B are late", letters, true),
        ("One (b) is late", letters, true),
        ("方案B需要许可证", letters, true),
        ("#3 is late", ["1", "2", "3"], true),
        ("B is late", ["plan-a", "plan-b", "plan-c"], true),
        ("We are a B2B firm", letters, false),
        ("We are 30", ["1", "2", "3"], false),
    ] {
        sandbox.write("options.yaml", file(context, ids));
        let call = &vote(&sandbox, "--profile fast").calls[0];
        for (id, text) in ids.iter().zip(["Kafka", "SQS", "Redis"]) {
            let line =
                if is_named { format!("{text} (the author's id: {id})") } else { text.into() };
            assert!(shown(call).contains(&&*line), "{}", call.prompt);
        }
        assert_eq!(call.mentions("never a letter of this ballot"), is_named, "{context}");
    }
}

#[test]
fn a_voters_letter_is_never_printed_as_the_users() {
    let sandbox = voting(|call| {
        edited(call.ballot(&["SQS"]), |ballot| {
            let [s, k] = ["SQS", "Kafka"].map(|text| call.label_of(text));
            ballot["reason"] =
                format!("Options {s} and {k}; 方案{s}; so {s} wins. A queue in C++.").into();
        })
    });
    for context in ["None", "Options A, option B and option C are new"] {
        sandbox.write("options.yaml", file(context, ["A", "B", "C"]));
        for ballot in vote(&sandbox, "").json()["votes"].as_array().unwrap() {
            let reason = ballot["reason"].as_str().unwrap().to_owned();
            let reason = ["A", "B", "C"].iter().fold(reason, |text, letter| {
                text.replace(&format!(" (this voter's {letter})"), "")
            });
            assert_eq!(reason, "Options “B” and “A”; 方案“B”; so “B” wins. A queue in C++.");
        }
    }
}
