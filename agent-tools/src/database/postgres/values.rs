//! Values travel as text both ways, so the server's own functions handle every type exactly.

use std::error::Error;

use bytes::BytesMut;
use serde_json::value::RawValue;
use tokio_postgres::types::{self, FromSql, IsNull, Kind, ToSql, Type, to_sql_checked};

use crate::database::{
    catalog::Column,
    engine::Purpose,
    number::{Magnitude, declared_scale},
    page::Cell,
    state::Limits,
    value::{NOT_A_PLAIN_VALUE, Value},
};

type BoxError = Box<dyn Error + Send + Sync>;

/// PostgreSQL's own limit.
const MAX_ARRAY_DIMENSIONS: usize = 6;

pub(in crate::database) fn fit(
    value: Value,
    column: &Column,
    purpose: Purpose,
) -> Result<Value, String> {
    let declared = column.declared.as_str();
    let is_array = declared.ends_with("[]");
    match &value {
        Value::Json(json) if declared == "bytea" => return Value::bytes_from_json(json),
        Value::Json(json) if is_array && json.starts_with('[') => {
            let dimensions = if declared.starts_with("json") {
                1
            } else {
                MAX_ARRAY_DIMENSIONS
            };
            return array_literal(json, dimensions)
                .map(Value::Text)
                .map_err(|error| error.to_string());
        }
        Value::Json(_) if purpose == Purpose::Compare && declared != "jsonb" => {
            return Err(NOT_A_PLAIN_VALUE.to_owned());
        }
        Value::Text(text) | Value::Number(text) if !is_array => {
            check_time(text.trim(), declared)?;
            if purpose == Purpose::Store {
                check_scale(text.trim(), declared)?;
            }
        }
        _ => {}
    }
    Ok(value)
}

/// The server rounds to a column's scale without a word.
fn check_scale(text: &str, declared: &str) -> Result<(), String> {
    match (declared_scale(declared), Magnitude::parse(text)) {
        (Some(scale), Some(number)) if number.places() > scale => Err(format!(
            "the value would be rounded. Give at most {scale} decimal places"
        )),
        _ => Ok(()),
    }
}

/// The server guesses the order of day and month, and drops what a column has no room for.
fn check_time(text: &str, declared: &str) -> Result<(), String> {
    if declared != "date" && !declared.starts_with("timestamp") {
        return Ok(());
    }
    if (1..=2).contains(&text.bytes().take_while(u8::is_ascii_digit).count()) {
        return Err("write the date year first, as in 2026-03-01".to_owned());
    }
    let time = text.split_once(['T', ' ']).map_or("", |(_, time)| time);
    let (clock, offset) = time.split_once(['+', '-']).unwrap_or((time, ""));
    let counts = |part: &str| part.contains(|digit| matches!(digit, '1'..='9'));
    if declared == "date" && clock.contains(':') && counts(clock) {
        return Err("the time of day would be dropped. Give the date alone".to_owned());
    }
    if declared.ends_with("without time zone") && counts(offset) {
        return Err(
            "the UTC offset would be ignored. Give the time to store, with no offset".to_owned(),
        );
    }
    Ok(())
}

/// Turns `[1, null, "a"]` into `{"1",NULL,"a"}`.
fn array_literal(json: &str, dimensions: usize) -> serde_json::Result<String> {
    let elements = serde_json::from_str::<Vec<&RawValue>>(json)?
        .into_iter()
        .map(|element| {
            if dimensions > 1 && element.get().starts_with('[') {
                return array_literal(element.get(), dimensions - 1);
            }
            Ok(match Value::from_json(element)?.as_text() {
                Some(text) => format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"")),
                None => "NULL".to_owned(),
            })
        });
    Ok(format!(
        "{{{}}}",
        elements.collect::<Result<Vec<_>, _>>()?.join(",")
    ))
}

/// The type that the value would have if it were written into the SQL.
pub(super) fn literal_type(value: &Value) -> Type {
    match value {
        Value::Bool(_) => Type::BOOL,
        Value::Number(text) if text.parse::<i32>().is_ok() => Type::INT4,
        Value::Number(text) if text.parse::<i64>().is_ok() => Type::INT8,
        Value::Number(_) => Type::NUMERIC,
        _ => Type::UNKNOWN,
    }
}

impl ToSql for Value {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, BoxError> {
        out.extend_from_slice(match (self, self.as_text()) {
            (Self::Bytes(bytes), _) => bytes,
            (_, Some(text)) => text.as_bytes(),
            (_, None) => return Ok(IsNull::Yes),
        });
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> types::Format {
        match self {
            Self::Bytes(_) => types::Format::Binary,
            _ => types::Format::Text,
        }
    }

    to_sql_checked!();
}

/// A value as the server sent it.
pub(super) struct Raw<'a>(&'a [u8]);

impl<'a> FromSql<'a> for Raw<'a> {
    fn from_sql(_: &Type, raw: &'a [u8]) -> Result<Self, BoxError> {
        Ok(Self(raw))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

/// How a column is asked for and shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Number,
    /// Its text is JSON already.
    Json,
    /// An array or a row, which the server turns into JSON.
    Structure,
    Bytes,
    Text,
}

impl Format {
    pub fn of(column: &Type) -> Self {
        match *column {
            Type::INT2 | Type::INT4 | Type::INT8 | Type::OID => Self::Number,
            Type::FLOAT4 | Type::FLOAT8 | Type::NUMERIC => Self::Number,
            Type::BOOL | Type::JSON | Type::JSONB => Self::Json,
            Type::BYTEA => Self::Bytes,
            Type::RECORD | Type::RECORD_ARRAY => Self::Structure,
            _ if matches!(column.kind(), Kind::Array(_) | Kind::Composite(_)) => Self::Structure,
            _ => Self::Text,
        }
    }

    pub fn sent_as(self) -> Type {
        if self == Self::Bytes {
            Type::BYTEA
        } else {
            Type::TEXT
        }
    }

    pub fn cell(self, value: Option<Raw<'_>>) -> Cell<'_> {
        let Some(Raw(bytes)) = value else {
            return Cell::NULL;
        };
        match (self, Cell::text(bytes)) {
            (Self::Bytes, _) => Cell::Bytes(bytes),
            (Self::Number, cell @ Cell::Text("NaN" | "Infinity" | "-Infinity")) => cell,
            (Self::Number | Self::Json | Self::Structure, Cell::Text(json)) => {
                Cell::Json(json.into())
            }
            (_, cell) => cell,
        }
    }
}

/// New names for the columns, and the expressions that send them as text.
///
/// A value that the server cuts is still longer than a page, so it is never taken for whole.
pub(super) fn projection(columns: &[tokio_postgres::Column], limits: Limits) -> (String, String) {
    let length = limits.bytes + 1;
    let (names, outputs): (Vec<_>, Vec<_>) = (columns.iter().enumerate())
        .map(|(index, column)| {
            let name = format!("c{index}");
            let value = match Format::of(column.type_()) {
                Format::Bytes => name.clone(),
                Format::Structure => format!("pg_catalog.to_json({name})::text"),
                _ => format!("{name}::text"),
            };
            (name, format!("pg_catalog.substr({value}, 1, {length})"))
        })
        .unzip();
    (names.join(","), outputs.join(","))
}
