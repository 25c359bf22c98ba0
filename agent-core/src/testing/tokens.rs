//! Token estimates: four bytes of text make a token.

use serde_json::Value;

use super::history::{self, Turn};
use super::json::{items, kind};

/// What an image or a PDF counts as. Its size as base64 says little about its cost.
const MEDIA_BYTES: usize = 6400;

fn bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(bytes).sum(),
        Value::Object(_) if kind(value) == "base64" => MEDIA_BYTES,
        Value::Object(members) => members
            .iter()
            .map(|(key, inner)| key.len() + bytes(inner))
            .sum(),
        _ => 4,
    }
}

pub(super) fn of_value(value: &Value) -> usize {
    bytes(value).div_ceil(4)
}

pub(super) fn of_input(body: &Value, turns: &[Turn]) -> usize {
    let tools = items(&body["tools"])
        .iter()
        .filter(|tool| tool["defer_loading"] != true);
    let blocks = history::visible(turns)
        .into_iter()
        .map(|(_, block)| &*block.value);
    tools
        .chain([&body["system"]])
        .chain(blocks)
        .map(of_value)
        .sum()
}
