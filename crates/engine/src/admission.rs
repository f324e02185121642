//! Passes what a mode was given through the admission gate.

use project::admission::Admission;

use crate::{Error, Session};

impl Session {
    /// The gate for all text that goes to a model, a record or a sink.
    pub fn admission(&self) -> Result<Admission, Error> {
        let keys = self.settings.backends.iter().filter_map(|entry| entry.config.key.as_ref());
        Admission::of_this_process(keys.map(|key| key.expose()))
            .excluding(&[])
            .map_err(Error::input)
    }
}
