//! Readers for JSON of unknown shape, and a fingerprint of it.

use serde_json::Value;

/// The string, or `""` for anything else.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items, or none for anything but an array.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The members, or none for anything but an object.
pub(super) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The `type` member.
pub(super) fn kind(value: &Value) -> &str {
    text(&value["type"])
}

/// FNV-1a. Fingerprints end up in saved conversations, so they must not depend on the compiler's
/// version or on serde_json's features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(pub u64);

impl Fingerprint {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    fn with_bytes(self, bytes: &[u8]) -> Self {
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        Self(bytes.iter().fold(self.0, mix))
    }

    pub fn with_text(self, text: &str) -> Self {
        // 0xff never occurs in UTF-8, so it keeps neighbouring strings apart.
        self.with_bytes(text.as_bytes()).with_bytes(&[0xff])
    }

    /// Adds a block or a tool, but for its cache marker, which may move between requests.
    pub fn with_unmarked(self, value: &Value) -> Self {
        self.with_members(members(value).filter(|(key, _)| *key != "cache_control"))
    }

    fn with_members<'a>(self, members: impl Iterator<Item = (&'a String, &'a Value)>) -> Self {
        let mut members: Vec<_> = members.collect();
        members.sort_unstable_by_key(|(key, _)| *key);
        let add = |hash: Self, (key, value): (&String, _)| hash.with_text(key).with_value(value);
        let opened = self.with_bytes(b"{");
        members.into_iter().fold(opened, add).with_bytes(b"}")
    }

    fn with_value(self, value: &Value) -> Self {
        match value {
            Value::Null => self.with_bytes(b"n"),
            Value::Bool(flag) => self.with_bytes(&[b'b', u8::from(*flag)]),
            Value::Number(number) => {
                let whole = number.as_u64().or(number.as_i64().map(i64::cast_unsigned));
                let bits = whole.or(number.as_f64().map(f64::to_bits));
                self.with_bytes(b"#")
                    .with_bytes(&bits.unwrap_or_default().to_le_bytes())
            }
            Value::String(text) => self.with_bytes(b"\"").with_text(text),
            Value::Array(items) => items
                .iter()
                .fold(self.with_bytes(b"["), Self::with_value)
                .with_bytes(b"]"),
            Value::Object(members) => self.with_members(members.iter()),
        }
    }
}
