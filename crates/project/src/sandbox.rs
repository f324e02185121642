//! Runs code that a model wrote, in bubblewrap: on a copy of a tree, with no network, no home
//! folder and none of our variables. Nothing that it can write to outlives it.

mod copy;
mod mounts;
mod usage;

use std::ffi::OsString;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io};

use backend::PrivateFolder;
use backend::process::{Cap, End, Process};
use verdict::proof::{Ending, Limit, MOST_WITNESS_BYTES, Observation};

pub use copy::TreeCopy;

use crate::admission::Admission;
use crate::settings::ProveSettings;
use mounts::Mounts;

const MOST_OUTPUT_BYTES: usize = 1 << 20;
const TAIL_CHARACTERS: usize = 3000;
const SHARED_MEMORY_BYTES: u64 = 64 << 20;
const PROBE_TIMEOUT: Duration = Duration::from_secs(60);

/// Inside the sandbox, where the copy and the edits to it are shown before they are put in place.
const STAGE: &str = "/.prove";
const WITNESS: &str = "/tmp/prove-out";

const ISOLATION: &[&str] = &[
    "--unshare-all",
    "--unshare-user",
    "--disable-userns",
    "--cap-drop",
    "ALL",
    "--die-with-parent",
    "--new-session",
];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "tests run only in bubblewrap, and `bwrap` is not on the PATH; install version 0.8 or \
         later, as with `apt install bubblewrap` or `dnf install bubblewrap`"
    )]
    Missing,
    #[error(
        "tests run only in bubblewrap, and it does not work here ({0}); it needs version 0.8 or \
         later and user namespaces, which containers often forbid and which Ubuntu 24.04 allows \
         only with an AppArmor profile for bwrap"
    )]
    Broken(String),
    #[error("prove.mounts: {0} {1}")]
    Mount(String, &'static str),
    #[error(
        "the tree is larger than the sandbox's disk; raise `prove.disk_mb`, or `exclude` some of it"
    )]
    TooLarge,
    #[error(transparent)]
    Git(#[from] crate::git::Error),
    #[error("the sandbox cannot be set up: {0}")]
    Io(#[from] io::Error),
}

/// A file to add to the copy for one run, or to replace there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewFile {
    /// From the root. It must stay below it.
    pub path: String,
    pub text: String,
}

pub struct Run {
    /// Its witness is masked.
    pub observation: Observation,
    /// The end of both streams, masked.
    pub output_tail: String,
}

pub struct Sandbox {
    bubblewrap: PathBuf,
    /// Copies are shown at the checkout's own path, which editable installs have recorded.
    root: PathBuf,
    /// Where commands run.
    folder: PathBuf,
    mounts: Mounts,
    settings: ProveSettings,
    admission: Admission,
}

fn find_bubblewrap() -> Option<PathBuf> {
    let is_program = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let folders = mounts::search_path().into_iter();
    folders.map(|folder| folder.join("bwrap")).find(is_program)
}

impl Sandbox {
    /// For a checkout at `root`, whose commands run in `folder`. It fails unless bubblewrap works.
    pub async fn open(
        root: &Path,
        folder: &Path,
        settings: &ProveSettings,
        admission: Admission,
    ) -> Result<Self, Error> {
        let sandbox = Self {
            bubblewrap: find_bubblewrap().ok_or(Error::Missing)?,
            root: root.into(),
            folder: folder.into(),
            mounts: Mounts::of_this_user(root, &settings.mounts)?,
            settings: settings.clone(),
            admission,
        };
        let probe = sandbox.run(&TreeCopy::empty()?, &[], "true", PROBE_TIMEOUT).await?;
        match probe.observation.ending {
            Ending::Passed => Ok(sandbox),
            _ => Err(Error::Broken(probe.output_tail.trim().into())),
        }
    }

    /// Runs a shell command in a fresh copy of `tree`, with `files` written over it.
    pub async fn run(
        &self,
        tree: &TreeCopy,
        files: &[NewFile],
        command: &str,
        timeout: Duration,
    ) -> Result<Run, Error> {
        let edits = PrivateFolder::new(&env::temp_dir())?;
        for NewFile { path, text } in files {
            let file = copy::place(edits.path(), path)?
                .ok_or(io::Error::other("a path leaves the copy"))?;
            fs::write(file, text)?;
        }
        let info = tempfile::NamedTempFile::new()?;
        let mut bubblewrap = Command::new(&self.bubblewrap);
        // `--clearenv` is not enough: a test can read bubblewrap's own variables in /proc/1.
        bubblewrap.env_clear().envs(self.mounts.variables()).env("PROVE_OUT", WITNESS);
        bubblewrap.args(ISOLATION).arg("--info-fd").arg(info.as_raw_fd().to_string());
        bubblewrap.args(self.file_system(tree, edits.path()));
        bubblewrap.args(["--", "/bin/sh", "-c", &self.script(), "sh"]);
        bubblewrap.args([&self.root, &self.folder]).arg(command).current_dir("/");
        pass_only(&mut bubblewrap, info.as_raw_fd());

        let process = Process::new(bubblewrap, timeout).cap(Cap::Fail(MOST_OUTPUT_BYTES));
        let output = tokio::select! {
            output = process.run() => output?,
            limit = usage::excess(info.path(), self.settings.memory_bytes) => {
                let observation = Observation { ending: Ending::Stopped(limit), witness: String::new() };
                return Ok(Run { observation, output_tail: String::new() });
            }
        };
        let ending = match output.end {
            End::Exited(status) if status.success() => Ending::Passed,
            End::Exited(_) => Ending::Failed,
            End::TimedOut => Ending::Stopped(Limit::Time),
            End::TooMuchOutput | End::Stopped => Ending::Stopped(Limit::Output),
        };
        let admit = |bytes| self.admission.mask("", &String::from_utf8_lossy(bytes));
        let text = verdict::diff::without_colour(&admit(&output.stderr));
        let start = text.char_indices().rev().nth(TAIL_CHARACTERS - 1).map_or(0, |(at, _)| at);
        let observation = Observation { ending, witness: admit(&output.stdout) };
        Ok(Run { observation, output_tail: text[start..].into() })
    }

    /// The command's two streams go to stderr, so that stdout holds the witness alone.
    fn script(&self) -> String {
        let kilobytes = self.settings.memory_bytes >> 10;
        // Far past the limit, so that no secret in a witness that is kept is cut before it is masked.
        let witness_bytes = 32 * MOST_WITNESS_BYTES;
        format!(
            r#"cp -R {STAGE}/tree/. "$1" && cp -R {STAGE}/edits/. "$1" && mkdir -p "$2" && cd "$2" || exit
(ulimit -c 0; ulimit -d {kilobytes}; exec /bin/sh -c "$3") >&2
code=$?
test -f {WITNESS} && head -c {witness_bytes} {WITNESS}
exit $code"#
        )
    }

    fn file_system(&self, tree: &TreeCopy, edits: &Path) -> Vec<OsString> {
        let mut words: Vec<OsString> = Vec::new();
        let shared = SHARED_MEMORY_BYTES.to_string();
        words.extend(["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"].map(Into::into));
        words.extend(
            ["--size", &shared, "--tmpfs", "/dev/shm", "--remount-ro", "/dev"].map(Into::into),
        );
        for (folder, name) in [(tree.folder(), "tree"), (edits, "edits")] {
            words.extend(["--ro-bind".into(), folder.into(), format!("{STAGE}/{name}").into()]);
        }
        words.extend(self.mounts.arguments(&self.root, tree, self.settings.disk_bytes));
        // Otherwise it would be a disk without a limit.
        words.extend(["--remount-ro", "/"].map(Into::into));
        words
    }
}

/// Bubblewrap hands on every open file that it gets, and we may have inherited some.
#[allow(unsafe_code)]
fn pass_only(command: &mut Command, wanted: RawFd) {
    let open = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> = open.filter_map(|fd| fd.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: between fork and exec, this allocates nothing and calls only `fcntl`.
    unsafe {
        command.pre_exec(move || {
            for &fd in open.iter().filter(|&&fd| fd > 2) {
                libc::fcntl(fd, libc::F_SETFD, if fd == wanted { 0 } else { libc::FD_CLOEXEC });
            }
            Ok(())
        });
    }
}

/// The user's home folder, or where an empty one is made up.
fn home() -> PathBuf {
    env::home_dir()
        .filter(|home| home.is_absolute() && home.parent().is_some())
        .unwrap_or("/home/user".into())
}
