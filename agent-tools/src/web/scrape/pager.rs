//! Divides entries into pages of a bounded size, so that a result is always whole JSON.

use serde::Serialize;

pub(super) struct Pager {
    wanted: usize,
    page_bytes: usize,
    current: usize,
    used: usize,
}

impl Pager {
    pub(super) fn new(wanted: usize, page_bytes: usize) -> Self {
        Self {
            wanted,
            page_bytes,
            current: 1,
            used: 0,
        }
    }

    /// The page on which the latest entry fell.
    pub(super) fn current(&self) -> usize {
        self.current
    }

    /// Whether no further entry can be on the wanted page.
    pub(super) fn is_past(&self) -> bool {
        self.current > self.wanted
    }

    /// The entries that fall on the wanted page. `frame` is what holds them, such as a table's
    /// headers: it counts with the first entry.
    pub(super) fn take<T: Serialize>(
        &mut self,
        frame: &impl Serialize,
        mut entries: impl Iterator<Item = T>,
    ) -> Vec<T> {
        let mut frame_bytes = json_bytes(frame);
        let mut taken = Vec::new();
        while !self.is_past()
            && let Some(entry) = entries.next()
        {
            let bytes = json_bytes(&entry) + 1 + std::mem::take(&mut frame_bytes);
            if self.used > 0 && self.used + bytes > self.page_bytes {
                self.current += 1;
                self.used = 0;
            }
            self.used += bytes;
            if self.current == self.wanted {
                taken.push(entry);
            }
        }
        taken
    }
}

fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
