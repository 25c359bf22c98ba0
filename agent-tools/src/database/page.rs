//! Rows as compact JSON, within a limit on rows and on bytes.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    fmt::Write as _,
};

use base64::{Engine as _, prelude::BASE64_STANDARD};

use super::state::Limits;

/// SQLite names an unnamed column by its whole expression.
const MAX_NAME_BYTES: usize = 128;
/// Room for the row count and the note that says what was cut.
const FOOTER_BYTES: usize = 300;
/// Numbers, dates and ids stay whole when a row is shortened.
const NEVER_CUT_BYTES: usize = 40;

pub(super) enum Cell<'a> {
    /// Already valid JSON.
    Json(Cow<'a, str>),
    Text(&'a str),
    Bytes(&'a [u8]),
}

impl<'a> Cell<'a> {
    pub const NULL: Self = Self::Json(Cow::Borrowed("null"));

    /// Text that is not UTF-8 is shown as the bytes that it is.
    pub fn text(bytes: &'a [u8]) -> Self {
        str::from_utf8(bytes).map_or(Self::Bytes(bytes), Self::Text)
    }

    fn len(&self) -> usize {
        match self {
            Self::Json(json) => json.len(),
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }

    /// Writes the value, or if it is longer than `limit`, its start under a label that says so.
    fn write(&self, limit: usize, out: &mut String) {
        let whole = self.len() <= limit;
        let start = |text: &str| quote(&text[..text.floor_char_boundary(limit)]);
        let _ = match self {
            Self::Json(json) if whole => out.write_str(json),
            Self::Text(text) if whole => out.write_str(&quote(text)),
            Self::Json(json) => write!(out, r#"{{"starts_with":{}}}"#, start(json)),
            Self::Text(text) => write!(out, r#"{{"starts_with":{}}}"#, start(text)),
            Self::Bytes(bytes) => {
                let label = if whole {
                    "base64"
                } else {
                    "starts_with_base64"
                };
                let encoded = BASE64_STANDARD.encode(&bytes[..bytes.len().min(limit)]);
                write!(out, r#"{{"{label}":"{encoded}"}}"#)
            }
        };
    }
}

pub(super) struct Page {
    json: String,
    limits: Limits,
    rows: usize,
    more_rows: bool,
    values_cut: bool,
}

impl Page {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>, limits: Limits) -> Self {
        let names: Vec<_> = distinct(names).iter().map(|name| quote(name)).collect();
        let json = format!(r#""columns":[{}],"rows":["#, names.join(","));
        Self {
            json,
            limits,
            rows: 0,
            more_rows: false,
            values_cut: false,
        }
    }

    /// Adds a row, or returns false if the page is full.
    pub fn push(&mut self, cells: &[Cell<'_>]) -> bool {
        if self.rows == self.limits.rows || self.values_cut {
            self.more_rows = true;
            return false;
        }
        let room = self
            .limits
            .bytes
            .saturating_sub(self.json.len() + FOOTER_BYTES);
        let whole = (cells.iter().map(Cell::len).sum::<usize>() <= room)
            .then(|| encode(cells, usize::MAX))
            .filter(|row| row.len() <= room);
        let row = match whole {
            Some(row) => row,
            // The first row is always shown, or paging could never get past it.
            None if self.rows == 0 => self.shorten(cells, room),
            None => {
                self.more_rows = true;
                return false;
            }
        };
        if self.rows > 0 {
            self.json.push(',');
        }
        self.json.push_str(&row);
        self.rows += 1;
        true
    }

    fn shorten(&mut self, cells: &[Cell<'_>], room: usize) -> String {
        let longer_than = |limit| cells.iter().filter(|cell| cell.len() > limit).count();
        let mut limit = room;
        loop {
            limit = (limit / 4 * 3).max(NEVER_CUT_BYTES);
            let last_try = limit == NEVER_CUT_BYTES;
            if last_try || longer_than(limit).saturating_mul(limit) <= room {
                let row = encode(cells, limit);
                if last_try || row.len() <= room {
                    self.values_cut = longer_than(limit) > 0;
                    return row;
                }
            }
        }
    }

    /// The finished object, which opens with the number of rows under the name `count`.
    pub fn finish(self, count: &str) -> String {
        let Self { json, rows, .. } = self;
        let mut notes = Vec::new();
        if self.values_cut {
            notes.push("Long values were cut; read them in parts with substr().".to_owned());
        }
        if self.more_rows {
            notes.push(format!(
                "There are more rows than these {rows}. Filter or aggregate, or page on with \
                 ORDER BY and LIMIT {rows} OFFSET (the rows read so far)."
            ));
        }
        let truncated = match notes.as_slice() {
            [] => String::new(),
            notes => format!(r#","truncated":"{}""#, notes.join(" ")),
        };
        format!(r#"{{"{count}":{rows},{json}]{truncated}}}"#)
    }
}

fn encode(cells: &[Cell<'_>], limit: usize) -> String {
    let mut row = String::from("[");
    for (index, cell) in cells.iter().enumerate() {
        if index > 0 {
            row.push(',');
        }
        cell.write(limit, &mut row);
    }
    row.push(']');
    row
}

fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Renames a second `id` to `id_2`, unless another column has that name.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names: Vec<_> = names
        .map(|name| &name[..name.floor_char_boundary(MAX_NAME_BYTES)])
        .collect();
    let original: HashSet<_> = names.iter().copied().collect();
    let mut last_suffix = HashMap::new();
    let rename = |&name: &&'a str| {
        let suffix = last_suffix.entry(name).or_insert(0);
        loop {
            *suffix += 1;
            if *suffix == 1 {
                return name.to_owned();
            }
            let renamed = format!("{name}_{suffix}");
            if !original.contains(renamed.as_str()) {
                return renamed;
            }
        }
    };
    names.iter().map(rename).collect()
}
