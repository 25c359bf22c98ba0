//! The stored form of a conversation.
//!
//! Messages and blocks are stored as strings of JSON. That way no database, formatter or
//! `serde_json::Value` on the way can reorder a key or round a number in them.

use super::{CallState, Conversation, Definition, Setup};
use crate::{Usage, api::Block};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};
use serde_json::Value;
use std::{borrow::Cow, collections::BTreeSet, sync::Arc};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<'a, Text> {
    version: u64,
    setup: Option<Cow<'a, Setup>>,
    offered: Option<Cow<'a, [Definition]>>,
    messages: Vec<Text>,
    /// One for each call of the last message, in order.
    calls: Vec<Cow<'a, CallState>>,
    prompts: Cow<'a, [String]>,
    instructions: Cow<'a, [String]>,
    awaits_reply: bool,
    concluded: bool,
    betas: Cow<'a, BTreeSet<String>>,
    container: Option<Text>,
    usage: Usage,
}

impl Serialize for Conversation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            version: VERSION,
            setup: self.setup.as_deref().map(Cow::Borrowed),
            offered: self.offered.as_deref().map(Cow::Borrowed),
            messages: self.log.messages().collect(),
            calls: self
                .calls
                .iter()
                .map(|call| Cow::Borrowed(&call.state))
                .collect(),
            prompts: Cow::Borrowed(&self.prompts),
            instructions: Cow::Borrowed(&self.instructions),
            awaits_reply: self.awaits_reply,
            concluded: self.is_concluded,
            betas: Cow::Borrowed(&self.betas),
            container: self.container.as_deref(),
            usage: self.usage,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Conversation {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let damaged = |problem: &dyn std::fmt::Display| {
            D::Error::custom(format_args!(
                "the stored conversation is damaged: {problem}"
            ))
        };
        // The version is read first, since a newer one may have any shape.
        let stored = Value::deserialize(reader).map_err(|error| damaged(&error))?;
        match stored["version"].as_u64() {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => {
                return Err(D::Error::custom(format_args!(
                    "the conversation is stored in format version {newer}, and this agent-core reads up to {VERSION}; upgrade it"
                )));
            }
            _ => {
                return Err(D::Error::custom(
                    "this is not a stored conversation: it has no valid `version`",
                ));
            }
        }
        let stored = serde_json::from_value(stored).map_err(|error| damaged(&error))?;
        restore(stored).map_err(|problem| damaged(&problem))
    }
}

fn restore(stored: Stored<'_, String>) -> Result<Conversation, String> {
    let mut conversation = Conversation::replay(&stored.messages).map_err(|error| error.0)?;
    if stored.calls.len() != conversation.calls.len() {
        return Err("`calls` does not match the calls of the last message".into());
    }
    for (call, state) in conversation.calls.iter_mut().zip(stored.calls) {
        call.state = state.into_owned();
        let id = Some(call.request.id.as_str());
        if let Some(result) = call.result()
            && !matches!(&blocks(result)?[..], [only] if only.kind() == "tool_result" && only.fields().get("tool_use_id") == id)
        {
            return Err(format!(
                "the result of call `{}` is not its own",
                call.request.id
            ));
        }
    }
    for waiting in stored.prompts.iter().chain(&*stored.instructions) {
        let blocks = blocks(waiting)?;
        if blocks.is_empty() || super::replay::sendable(&blocks).len() < blocks.len() {
            return Err("a waiting prompt is blank".into());
        }
    }
    if stored.awaits_reply && (conversation.log.is_empty() || !conversation.calls.is_empty()) {
        return Err("`awaits_reply` does not match the messages".into());
    }
    if conversation.calls.is_empty() && !stored.awaits_reply {
        conversation.open_server_calls.clear();
    }
    Ok(Conversation {
        setup: stored.setup.map(|setup| Arc::new(setup.into_owned())),
        offered: stored.offered.map(|offered| offered.into_owned().into()),
        prompts: stored.prompts.into_owned(),
        instructions: stored.instructions.into_owned(),
        awaits_reply: stored.awaits_reply,
        is_concluded: stored.concluded,
        betas: stored.betas.into_owned(),
        container: stored.container,
        usage: stored.usage,
        ..conversation
    })
}

fn blocks(joined: &str) -> Result<Vec<Block>, String> {
    serde_json::from_str(&format!("[{joined}]"))
        .map_err(|error| format!("a waiting block is malformed: {error}"))
}
