//! Builds a message from the events of its stream.

use super::{ApiError, Block, Fields, Message, sse::Event};
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use std::borrow::Cow;

/// What an event did. A delta gives the block's index and its length before.
#[derive(Clone, Copy)]
pub(super) enum Change {
    None,
    Metadata,
    BlockStart(usize),
    Text(usize, usize),
    Thinking(usize, usize),
    Input(usize, usize),
    BlockStop(usize),
    Finished,
    /// The event is the API's error.
    Failed,
}

#[derive(Default)]
pub(super) struct Assembler {
    pub message: Message,
    /// One for each block; `None` once it has stopped.
    drafts: Vec<Option<Draft>>,
    started: bool,
    has_unfinished_input: bool,
}

#[derive(Default)]
struct Draft {
    input: String,
    citations: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Typed<'a> {
    #[serde(borrow)]
    r#type: Option<Text<'a>>,
    error: Option<serde::de::IgnoredAny>,
}

/// serde borrows a `Cow` only where it is a field by itself.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct MessageStart {
    message: Message,
}

#[derive(Deserialize)]
struct BlockStart {
    index: usize,
    content_block: Block,
}

#[derive(Deserialize)]
struct BlockDelta<'a> {
    index: usize,
    #[serde(borrow)]
    delta: Delta<'a>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    r#type: &'a str,
    #[serde(borrow, alias = "thinking", alias = "partial_json")]
    text: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct OtherDelta {
    index: usize,
    delta: Fields,
}

#[derive(Deserialize)]
struct BlockStop {
    index: usize,
}

#[inline]
fn parse<'a, T: Deserialize<'a>>(data: &'a str) -> Result<T, ApiError> {
    serde_json::from_str(data).map_err(ApiError::malformed)
}

impl Assembler {
    #[inline]
    pub fn apply(&mut self, event: &Event<'_>) -> Result<Change, ApiError> {
        let data = str::from_utf8(event.data).map_err(ApiError::malformed)?;
        if !matches!(event.name, b"" | b"message") {
            return self.apply_named(event.name, data);
        }
        match serde_json::from_str(data) {
            Ok(Typed {
                r#type: Some(name), ..
            }) => self.apply_named(name.0.as_bytes(), data),
            Ok(Typed { error: Some(_), .. }) => Ok(Change::Failed),
            Ok(_) => Ok(Change::None),
            Err(error) => Err(ApiError::malformed(error)),
        }
    }

    #[inline]
    fn apply_named(&mut self, name: &[u8], data: &str) -> Result<Change, ApiError> {
        match (name, self.started) {
            (b"content_block_delta", true) => self.add_delta(data),
            (b"error", _) => Ok(Change::Failed),
            (b"message_start", true) => Err(ApiError::malformed("the message started twice")),
            (b"message_start", false) => {
                self.message = parse::<MessageStart>(data)?.message;
                self.drafts.resize_with(self.message.content.len(), || None);
                self.started = true;
                Ok(Change::Metadata)
            }
            (b"content_block_start", true) => self.start_block(parse(data)?),
            (b"content_block_stop", true) => self.stop_block(parse::<BlockStop>(data)?.index),
            (b"message_delta", true) => self.update_message(parse(data)?),
            (b"message_stop", true) => self.finish(),
            _ => Ok(Change::None),
        }
    }

    /// The tool input that has arrived for a block which is still open.
    pub fn input(&self, index: usize) -> &str {
        let draft = self.drafts.get(index).and_then(Option::as_ref);
        draft.map_or("", |draft| &draft.input)
    }

    fn start_block(&mut self, start: BlockStart) -> Result<Change, ApiError> {
        let BlockStart {
            index,
            content_block,
        } = start;
        if index != self.drafts.len() {
            return Err(ApiError::malformed(format_args!(
                "block {index} starts out of order"
            )));
        }
        self.message.content.push(content_block);
        self.drafts.push(Some(Draft::default()));
        Ok(Change::BlockStart(index))
    }

    #[inline]
    fn open_block(&mut self, index: usize) -> Result<(&mut Block, &mut Draft), ApiError> {
        let draft = self.drafts.get_mut(index).and_then(Option::as_mut);
        let open = self.message.content.get_mut(index).zip(draft);
        open.ok_or_else(|| ApiError::malformed(format_args!("block {index} is not open")))
    }

    #[inline]
    fn add_delta(&mut self, data: &str) -> Result<Change, ApiError> {
        let Ok(BlockDelta {
            index,
            delta:
                Delta {
                    r#type,
                    text: Some(Text(piece)),
                },
        }) = serde_json::from_str(data)
        else {
            return self.add_other_delta(parse(data)?);
        };
        let (block, draft) = self.open_block(index)?;
        let (whole, change): (_, fn(usize, usize) -> Change) = match (r#type, block) {
            ("text_delta", Block::Text { text, .. }) => (text, Change::Text),
            ("thinking_delta", Block::Thinking { thinking, .. }) => (thinking, Change::Thinking),
            ("input_json_delta", Block::ToolUse { .. } | Block::Other { .. }) => {
                (&mut draft.input, Change::Input)
            }
            _ => return self.add_other_delta(parse(data)?),
        };
        let before = whole.len();
        whole.push_str(&piece);
        Ok(if piece.is_empty() {
            Change::None
        } else {
            change(index, before)
        })
    }

    fn add_other_delta(
        &mut self,
        OtherDelta { index, mut delta }: OtherDelta,
    ) -> Result<Change, ApiError> {
        let (block, draft) = self.open_block(index)?;
        match delta
            .take_string("type")
            .map_err(ApiError::malformed)?
            .as_deref()
        {
            Some("signature_delta" | "compaction_delta") => block.fields_mut().update(delta)?,
            Some("citations_delta") => draft.citations.extend(delta.remove("citation")),
            Some(known @ ("text_delta" | "thinking_delta" | "input_json_delta"))
                if !matches!(block, Block::Other { .. }) =>
            {
                return Err(ApiError::malformed(format_args!(
                    "a {known} does not fit block {index}"
                )));
            }
            _ => {}
        }
        Ok(Change::None)
    }

    fn stop_block(&mut self, index: usize) -> Result<Change, ApiError> {
        let (block, draft) = self.open_block(index)?;
        let Draft { input, citations } = std::mem::take(draft);
        if !citations.is_empty() {
            let mut all: Vec<Box<RawValue>> = block.fields().get("citations").unwrap_or_default();
            all.extend(citations);
            block.fields_mut().set("citations", &all);
        }
        if !input.trim().is_empty() {
            let object = serde_json::from_str::<Box<RawValue>>(&input).ok();
            let object = object.filter(|object| object.get().starts_with('{'));
            let is_unfinished = object.is_none();
            // A string, so that it can never be taken for arguments.
            let input = object
                .map_or_else(|| to_raw_value(&input), Ok)
                .map_err(ApiError::malformed)?;
            match block {
                Block::ToolUse { input: slot, .. } => *slot = input,
                other => other.fields_mut().set("input", &input),
            }
            self.has_unfinished_input |= is_unfinished;
        }
        self.drafts[index] = None;
        Ok(Change::BlockStop(index))
    }

    fn update_message(&mut self, mut event: Fields) -> Result<Change, ApiError> {
        let fields = &mut self.message.fields;
        event.remove("type");
        if let Some(delta) = event.remove("delta") {
            fields.update(parse(delta.get())?)?;
        }
        if let Some(newer) = event.remove("usage").filter(|usage| usage.get() != "null") {
            let mut usage: Fields = fields.get("usage").unwrap_or_default();
            usage.update(parse(newer.get())?)?;
            fields.set("usage", &usage);
        }
        fields.update(event)?;
        Ok(Change::Metadata)
    }

    fn finish(&mut self) -> Result<Change, ApiError> {
        for index in 0..self.drafts.len() {
            if self.drafts[index].is_some() {
                self.stop_block(index)?;
            }
        }
        let has_bad_input = |block: &Block| matches!(block, Block::ToolUse { input, .. } if !input.get().starts_with('{'));
        let is_broken = self.has_unfinished_input || self.message.content.iter().any(has_bad_input);
        if is_broken && self.message.stop_reason().is_complete() {
            return Err(ApiError::malformed(
                "the input of a tool call is not a JSON object",
            ));
        }
        Ok(Change::Finished)
    }
}
