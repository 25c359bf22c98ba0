//! The encoded history.

use bytes::{Bytes, BytesMut};

/// Messages joined by commas, in one buffer that requests share.
#[derive(Clone, Default)]
pub(super) struct Log {
    bytes: Bytes,
    ends: Vec<usize>,
    /// Whether the last message is the model's.
    pub ends_with_reply: bool,
}

impl Log {
    pub fn bytes(&self) -> Bytes {
        self.bytes.clone()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The buffer grows in place, unless a request or a clone still holds it.
    pub fn push(&mut self, message: &[u8], is_reply: bool) {
        let mut buffer = BytesMut::from(std::mem::take(&mut self.bytes));
        buffer.reserve(message.len() + 1);
        if !buffer.is_empty() {
            buffer.extend_from_slice(b",");
        }
        buffer.extend_from_slice(message);
        self.ends.push(buffer.len());
        self.bytes = buffer.freeze();
        self.ends_with_reply = is_reply;
    }

    pub fn messages(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|position| {
            let start = position
                .checked_sub(1)
                .map_or(0, |previous| self.ends[previous] + 1);
            simdutf8::basic::from_utf8(&self.bytes[start..self.ends[position]]).unwrap_or_default()
        })
    }
}
