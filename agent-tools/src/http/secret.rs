//! Keys and tokens, kept out of `Debug` output and out of what the model reads.

use std::fmt;

/// Anything shorter would match ordinary text, and hiding it there would corrupt the reply.
const SHORTEST_HIDDEN: usize = 6;

/// A key, token or password.
#[derive(Clone)]
pub(crate) struct Secret(String);

impl Secret {
    pub(crate) fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }

    /// Replaces the secret where a server echoes it: as it is, in a JSON string or in a URL.
    pub(crate) fn hide_in(&self, text: &mut String) {
        let whole = self.0.trim();
        // A header's value may be a scheme and a token, and the token may be echoed alone.
        let token = whole.split_once(' ').map(|(_, token)| token);
        for plain in [Some(whole), token].into_iter().flatten() {
            if plain.len() >= SHORTEST_HIDDEN {
                hide_spellings(plain, text);
            }
        }
    }
}

fn hide_spellings(plain: &str, text: &mut String) {
    let quoted = serde_json::Value::from(plain).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let query: String = url::form_urlencoded::byte_serialize(plain.as_bytes()).collect();
    for spelling in [
        plain,
        json,
        &json.replace('/', "\\/"),
        &query,
        &query.replace('+', "%20"),
    ] {
        if text.contains(spelling) {
            *text = text.replace(spelling, "[redacted]");
        }
    }
}

/// `text` without any of the secrets.
pub(super) fn redact(secrets: &[Secret], text: impl Into<String>) -> String {
    let mut text = text.into();
    for secret in secrets {
        secret.hide_in(&mut text);
    }
    text
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[redacted]")
    }
}
