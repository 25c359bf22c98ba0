//! Rebuilds a conversation from messages, refusing any that the API would reject.

use super::{
    Call, CallState, Conversation, ConversationError,
    unsent::{check_calls, track_server_calls},
};
use crate::{
    api::{Block, Fields, Json, Message},
    content::is_blank,
};
use serde::Serialize;

/// The blocks that can be sent back: no blank text, and no thinking at the end.
pub(super) fn sendable(blocks: &[Block]) -> Vec<&Block> {
    let is_blank_text = |block: &Block| matches!(block, Block::Text { text, .. } if is_blank(text));
    let mut blocks: Vec<_> = blocks
        .iter()
        .filter(|block| !is_blank_text(block))
        .collect();
    while blocks.pop_if(|block| block.is_thinking()).is_some() {}
    blocks
}

impl Conversation {
    /// Takes over a history in the form of the API's `messages` array.
    ///
    /// Blank text and cache markers are left out. Calls in the last message count as interrupted.
    ///
    /// # Errors
    ///
    /// If a message is malformed, or an earlier call and its result are not a pair.
    pub fn from_messages(messages: &(impl Serialize + ?Sized)) -> Result<Self, ConversationError> {
        let messages = serde_json::to_string(messages)
            .and_then(|text| serde_json::from_str::<Vec<Fields>>(&text));
        let messages = messages
            .map_err(|error| ConversationError(format!("expected a list of messages: {error}")))?;
        let mut cleaned = Vec::new();
        for (position, message) in messages.into_iter().enumerate() {
            cleaned.extend(clean(message).map_err(|error| at_message(position, error))?);
        }
        let mut conversation = Self::replay(&cleaned)?;
        conversation.awaits_reply = !conversation.log.is_empty()
            && conversation.calls.is_empty()
            && (!conversation.log.ends_with_reply || !conversation.open_server_calls.is_empty());
        Ok(conversation)
    }

    /// The messages are kept byte for byte. The calls of the last one are left as running.
    pub(super) fn replay(messages: &[String]) -> Result<Self, ConversationError> {
        let mut conversation = Self::new();
        let mut previous_role = String::new();
        for (position, text) in messages.iter().enumerate() {
            let message =
                serde_json::from_str(text).map_err(|error| at_message(position, error))?;
            let role = conversation.follow(&message, &previous_role);
            previous_role = role.map_err(|problem| at_message(position, problem))?;
            conversation
                .log
                .push(text.as_bytes(), previous_role == "assistant");
        }
        if previous_role == "system" {
            return Err(ConversationError(
                "the last message is a system message; use `instruct`".into(),
            ));
        }
        Ok(conversation)
    }

    /// Checks that the message can come next, and gives its role.
    fn follow(&mut self, message: &Message, previous_role: &str) -> Result<String, String> {
        let role: String = message.fields.get("role").unwrap_or_default();
        match (previous_role, role.as_str()) {
            ("" | "user" | "assistant", "user") | ("user", "system") | (_, "assistant") => {}
            (_, "user" | "system") => {
                return Err("a system message must stand between a user's and the model's".into());
            }
            _ => return Err("its role must be user, assistant or system".into()),
        }
        if message.content.is_empty() || sendable(&message.content).len() < message.content.len() {
            return Err("it is empty, has blank text, or ends in thinking".into());
        }
        let is_result = |block: &&Block| block.kind() == "tool_result";
        let mut leading: Vec<_> = message
            .content
            .iter()
            .take_while(is_result)
            .map(|block| block.fields().get("tool_use_id"))
            .collect();
        let mut expected: Vec<_> = self
            .calls
            .drain(..)
            .map(|call| Some(call.request.id.clone()))
            .collect();
        leading.sort();
        expected.sort();
        let results = message.content.iter().filter(is_result).count();
        if leading != expected || results != leading.len() || results > 0 && role != "user" {
            let ids = Vec::from_iter(expected.into_iter().flatten()).join(", ");
            return Err(format!(
                "it must begin with one result for each call of the message before it ({ids}), and hold no other"
            ));
        }
        self.calls
            .extend(message.content.iter().filter_map(Call::of));
        self.calls
            .iter_mut()
            .for_each(|call| call.state = CallState::Running);
        check_calls(&self.calls)?;
        if role == "assistant" {
            track_server_calls(&mut self.open_server_calls, &message.content);
        } else if !self.calls.is_empty() {
            return Err("only the model's messages can hold calls".into());
        } else if results < message.content.len() {
            self.open_server_calls.clear();
        }
        Ok(role)
    }
}

fn at_message(position: usize, problem: impl std::fmt::Display) -> ConversationError {
    ConversationError(format!("message {position}: {problem}"))
}

/// The message as it is sent, unless nothing is left of it.
fn clean(message: Fields) -> serde_json::Result<Option<String>> {
    let mut blocks = match message.get::<String>("content") {
        Some(text) => vec![Block::Text {
            text,
            fields: Fields::default(),
        }],
        None => {
            let content = message.get::<&serde_json::value::RawValue>("content");
            serde_json::from_str(content.map_or("null", |content| content.get()))?
        }
    };
    blocks
        .iter_mut()
        .for_each(|block| _ = block.fields_mut().remove("cache_control"));
    let blocks = sendable(&blocks);
    let mut json = Json::default();
    json.raw(r#"{"role":"#)
        .value(&message.get::<&str>("role"))
        .member("content", &blocks)
        .raw("}");
    Ok((!blocks.is_empty()).then(|| json.into_string()))
}
