//! Finds the members or items of one JSON container, without copying them.
//!
//! Only the container's own punctuation is checked. serde_json reads each piece afterwards, and
//! validates the whole text before a problem is reported or a repair is made.

use super::{json, lookup::same};
use std::borrow::Cow;

pub(super) const MAX_DEPTH: usize = 64;

pub(super) enum Unreadable {
    Malformed,
    TooDeep,
}

#[inline]
pub(super) fn members<'a>(
    text: &'a str,
    mut each: impl FnMut(Cow<'a, str>, &'a str),
) -> Result<(), Unreadable> {
    let mut cursor = Cursor::inside(text, b'{')?;
    let mut more = !cursor.eat(b'}');
    while more {
        let key = cursor.key()?;
        each(key, cursor.value()?);
        more = cursor.separator(b'}')?;
    }
    cursor.end()
}

pub(super) fn items<'a>(text: &'a str, mut each: impl FnMut(&'a str)) -> Result<(), Unreadable> {
    let mut cursor = Cursor::inside(text, b'[')?;
    let mut more = !cursor.eat(b']');
    while more {
        each(cursor.value()?);
        more = cursor.separator(b']')?;
    }
    cursor.end()
}

pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

// Inlined so that the cursor stays in registers: every call of every tool comes through here.
impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn inside(text: &'a str, opening: u8) -> Result<Self, Unreadable> {
        let mut cursor = Self { text, at: 0 };
        cursor.expect(opening)?;
        Ok(cursor)
    }

    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        while let Some(byte @ ..=b' ') = self.byte()
            && matches!(byte, b' ' | b'\n' | b'\t' | b'\r')
        {
            self.at += 1;
        }
        self.byte()
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.byte() == Some(byte) || self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    pub fn eat_text(&mut self, text: &str) -> bool {
        self.peek();
        let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
        let found = rest
            .get(..text.len())
            .is_some_and(|start| same(start, text.as_bytes()));
        if found {
            self.at += text.len();
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), Unreadable> {
        self.eat(byte).then_some(()).ok_or(Unreadable::Malformed)
    }

    /// Whether another entry follows.
    #[inline(always)]
    pub fn separator(&mut self, closing: u8) -> Result<bool, Unreadable> {
        match self.eat(b',') {
            true => Ok(true),
            false => self.expect(closing).map(|()| false),
        }
    }

    #[inline(always)]
    pub fn end(mut self) -> Result<(), Unreadable> {
        self.peek().map_or(Ok(()), |_| Err(Unreadable::Malformed))
    }

    #[inline(always)]
    fn key(&mut self) -> Result<Cow<'a, str>, Unreadable> {
        self.expect(b'"')?;
        let start = self.at;
        let key = match self.pass_string()? {
            false => self.text.get(start..self.at - 1).map(Cow::Borrowed),
            true => self.text.get(start - 1..self.at).and_then(json::string),
        };
        self.expect(b':')?;
        key.ok_or(Unreadable::Malformed)
    }

    #[inline(always)]
    pub fn value(&mut self) -> Result<&'a str, Unreadable> {
        let first = self.peek();
        let start = self.at;
        self.at += 1;
        match first {
            Some(b'"') => _ = self.pass_string()?,
            Some(b'[' | b'{') => self.at = container_end(self.text, self.at)?,
            Some(b'-' | b'0'..=b'9' | b't' | b'f' | b'n') => {
                let is_part = |byte| byte > b' ' && !matches!(byte, b',' | b']' | b'}');
                while self.byte().is_some_and(is_part) {
                    self.at += 1;
                }
            }
            _ => return Err(Unreadable::Malformed),
        }
        self.text.get(start..self.at).ok_or(Unreadable::Malformed)
    }

    /// Moves from inside a string to just after it, and says whether it had escapes.
    #[inline(always)]
    fn pass_string(&mut self) -> Result<bool, Unreadable> {
        let mut escaped = false;
        loop {
            self.pass_plain_words();
            let byte = self.byte().ok_or(Unreadable::Malformed)?;
            self.at += 1;
            match byte {
                b'"' => return Ok(escaped),
                b'\\' => (escaped, self.at) = (true, self.at + 1),
                _ => {}
            }
        }
    }

    /// Moves to the next quote or backslash, eight bytes at a time while eight are left.
    #[inline(always)]
    fn pass_plain_words(&mut self) {
        const ONES: u64 = u64::MAX / 255;
        let bytes = self.text.as_bytes();
        while let Some(word) = bytes.get(self.at..).and_then(<[u8]>::first_chunk) {
            // The top bit is set in the first byte that equals `byte`, and in none before it.
            let find = |byte: u8| {
                let word = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
                word.wrapping_sub(ONES) & !word & (ONES << 7)
            };
            let found = find(b'"') | find(b'\\');
            self.at += found.trailing_zeros() as usize / 8;
            if found != 0 {
                return;
            }
        }
    }
}

/// Where the container that was opened just before `at` ends.
fn container_end(text: &str, at: usize) -> Result<usize, Unreadable> {
    let mut cursor = Cursor { text, at };
    // This container, and the one that is being split.
    let mut depth = 2;
    while depth > 1 {
        let byte = cursor.byte().ok_or(Unreadable::Malformed)?;
        cursor.at += 1;
        match byte {
            b'"' => _ = cursor.pass_string()?,
            b'[' | b'{' if depth == MAX_DEPTH => return Err(Unreadable::TooDeep),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    Ok(cursor.at)
}
