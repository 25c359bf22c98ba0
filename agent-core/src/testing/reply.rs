//! The description of one reply of the model.

use std::time::Duration;

use serde_json::{Map, Value, json};

/// One reply of a [`ScriptedModel`](super::ScriptedModel), sent as JSON or as a stream, whichever
/// the request asks for.
///
/// Like those of current models, a reply with any content starts with a signed thinking block
/// that has no text.
///
/// # Faults
///
/// The `*_after` methods break the stream after a number of events, pings aside. `message_start`
/// is the first, and the opening thinking block takes three. A fault always strikes: at the latest
/// it takes the place of `message_stop`. A request without streaming meets the nearest equivalent.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reply {
    pub(super) parts: Vec<Part>,
    pub(super) omits_thinking: bool,
    pub(super) stop_reason: Option<String>,
    pub(super) usage: Value,
    pub(super) fields: Map<String, Value>,
    pub(super) fault: Option<(usize, Fault)>,
}

#[derive(Clone, Debug)]
pub(super) enum Part {
    Block(Value),
    RawCall { name: String, input: String },
    Wait(Duration),
}

#[derive(Clone, Debug)]
pub(super) enum Fault {
    Cut,
    Stall,
    Error(String),
    Garble,
}

impl Reply {
    /// A reply with no content.
    pub fn new() -> Self {
        Self::default()
    }

    /// A reply of one text block.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new().and_text(text)
    }

    /// A reply that calls one tool.
    pub fn call(name: impl Into<String>, input: Value) -> Self {
        Self::new().and_call(name, input)
    }

    /// Adds a text block.
    pub fn and_text(self, text: impl Into<String>) -> Self {
        self.and_block(json!({"type": "text", "text": text.into()}))
    }

    /// Adds a tool call, with an id that the model never uses again.
    pub fn and_call(self, name: impl Into<String>, input: Value) -> Self {
        self.and_raw_call(name, input.to_string())
    }

    /// Adds a tool call whose input is streamed exactly as given, even if it is not JSON.
    ///
    /// If invalid input ends a reply that does not stop for `tool_use`, the block never gets its
    /// `content_block_stop`. Without streaming, invalid input becomes `{}`.
    pub fn and_raw_call(mut self, name: impl Into<String>, input: impl Into<String>) -> Self {
        self.parts.push(Part::RawCall {
            name: name.into(),
            input: input.into(),
        });
        self
    }

    /// Adds a signed thinking block. At the start of a reply it replaces the empty one.
    pub fn and_thinking(self, text: impl Into<String>) -> Self {
        self.and_block(json!({"type": "thinking", "thinking": text.into()}))
    }

    /// Adds any block. A call without an `id` gets one, and thinking without a signature is signed.
    pub fn and_block(mut self, block: Value) -> Self {
        self.parts.push(Part::Block(block));
        self
    }

    /// Pauses the stream just after the next block's start event, or before the reply's closing
    /// events if no block follows.
    pub fn and_wait(mut self, pause: Duration) -> Self {
        self.parts.push(Part::Wait(pause));
        self
    }

    /// Leaves out the opening thinking block.
    pub fn without_thinking(mut self) -> Self {
        self.omits_thinking = true;
        self
    }

    /// Sets the stop reason. The default is `tool_use` for a reply with calls, else `end_turn`.
    pub fn stop_reason(mut self, reason: impl Into<String>) -> Self {
        self.stop_reason = Some(reason.into());
        self
    }

    /// Sets members of `usage`. Input and output tokens are estimated unless given here.
    pub fn usage(mut self, usage: Value) -> Self {
        self.usage = usage;
        self
    }

    /// Sets a field of the message, such as `container` or `stop_details`.
    pub fn field(mut self, name: impl Into<String>, value: Value) -> Self {
        self.fields.insert(name.into(), value);
        self
    }

    /// Drops the connection after this many events.
    pub fn cut_after(self, events: usize) -> Self {
        self.with_fault(events, Fault::Cut)
    }

    /// Falls silent after this many events, and keeps the connection open.
    pub fn stall_after(self, events: usize) -> Self {
        self.with_fault(events, Fault::Stall)
    }

    /// Ends with an `error` event of this type, such as `overloaded_error`, after this many events.
    pub fn error_after(self, events: usize, error_type: impl Into<String>) -> Self {
        self.with_fault(events, Fault::Error(error_type.into()))
    }

    /// Sends an event whose data is not JSON after this many events, then goes on.
    pub fn garble_after(self, events: usize) -> Self {
        self.with_fault(events, Fault::Garble)
    }

    fn with_fault(mut self, events: usize, fault: Fault) -> Self {
        self.fault = Some((events, fault));
        self
    }
}
