//! One block of a message's content.

use super::Fields;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _, ser::SerializeMap};
use serde_json::value::RawValue;

/// A content block. Unknown types and fields are kept, and serialize as they came.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Block {
    /// Part of the answer.
    #[non_exhaustive]
    Text {
        /// The text.
        text: String,
        /// The other members, such as `citations`.
        fields: Fields,
    },
    /// The model's reasoning, which must be sent back untouched.
    #[non_exhaustive]
    Thinking {
        /// The text, which is empty unless a summary was asked for.
        thinking: String,
        /// The other members, such as `signature`.
        fields: Fields,
    },
    /// A call for the client to run.
    #[non_exhaustive]
    ToolUse {
        /// What the result must refer to.
        id: String,
        /// The tool's name.
        name: String,
        /// The arguments. If the reply was cut inside them, a JSON string of what had come.
        input: Box<RawValue>,
        /// The other members, such as `caller`.
        fields: Fields,
    },
    /// Any other type, such as `server_tool_use` or `compaction`.
    #[non_exhaustive]
    Other {
        /// The block's `type`.
        kind: String,
        /// The other members.
        fields: Fields,
    },
}

impl Block {
    /// The block's `type`.
    pub fn kind(&self) -> &str {
        match self {
            Self::Text { .. } => "text",
            Self::Thinking { .. } => "thinking",
            Self::ToolUse { .. } => "tool_use",
            Self::Other { kind, .. } => kind,
        }
    }

    /// The members that have no typed field.
    pub fn fields(&self) -> &Fields {
        match self {
            Self::Text { fields, .. }
            | Self::Thinking { fields, .. }
            | Self::ToolUse { fields, .. }
            | Self::Other { fields, .. } => fields,
        }
    }

    pub(crate) fn fields_mut(&mut self) -> &mut Fields {
        match self {
            Self::Text { fields, .. }
            | Self::Thinking { fields, .. }
            | Self::ToolUse { fields, .. }
            | Self::Other { fields, .. } => fields,
        }
    }

    pub(crate) fn is_thinking(&self) -> bool {
        matches!(self.kind(), "thinking" | "redacted_thinking")
    }

    fn from_fields(mut fields: Fields) -> serde_json::Result<Self> {
        let mut required = |name| {
            let value = fields.take_string(name)?;
            value.ok_or_else(|| serde_json::Error::missing_field(name))
        };
        let kind = required("type")?;
        Ok(match kind.as_str() {
            "text" => Self::Text {
                text: fields.take_string("text")?.unwrap_or_default(),
                fields,
            },
            "thinking" => Self::Thinking {
                thinking: fields.take_string("thinking")?.unwrap_or_default(),
                fields,
            },
            "tool_use" => Self::ToolUse {
                id: required("id")?,
                name: required("name")?,
                input: match fields.remove("input") {
                    Some(input) => input,
                    None => RawValue::from_string("{}".into())?,
                },
                fields,
            },
            _ => Self::Other { kind, fields },
        })
    }
}

impl<'de> Deserialize<'de> for Block {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Self::from_fields(Fields::deserialize(reader)?).map_err(D::Error::custom)
    }
}

impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut block = serializer.serialize_map(None)?;
        block.serialize_entry("type", self.kind())?;
        match self {
            Self::Text { text, .. } => block.serialize_entry("text", text)?,
            Self::Thinking { thinking, .. } => block.serialize_entry("thinking", thinking)?,
            Self::ToolUse {
                id, name, input, ..
            } => {
                block.serialize_entry("id", id)?;
                block.serialize_entry("name", name)?;
                block.serialize_entry("input", input)?;
            }
            Self::Other { .. } => {}
        }
        for (name, value) in self.fields().iter() {
            block.serialize_entry(name, value)?;
        }
        block.end()
    }
}
