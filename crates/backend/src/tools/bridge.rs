//! Serves the tools to a CLI that can only start its MCP servers as programs.
//!
//! The program is a shell script that copies its stdin and stdout to two named pipes in the
//! call's private folder. So it needs no port or token, and no executable of ours, which a user of
//! the library does not have. It ends when its stdin closes, so it cannot outlive the CLI.

use std::path::PathBuf;

use super::McpServer;
use crate::cli::Folder;
use crate::{Environment, Failure, Reply, Request};

/// Name [`Bridge::PROGRAM`] and [`Bridge::script`] in a CLI's settings, and run that CLI under
/// [`CallTools::serve_during`].
pub struct Bridge {
    pub server: McpServer,
    /// The program's only argument.
    pub script: PathBuf,
    pipes: pipes::Pipes,
}

impl Bridge {
    pub const PROGRAM: &str = "/bin/sh";
    pub const IS_AVAILABLE: bool = cfg!(unix);
}

/// The tools of one call.
pub enum CallTools {
    NotAskedFor,
    Open(Bridge),
    /// Why, for [`Reply::without_tools`].
    NotStarted(String),
}

impl CallTools {
    pub fn open(request: &Request, folder: &Folder, environment: &Environment) -> Self {
        let Some(tools) = &request.tools else { return Self::NotAskedFor };
        match pipes::create(folder, environment) {
            Ok((script, pipes)) => {
                Self::Open(Bridge { server: McpServer::new(tools.clone()), script, pipes })
            }
            Err(error) => Self::NotStarted(format!("{} ({error})", Reply::NO_TOOLS)),
        }
    }

    pub fn bridge(&self) -> Option<&Bridge> {
        if let Self::Open(bridge) = self { Some(bridge) } else { None }
    }

    /// Answers the CLI's messages until `run` ends, or drops it if the model will not stop reading.
    pub async fn serve_during<T>(
        &self,
        run: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let Self::Open(Bridge { server, pipes, .. }) = self else { return run.await };
        tokio::select! {
            result = run => result,
            Err(failure) = pipes.serve(server) => Err(failure),
        }
    }

    /// Adds to a reply what became of its tools.
    pub fn complete(&self, reply: Reply) -> Reply {
        match self {
            Self::Open(bridge) => bridge.server.complete(reply),
            Self::NotStarted(why) => Reply { without_tools: Some(why.clone()), ..reply },
            Self::NotAskedFor => reply,
        }
    }
}

#[cfg(unix)]
mod pipes {
    use std::fs::File;
    use std::io;
    use std::path::{Path, PathBuf};

    use nix::sys::stat::Mode;
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
    use tokio::net::unix::pipe::{Receiver, Sender};
    use tokio::sync::Mutex;

    use super::McpServer;
    use crate::cli::Folder;
    use crate::process::Cap;
    use crate::{Environment, Failure};

    /// Each pipe is first opened both ways, so that the script never waits for a run that has died.
    /// A CLI may pass it no PATH, so `cat` is a link beside it.
    const SCRIPT: &str = r#"here=${0%/*}
exec 3<>"$here/responses" 4<"$here/responses" 3<>"$here/requests" 5>"$here/requests" 3<&-
"$here/cat" <&4 5>&- &
exec >&-
"$here/cat" >&5 4<&-
kill $! 2>/dev/null
"#;

    pub struct Pipes(Mutex<(Receiver, Sender)>);

    pub fn create(folder: &Folder, environment: &Environment) -> io::Result<(PathBuf, Pipes)> {
        let script = folder.write("bridge/serve.sh", SCRIPT).map_err(io::Error::other)?;
        let cat = which::which_in("cat", Some("/bin:/usr/bin"), "/")
            .or_else(|_| which::which_in("cat", environment.path(), "/"))
            .map_err(|_| io::Error::other("`cat` is not on the PATH"))?;
        std::os::unix::fs::symlink(cat, script.with_file_name("cat"))?;
        let requests = Receiver::from_file(named_pipe(&script.with_file_name("requests"))?)?;
        let responses = Sender::from_file(named_pipe(&script.with_file_name("responses"))?)?;
        Ok((script, Pipes(Mutex::new((requests, responses)))))
    }

    /// Open both ways, so that it neither blocks nor ends while the script is not running.
    fn named_pipe(path: &Path) -> io::Result<File> {
        nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        File::options().read(true).write(true).open(path)
    }

    impl Pipes {
        pub async fn serve(&self, server: &McpServer) -> Result<(), Failure> {
            let (requests, responses) = &mut *self.0.lock().await;
            let mut requests =
                BufReader::new(requests.take(Cap::DEFAULT_BYTES as u64)).split(b'\n');
            while let Some(line) = requests.next_segment().await.map_err(broken)? {
                let Ok(message) = serde_json::from_slice(&line) else { continue };
                if let Some(response) = server.answer(message, None).await? {
                    responses
                        .write_all(format!("{response}\n").as_bytes())
                        .await
                        .map_err(broken)?;
                }
            }
            Err(Failure::flood())
        }
    }

    fn broken(error: io::Error) -> Failure {
        Failure::crashed(&format!("the pipe to its tools broke: {error}"))
    }
}

#[cfg(not(unix))]
mod pipes {
    use std::io;
    use std::path::PathBuf;

    use super::McpServer;
    use crate::cli::Folder;
    use crate::{Environment, Failure};

    pub enum Pipes {}

    pub fn create(_: &Folder, _: &Environment) -> io::Result<(PathBuf, Pipes)> {
        Err(io::ErrorKind::Unsupported.into())
    }

    impl Pipes {
        pub async fn serve(&self, _: &McpServer) -> Result<(), Failure> {
            match *self {}
        }
    }
}
