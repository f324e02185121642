//! Why there is no result.

/// Its text names the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request, a file or the settings are at fault. No call was made.
    #[error(transparent)]
    Input(Box<dyn std::error::Error + Send + Sync>),
    /// Too few backends are ready. No call was made.
    #[error("{0}")]
    NotReady(String),
}

impl Error {
    pub fn input(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Input(error.into())
    }
}
