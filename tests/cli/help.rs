//! What the program says about itself: help, the reference, the skill and the plugin.

use crate::support::*;

fn read(path: &str) -> String {
    std::fs::read_to_string(repository_file(path)).unwrap()
}

fn reference(sandbox: &Sandbox) -> String {
    sandbox.cli("man --markdown").stdout
}

fn commands(reference: &str) -> impl Iterator<Item = &str> {
    reference.lines().filter_map(|line| line.strip_prefix("## ")).filter(|name| !name.contains(' '))
}

#[test]
fn the_reference_is_current() {
    assert_published("docs/reference/commands.md", &reference(&sandbox(clean)));
}

#[test]
fn help_lists_every_command_in_a_group_and_leads_with_the_main_ones() {
    let sandbox = sandbox(clean);
    let (help, reference) = (sandbox.cli("--help"), reference(&sandbox));
    let list = help.stdout.split_once("Start here:").unwrap().1.split_once("Options:").unwrap().0;
    let rows = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let listed: Vec<_> = rows.filter(|name| !name.is_empty()).collect();
    assert_eq!(listed, commands(&reference).collect::<Vec<_>>());
    assert_eq!((help.code, &listed[..3]), (0, &["run", "weigh", "doctor"][..]));
    assert_refused(&sandbox.cli(""), "Start here:");
    for words in ["-h", "help", "run --help", "run -h", "help weigh", "init --help"] {
        assert_says(&sandbox.cli(words).stdout, "Examples: #");
    }
}

#[test]
fn a_file_in_place_of_a_command_suggests_run() {
    let sandbox = sandbox(clean);
    for (typed, meant) in [
        ("plan.md --type spec", "run plan.md --type spec"),
        ("docs/gone.md", "run docs/gone.md"),
        ("review plan.md", "run plan.md"),
    ] {
        assert_refused(&sandbox.cli(typed), &format!("challenge-plans {meant}"));
    }
    assert_refused(&sandbox.cli("docter"), "'doctor'");
    assert_refused(&sandbox.cli("run hook --bogus"), "unexpected argument");
}

/// Clap stops at the first unknown word, so it reaches a last `--help` only if all are known.
#[test]
fn every_command_and_flag_that_we_advise_exists() {
    let sandbox = sandbox(clean);
    let advice = read("SKILL.md") + &read("assets/agents/handoffs.md");
    let spans = advice.split('`').skip(1).step_by(2).filter_map(|span| match span {
        _ if span.starts_with("--") && span.contains(' ') => Some(format!("run {span}")),
        _ if span.starts_with("--") => {
            assert_says(&sandbox.cli("run --help").stdout, &format!("{span} "));
            None
        }
        _ => span.strip_prefix("challenge-plans ").map(String::from),
    });
    let reference = reference(&sandbox);
    let examples = reference.lines().filter_map(|line| line.strip_prefix("challenge-plans "));
    let examples = examples.filter_map(|line| line.split_once("  # ")?.0.split(" > ").next());
    let lines: Vec<_> = spans.chain(examples.map(String::from)).collect();
    assert!(lines.len() > 25);
    for line in lines {
        let run = sandbox.run_command(
            sandbox.command(BINARY).args(shlex::split(&line).unwrap()).arg("--help"),
            "",
        );
        assert_eq!(run.code, 0, "{line}: {}", run.stderr);
    }
}

#[test]
fn the_skill_keeps_to_its_specification_and_the_plugin_to_our_version() {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Front {
        name: String,
        description: String,
        license: String,
        compatibility: String,
    }
    let skill = read("SKILL.md");
    let (front, body) = skill.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap();
    let front: Front = serde_saphyr::from_str(front).unwrap();
    assert_eq!((&*front.name, &*front.license), ("challenge-plans", env!("CARGO_PKG_LICENSE")));
    assert!(
        front.description.len() <= 1024 && front.compatibility.len() <= 500 && body.len() < 5000
    );
    verdict::Verdict::WORDS.iter().for_each(|word| assert_says(body, &format!("`{word}`")));
    assert_says(body, "Dismissing is the user's decision");

    let plugin: Value = serde_json::from_str(&read(".claude-plugin/plugin.json")).unwrap();
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
    let sandbox = sandbox(clean);
    sandbox.cli("init --hook --project");
    assert_eq!(sandbox.run("cat", &[".claude/settings.json"]).json()["hooks"], plugin["hooks"]);
}

#[test]
fn completions_complete_and_each_command_has_a_man_page() {
    let sandbox = sandbox(clean);
    sandbox.write("script", sandbox.cli("completions bash").stdout);
    let complete = ". ./script; COMP_WORDS=(challenge-plans run --aga); COMP_CWORD=2; \
        _challenge__plans challenge-plans --aga run; echo $COMPREPLY";
    assert_eq!(sandbox.run("bash", &["-c", complete]).stdout, "--against\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert_says(&sandbox.cli(&format!("completions {shell}")).stdout, "min-families");
    }
    assert_says(&sandbox.cli("man").stdout, ".TH challenge-plans 1");
    sandbox.cli("man --dir pages");
    for name in commands(&reference(&sandbox)) {
        assert!(sandbox.project().join(format!("pages/challenge-plans-{name}.1")).exists());
    }
}

fn manual() -> Vec<String> {
    let docs = ["docs", "docs/using", "docs/reference", "docs/internals"].map(|folder| {
        let entries = std::fs::read_dir(repository_file(folder)).unwrap();
        entries.map(move |entry| format!("{folder}/{}", entry.unwrap().file_name().display()))
    });
    let top = ["README.md", "README.zh.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(String::from);
    let pages = docs.into_iter().flatten().chain(top);
    pages.filter(|page| page.ends_with(".md") && page != "docs/reference/commands.md").collect()
}

#[test]
fn every_command_in_the_manual_is_accepted() {
    let sandbox = sandbox(clean);
    let mut tried = 0;
    for text in manual().iter().map(|page| read(page)) {
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        for line in blocks.flat_map(str::lines) {
            let starts = ["challenge-plans ", "cargo run --release -- "];
            let mut stages = line.split(" | ").map(str::trim);
            let Some(words) =
                stages.find_map(|stage| starts.iter().find_map(|start| stage.strip_prefix(start)))
            else {
                continue;
            };
            let words = shlex::split(words.trim_end_matches('\\')).unwrap().into_iter();
            let words = words.take_while(|word| !word.starts_with(['<', '>', '&']));
            let run = sandbox.run_command(sandbox.command(BINARY).args(words).arg("--help"), "");
            assert!(run.stdout.contains("Usage:"), "{line}: {}", run.stderr);
            tried += 1;
        }
    }
    assert!(tried > 60, "{tried}");
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
    };
    for page in manual() {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let path = repository_file(&page);
            let path = if file.is_empty() { path } else { path.with_file_name(file) };
            let has_part = || {
                std::fs::read_to_string(&path)
                    .unwrap()
                    .lines()
                    .any(|l| l.starts_with('#') && anchor(l) == part)
            };
            assert!(path.exists() && (part.is_empty() || has_part()), "{page}: {link}");
        }
    }
}
