//! Values travel as text both ways, so the server's own functions handle every type exactly.

use std::error::Error;

use bytes::BytesMut;
use serde_json::value::RawValue;
use tokio_postgres::types::{self, FromSql, IsNull, Kind, ToSql, Type, to_sql_checked};

use crate::database::{
    catalog::Column,
    engine::Purpose,
    number::{Magnitude, declared_scale, exact_integer},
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
    match (&value, declared.strip_suffix("[]")) {
        (Value::Json(json), _) if declared == "bytea" => Value::bytes_from_json(json),
        (Value::Json(json), Some(element)) if json.starts_with('[') => {
            let dimensions = if element.starts_with("json") {
                1
            } else {
                MAX_ARRAY_DIMENSIONS
            };
            let fit_element = |value| fit_scalar(value, element, purpose);
            array_literal(json, dimensions, &fit_element).map(Value::Text)
        }
        (Value::Json(_), _) if purpose == Purpose::Compare && declared != "jsonb" => {
            Err(NOT_A_PLAIN_VALUE.to_owned())
        }
        (_, Some(_)) => Ok(value),
        (_, None) => fit_scalar(value, declared, purpose),
    }
}

fn fit_scalar(value: Value, declared: &str, purpose: Purpose) -> Result<Value, String> {
    let (Value::Text(text) | Value::Number(text)) = &value else {
        return Ok(value);
    };
    let text = text.trim();
    // The server reads neither 5.0 nor 5e3 as an integer.
    if matches!(declared, "smallint" | "integer" | "bigint")
        && let Some(whole) = exact_integer(text)
    {
        return Ok(Value::Number(whole.to_string()));
    }
    check_time(text, declared)?;
    if purpose == Purpose::Store {
        check_scale(text, declared)?;
    }
    Ok(value)
}

/// The server rounds to a column's scale without a word.
fn check_scale(text: &str, declared: &str) -> Result<(), String> {
    // Nearly every locale gives `money` two places.
    let scale = declared_scale(declared).or((declared == "money").then_some(2));
    match (scale, Magnitude::parse(text)) {
        (Some(scale), Some(number)) if !number.fits_scale(scale.into()) => Err(match scale {
            0.. => format!("the value would be rounded. Give at most {scale} decimal places"),
            _ => format!(
                "the value would be rounded. Give a multiple of 1e{}",
                scale.unsigned_abs()
            ),
        }),
        _ => Ok(()),
    }
}

/// The server guesses the order of day and month, and drops what a column has no room for.
fn check_time(text: &str, declared: &str) -> Result<(), String> {
    let has_date = declared == "date" || declared.starts_with("timestamp");
    let has_no_zone = declared.ends_with("without time zone");
    if has_date && (1..=2).contains(&text.bytes().take_while(u8::is_ascii_digit).count()) {
        return Err("write the date year first, as in 2026-03-01".to_owned());
    }
    let Some(colon) = text.find(':').filter(|_| has_date || has_no_zone) else {
        return Ok(());
    };
    let in_clock = |c: char| c.is_ascii_digit() || c == ':' || c == '.';
    let date = text[..colon].trim_end_matches(in_clock);
    let zone = text[colon..].trim_start_matches(in_clock);
    let clock = &text[date.len()..text.len() - zone.len()];
    let counts = |part: &str| part.contains(|digit| matches!(digit, '1'..='9'));
    if declared == "date" && counts(clock) {
        return Err("the time of day would be dropped. Give the date alone".to_owned());
    }
    if !has_date && counts(date) {
        return Err("the date would be dropped. Give the time of day alone".to_owned());
    }
    let names_a_zone = (zone
        .to_ascii_lowercase()
        .split(|c: char| !c.is_alphabetic()))
    .any(|word| !matches!(word, "" | "z" | "utc" | "gmt" | "am" | "pm" | "ad" | "bc"));
    if has_no_zone && (counts(zone) || names_a_zone) {
        return Err(
            "the time zone or UTC offset would be ignored. Give the time to store, with neither"
                .to_owned(),
        );
    }
    Ok(())
}

/// Turns `[1, null, "a"]` into `{"1",NULL,"a"}`.
fn array_literal(
    json: &str,
    dimensions: usize,
    fit_element: &dyn Fn(Value) -> Result<Value, String>,
) -> Result<String, String> {
    let elements: Vec<&RawValue> = serde_json::from_str(json).map_err(|error| error.to_string())?;
    let elements = elements.into_iter().map(|element| {
        if dimensions > 1 && element.get().starts_with('[') {
            return array_literal(element.get(), dimensions - 1, fit_element);
        }
        let value = Value::from_json(element).map_err(|error| error.to_string())?;
        Ok(match fit_element(value)?.as_text() {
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
