use challenge_plans_project::ProjectFiles;

use crate::repo::Repo;

const RULES: &str = ".challenge-plans/rules.md";

async fn at_main(repo: &Repo, folder: &str) -> ProjectFiles {
    let repository = repo.open_in(folder).await;
    repository.project_files(&repository.merge_base("main").await.unwrap()).await.unwrap()
}

#[tokio::test]
async fn the_base_keeps_its_files_whatever_the_change_does() {
    let old = ".challenge-plans/reviewers/老 one.yaml";
    let repo = Repo::with(&[(RULES, "\u{FEFF}Strict\r\n"), (old, "")]);
    let new = ".challenge-plans/reviewers/new.yaml";
    repo.commit(&[(RULES, "Lax\n"), (new, ""), ("app/.challenge-plans/rules.md", "None\n")]);

    let base = at_main(&repo, "app").await;
    assert_eq!(base.root(), repo.path());
    assert_eq!(base.read(RULES).unwrap().unwrap(), "Strict\n");
    assert_eq!((base.read(old).unwrap(), base.read(new).unwrap()), (Some(String::new()), None));
    assert_eq!(base.list(".challenge-plans/reviewers"), [old]);

    let working = ProjectFiles::working(repo.path());
    assert_eq!(working.read(RULES).unwrap().unwrap(), "Lax\n");
    assert_eq!(working.list(".challenge-plans/reviewers"), [new, old]);
}

#[tokio::test]
async fn a_project_may_be_a_folder_of_the_repository() {
    let repo =
        Repo::with(&[(RULES, "Top"), ("app/.challenge-plans/rules.md", "App"), ("app/src/a", "")]);
    assert_eq!(at_main(&repo, "app/src").await.read(RULES).unwrap().unwrap(), "App");
    assert_eq!(at_main(&Repo::with(&[]), "").await.read(RULES).unwrap(), None);
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_may_lead_only_to_an_ordinary_file_of_the_project() {
    use crate::folder::{Folder, assert_says};

    let elsewhere = Folder::new();
    let repo = Repo::empty();
    repo.link(".challenge-plans/out.md", elsewhere.write("diary", "private"));
    repo.link(".challenge-plans/env.md", "../.env");
    repo.link(".challenge-plans/git.md", "../.git/config");
    repo.link(RULES, "../AGENTS.md");
    repo.commit(&[("AGENTS.md", "Shared")]);
    repo.write(".env", "KEY=private");
    for files in [ProjectFiles::working(repo.path()), at_main(&repo, "").await] {
        assert_eq!(files.read(RULES).unwrap().unwrap(), "Shared");
        for name in ["out", "env", "git"] {
            assert_says(files.read(&format!(".challenge-plans/{name}.md")).unwrap_err(), &["link"]);
        }
    }
}
