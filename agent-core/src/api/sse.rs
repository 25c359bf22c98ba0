//! Splits bytes into server-sent events, wherever the network cuts them.

use super::ApiError;
use bytes::Bytes;

pub(super) struct Event<'a> {
    /// Empty if the event has no `event` line.
    pub name: &'a [u8],
    pub data: &'a [u8],
}

#[derive(Default)]
pub(super) struct EventReader {
    chunk: Bytes,
    position: usize,
    /// The start of a line that began in an earlier chunk.
    partial_line: Vec<u8>,
    after_carriage_return: bool,
    pending: Pending,
    delivered: bool,
    max_event_bytes: usize,
}

#[derive(Default)]
struct Pending {
    name: Vec<u8>,
    data: Vec<u8>,
}

impl EventReader {
    pub fn new(max_event_bytes: usize) -> Self {
        Self {
            max_event_bytes,
            ..Self::default()
        }
    }

    /// Call when [`next`](Self::next) has given `None`.
    #[inline]
    pub fn feed(&mut self, chunk: Bytes) {
        (self.chunk, self.position) = (chunk, 0);
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Event<'_>>, ApiError> {
        if std::mem::take(&mut self.delivered) {
            self.pending.clear();
        }
        loop {
            let rest = &self.chunk[self.position..];
            let Some(&first) = rest.first() else {
                return Ok(None);
            };
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                self.position += 1;
                continue;
            }
            let end = if first == b'\n' {
                Some(0)
            } else {
                memchr::memchr2(b'\n', b'\r', rest)
            };
            let piece = &rest[..end.unwrap_or(rest.len())];
            if self.pending.data.len() + self.partial_line.len() + piece.len()
                > self.max_event_bytes
            {
                return Err(ApiError::TooLarge(self.max_event_bytes));
            }
            self.position += piece.len();
            let Some(end) = end else {
                self.partial_line.extend_from_slice(piece);
                continue;
            };
            self.position += 1;
            self.after_carriage_return = rest[end] == b'\r';
            if !self.partial_line.is_empty() {
                self.partial_line.extend_from_slice(piece);
                self.pending.add(&self.partial_line);
                self.partial_line.clear();
            } else if !piece.is_empty() {
                self.pending.add(piece);
            } else if self.pending.data.is_empty() {
                self.pending.clear();
            } else {
                self.delivered = true;
                let Pending { name, data } = &self.pending;
                return Ok(Some(Event { name, data }));
            }
        }
    }
}

impl Pending {
    #[inline]
    fn add(&mut self, line: &[u8]) {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if let Some(data) = line.strip_prefix(b"data:") {
            if !self.data.is_empty() {
                self.data.push(b'\n');
            }
            self.data
                .extend_from_slice(data.strip_prefix(b" ").unwrap_or(data));
        } else if let Some(name) = line.strip_prefix(b"event:") {
            self.name.clear();
            self.name.extend_from_slice(name.trim_ascii());
        }
    }

    fn clear(&mut self) {
        self.name.clear();
        self.data.clear();
    }
}
