//! Keeps long text out of messages.

use std::borrow::Cow;

/// At most `max_bytes` of `text`, and an ellipsis if there was more.
pub(crate) fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes)]).into()
}
