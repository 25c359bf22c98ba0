//! Why serving or connecting failed.

use crate::ToolSetError;
use std::fmt;

/// Why a server cannot start or go on, or a remote server cannot be used.
///
/// A failed call is never one of these: it is an error result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A tool or a setting is wrong, so trying again will not help.
    Setup(String),
    /// The other side could not be started or reached, or did not speak the protocol.
    Connection(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Setup(message) | Self::Connection(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

impl From<ToolSetError> for Error {
    fn from(error: ToolSetError) -> Self {
        Self::Setup(error.to_string())
    }
}
