//! A call as the caller's code sees it, and what that code can decide about it.

use crate::{Content, Context, ToolError, ToolResult};
use std::{fmt, sync::Arc};

/// One call by the model.
#[derive(Clone, Debug)]
pub struct ToolCall {
    pub(super) request: Arc<CallRequest>,
    pub(super) read_only: bool,
    pub(super) approved: bool,
    pub(super) context: Context,
}

#[derive(Debug)]
pub(super) struct CallRequest {
    pub id: String,
    pub name: String,
    pub input: Box<str>,
    pub toolset: Option<String>,
    /// Made by the server's code execution, which can read only text.
    pub from_code: bool,
}

impl ToolCall {
    /// The id that the model gave the call.
    pub fn id(&self) -> &str {
        &self.request.id
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.request.name
    }

    /// The arguments as the model wrote them: JSON, not yet checked or repaired.
    pub fn input(&self) -> &str {
        &self.request.input
    }

    /// Whether the tool is declared to change nothing.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// Whether [`Conversation::approve`](crate::Conversation::approve) has been given this call.
    pub fn is_approved(&self) -> bool {
        self.approved
    }

    /// The run's `#[context]` values.
    pub fn context(&self) -> &Context {
        &self.context
    }
}

pub(super) type Review = Box<dyn FnOnce(ToolResult) -> Result<Content, ToolError> + Send>;

/// What an agent's [hook](crate::Agent::hook) does with a call.
#[must_use]
pub struct Decision(pub(super) Verdict);

pub(super) enum Verdict {
    Run(Option<Review>),
    Answer(Result<Content, ToolError>),
    Pause,
}

impl Decision {
    /// Runs the call.
    pub fn allow() -> Self {
        Self(Verdict::Run(None))
    }

    /// Does not run it, and gives the model this reason as an error.
    pub fn deny(reason: impl fmt::Display) -> Self {
        Self(Verdict::Answer(Err(ToolError::new(denial(reason)))))
    }

    /// Does not run it, and gives the model this result.
    pub fn replace(result: impl Into<Content>) -> Self {
        Self(Verdict::Answer(Ok(result.into())))
    }

    /// Runs it, and gives the model what `review` makes of its result. To pass the result on
    /// as it is, return [`ToolResult::into_result`].
    pub fn review(
        review: impl FnOnce(ToolResult) -> Result<Content, ToolError> + Send + 'static,
    ) -> Self {
        Self(Verdict::Run(Some(Box::new(review))))
    }

    /// Ends the run with [`RunErrorKind::Paused`](crate::RunErrorKind::Paused), holding this call
    /// and those after it. For a call that has been approved, it is the same as `allow`.
    pub fn pause() -> Self {
        Self(Verdict::Pause)
    }
}

pub(super) fn denial(reason: impl fmt::Display) -> String {
    format!("Not run: the call was denied. {reason}")
}

impl fmt::Debug for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Verdict::Run(None) => "Allow",
            Verdict::Run(Some(_)) => "Review",
            Verdict::Answer(Ok(_)) => "Replace",
            Verdict::Answer(Err(_)) => "Deny",
            Verdict::Pause => "Pause",
        })
    }
}
