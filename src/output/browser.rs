//! Shows a page in the user's browser.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Context;

const PREFIX: &str = "challenge-plans-page-";
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// A page holds the reviewed text, so it does not stay for good.
fn remove_old_pages() {
    for entry in std::fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && age() > Some(KEPT_FOR) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Only this user can read the file. It stays, since the browser reads it after we have gone.
pub fn save(page: &str) -> anyhow::Result<PathBuf> {
    remove_old_pages();
    let save = || -> std::io::Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix(PREFIX).suffix(".html").tempfile()?;
        file.write_all(page.as_bytes())?;
        Ok(file.keep()?.1)
    };
    save().context("the page cannot be written to the temporary folder; use --output html=FILE")
}

/// It does not wait, since some browsers return only when they are closed.
pub fn open(page: &Path) -> anyhow::Result<()> {
    let Some(program) = std::env::var_os("BROWSER").filter(|program| !program.is_empty()) else {
        return open::that_detached(page).context("open that file yourself, or set BROWSER");
    };
    let mut command = Command::new(&program);
    command.arg(page).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // So that closing the terminal does not close the browser.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().map(drop).with_context(|| {
        format!("open that file yourself, or set BROWSER: `{}` did not start", program.display())
    })
}
