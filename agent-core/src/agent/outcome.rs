//! How a run ends.

use super::Conversation;
use crate::{
    Usage,
    api::{ApiError, Fields, Message},
};
use std::{error::Error, fmt};

/// The model's final answer.
#[derive(Clone, Debug)]
pub struct Reply(pub(super) Box<Finished>);

#[derive(Clone, Debug)]
pub(super) struct Finished {
    pub text: String,
    pub message: Message,
    pub usage: Usage,
    pub turns: u32,
    pub conversation: Option<Box<Conversation>>,
}

impl Reply {
    /// The text of the last message.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The tokens of the whole run.
    pub fn usage(&self) -> Usage {
        self.0.usage
    }

    /// How many replies the run took.
    pub fn turns(&self) -> u32 {
        self.0.turns
    }

    /// The last message, with its citations and other blocks.
    pub fn message(&self) -> &Message {
        &self.0.message
    }

    /// The conversation that [`Agent::run`](crate::Agent::run) began. `None` if you lent your own.
    pub fn into_conversation(self) -> Option<Conversation> {
        self.0.conversation.map(|conversation| *conversation)
    }
}

/// Why a run ended without an answer. The conversation is intact, and can be resumed.
#[derive(Clone)]
pub struct RunError(pub(super) Box<Stopped>);

#[derive(Clone)]
pub(super) struct Stopped {
    pub kind: RunErrorKind,
    pub usage: Usage,
    pub conversation: Option<Box<Conversation>>,
}

/// What stopped a run. A [`Message`] here is the discarded reply: it is not in the history, and
/// none of its calls that have an effect has run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RunErrorKind {
    /// The agent, its tools, the context or the prompt is wrong. No request was sent.
    Setup(String),
    /// A request failed, retries included.
    Api(ApiError),
    /// The hook paused these many calls; see [`Conversation::paused_calls`].
    Paused(usize),
    /// The run was cancelled.
    Cancelled,
    /// The run reached `max_turns`.
    TurnLimit,
    /// The run used up its `token_budget`.
    TokenBudget,
    /// The run used up its `time_budget`.
    TimeBudget,
    /// The reply was cut at `max_tokens`.
    MaxTokens(Message),
    /// The reply was cut at the end of the context window.
    ContextWindow(Message),
    /// The model declined. [`Conversation::retract`] takes the prompt back.
    Refusal(Message),
    /// The model could not keep to a strict schema. The same request may succeed.
    SchemaEnforcementFailed(Message),
    /// The reply ended for a reason that this version does not know.
    UnknownStop(Message),
    /// The model did not call the tool that was chosen for it, though it was reminded.
    ToolNotCalled,
    /// The answer did not fit its type, though it was sent back for correction.
    InvalidAnswer(String),
}

impl RunError {
    /// What stopped the run.
    pub fn kind(&self) -> &RunErrorKind {
        &self.0.kind
    }

    /// The tokens that the run had used.
    pub fn usage(&self) -> Usage {
        self.0.usage
    }

    /// The conversation that [`Agent::run`](crate::Agent::run) began. `None` if you lent your own.
    pub fn into_conversation(self) -> Option<Conversation> {
        self.0.conversation.map(|conversation| *conversation)
    }
}

impl From<RunErrorKind> for RunError {
    fn from(kind: RunErrorKind) -> Self {
        Self(Box::new(Stopped {
            kind,
            usage: Usage::default(),
            conversation: None,
        }))
    }
}

impl RunErrorKind {
    /// For the `error.type` of a span.
    pub(super) fn label(&self) -> &str {
        match self {
            Self::Api(ApiError::Rejected(rejection)) if !rejection.kind.is_empty() => {
                &rejection.kind
            }
            Self::Api(_) => "api",
            Self::Setup(_) => "setup",
            Self::Paused(_) => "paused",
            Self::Cancelled => "cancelled",
            Self::TurnLimit => "turn_limit",
            Self::TokenBudget => "token_budget",
            Self::TimeBudget => "time_budget",
            Self::MaxTokens(_) => "max_tokens",
            Self::ContextWindow(_) => "context_window",
            Self::Refusal(_) => "refusal",
            Self::SchemaEnforcementFailed(_) => "schema_enforcement_failed",
            Self::UnknownStop(_) => "unknown_stop",
            Self::ToolNotCalled => "tool_not_called",
            Self::InvalidAnswer(_) => "invalid_answer",
        }
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use RunErrorKind as Kind;
        match self.kind() {
            Kind::Setup(problem) => f.write_str(problem),
            Kind::Api(error) => error.fmt(f),
            Kind::Paused(calls) => write!(
                f,
                "the run is paused; calls that wait for approval: {calls}"
            ),
            Kind::Cancelled => f.write_str("the run was cancelled"),
            Kind::TurnLimit => f.write_str("the run reached its turn limit (`max_turns`)"),
            Kind::TokenBudget => f.write_str("the run used up its token budget"),
            Kind::TimeBudget => f.write_str("the run used up its time budget"),
            Kind::MaxTokens(_) => {
                f.write_str("the reply was cut at the token limit; raise `max_tokens`")
            }
            Kind::ContextWindow(_) => {
                f.write_str("the conversation has filled the context window; see `compact_at`")
            }
            Kind::Refusal(message) => {
                let details: Fields = message.fields.get("stop_details").unwrap_or_default();
                f.write_str("the model refused")?;
                let mut reasons = ["category", "explanation"]
                    .into_iter()
                    .filter_map(|key| details.get::<String>(key));
                reasons.try_for_each(|reason| write!(f, ": {reason}"))
            }
            Kind::SchemaEnforcementFailed(_) => {
                f.write_str("the model could not keep to a strict schema")
            }
            Kind::UnknownStop(message) => {
                write!(f, "the reply stopped with `{}`", message.stop_reason())
            }
            Kind::ToolNotCalled => f.write_str("the model did not call the tool that was required"),
            Kind::InvalidAnswer(problem) => {
                write!(f, "the model's answer does not fit its type: {problem}")
            }
        }
    }
}

// Without the conversation, since errors end up in logs.
impl fmt::Debug for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RunError({}: {self})", self.kind().label())
    }
}

impl Error for RunError {}
