//! The outcome of one call, in a form that the API always accepts.

use super::{Tool, ToolError};
use crate::content::{Content, Part, is_blank};
use std::{borrow::Cow, fmt::Write};

pub(super) const DEFAULT_MAX_BYTES: usize = 100_000;
const LONGEST_CUT_NOTE: usize = 80;

/// What a call gave: its output, or an error for the model to read. It is never blank.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    content: Content,
    is_error: bool,
}

impl ToolResult {
    /// Whether the call failed.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The text of the output or of the error.
    pub fn text(&self) -> Cow<'_, str> {
        self.content.text()
    }

    /// As [`text`](Self::text), without a copy.
    #[inline]
    pub fn into_text(self) -> String {
        self.content.into_text()
    }

    /// The whole output, images and documents included.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The output or the error, as a review returns it to pass the result on.
    ///
    /// # Errors
    ///
    /// If the call failed.
    pub fn into_result(self) -> Result<Content, ToolError> {
        match self.is_error {
            true => Err(ToolError::new(self.into_text())),
            false => Ok(self.content),
        }
    }

    #[inline]
    pub(crate) fn success(content: Content, max_bytes: usize) -> Self {
        Self {
            content: bounded(content, max_bytes, "(no output)"),
            is_error: false,
        }
    }

    pub(crate) fn failure(message: impl Into<String>, max_bytes: usize) -> Self {
        let content = Content::from(message.into());
        Self {
            content: bounded(content, max_bytes, "The tool failed and gave no reason."),
            is_error: true,
        }
    }

    /// A result given on behalf of a tool, within that tool's size limit.
    pub(crate) fn of(outcome: Result<Content, ToolError>, tool: Option<&Tool>) -> Self {
        Self::within(outcome, tool, 0)
    }

    /// What a review made of a result, which may already end in the note of a cut.
    pub(crate) fn reviewed(outcome: Result<Content, ToolError>, tool: Option<&Tool>) -> Self {
        Self::within(outcome, tool, LONGEST_CUT_NOTE)
    }

    fn within(outcome: Result<Content, ToolError>, tool: Option<&Tool>, margin: usize) -> Self {
        let max_bytes = tool.map_or(DEFAULT_MAX_BYTES, |tool| tool.max_result_bytes);
        let max_bytes = max_bytes.saturating_add(margin);
        match outcome {
            Ok(content) => Self::success(content, max_bytes),
            Err(error) => Self::failure(error.0.message, max_bytes),
        }
    }

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self::failure(message, DEFAULT_MAX_BYTES)
    }
}

#[inline(always)]
fn bounded(content: Content, max_bytes: usize, placeholder: &str) -> Content {
    match content.as_plain_text() {
        Some(text) if text.len() <= max_bytes && !is_blank(text) => content,
        _ => trimmed(content, max_bytes, placeholder),
    }
}

#[cold]
fn trimmed(content: Content, max_bytes: usize, placeholder: &str) -> Content {
    let mut room = max_bytes;
    let mut parts: Vec<Part> = content.into_parts().collect();
    let mut missing = 0;
    for part in &mut parts {
        let text = match part {
            Part::Text(text) => Some(text),
            Part::Document(document) => document.as_text_mut(),
            Part::Image(_) => None,
        };
        if let Some(text) = text {
            let kept = text.floor_char_boundary(room);
            missing += text.len() - kept;
            room = room.saturating_sub(text.len());
            text.truncate(kept);
            text.shrink_to_fit();
        }
    }
    parts.retain(|part| !part.is_blank());
    if missing > 0 {
        let note = format!("[Cut: {missing} more bytes are not shown. Ask for less at a time.]");
        match parts.last_mut() {
            Some(Part::Text(text)) => _ = write!(text, "\n{note}"),
            _ => parts.push(Part::Text(note)),
        }
    }
    if parts.is_empty() {
        return placeholder.into();
    }
    parts.into_iter().collect()
}
