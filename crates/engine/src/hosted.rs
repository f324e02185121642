//! A session inside an agent, which waits only so long.

use std::time::Duration;

use crate::{Error, Options, Session};

/// How long Claude Code waits for a hook and Gemini for a tool, and what `init` tells Codex.
pub const HOST_TIMEOUT: Duration = Duration::from_secs(600);
const DEADLINE: Duration = Duration::from_secs(540);

impl Session {
    /// Its runs report what has arrived before the host gives up. Only a flag can allow longer.
    pub async fn hosted(options: Options) -> Result<Self, Error> {
        let latest = options.flags.deadline.map_or(DEADLINE, Duration::from);
        let mut session = Self::open(options).await?;
        session.settings.deadline = Some(session.settings.deadline.unwrap_or(latest).min(latest));
        session.audience = crate::Audience::Hosted;
        Ok(session)
    }
}
