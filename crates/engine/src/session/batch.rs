//! Sessions for the runs of one batch, which share their probes and their limit on parallel calls.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use backend::Probe;
use panel::{Listener, Member, Panel};
use tokio::sync::{OnceCell, Semaphore};

use super::{Options, Session};

/// A member whose backend has been probed, and so need not check its login again.
type Probed = Arc<OnceCell<(Member, Probe)>>;

#[derive(Clone)]
pub(crate) struct Batch {
    jobs: Arc<Semaphore>,
    /// By backend name.
    probed: Arc<Mutex<HashMap<String, Probed>>>,
}

impl Batch {
    pub fn new(session: &Session) -> Self {
        let jobs = session.settings.jobs.clamp(1, Semaphore::MAX_PERMITS);
        Self { jobs: Arc::new(Semaphore::new(jobs)), probed: Arc::default() }
    }

    /// A session like `parent`, with notices of its own. `adapt` changes what its listener hears.
    pub fn session(&self, parent: &Session, adapt: impl FnOnce(Listener) -> Listener) -> Session {
        let listener = parent.options.listener.clone().map(adapt);
        let mut session = parent.clone();
        session.options = Options { listener, ..session.options };
        session.notices = Default::default();
        session.batch = Some(self.clone());
        parent.notices().into_iter().for_each(|notice| session.notice(notice));
        session
    }

    pub(super) fn limit(&self, panel: Panel) -> Panel {
        panel.with_jobs(self.jobs.clone())
    }
}

impl Session {
    /// Probes a member's backend, which a batch does only once.
    pub(crate) async fn probe(&self, member: &mut Member) -> Probe {
        let Some(batch) = &self.batch else { return member.backend.probe().await };
        let cell = {
            let mut probed = batch.probed.lock().unwrap_or_else(PoisonError::into_inner);
            probed.entry(member.name.clone()).or_default().clone()
        };
        let probe = async || (member.clone(), member.backend.probe().await);
        let (probed, probe) = cell.get_or_init(probe).await.clone();
        *member = probed;
        probe
    }
}
