//! A conversation: the history that the model has seen, and what is waiting to be sent.

mod call;
mod log;
mod replay;
mod setup;
mod stored;
mod unsent;

pub(super) use call::{Call, CallState};
pub(super) use setup::{Definition, Setup};
pub(super) use unsent::{Unsent, prompt_blocks};

use super::{ToolCall, hook::denial};
use crate::{Context, ToolResult, Usage, tool::Gate};
use log::Log;
use std::{collections::BTreeSet, fmt, sync::Arc};

/// The state of a chat. Save and load it with serde at any point between runs.
///
/// It can always be sent: after an error, a cancel, a dropped future or a reload, every call has
/// its result. History only grows, as the API's cache and thinking signatures require.
#[derive(Clone, Default)]
pub struct Conversation {
    log: Log,
    /// The system prompt and tools that the log was sent with.
    setup: Option<Arc<Setup>>,
    /// The tools on offer, if system messages have changed them from the setup's.
    offered: Option<Arc<[Definition]>>,
    /// The calls of the last reply. Their results are not in the log yet.
    calls: Vec<Call>,
    /// Encoded blocks, for the next user message and the next system message.
    prompts: Vec<String>,
    instructions: Vec<String>,
    /// Whether the model has more to say to the log as it is, as after `pause_turn`.
    awaits_reply: bool,
    /// Whether the last reply was the model's last word, though it has calls.
    is_concluded: bool,
    /// Server tool calls whose results have not come.
    open_server_calls: BTreeSet<String>,
    /// Blocks in the log can need these.
    betas: BTreeSet<String>,
    container: Option<String>,
    usage: Usage,
    gate: OwnGate,
}

/// A clone is another conversation, perhaps another user's, so it shares no exclusivity.
#[derive(Default)]
struct OwnGate(Gate);

impl Clone for OwnGate {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Why messages, a stored conversation or a call's id cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConversationError(String);

impl Conversation {
    /// An empty conversation.
    pub fn new() -> Self {
        Self::default()
    }

    /// The JSON of each message that the model has answered or written, as it is sent.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = &str> {
        self.log.messages()
    }

    /// The tokens of all its runs.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Whether the model has had its last word, so that there is nothing to resume. An
    /// instruction that could not be sent yet does not count: it goes with the next prompt.
    pub fn is_finished(&self) -> bool {
        (self.calls.is_empty() || self.is_concluded)
            && self.prompts.is_empty()
            && !self.awaits_reply
    }

    /// The calls that wait for [`approve`](Self::approve) or [`deny`](Self::deny). They carry no
    /// context, and none is marked read-only.
    pub fn paused_calls(&self) -> impl Iterator<Item = ToolCall> {
        let paused = self
            .calls
            .iter()
            .filter(|call| call.state == CallState::Paused);
        paused.map(|call| ToolCall {
            request: Arc::clone(&call.request),
            read_only: false,
            approved: false,
            context: Context::new(),
        })
    }

    /// Lets a paused call run when the conversation is resumed.
    ///
    /// # Errors
    ///
    /// If no paused call has this id.
    pub fn approve(&mut self, id: &str) -> Result<(), ConversationError> {
        self.paused(id)?.state = CallState::Approved;
        Ok(())
    }

    /// Answers a paused call with an error that gives this reason.
    ///
    /// # Errors
    ///
    /// If no paused call has this id.
    pub fn deny(&mut self, id: &str, reason: impl fmt::Display) -> Result<(), ConversationError> {
        self.paused(id)?.answer(&ToolResult::error(denial(reason)));
        Ok(())
    }

    /// Takes back what the model has not answered, after it was refused or rejected: prompts and
    /// instructions are dropped, and each tool result is replaced by a short note. Server tools
    /// that are in the middle of their work are given up.
    pub fn retract(&mut self) {
        self.prompts.clear();
        self.instructions.clear();
        self.calls.iter_mut().for_each(Call::withdraw_result);
        self.awaits_reply = false;
        self.abandon_server_calls();
    }

    fn paused(&mut self, id: &str) -> Result<&mut Call, ConversationError> {
        let mut paused = self
            .calls
            .iter_mut()
            .filter(|call| call.state == CallState::Paused);
        let call = paused.find(|call| call.request.id == id);
        call.ok_or_else(|| ConversationError(format!("no paused call has the id `{id}`")))
    }

    pub(super) fn gate(&self) -> Gate {
        self.gate.0.clone()
    }

    pub(super) fn history(&self) -> bytes::Bytes {
        self.log.bytes()
    }

    pub(super) fn container(&self) -> Option<&str> {
        self.container.as_deref()
    }

    pub(super) fn forget_container(&mut self) {
        self.container = None;
    }

    /// The results that wait will go with the next prompt, and need no reply of their own.
    pub(super) fn conclude(&mut self) {
        self.is_concluded = true;
    }

    pub(super) fn has_media_in_results(&self) -> bool {
        let mut calls = self.calls.iter();
        calls.any(|call| call.result_without_media().is_some())
    }

    pub(super) fn has_failed_call_beside(&self, tool: &str) -> bool {
        let mut calls = self.calls.iter();
        calls.any(|call| call.request.name != tool && call.result_member("is_error") == Some(true))
    }

    pub(super) fn add_usage(&mut self, usage: Usage) {
        self.usage += usage;
    }

    /// Calls that an earlier run left unfinished get their results; none of them is run unasked.
    pub(super) fn take_calls_to_resume(&mut self) -> Vec<Call> {
        self.calls.iter_mut().for_each(Call::close_if_abandoned);
        std::mem::take(&mut self.calls)
    }

    pub(super) fn return_calls(&mut self, calls: Vec<Call>) {
        self.calls = calls;
    }

    /// The text of the waiting result of a call to this tool.
    pub(super) fn result_text_of(&self, tool: &str) -> String {
        let call = self.calls.iter().rfind(|call| call.request.name == tool);
        call.and_then(|call| call.result_member("content"))
            .unwrap_or_default()
    }
}

// Without the content, since this ends up in logs.
impl fmt::Debug for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation")
            .field("messages", &self.messages().len())
            .field("is_finished", &self.is_finished())
            .finish_non_exhaustive()
    }
}

impl fmt::Display for ConversationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ConversationError {}
