//! What a sandbox's threads share: the script, and the record of all that happened.

use std::any::Any;
use std::collections::HashMap;
use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::pins::Pins;
use crate::{Call, Login, Mode, Reply, Spawn};

pub type Script = dyn Fn(&Call) -> Reply + Send + Sync;

pub struct Stage {
    script: Box<Script>,
    /// The real CLIs, or none for fakes.
    pub pins: Option<&'static Pins>,
    pub server: SocketAddr,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub calls: Vec<Call>,
    pub spawns: Vec<Spawn>,
    pub side_requests: Vec<String>,
    pub refresh_time: Option<Duration>,
    pub logins: HashMap<String, Login>,
    pub unknown_flags: Vec<String>,
    pub panic: Option<Box<dyn Any + Send>>,
    pub is_closed: bool,
}

impl Stage {
    pub fn new(script: Box<Script>, pins: Option<&'static Pins>, server: SocketAddr) -> Arc<Self> {
        Arc::new(Self { script, pins, server, state: Mutex::default() })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A panic in the script is kept, to fail the test on its own thread.
    pub fn answer(&self, call: &Call) -> Reply {
        self.state().calls.push(call.clone());
        let reply =
            catch_unwind(AssertUnwindSafe(|| (self.script)(call))).unwrap_or_else(|panic| {
                self.state().panic.get_or_insert(panic);
                // The one failure that nobody retries.
                Reply::fail(Mode::Limit)
            });
        thread::sleep(reply.delay);
        reply
    }

    /// Handles each connection on a thread of its own, until the sandbox closes.
    pub fn serve(
        self: &Arc<Self>,
        listener: TcpListener,
        handle: fn(&Self, TcpStream) -> io::Result<()>,
    ) {
        let stage = Arc::clone(self);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !stage.state().is_closed) {
                let stage = Arc::clone(&stage);
                thread::spawn(move || {
                    // An error only means that the other side has gone, as tests often arrange.
                    let serve = || stream.set_nodelay(true).and_then(|()| handle(&stage, stream));
                    if let Err(panic) = catch_unwind(AssertUnwindSafe(serve)) {
                        stage.state().panic.get_or_insert(panic);
                    }
                });
            }
        });
    }
}
