//! A request's messages as the API sees them: blocks, in turns of alternating roles.

use std::borrow::Cow;
use std::fmt;

use serde_json::{Value, json};

use super::json::{items, kind, text};

/// Content as blocks. A string is short for one text block.
pub(super) fn blocks(content: &Value) -> Vec<Cow<'_, Value>> {
    match content {
        Value::String(text) => vec![Cow::Owned(json!({"type": "text", "text": text}))],
        other => items(other).iter().map(Cow::Borrowed).collect(),
    }
}

pub(super) fn is_thinking(block: &Value) -> bool {
    matches!(kind(block), "thinking" | "redacted_thinking")
}

/// The deferred tools that a block loads.
pub(super) fn referenced_tools(block: &Value) -> Vec<&str> {
    let references = match kind(block) {
        "tool_result" => &block["content"],
        "tool_search_tool_result" => &block["content"]["tool_references"],
        _ => return Vec::new(),
    };
    items(references)
        .iter()
        .filter(|inner| kind(inner) == "tool_reference")
        .map(|reference| text(&reference["tool_name"]))
        .collect()
}

/// A content block. It displays as its path in the request.
pub(super) struct Block<'a> {
    pub value: Cow<'a, Value>,
    message: usize,
    index: usize,
}

impl Block<'_> {
    pub fn kind(&self) -> &str {
        kind(&self.value)
    }

    pub fn field(&self, name: &str) -> &str {
        text(&self.value[name])
    }
}

impl fmt::Display for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "messages.{}.content.{}", self.message, self.index)
    }
}

/// Neighbouring messages with one role. It displays as the path of the first.
pub(super) struct Turn<'a> {
    pub role: &'a str,
    pub blocks: Vec<Block<'a>>,
    message: usize,
}

impl<'a> Turn<'a> {
    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.iter().filter(move |block| block.kind() == kind)
    }
}

impl fmt::Display for Turn<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "messages.{}", self.message)
    }
}

pub(super) fn turns(body: &Value) -> Vec<Turn<'_>> {
    let mut turns: Vec<Turn> = Vec::new();
    for (message, sent) in items(&body["messages"]).iter().enumerate() {
        let role = text(&sent["role"]);
        let blocks = blocks(&sent["content"]).into_iter().enumerate();
        let blocks = blocks.map(|(index, value)| Block {
            value,
            message,
            index,
        });
        match turns.last_mut() {
            Some(turn) if turn.role == role => turn.blocks.extend(blocks),
            _ => turns.push(Turn {
                role,
                blocks: blocks.collect(),
                message,
            }),
        }
    }
    turns
}

/// The blocks that the model reads, with their roles: those from the last compaction on.
pub(super) fn visible<'t, 'a>(turns: &'t [Turn<'a>]) -> Vec<(&'a str, &'t Block<'a>)> {
    let mut all: Vec<_> = turns
        .iter()
        .flat_map(|turn| turn.blocks.iter().map(|block| (turn.role, block)))
        .collect();
    let start = all
        .iter()
        .rposition(|(_, block)| block.kind() == "compaction");
    all.split_off(start.unwrap_or(0))
}
