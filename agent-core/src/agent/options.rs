//! Settings of the model that an agent passes on.

use serde_json::{Value, json};

/// How long the API keeps a request's prefix, to read it again at a lower price.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cache {
    /// Nothing is cached.
    Off,
    /// Five minutes from its last use.
    #[default]
    FiveMinutes,
    /// An hour from its last use. Writing it costs more.
    OneHour,
}

impl Cache {
    pub(super) fn marker(self) -> Option<&'static str> {
        match self {
            Self::Off => None,
            Self::FiveMinutes => Some(r#","cache_control":{"type":"ephemeral"}"#),
            Self::OneHour => Some(r#","cache_control":{"type":"ephemeral","ttl":"1h"}"#),
        }
    }
}

/// Whether the model thinks before it answers. Not every model takes every choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Thinking {
    /// The model decides how much. Current models then show no text of it.
    Adaptive,
    /// As `Adaptive`, with a summary in [`Event::Thinking`](crate::Event::Thinking).
    Summarized,
    /// Up to this many tokens, on older models.
    Budget(u32),
    /// Not at all.
    Disabled,
}

impl Thinking {
    pub(super) fn to_json(self) -> Value {
        match self {
            Self::Adaptive => json!({"type": "adaptive"}),
            Self::Summarized => json!({"type": "adaptive", "display": "summarized"}),
            Self::Budget(tokens) => json!({"type": "enabled", "budget_tokens": tokens}),
            Self::Disabled => json!({"type": "disabled"}),
        }
    }
}

/// How many tokens the model is willing to spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// The fewest.
    Low,
    /// The default of most current models.
    Medium,
    /// More.
    High,
    /// Between `High` and `Max`.
    XHigh,
    /// As many as it takes.
    Max,
}
