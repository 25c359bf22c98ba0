//! A whole reply.

use super::{Block, Fields, Usage};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _, ser::SerializeMap};
use std::fmt;

/// One reply of the model. It serializes as it came.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Message {
    /// The blocks, in order.
    pub content: Vec<Block>,
    /// Every other member, such as `id`, `model`, `stop_details` and `container`.
    pub fields: Fields,
}

impl Message {
    /// The text blocks, joined.
    pub fn text(&self) -> String {
        self.texts().collect()
    }

    /// Why the model stopped.
    pub fn stop_reason(&self) -> StopReason {
        StopReason::named(self.fields.get("stop_reason").unwrap_or("null"))
    }

    /// The tokens that the reply used.
    pub fn usage(&self) -> Usage {
        Usage::of(&self.fields)
    }

    pub(crate) fn texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.content.iter().filter_map(|block| match block {
            Block::Text { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let (fields, content) = Fields::read(reader, Some("content"))?;
        let content = content.ok_or_else(|| D::Error::missing_field("content"))?;
        Ok(Self { content, fields })
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut message = serializer.serialize_map(None)?;
        for (name, value) in self.fields.iter() {
            message.serialize_entry(name, value)?;
        }
        message.serialize_entry("content", &self.content)?;
        message.end()
    }
}

macro_rules! stop_reasons {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// Why the model stopped.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum StopReason {
            $($(#[$doc])* $variant,)*
            /// A reason that this version does not know, or `null`.
            Other(String),
        }

        impl StopReason {
            fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    other => Self::Other(other.into()),
                }
            }
        }

        impl fmt::Display for StopReason {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $name,)*
                    Self::Other(name) => name,
                })
            }
        }
    };
}

stop_reasons! {
    /// It has finished.
    EndTurn = "end_turn",
    /// It waits for the results of its calls.
    ToolUse = "tool_use",
    /// It wrote one of the request's stop sequences.
    StopSequence = "stop_sequence",
    /// The server paused its own tools; the reply is sent back to go on.
    PauseTurn = "pause_turn",
    /// The server summed up the history; the reply is sent back to go on.
    Compaction = "compaction",
    /// It was cut at `max_tokens`.
    MaxTokens = "max_tokens",
    /// It was cut at the end of the context window.
    ContextWindowExceeded = "model_context_window_exceeded",
    /// It declined.
    Refusal = "refusal",
    /// It could not keep to a strict schema.
    SchemaEnforcementFailed = "schema_enforcement_failed",
}

impl StopReason {
    /// Whether the model has more to say once its reply is sent back.
    pub(crate) fn goes_on(&self) -> bool {
        matches!(self, Self::PauseTurn | Self::Compaction)
    }

    /// Whether the reply is whole, and so belongs in the history.
    pub(crate) fn is_complete(&self) -> bool {
        use StopReason::{Compaction, EndTurn, PauseTurn, StopSequence, ToolUse};
        matches!(
            self,
            EndTurn | ToolUse | StopSequence | PauseTurn | Compaction
        )
    }
}
