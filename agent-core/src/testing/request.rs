//! A request as the scripted model received it.

use std::collections::HashMap;
use std::sync::Arc;

use hyper::HeaderMap;
use serde_json::Value;

use super::history::{self, Turn};
use super::json::{items, kind, text};

/// A request that a [`ScriptedModel`](super::ScriptedModel) received. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Request(Arc<Received>);

#[derive(Debug)]
struct Received {
    path: String,
    headers: HeaderMap,
    raw: String,
    body: Value,
}

/// A tool result that was sent to the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SentResult {
    /// The id of the call that it answers.
    pub id: String,
    /// The name of the tool that was called.
    pub name: String,
    /// Its text blocks, joined by line breaks.
    pub text: String,
    /// Whether it reports a failure.
    pub is_error: bool,
}

impl Request {
    pub(super) fn new(path: String, mut headers: HeaderMap, raw: String, body: Value) -> Self {
        for (name, value) in &mut headers {
            // Keeps a real key out of a failed test's output.
            value.set_sensitive(name == "authorization" || name == "x-api-key");
        }
        Self(Arc::new(Received {
            path,
            headers,
            raw,
            body,
        }))
    }

    /// The parsed body, or `Null` if it was not JSON.
    pub fn body(&self) -> &Value {
        &self.0.body
    }

    /// The body exactly as it was sent.
    pub fn raw(&self) -> &str {
        &self.0.raw
    }

    /// The URL's path, such as `/v1/messages`.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// The first value of a header.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.0.headers.get(name)?.to_str().ok()
    }

    /// The text of the latest user message that has any, its blocks joined by line breaks.
    /// Tool results do not count.
    pub fn prompt(&self) -> String {
        let messages = items(&self.body()["messages"]).iter().rev();
        messages
            .filter(|message| message["role"] == "user")
            .map(|message| joined_text(&message["content"]))
            .find(|prompt| !prompt.is_empty())
            .unwrap_or_default()
    }

    /// The tool results in the latest user turn, in order.
    pub fn tool_results(&self) -> Vec<SentResult> {
        let turns = history::turns(self.body());
        let names: HashMap<_, _> = turns
            .iter()
            .flat_map(|turn| turn.of_kind("tool_use"))
            .map(|call| (call.field("id"), call.field("name")))
            .collect();
        let latest = turns.iter().rfind(|turn| turn.role == "user");
        latest
            .into_iter()
            .flat_map(|turn: &Turn| turn.of_kind("tool_result"))
            .map(|result| {
                let id = result.field("tool_use_id");
                SentResult {
                    id: id.to_owned(),
                    name: names.get(id).copied().unwrap_or_default().to_owned(),
                    text: joined_text(&result.value["content"]),
                    is_error: result.value["is_error"] == true,
                }
            })
            .collect()
    }

    /// The names in the request's `tools`, in order.
    pub fn tool_names(&self) -> Vec<&str> {
        let tools = items(&self.body()["tools"]).iter();
        tools.filter_map(|tool| tool["name"].as_str()).collect()
    }

    /// Whether `anthropic-beta` has a name that starts with `prefix`.
    pub(super) fn has_beta(&self, prefix: &str) -> bool {
        let values = self.0.headers.get_all("anthropic-beta").iter();
        values
            .filter_map(|value| value.to_str().ok())
            .flat_map(|names| names.split(','))
            .any(|name| name.starts_with(prefix))
    }

    pub(super) fn counts_tokens(&self) -> bool {
        self.path().ends_with("/v1/messages/count_tokens")
    }
}

fn joined_text(content: &Value) -> String {
    let blocks = history::blocks(content);
    let texts = blocks.iter().filter(|block| kind(block) == "text");
    texts
        .map(|block| text(&block["text"]))
        .collect::<Vec<_>>()
        .join("\n")
}
