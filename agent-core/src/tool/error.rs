//! What can go wrong in a tool, and in putting tools together.

use std::{error::Error, fmt, time::Duration};

/// A tool's failure, as the model reads it.
///
/// A tool can return any error type. Use this one to mark a failure as safe to retry. `?` converts
/// any error or string into it, with its chain of causes; for that reason it does not itself
/// implement [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolError(pub(super) Box<Details>);

/// Boxed, so that a tool's `Result` is no larger than its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Details {
    pub message: String,
    pub transient: bool,
    pub wait: Option<Duration>,
}

impl ToolError {
    /// A failure that is not retried.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            transient: false,
            wait: None,
        }))
    }

    /// Marks the failure as passing and the call as safe to repeat: it gets three attempts in all.
    #[must_use]
    pub fn transient(mut self) -> Self {
        self.0.transient = true;
        self
    }

    /// As [`transient`](Self::transient), with the wait that the service asked for. A wait of more
    /// than a minute is reported to the model instead.
    #[must_use]
    pub fn retry_after(mut self, wait: Duration) -> Self {
        self.0.wait = Some(wait);
        self.transient()
    }

    /// Whether the failure is marked as safe to retry.
    pub fn is_transient(&self) -> bool {
        self.0.transient
    }

    pub(crate) fn with_causes(error: &dyn Error) -> Self {
        Self::new(chain(error))
    }
}

/// An error and its causes on one line.
pub(crate) fn chain(error: &dyn Error) -> String {
    let mut message = error.to_string();
    for cause in std::iter::successors(error.source(), |&cause| cause.source()).take(32) {
        let cause = cause.to_string();
        // Many errors print their cause themselves.
        if !message.ends_with(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl<E: Into<Box<dyn Error + Send + Sync>>> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self::with_causes(&*error.into())
    }
}

/// Why tools cannot be put together or offered to the model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolSetError {
    /// Two tools have this name.
    Duplicate(String),
    /// The set has no tool of this name.
    Unknown(String),
    /// The API would reject this tool's definition.
    Definition {
        /// The tool's name.
        tool: String,
        /// What is wrong with it.
        problem: String,
    },
}

impl fmt::Display for ToolSetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Duplicate(name) => write!(
                f,
                "two tools are named `{name}`; rename one, or use `prefixed` on its set"
            ),
            Self::Unknown(name) => write!(f, "the set has no tool named `{name}`"),
            Self::Definition { tool, problem } => write!(f, "tool `{tool}`: {problem}"),
        }
    }
}

impl Error for ToolSetError {}
