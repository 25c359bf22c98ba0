//! A request that got no usable reply.

use agent_core::ToolError;

/// Why there is no reply. `?` turns it into a [`ToolError`] that is transient only if another
/// attempt is both safe and promising, and that tells the model when the outcome is unknown.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(super) message: String,
    /// The server may have acted on the request.
    pub(super) maybe_sent: bool,
    /// The cause may pass by itself.
    pub(super) passing: bool,
    pub(super) repeatable: bool,
}

impl Failure {
    /// Nothing was sent, and another attempt would end the same way.
    pub(super) fn refused(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            maybe_sent: false,
            passing: false,
            repeatable: true,
        }
    }

    /// False if the request surely never reached the server.
    pub(crate) fn maybe_sent(&self) -> bool {
        self.maybe_sent
    }

    /// The cause alone, free of secrets and of the URL's path and query.
    pub(crate) fn message(&self) -> &str {
        &self.message
    }
}

impl From<Failure> for ToolError {
    fn from(failure: Failure) -> Self {
        let message = failure.message();
        if failure.maybe_sent() && !failure.repeatable {
            return ToolError::new(format!(
                "{message}. The outcome is unknown: the request may have taken effect. It was not \
                 repeated; check before sending it again."
            ));
        }
        let error = if failure.repeatable {
            ToolError::new(message)
        } else {
            ToolError::new(format!("{message}. Nothing was sent."))
        };
        if failure.passing {
            error.transient()
        } else {
            error
        }
    }
}
