use challenge_plans_project::admission::Admission;
use verdict::Exclusion;

#[test]
fn only_variables_that_look_secret_are_masked() {
    let secret = [
        ("MY_API_TOKEN", "made-up-token-value"),
        ("PGPASSWORD", "Sword-fish"),
        ("aws_secret_access_key", "made/up/1234"),
        ("STRIPE_KEY", "madeUp0123456789"),
    ];
    let ordinary = [
        ("POSTGRES_PASSWORD", "postgres"),
        ("SORT_KEY", "created_at_descending"),
        ("TOKEN_FILE", "/run/Token1"),
        ("MAX_TOKENS", "10000000"),
        ("PWD", "/home/Me/project"),
    ];
    let admission = Admission::new(secret.into_iter().chain(ordinary), ["a configured key"]);
    for value in secret.map(|(_, value)| value).into_iter().chain(["a configured key"]) {
        assert_eq!(admission.mask("a.py", &format!("f('{value}')")), "f('[masked]')");
    }
    for (_, value) in ordinary {
        assert_eq!(admission.mask("a.py", value), value);
    }
}

#[test]
fn a_colour_does_not_part_a_name_from_its_value() {
    let masked = Admission::default().mask("", "\x1b[1mDB_PASSWORD\x1b[m=\x1b[32mswordfish\x1b[m");
    assert_eq!(masked, "DB_PASSWORD=[masked]");
}

#[test]
fn globs_are_lines_of_a_gitignore() {
    let globs = ["vendor/", "*.snap", "!kept.snap", "./docs/api/**"].map(String::from);
    let admission = Admission::default().excluding(&globs).unwrap();
    let paths =
        ["a/vendor/x.go", "t/a.snap", "docs/api/a/b.md", "kept.snap", "vendor.go", "a/docs/api/b"];
    assert_eq!(paths.map(|path| admission.excludes(path)), [true, true, true, false, false, false]);
    let error = Admission::default().excluding(&["a[".into()]).err().unwrap();
    assert!(error.to_string().contains("a["), "{error}");
}

#[test]
fn a_file_is_decoded_or_withheld() {
    let file = |path, bytes| Admission::default().file(path, bytes);
    assert_eq!(file("a.sql", b"\xFF\xFEa\0\r\0\n\0"), Ok("a\n".into()));
    assert_eq!(file("a.js", b"a\0b"), Err(Exclusion::Unreadable));
    assert_eq!(file("a.png", b"a\0b"), Err(Exclusion::Binary));
    assert_eq!(file(".env", b"A=b"), Err(Exclusion::Secret));
}
