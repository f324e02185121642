//! The settings of an OpenCode Console organisation.
//!
//! Its login is in OpenCode's database, which a call replaces so that no session is kept. OpenCode
//! shows those settings only with their keys hidden, so they cannot be carried over. A call that
//! they would send elsewhere is therefore not made.

use std::path::Path;

use serde_json::{Value, json};

use super::settings::Destination;
use super::{NO_DATABASE, OpenCode};
use crate::cli::route;
use crate::failure::excerpt;
use crate::{Failure, Probe, Readiness};

const ACTIVE: &str = "select 1 from account_state where active_org_id is not null";

impl OpenCode {
    pub(super) async fn require_consoles_route(&self) -> Result<(), Probe> {
        let Some(database) = self.own.database() else { return Ok(()) };
        let broken = |failure: Failure| self.cli.broken(&failure.message, "debug config");
        let active = self.ask_with(database, &["db", "--format=json", ACTIVE]).await;
        if active.map_err(broken)? == json!([]) {
            return Ok(());
        }
        // This renews the Console's login, whose refresh token works once.
        static RENEWAL: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        let _alone = RENEWAL.lock().await;
        let wanted = self.destination(database).await.map_err(broken)?;
        if wanted == self.destination(NO_DATABASE.as_ref()).await.map_err(broken)? {
            return Ok(());
        }
        let provider = excerpt(&self.choice.provider);
        let (rule, fix) = match wanted.address.filter(|_| wanted.is_enabled) {
            Some(address) => (
                format!("sends {provider} through {}", route::origin(&address)),
                "put that gateway and its key in your own opencode.json",
            ),
            None => (format!("switches {provider} off"), "set another `model`"),
        };
        let detail = format!("your OpenCode Console organisation {rule}");
        Err(Probe::unready(Readiness::Broken, detail, fix))
    }

    async fn destination(&self, database: &Path) -> Result<Destination, Failure> {
        let settings = self.ask_with(database, &["debug", "config", "--pure"]).await?;
        Ok(Destination::in_settings(&settings, &self.choice))
    }

    /// What OpenCode prints with this database, and a call's settings for the provider.
    async fn ask_with(&self, database: &Path, arguments: &[&str]) -> Result<Value, Failure> {
        let folder = self.cli.folder()?;
        let settings = json!({"provider": self.own.provider_settings(&self.choice)});
        let mut command = self.command(&folder, &settings, database)?;
        command.args(arguments);
        let (stdout, ending) = self.cli.run_briefly(command, "").await?;
        serde_json::from_slice(&stdout).map_err(|_| ending.into_failure())
    }
}
