//! What is wrong with an input, worded for the model.

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use std::{borrow::Cow, fmt::Write};

/// The most problems that one result lists. One more is kept, to know that there are more.
pub(super) const MAX_PROBLEMS: usize = 50;
const MAX_LISTED: usize = 100;
const MAX_QUOTED_BYTES: usize = 80;

/// One thing to fix.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// Such as `.stops[2].city`.
    path: String,
    message: String,
}

impl Problem {
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            path: String::new(),
            message: message.into(),
        }
    }

    #[cold]
    pub(super) fn expected(what: &str, text: &str) -> Self {
        Self::new(format!("expected {what}, got {}", shortened(text)))
    }

    /// serde's message, without the position in a text that the model cannot see.
    #[cold]
    pub(super) fn from_serde(error: &serde_json::Error) -> Self {
        let mut message = error.to_string();
        if error.line() > 0 {
            message.truncate(message.rfind(" at line ").unwrap_or(message.len()));
        }
        Self::new(cut(&message, 500))
    }

    pub(crate) fn in_member(mut self, key: &str) -> Self {
        self.path.insert_str(0, &format!(".{}", shortened(key)));
        self
    }

    pub(super) fn in_item(mut self, index: usize) -> Self {
        self.path.insert_str(0, &format!("[{index}]"));
        self
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    pub(in crate::tool) fn is_nested(&self) -> bool {
        !self.path.is_empty()
    }
}

pub(crate) fn report(heading: &str, problems: &[Problem]) -> String {
    let mut report = heading.to_owned();
    for Problem { path, message } in problems.iter().take(MAX_PROBLEMS) {
        _ = match path.strip_prefix('.').unwrap_or(path) {
            "" => write!(report, "\n- {message}"),
            path => write!(report, "\n- {path}: {message}"),
        };
    }
    if problems.len() > MAX_PROBLEMS {
        report.push_str("\n- and more");
    }
    report
}

/// Parses checked JSON. A type can still refuse a value, and then the problem says where it is.
#[inline]
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    serde_json::from_str(text)
        .map_err(|error| refusal::<T>(text).unwrap_or_else(|| Problem::from_serde(&error)))
}

/// Why `T` cannot be parsed from the text. Following the path is slower, so it is a second pass.
#[cold]
pub(in crate::tool) fn refusal<T: DeserializeOwned>(text: &str) -> Option<Problem> {
    let mut reader = serde_json::Deserializer::from_str(text);
    Some(located(
        &serde_path_to_error::deserialize::<_, T>(&mut reader).err()?,
    ))
}

fn located(error: &serde_path_to_error::Error<serde_json::Error>) -> Problem {
    let inside = |problem: Problem, step: &Segment| match step {
        Segment::Seq { index } => problem.in_item(*index),
        Segment::Map { key } | Segment::Enum { variant: key } => problem.in_member(key),
        Segment::Unknown => problem,
    };
    error
        .path()
        .iter()
        .rfold(Problem::from_serde(error.inner()), inside)
}

fn cut(text: &str, max_bytes: usize) -> Cow<'_, str> {
    match text.len() > max_bytes {
        true => format!("{}…", &text[..text.floor_char_boundary(max_bytes)]).into(),
        false => text.into(),
    }
}

pub(in crate::tool) fn shortened(text: &str) -> Cow<'_, str> {
    let short = cut(text, MAX_QUOTED_BYTES);
    // Each problem is one line.
    match short.contains(char::is_control) {
        true => short.replace(char::is_control, " ").into(),
        false => short,
    }
}

pub(in crate::tool) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.take(MAX_LISTED + 1).collect();
    if let Some(last) = names.get_mut(MAX_LISTED) {
        *last = "…";
    }
    match names.is_empty() {
        true => "none".into(),
        false => names.join(", "),
    }
}

/// ` (did you mean ...?)` with the nearest name, or nothing if none is near.
pub(in crate::tool) fn suggestion<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> String {
    let given = shortened(given).to_lowercase();
    let scored = names.map(|name| (strsim::jaro_winkler(&given, &name.to_lowercase()), name));
    match scored.min_by(|a, b| b.0.total_cmp(&a.0)) {
        Some((likeness, name)) if likeness >= 0.75 => format!(" (did you mean `{name}`?)"),
        _ => String::new(),
    }
}
