use challenge_plans_project::documents::Document;
use challenge_plans_project::references::{self, References};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use record::Reference;

use crate::folder::Folder;

const FILES: &[(&str, &str)] = &[
    ("package.json", r#"{"scripts": {"test": "vitest", "lint": "eslint", "test:unit": "vitest"}}"#),
    ("Makefile", "CC := cc\nbuild lint: deps\n\t$(CC) a:b\n%.o: %.c\n"),
    ("Cargo.toml", "[dependencies]\nserde-json = \"1\"\n"),
    (".gitignore", "/private/\n"),
    ("NOTES.md", "We want a `retryPolicy`.\n"),
    ("src/app.ts", "1\n2\n3\n"),
    ("src/lib/redis.ts", "export function openClient() {}\n"),
    ("src/user_store.py", ""),
    ("web/src/page.tsx", ""),
];

fn references_of(texts: &[&str]) -> References {
    let folder = Folder::new();
    for (path, text) in FILES {
        folder.write(path, text);
    }
    folder.write("src/ignored.ts", "");
    let paths: Vec<_> = FILES.iter().map(|(path, _)| path.to_string()).collect();
    let document =
        |text: &&str| Document { path: "plan.md".into(), file: None, text: text.to_string() };
    references::check(&texts.iter().map(document).collect::<Vec<_>>(), folder.path(), &paths)
}

fn check_all(texts: &[&str]) -> Vec<Reference> {
    references_of(texts).broken
}

fn check(text: &str) -> Vec<String> {
    check_all(&[text]).into_iter().map(|broken| broken.message).collect()
}

#[test]
fn a_missing_path_is_reported_once_with_its_line_and_the_nearest_file() {
    let broken = check_all(&["# Plan\n\n1. Modify `src/redis.ts`.\n2. Edit `src/redis.ts`.\n"]);
    assert_eq!(broken.len(), 1);
    assert_eq!(
        broken[0].to_string(),
        "plan.md:3 changes src/redis.ts: not found; nearest is src/lib/redis.ts"
    );
}

#[test]
fn plans_say_it_in_many_ways() {
    let changes = "changes src/gone.ts: not found";
    for (plan, expected) in [
        ("- **Modify:** `src/gone.ts:10-20` — the handler", changes),
        ("**Files:** create `src/new.ts`, modify `src/app.ts` and `src/gone.ts`", changes),
        ("We will update the retry logic in src/gone.ts.", changes),
        ("- [ ] Remove the flag from `./src/gone.ts`", changes),
        ("Update `src/gone.ts` to add a new route if the flag is on.", changes),
        ("Rename `src/gone.ts` to `src/new.ts`.", changes),
        ("**Modified files:**\n- `src/gone.ts` - a retry", changes),
        ("## Files to change\n\n- `src/gone.ts`", changes),
        ("| File | Action |\n|---|---|\n| `src/gone.ts` | Modify |", changes),
        ("修改 `src/gone.ts`，增加重试。", changes),
        ("Delete `src/legacy/`.", "deletes src/legacy: not found"),
        ("Read `src/gone.ts` first.", "reads src/gone.ts: not found"),
        ("## Context\n- `src/gone.ts` exports a client.", "reads src/gone.ts: not found"),
        (
            "Edit src/user_stroe.py",
            "changes src/user_stroe.py: not found; nearest is src/user_store.py",
        ),
        ("Edit `src/app.js`", "changes src/app.js: not found; nearest is src/app.ts"),
        ("Modify `src/app.ts:90-95`", "changes src/app.ts:90: the file has only 3 lines"),
        ("The bug is at `src/app.ts#L90`.", "reads src/app.ts:90: the file has only 3 lines"),
        (
            "Run `npm test && npm run lnit`.",
            "runs the script lnit: not in package.json; nearest is lint",
        ),
        ("```sh\n$ yarn db:seed\n```", "runs the script db:seed: not in package.json"),
        (
            "1. Edit `src/n.ts`\n2. Create `src/n.ts`",
            "changes src/n.ts: not found; line 2 creates it only later",
        ),
    ] {
        assert_eq!(check(plan), [expected], "{plan}");
    }
}

#[test]
fn what_neither_exists_nor_is_created_is_reported_however_it_is_worded() {
    for plan in [
        "`src/gone.ts` holds the limiter.",
        "1. Wire the limiter into src/gone.ts.",
        "1. Add a retry to `src/gone.ts`.",
        "| `src/gone.ts` | passes it on |\n|---|---|",
        "```\nsrc/\n└── gone.ts  # serves DELETE /keys\n```",
        "```\nsrc/gone.ts  # counts requests\n```",
        "```sh\nnode src/gone.ts 2>/dev/null\n```",
        "Check with `node src/gone.ts`. `gone.ts` must pass.",
    ] {
        assert_eq!(check(plan), ["names src/gone.ts: not found, and no step creates it"], "{plan}");
    }
}

#[test]
fn what_a_step_in_an_unknown_language_may_create_is_left_unchecked() {
    for plan in [
        "1. Den Zähler nach `src/gone.ts` auslagern.",
        "1. Tambahkan berkas `src/gone.ts` untuk penghitung.",
        "Dodaj plik `src/gone.ts`.\n\n```sh\nnode src/gone.ts\n```",
        "1. 实现 `src/gone.ts`。\n2. 修改 `src/gone.ts`。",
        "# The steps of this plan, in the order of the work\n\n1. Добавить `src/gone.ts`.",
    ] {
        let found = references_of(&[plan]);
        assert_eq!((found.broken, found.unchecked), (vec![], vec!["src/gone.ts".into()]), "{plan}");
    }
    assert_eq!(check("Der Zähler steht in `src/app.ts:90`.").len(), 1);
}

#[test]
fn symbols_targets_and_dependencies_are_checked() {
    for (plan, expected) in [
        ("Call the existing `Pool::openClients()`.", "relies on openClients: not in the code"),
        ("`retryPolicy` already backs off.", "relies on retryPolicy: not in the code"),
        ("- Extend `UserStore` with a cache.", "relies on UserStore: not in the code"),
        (
            "Use the existing `serde-yaml` crate.",
            "relies on the dependency serde-yaml: not in any manifest",
        ),
        ("Run `make biuld`.", "runs the make target biuld: not in any Makefile; nearest is build"),
        ("```sh\nmake -j4 deploy ENV=a\n```", "runs the make target deploy: not in any Makefile"),
    ] {
        assert_eq!(check(plan), [expected], "{plan}");
    }
}

#[test]
fn every_named_thing_is_counted_once() {
    let plan =
        "Edit `src/app.ts` and `src/gone.ts`. Create `src/n.ts`. `src/app.ts` reads `state.json`.";
    let references = references_of(&[plan]);
    assert_eq!((references.found, references.missing, references.created), (1, 1, 1));
    assert_eq!((references.checked(), references.named()), (3, 4));
    assert_eq!(references.unchecked, ["state.json"]);
}

#[test]
fn what_an_earlier_step_may_create_is_allowed() {
    for earlier in [
        "Create `src/x/n.ts`.",
        "Add the limiter to `src/x/n.ts`.",
        "Move `src/app.ts` to `src/x/n.ts`.",
        "Create the folder `src/x/`.",
        "- Test: `src/x/n.ts`",
        "**New files:**\n- `src/x/n.ts`",
        "## Project structure\n- `src/x/n.ts` - the limiter",
        "```sh\ntouch src/x/n.ts\n```",
        "Run `npx create-next-app`.",
    ] {
        let later = "Edit `src/x/n.ts:40`, then delete `n.ts`.";
        assert_eq!(check(&format!("{earlier}\n\n## Next\n{later}")), [""; 0], "{earlier}");
    }
    assert_eq!(check_all(&["- Edit `src/n.ts`", "- Create `src/n.ts`"]), []);
}

#[test]
fn what_is_there_or_in_doubt_is_left_alone() {
    for plan in [
        "Modify `src/app.ts:2-9`, `lib/redis.ts`, `src/page.tsx`, `src/lib/` and `src/ignored.ts`.",
        "Edit `src/app.ts`.\n\nEdit `src/app.ts:90`.",
        "`src/limits/gone.ts` holds the limiter, and `settings.json` its limits.",
        "Implement the limiter in `src/gone.ts`.",
        "Add tests to `src/gone.test.ts`.",
        "```\nsrc/\n├── gone.ts  # NEW\n└── limits/  # new\n    └── a.ts\n```",
        "```\nshop/\n└── web/\n    └── page.tsx  # MODIFY\n```",
        "```sh\ncd $OTHER\ncat src/gone.ts\n```",
        "Reuse `openClient()` and the existing `serde-json` crate, then run `make lint`.",
        "Add `retryPolicy`. Then update `retryPolicy`.",
        "Call `sleepAWhile()`.",
        "- Modify: `private/notes.py`",
        "Add a make target.\n\nRun `make seed`.",
        "The trace ends at `app.ts:90`.",
        "不要修改 `src/gone.ts`。",
        "Do not modify `src/gone.ts`.",
        "Delete `src/gone.ts` if it exists.",
        "- Delete: `src/gone.ts` (if present)",
        "Create or update `src/gone.ts`.",
        "- Modify: `src/gone.ts` (new)",
        "- [x] Delete `src/gone.ts`",
        "Remove `src/gone.ts` from the list.",
        "Update the logger to store events in `src/events.json`.",
        "Update `src/*.ts`, `src/<name>.ts`, `~/.config/a.json`, `/etc/a.conf` and `path/to/a.ts`.",
        "Update Node.js, `res.send` and `example.com/a.js`; see https://example.com/src/a.ts.",
        "Read `other/project/a.ts` and `res.json`.",
        "Delete `dist/main.js` and `config/app.local.json`.",
        "We will update `src/n.ts` often.\n\n- Create `src/n.ts`",
        "Run `npm run test:unit`, `yarn tsc` and `npm run build --if-present`.",
        "Add a script for seeding.\n\nRun `npm run seed`.",
        "Run `npm run seed`.\n\n```json\n\"seed\": \"node seed\"\n```",
    ] {
        assert_eq!(check(plan), [""; 0], "{plan}");
    }
}

#[test]
fn a_plan_for_another_repository_gives_a_short_list() {
    let plan: String = (0..500).map(|n| format!("- Edit `app/m{n}.rb`\n")).collect();
    assert_eq!(check(&plan).len(), 50);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

    #[test]
    fn any_text_gives_only_lines_that_name_something(
        plan in "(Edit `src/é.ts`|Edit |修改|src/a.ts:9|`|```|npm run x|- |\\|-|&amp;|[ \t\n|#>*.:\\\\：]){0,30}",
    ) {
        for broken in check_all(&[&plan]) {
            let line = plan.lines().nth(broken.line as usize - 1).unwrap();
            prop_assert!(line.contains("src/") || line.contains("npm run"));
        }
    }
}
