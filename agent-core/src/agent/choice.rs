//! Which tools the model must or may call.

use super::{batch::Runner, config::Config, conversation::Setup};
use crate::api::{Block, Message, StopReason};
use serde_json::{Value, json};

/// Which tools the model must or may call in a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolChoice {
    /// The model decides.
    #[default]
    Auto,
    /// No tool runs.
    None,
    /// Some tool is called before any answer. After that the model decides.
    Any,
    /// This tool is called before any other and before any answer. After that the model decides.
    Tool(String),
}

impl ToolChoice {
    /// Forces a call to the tool of this name.
    pub fn tool(name: impl Into<String>) -> Self {
        Self::Tool(name.into())
    }

    pub(super) fn is_forced(&self) -> bool {
        matches!(self, Self::Any | Self::Tool(_))
    }

    /// Whether it is forced, and about a tool that the request's own `tools` have loaded.
    pub(super) fn is_forced_among(&self, setup: &Setup) -> bool {
        let mut loaded = setup.tools.iter().filter(|tool| !tool.deferred);
        match self {
            Self::Any => loaded.next().is_some(),
            Self::Tool(name) => loaded.any(|tool| tool.name == *name),
            Self::Auto | Self::None => false,
        }
    }

    /// The request's `tool_choice`, if it needs one.
    pub(super) fn to_json(&self, can_force: bool, parallel_calls: bool) -> Option<Value> {
        let mut choice = match self {
            Self::None => return Some(json!({"type": "none"})),
            Self::Any if can_force => json!({"type": "any"}),
            Self::Tool(name) if can_force => json!({"type": "tool", "name": name}),
            _ if parallel_calls => return None,
            _ => json!({"type": "auto"}),
        };
        if !parallel_calls {
            choice["disable_parallel_tool_use"] = true.into();
        }
        Some(choice)
    }

    /// Says in words what some models cannot be told in `tool_choice`.
    pub(super) fn instruction(&self) -> String {
        match self {
            Self::Tool(name) => {
                format!("Call the `{name}` tool now, before any other tool or answer.")
            }
            _ => "Call one of your tools now, before you answer.".into(),
        }
    }

    /// Whether this block is the call that a forced choice asks for.
    pub(super) fn is_met_by(&self, block: &Block, runner: &Runner) -> bool {
        match (self, block) {
            (Self::Tool(wanted), Block::ToolUse { name, .. }) => wanted == name,
            (_, Block::ToolUse { name, .. }) => runner.callers_tool(name).is_some(),
            (_, other) if !other.kind().ends_with("_tool_use") => false,
            (Self::Tool(wanted), other) => other.fields().get("name") == Some(wanted.as_str()),
            _ => true,
        }
    }

    /// How many client calls come before the one that meets a forced choice, if any does.
    pub(super) fn calls_before_match(&self, message: &Message, runner: &Runner) -> Option<usize> {
        let runs_calls = message.stop_reason() == StopReason::ToolUse;
        let position = message.content.iter().position(|block| {
            (runs_calls || block.kind() != "tool_use") && self.is_met_by(block, runner)
        })?;
        let before = message.content[..position].iter();
        Some(
            before
                .filter(|block| matches!(block, Block::ToolUse { .. }))
                .count(),
        )
    }
}

impl Config {
    /// Whether a model takes a forced choice depends on its thinking setting too.
    pub fn forcing_key(&self) -> String {
        let thinking = self
            .fields
            .get("thinking")
            .map_or(&Value::Null, |thinking| &thinking["type"]);
        format!("{} {thinking}", self.model)
    }
}
