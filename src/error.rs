//! Failures to run. Bad audited input is a finding, not one of these.

use std::{fmt::Display, path::Path};

#[derive(Debug)]
pub struct Error {
    pub message: String,
    /// The way out, where one is known.
    pub help: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: None,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// "could not {action} {path}: {cause}"
    pub fn file(action: &str, path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::new(format!(
            "could not {action} {}: {cause}",
            path.as_ref().display()
        ))
    }
}
