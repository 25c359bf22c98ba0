//! One call of the last reply, and how far it has come.

use crate::{
    ToolResult,
    agent::hook::CallRequest,
    api::{Block, Fields, Json},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::sync::Arc;

#[derive(Clone)]
pub(in crate::agent) struct Call {
    pub request: Arc<CallRequest>,
    pub state: CallState,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case", deny_unknown_fields)]
pub(in crate::agent) enum CallState {
    /// Not started.
    Waiting,
    /// Waits for approval.
    Paused,
    /// Allowed, but after a paused call.
    Held,
    Approved,
    Running,
    /// Holds the encoded `tool_result` block.
    Answered {
        result: String,
    },
}

impl Call {
    pub fn of(block: &Block) -> Option<Self> {
        let Block::ToolUse {
            id,
            name,
            input,
            fields,
        } = block
        else {
            return None;
        };
        let caller: Fields = fields.get("caller").unwrap_or_default();
        let request = CallRequest {
            id: id.clone(),
            name: name.clone(),
            input: input.get().into(),
            toolset: fields.get("toolset_name"),
            from_code: caller
                .get::<&str>("type")
                .is_some_and(|kind| kind != "direct"),
        };
        Some(Self {
            request: Arc::new(request),
            state: CallState::Waiting,
        })
    }

    pub fn interrupted() -> ToolResult {
        ToolResult::error("The call was interrupted, outcome unknown. Check before you repeat it.")
    }

    pub fn answer(&mut self, result: &ToolResult) {
        let content = result.content();
        let plain = content.as_plain_text();
        let mut block = Json(Vec::with_capacity(
            plain.map_or(0, |text| text.len() * 9 / 8) + 128,
        ));
        block
            .raw(r#"{"type":"tool_result""#)
            .member("tool_use_id", &self.request.id);
        if let Some(toolset) = &self.request.toolset {
            block.member("toolset_name", toolset);
        }
        match plain {
            Some(text) => block.member("content", text),
            None if self.request.from_code => {
                let text = format!(
                    "{}\n[Code can read only the text of a result.]",
                    content.text()
                );
                block.member("content", text.trim_start())
            }
            None => block.member("content", &Vec::from_iter(content.parts())),
        };
        if result.is_error() {
            block.member("is_error", &true);
        }
        block.raw("}");
        let result = block.into_string();
        self.state = CallState::Answered { result };
    }

    pub(super) fn result(&self) -> Option<&str> {
        match &self.state {
            CallState::Answered { result } => Some(result),
            _ => None,
        }
    }

    /// Whether it is running or has its result.
    pub fn has_begun(&self) -> bool {
        matches!(self.state, CallState::Running | CallState::Answered { .. })
    }

    /// The result with a note in place of its images and documents, if it has any.
    pub(super) fn result_without_media(&self) -> Option<String> {
        let mut result: Fields = serde_json::from_str(self.result()?).ok()?;
        let mut content: Vec<Block> = result.get("content")?;
        let mut media = content
            .iter_mut()
            .filter(|block| block.kind() != "text")
            .peekable();
        media.peek()?;
        for block in media {
            let kind = block.kind();
            *block = Block::Text {
                text: format!(
                    "[The {kind} is left out: the API refused it, or this conversation can hold no more.]"
                ),
                fields: Fields::default(),
            };
        }
        result.set("content", &content);
        serde_json::to_string(&result).ok()
    }

    pub(super) fn result_member<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str::<Fields>(self.result()?)
            .ok()?
            .get(name)
    }

    pub(super) fn close_if_abandoned(&mut self) {
        match self.state {
            CallState::Waiting => self.answer(&ToolResult::error(
                "The call was not run: the run was stopped first.",
            )),
            CallState::Running => self.answer(&Self::interrupted()),
            _ => {}
        }
    }

    pub(super) fn withdraw_result(&mut self) {
        if self.result().is_some() {
            self.answer(&ToolResult::error(
                "The result was withdrawn. The call may have run.",
            ));
        }
    }
}
