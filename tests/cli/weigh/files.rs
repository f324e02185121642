//! The forms that a question and its options may take.

use super::*;

/// `id=text` for each option.
fn read(options: &str) -> Vec<String> {
    let request = Request::parse(&format!("question: 选哪个？\noptions: {options}"), "f").unwrap();
    request.options.iter().map(|option| format!("{}={}", option.id, option.text)).collect()
}

#[test]
fn ids_and_texts_stay_as_typed_in_every_form() {
    assert_eq!(read("[{id: 1, text: 1.10}, {id: B, text: no}]"), ["1=1.10", "B=no"]);
    assert_eq!(
        read("[{id: 1.10, text: a}, {id: 1.1, text: b}, {id: 007, text: c}]"),
        ["1.10=a", "1.1=b", "007=c"]
    );
    assert_eq!(
        read("{yes: Ship, no: Wait, 1.10: 0x1F, 1.1: 2, True: 5.}"),
        ["yes=Ship", "no=Wait", "1.10=0x1F", "1.1=2", "True=5."]
    );
    assert_eq!(
        read("\n- Kafka\n- 3.10  # new\n- TRUE\n- text: SQS"),
        ["Kafka=Kafka", "3.10=3.10", "TRUE=TRUE", "SQS=SQS"]
    );
    assert_eq!(
        read("[&n 1.50, {id: b, text: x}, {id: c, text: 1e3}]"),
        ["1.50=1.50", "b=x", "c=1e3"]
    );
}

#[test]
fn context_criteria_and_constraints_may_be_text_lists_or_maps() {
    let file = "question: Q\noptions: [a, b]\ncontext: {budget: 5.50, team: [Al, Bo]}\ncriteria: Cost\nconstraints:\n- Due: May\n- Cheap\n-";
    let brief = Request::parse(file, "f").unwrap().brief;
    assert_eq!(
        [brief.context, brief.criteria, brief.constraints],
        [&["budget: 5.50", "team: Al; Bo"][..], &["Cost"], &["Due: May", "Cheap"]]
    );
}

#[test]
fn a_bad_file_is_refused_with_its_line_before_any_call() {
    let sandbox = voting(for_sqs);
    let many = format!("{:?}", (0..27).collect::<Vec<_>>());
    for (options, words) in [
        (
            "\n- {id: A, text: x}\n- {id: B, text: y}\n- {id: A, text: z}",
            ":5: option 3 has a duplicate id, `A`",
        ),
        ("\n  a: x\n  a: y", ":4: duplicate"),
        ("\n- Use  SQS\n- Use SQS", ":4: option 2 is a duplicate of option 1"),
        ("\n- x\n- id: b\n  text:", ":4: option 2 has no text"),
        ("\n- x\n- id: b", ":4: option 2 has no text"),
        ("\n  a: x\n  b:\n  c: y", ":4: option 2 has no text"),
        ("\n- x\n- {id: '', text: y}", ":4: option 2 has an empty id"),
        ("\n- x\n- id: b\n  txet: y", ":5: unknown key `txet`; did you mean `text`?"),
        ("\n- x\n- Kafka: it scales", "put the line in quotation marks"),
        ("[x, y]\ncontxt: z", ":3: unknown key `contxt`; did you mean `context`?"),
        ("[x]", ":2: a vote needs 2 to 26 options, and this has 1"),
        (&many, "this has 27"),
        ("x, y", ":2: expected a list of options"),
    ] {
        sandbox.write("options.yaml", format!("question: Q\noptions: {options}\n"));
        assert_refused(&vote(&sandbox, ""), words);
    }
    for (file, words) in [
        ("", "options.yaml: it is empty"),
        ("options: [x, y]", "`question` is missing"),
        ("question: ' '\noptions: [x, y]", ":1: the question is empty"),
        (&"#".repeat(2_000_000), "limit of 1 MB"),
    ] {
        sandbox.write("options.yaml", file);
        assert_refused(&vote(&sandbox, ""), words);
    }
    assert_refused(&sandbox.cli("weigh Which? -o Kafka"), "this has 1");
    assert_refused(
        &sandbox.cli("weigh Which?"),
        "no such file; name an options file, or ask as in",
    );
    assert_refused(&vote(&sandbox, "-o Kafka -o SQS"), "is a file, and -o goes with a question");
}

#[test]
fn flags_stdin_json_and_utf_16_all_lead_to_a_vote() {
    let sandbox = voting(|call| call.ballot(&["SQS"]));
    assert_eq!(result(&sandbox.cli("weigh Which? -o Kafka -o SQS")), "SQS, exit 0, 4 calls");
    let json = "{\r\n\t\"question\": \"Which?\",\r\n\t\"options\": [{\"id\": 1, \"text\": \"Kafka\"}, {\"id\": 2, \"text\": \"SQS\"}]\r\n}";
    let utf_16: Vec<_> =
        format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for arguments in [&["weigh", "-"][..], &["weigh"]] {
        let run = sandbox.run_command(sandbox.command(BINARY).args(arguments), &utf_16);
        assert_eq!(result(&run), "2, exit 0, 0 calls");
    }
}

#[test]
fn an_option_called_discuss_can_win() {
    let sandbox = voting(|call| call.ballot(&["Talk"]));
    sandbox.write("options.yaml", "question: Q\noptions: {discuss: Talk it over, ship: Go ahead}");
    let run = vote(&sandbox, "--enforce");
    assert_eq!(
        (result(&run), &run.json()["status"]),
        ("discuss, exit 0, 4 calls".into(), &json!("decided"))
    );
}

#[test]
fn voters_see_an_id_only_where_the_sense_needs_it() {
    let sandbox = voting(|call| call.ballot(&[]));
    for (file, expected) in [
        (
            "options: {kafka: We know it, sqs: SQS is managed, 3: Neither}",
            ["Neither", "SQS is managed", "We know it (kafka)"],
        ),
        (
            "context: Option B is late, and blue is dear.\noptions: [{id: first, text: x}, {id: B, text: y}, {id: blue, text: z}]",
            ["x (the author's id: first)", "y (the author's id: B)", "z (the author's id: blue)"],
        ),
    ] {
        sandbox.write("options.yaml", format!("question: Q\n{file}"));
        let run = vote(&sandbox, "--profile fast");
        let mut seen = shown(&run.calls[0]);
        seen.sort_unstable();
        assert_eq!(seen, expected);
    }
}

#[test]
fn the_sample_is_valid() {
    let text = std::fs::read_to_string(repository_file("examples/options-sample.yaml")).unwrap();
    assert_eq!(Request::parse(&text, "sample").unwrap().options.len(), 3);
}
