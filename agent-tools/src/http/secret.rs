//! Keys and tokens, kept out of `Debug` output and out of what the model reads.

use std::fmt;

/// Anything shorter would match ordinary text, and hiding it there would corrupt the reply.
const SHORTEST_HIDDEN: usize = 6;
const HIDDEN: &str = "[redacted]";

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

    /// Replaces the secret where a server echoes it: as it is, or escaped for JSON, a URL or HTML.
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
    if text.contains(plain) {
        *text = text.replace(plain, HIDDEN);
    }
    // Encoders differ in which characters they escape, so each may come either way.
    let letters: Vec<_> = plain.chars().map(|c| (c, escapes(c))).collect();
    let is_start = |c| matches!(c, '%' | '\\' | '&') || plain.starts_with(c);
    let (mut hidden, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(is_start) {
        if start >= copied
            && let Some(rest) = after_spelling(&letters, &text[start..])
        {
            hidden.extend([&text[copied..start], HIDDEN]);
            copied = text.len() - rest.len();
        }
    }
    if copied > 0 {
        *text = hidden + &text[copied..];
    }
}

/// What follows these letters, if `text` starts with them in any spelling.
fn after_spelling<'a>(letters: &[(char, Vec<String>)], text: &'a str) -> Option<&'a str> {
    letters.iter().try_fold(text, |text, (letter, escapes)| {
        let escaped = escapes.iter().find_map(|escape| {
            let (start, rest) = text.split_at_checked(escape.len())?;
            start.eq_ignore_ascii_case(escape).then_some(rest)
        });
        escaped.or_else(|| text.strip_prefix(*letter))
    })
}

fn escapes(letter: char) -> Vec<String> {
    if letter.is_ascii_alphanumeric() {
        return Vec::new();
    }
    let bytes = letter.to_string().into_bytes();
    let mut units = [0; 2];
    let units = letter.encode_utf16(&mut units).iter();
    let mut escapes = vec![
        // Twice, as in a URL that is itself a parameter.
        bytes.iter().map(|byte| format!("%25{byte:02x}")).collect(),
        bytes.iter().map(|byte| format!("%{byte:02x}")).collect(),
        units.map(|unit| format!("\\u{unit:04x}")).collect(),
        format!("\\{letter}"),
        format!("&#{};", u32::from(letter)),
        format!("&#x{:x};", u32::from(letter)),
    ];
    escapes.extend(match letter {
        ' ' => Some("+".into()),
        '&' => Some("&amp;".into()),
        '"' => Some("&quot;".into()),
        '<' => Some("&lt;".into()),
        '>' => Some("&gt;".into()),
        _ => None,
    });
    escapes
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
        f.write_str(HIDDEN)
    }
}
