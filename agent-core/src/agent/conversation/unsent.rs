//! The messages that the next request adds. They join the history only with their reply, so a
//! failed request leaves nothing half done.

use super::{Call, CallState, Conversation, Definition, replay::sendable};
use crate::{
    Content, Part, ToolResult,
    agent::RunErrorKind,
    api::{Block, Fields, Json, Message, StopReason},
    content::is_blank,
};
use std::{borrow::Cow, collections::BTreeSet, ops::Range, sync::Arc};

const TOOL_CHANGES_BETA: &str = "inline-tools-2026-09-15";

#[derive(Default)]
pub(in crate::agent) struct Unsent {
    /// What follows the history in `messages`, comma included.
    pub json: Vec<u8>,
    /// Whether prompts and notes could go with it.
    pub has_prompts: bool,
    /// Those that it needs besides the history's. A rejected one must not stay with the history.
    pub betas: Vec<String>,
    user: Option<Range<usize>>,
    system: Option<Range<usize>>,
    offered: Option<Arc<[Definition]>>,
}

/// The encoded blocks of a prompt, joined by commas.
pub(in crate::agent) fn prompt_blocks(prompt: &Content) -> Result<String, RunErrorKind> {
    let mut blocks = Json::default();
    for part in prompt.parts().filter(|part| !part.is_blank()) {
        blocks.separate().value(part);
    }
    match blocks.0.is_empty() {
        true => Err(RunErrorKind::Setup("the prompt is empty".into())),
        false => Ok(blocks.into_string()),
    }
}

fn text_block(text: &str) -> String {
    let mut block = Json::default();
    block.value(&Part::Text(text.into()));
    block.into_string()
}

impl Conversation {
    pub(in crate::agent) fn add_prompt(&mut self, blocks: String) {
        // A held call may depend on the paused one before it.
        let paused = self
            .calls
            .iter()
            .position(|call| call.state == CallState::Paused);
        for call in self.calls.iter_mut().skip(paused.unwrap_or(usize::MAX)) {
            if matches!(call.state, CallState::Paused | CallState::Held) {
                call.answer(&ToolResult::error(
                    "Not run: the user wrote again instead of approving.",
                ));
            }
        }
        self.prompts.push(blocks);
    }

    pub(in crate::agent) fn add_instruction(&mut self, text: &str) {
        if !is_blank(text) {
            self.instructions.push(text_block(text));
        }
    }

    /// Every call must have its result by now.
    pub(in crate::agent) fn unsent<'a>(
        &self,
        notes: impl Iterator<Item = &'a str>,
        offered: Option<&Arc<[Definition]>>,
        no_media: bool,
    ) -> Unsent {
        // While the server is in the middle of its own work, it takes results and nothing else.
        let is_paused_turn = self.awaits_reply && self.log.ends_with_reply;
        let from_code = self.calls.iter().any(|call| call.request.from_code);
        let has_prompts = !is_paused_turn && !from_code && self.open_server_calls.is_empty();
        let mut unsent = Unsent {
            has_prompts,
            ..Unsent::default()
        };
        let results = self.calls.iter().filter_map(|call| {
            let reduced = no_media.then(|| call.result_without_media()).flatten();
            reduced.map(Cow::Owned).or(call.result().map(Cow::Borrowed))
        });
        let results: Vec<_> = results.collect();
        let mut blocks: Vec<&str> = results.iter().map(|result| &**result).collect();
        let notes: Vec<_> = notes.map(text_block).collect();
        if has_prompts {
            blocks.extend(self.prompts.iter().chain(&notes).map(String::as_str));
        }
        unsent.user = unsent.add(self.log.is_empty(), "user", &blocks);
        if has_prompts {
            let changes = self.tool_changes(offered);
            let blocks: Vec<_> = changes
                .iter()
                .chain(&self.instructions)
                .map(String::as_str)
                .collect();
            unsent.system = unsent.add(false, "system", &blocks);
            unsent.offered = offered.cloned();
            if !changes.is_empty() {
                unsent.betas.push(TOOL_CHANGES_BETA.into());
            }
        }
        unsent
    }

    pub(in crate::agent) fn betas(&self, unsent: &Unsent) -> Vec<String> {
        self.betas.iter().chain(&unsent.betas).cloned().collect()
    }

    /// Appends what was sent and its whole reply, whose calls are `calls`. On an error, which is
    /// about the reply, nothing changes.
    pub(in crate::agent) fn commit(
        &mut self,
        unsent: Unsent,
        reply: &Message,
        calls: &[Call],
    ) -> Result<(), String> {
        check_calls(calls)?;
        if let Some(user) = unsent.user {
            self.log.push(&unsent.json[user], false);
        }
        self.calls.clear();
        self.betas.extend(unsent.betas);
        if unsent.has_prompts {
            self.prompts.clear();
        }
        let blocks = sendable(&reply.content);
        // An empty reply cannot be sent back, and a system message cannot stand without its reply.
        if !blocks.is_empty() {
            if let Some(system) = unsent.system {
                self.log.push(&unsent.json[system], false);
                self.instructions.clear();
                self.offered = unsent.offered;
            }
            let mut message = Json(Vec::with_capacity(256));
            message
                .raw(r#"{"role":"assistant","content":"#)
                .value(&blocks)
                .raw("}");
            self.log.push(&message.0, true);
        }
        let stop_reason = reply.stop_reason();
        let goes_on = stop_reason.goes_on();
        self.awaits_reply = calls.is_empty() && goes_on;
        self.is_concluded = !calls.is_empty() && !goes_on && stop_reason != StopReason::ToolUse;
        track_server_calls(&mut self.open_server_calls, &reply.content);
        if calls.is_empty() && !goes_on {
            self.abandon_server_calls();
        }
        if let Some(id) = reply
            .fields
            .get::<Fields>("container")
            .and_then(|container| container.get("id"))
        {
            self.container = Some(id);
        }
        Ok(())
    }
}

impl Unsent {
    fn add(&mut self, is_first: bool, role: &str, blocks: &[&str]) -> Option<Range<usize>> {
        if blocks.is_empty() {
            return None;
        }
        let mut json = Json(std::mem::take(&mut self.json));
        json.0
            .reserve(blocks.iter().map(|block| block.len() + 1).sum::<usize>() + 32);
        let start = json.raw(if is_first { "" } else { "," }).0.len();
        json.raw(r#"{"role":""#).raw(role).raw(r#"","content":["#);
        for block in blocks {
            json.separate().raw(block);
        }
        json.raw("]}");
        self.json = json.0;
        Some(start..self.json.len())
    }
}

/// Such calls would fail every later request.
pub(super) fn check_calls(calls: &[Call]) -> Result<(), String> {
    let mut ids = BTreeSet::new();
    for Call { request, .. } in calls {
        let id = &request.id;
        if id.is_empty() || calls.len() > 1 && !ids.insert(id) {
            return Err(format!("the id `{id}` does not tell its call apart"));
        }
        if !request.input.starts_with('{') {
            return Err(format!("the input of call `{id}` is not a JSON object"));
        }
    }
    Ok(())
}

pub(super) fn track_server_calls(open: &mut BTreeSet<String>, reply: &[Block]) {
    for block in reply {
        match block {
            Block::Other { kind, fields } if kind.ends_with("_tool_use") => {
                open.extend(fields.get::<String>("id"))
            }
            Block::Other { fields, .. } => {
                _ = fields.get::<&str>("tool_use_id").map(|id| open.remove(id))
            }
            _ => {}
        }
    }
}
