//! The pinned vendor CLIs, installed from npm on first use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

pub const CLAUDE: &str = "2.1.358";
pub const CODEX: &str = "0.177.4";
pub const GEMINI: &str = "0.72.0";
pub const COPILOT: &str = "1.0.102";
pub const OPENCODE: &str = "1.19.5";

/// Names another folder for them than `target/clis`.
const FOLDER_VARIABLE: &str = "CHALLENGE_PLANS_TEST_CLIS";
/// Names an npm tag, such as `latest`, to install in place of the pins.
const TAG_VARIABLE: &str = "CHALLENGE_PLANS_TEST_CLIS_TAG";

pub struct Pins {
    modules: PathBuf,
    node: String,
}

impl Pins {
    pub fn get() -> &'static Self {
        static PINS: OnceLock<Pins> = OnceLock::new();
        PINS.get_or_init(|| {
            let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/clis");
            let folder = env::var_os(FOLDER_VARIABLE).map_or_else(default, PathBuf::from);
            let packages = [
                ("@anthropic-ai/claude-code", CLAUDE),
                ("@openai/codex", CODEX),
                ("@google/gemini-cli", GEMINI),
            ];
            install(&folder, &packages);
            let node = Command::new("node").args(["-p", "process.execPath"]).output();
            let node = node.expect("the pinned CLIs need Node").stdout;
            Self {
                modules: folder.join("node_modules").canonicalize().expect("npm installed them"),
                node: String::from_utf8_lossy(&node).trim().to_owned(),
            }
        })
    }

    /// Codex and gemini go through npm's launcher, as users run them.
    pub fn command(&self, program: &str) -> Option<Vec<String>> {
        let text = |path: PathBuf| path.to_string_lossy().into_owned();
        match program {
            "claude" => {
                let packages = fs::read_dir(self.modules.join("@anthropic-ai")).ok()?.flatten();
                let native = packages.map(|package| package.path().join("claude"));
                let native = native.filter(|path| path.is_file()).min();
                Some(vec![text(native.expect("npm installed claude for this platform"))])
            }
            "codex" | "gemini" => {
                Some(vec![self.node.clone(), text(self.modules.join(".bin").join(program))])
            }
            "copilot" => {
                let modules = self.install_apart(program, ("@github/copilot", COPILOT));
                Some(vec![self.node.clone(), text(modules.join(".bin/copilot"))])
            }
            "opencode" => {
                let modules = self.install_apart(program, ("opencode-ai", OPENCODE));
                let packages = fs::read_dir(modules).ok()?.flatten();
                let native = packages.map(|package| package.path().join("bin/opencode"));
                let native = native.filter(|path| path.is_file()).min();
                Some(vec![text(native.expect("npm installed opencode for this platform"))])
            }
            _ => None,
        }
    }

    /// Where a program that few tests need is kept, with what it unpacks.
    pub fn folder(&self, program: &str) -> PathBuf {
        self.modules.with_file_name(program)
    }

    fn install_apart(&self, program: &str, package: (&str, &str)) -> PathBuf {
        install(&self.folder(program), &[package]);
        self.folder(program).join("node_modules")
    }
}

fn install(folder: &Path, packages: &[(&str, &str)]) {
    let tag = env::var(TAG_VARIABLE).ok().filter(|tag| !tag.is_empty());
    let packages =
        packages.iter().map(|(name, pin)| format!("{name}@{}", tag.as_deref().unwrap_or(pin)));
    let packages: Vec<_> = packages.collect();
    fs::create_dir_all(folder).expect("the folder for the pinned CLIs can be made");
    let lock = fs::File::create(folder.join("lock")).expect("its lock can be made");
    lock.lock().expect("its lock can be taken");
    let (receipt, wanted) = (folder.join("pins"), packages.join("\n"));
    if fs::read_to_string(&receipt).is_ok_and(|installed| installed == wanted) {
        return;
    }
    let status = Command::new("npm")
        .args([
            "install",
            "--save-exact",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--prefix",
        ])
        .arg(folder)
        .args(&packages)
        .status();
    assert!(status.expect("the pinned CLIs need npm").success(), "npm could not install {wanted}");
    fs::write(receipt, wanted).expect("the receipt can be written");
}
