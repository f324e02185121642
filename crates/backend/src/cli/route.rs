//! What a CLI's own settings say about where a call goes, who pays and which model answers.
//!
//! A call switches those settings off, to be rid of their hooks, tools and instructions. This is
//! the part that is carried over.

use std::io::ErrorKind;
use std::path::Path;

use jsonc_parser::cst::CstRootNode;
use reqwest::Url;
use serde::de::DeserializeOwned;

use crate::failure::excerpt;
use crate::{Probe, Readiness};

#[derive(Default)]
pub struct Route {
    /// The model that a call gets, whoever chose it.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub context_tokens: Option<u32>,
    /// The gateway or cloud that stands in for the vendor, fit to be shown.
    pub via: Option<String>,
    /// Whatever else could change a reply. It is only ever hashed.
    pub terms: Vec<String>,
    /// Why no call may be made.
    pub obstacle: Option<Probe>,
}

impl Route {
    pub fn blocked(obstacle: Probe) -> Self {
        Self { obstacle: Some(obstacle), ..Self::default() }
    }
}

/// Reads one of a CLI's own files, which need not exist. Without it the route is unknown, so a
/// fault stops the backend. `parse` gives the line of a fault, never its text: that may be a key.
pub fn read<T: Default>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, usize>,
) -> Result<T, Probe> {
    let broken = |cause: String| {
        let detail = format!("its settings in {} cannot be read ({cause})", path.display());
        Probe::unready(Readiness::Broken, detail, "correct that file, which says where calls go")
    };
    let bytes = match std::fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Vec::new()
        }
        read => read.map_err(|error| broken(error.kind().to_string()))?,
    };
    match encoding_rs::UTF_8.decode(&bytes).0.trim_end() {
        "" => Ok(T::default()),
        text => parse(text).map_err(|line| broken(format!("see line {line}"))),
    }
}

/// For [`read`]: JSON that may hold comments.
pub fn parse_jsonc<T: Default + DeserializeOwned>(text: &str) -> Result<T, usize> {
    let root =
        CstRootNode::parse(text, &Default::default()).map_err(|error| error.line_display())?;
    root.to_serde_value().map_or(Ok(T::default()), serde_json::from_value).map_err(|_| 1)
}

/// An address without its login, path and query, any of which may hold a key.
pub fn origin(url: &str) -> String {
    match Url::parse(url.trim()).map(|url| url.origin()) {
        Ok(origin) if origin.is_tuple() => origin.ascii_serialization(),
        _ => "another address".to_owned(),
    }
}

/// `payer` names the setting, and where it stands.
pub fn would_bill(payer: &str, or_else: &str) -> Probe {
    Probe::unready(
        Readiness::WouldBillApi,
        format!("it would bill {}, not a subscription", excerpt(payer)),
        format!("to pay per token, set `allow_api_key: true`; otherwise {or_else}"),
    )
}
