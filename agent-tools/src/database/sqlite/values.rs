//! Values into and out of SQLite, which converts them by a column's affinity without a word.

use rusqlite::types::ValueRef;

use crate::database::{
    catalog::Column,
    engine::Purpose,
    failure::Failure,
    number::{Magnitude, declared_scale, exact_float, exact_integer},
    page::Cell,
    value::{NOT_A_PLAIN_VALUE, Value},
};

const TOO_MANY_DIGITS: &str = "SQLite would round this number, since it keeps 64-bit integers and \
    about 15 digits of any other. Round it yourself, or use a string and a TEXT column";

/// SQLite's affinities, with NUMERIC split by whether the type's name promises a number.
#[derive(Clone, Copy, PartialEq)]
enum Affinity {
    Exact,
    Real,
    Text,
    Blob,
    /// DATE, BOOLEAN, JSON and the like: text stays text unless it looks like a number.
    Loose,
}

impl Affinity {
    /// The rules, and their order, are those of <https://sqlite.org/datatype3.html>.
    fn of(declared: &str) -> Self {
        let has = |parts: &[&str]| parts.iter().any(|part| declared.contains(part));
        if has(&["point", "interval"]) {
            Self::Loose
        } else if has(&["int"]) {
            Self::Exact
        } else if has(&["char", "clob", "text"]) {
            Self::Text
        } else if has(&["blob"]) || matches!(declared, "" | "any") {
            Self::Blob
        } else if has(&["real", "floa", "doub"]) {
            Self::Real
        } else if has(&["dec", "num"]) {
            Self::Exact
        } else {
            Self::Loose
        }
    }
}

pub(in crate::database) fn fit(
    value: Value,
    column: &Column,
    purpose: Purpose,
) -> Result<Value, String> {
    use Affinity::{Blob, Exact, Loose, Real, Text};

    let affinity = Affinity::of(&column.declared);
    let storing = purpose == Purpose::Store;
    match (value, affinity) {
        (Value::Json(json), _) => match Value::bytes_from_json(&json) {
            Ok(bytes) if matches!(affinity, Blob | Loose) => Ok(bytes),
            Err(problem) if column.declared.contains("blob") => Err(problem),
            _ if storing && !matches!(affinity, Exact | Real) => Ok(Value::Text(json)),
            _ => Err(NOT_A_PLAIN_VALUE.to_owned()),
        },
        (Value::Number(digits), Text) => Ok(Value::Text(digits)),
        (Value::Bool(flag), Text) => Ok(Value::Text(flag.to_string())),
        (Value::Text(text), Loose) if storing && is_numeric_code(text.trim()) => Err(
            "SQLite would store this text as a number and lose how it is written. \
             It needs a TEXT column"
                .to_owned(),
        ),
        (Value::Number(text), _) | (Value::Text(text), Exact | Real | Loose) => {
            match Magnitude::parse(text.trim()) {
                Some(magnitude) => fit_number(text.trim(), &magnitude, affinity),
                // A condition may look for such text, to repair it.
                None if affinity == Loose || !storing => Ok(Value::Text(text)),
                None => Err("give a number, with no separators, units or expressions".to_owned()),
            }
        }
        (value, _) => Ok(value),
    }
}

/// True of `01234`, `+15550100` and `12e3`, which read as numbers but are not written as amounts.
fn is_numeric_code(text: &str) -> bool {
    Magnitude::parse(text).is_some()
        && (matches!(text.as_bytes(), [b'+', ..] | [b'0', b'0'..=b'9', ..])
            || text.contains(['e', 'E']))
}

fn fit_number(text: &str, magnitude: &Magnitude, affinity: Affinity) -> Result<Value, String> {
    // These columns make an integer of a whole float, and of a large one, not the one written.
    if let (Affinity::Exact | Affinity::Loose, Some(whole)) = (affinity, exact_integer(text)) {
        return Ok(Value::Number(whole.to_string()));
    }
    let integer = affinity != Affinity::Real && text.parse::<i64>().is_ok();
    match text.parse::<f64>() {
        _ if integer || exact_float(text).is_some() => Ok(Value::Number(text.to_owned())),
        // The nearest float is what a REAL column is for.
        Ok(float)
            if affinity == Affinity::Real && !magnitude.fits_scale(0) && float.is_normal() =>
        {
            Ok(Value::Number(format!("{float:e}")))
        }
        _ => Err(TOO_MANY_DIGITS.to_owned()),
    }
}

pub(super) fn to_sql(value: &Value) -> Result<ValueRef<'_>, Failure> {
    Ok(match value {
        Value::Null => ValueRef::Null,
        Value::Bool(flag) => ValueRef::Integer(i64::from(*flag)),
        Value::Number(text) => (text.parse().ok().map(ValueRef::Integer))
            .or_else(|| exact_float(text).map(ValueRef::Real))
            .ok_or_else(|| Failure::other(format!("{text}: {TOO_MANY_DIGITS}.")))?,
        Value::Text(text) | Value::Json(text) => ValueRef::Text(text.as_bytes()),
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
    })
}

/// What a column's declared type adds to the stored value.
#[derive(Clone, Copy)]
pub(super) enum Display {
    Plain,
    Boolean,
    Decimal { scale: usize },
}

impl Display {
    pub fn of(declared: Option<&str>) -> Self {
        let declared = declared.unwrap_or_default().to_ascii_lowercase();
        match declared_scale(&declared) {
            Some(scale @ 1..=30) => Self::Decimal {
                scale: scale as usize,
            },
            _ if matches!(declared.as_str(), "bool" | "boolean") => Self::Boolean,
            _ => Self::Plain,
        }
    }

    pub fn cell(self, value: ValueRef<'_>) -> Cell<'_> {
        let json = match (value, self) {
            (ValueRef::Null, _) => return Cell::NULL,
            (ValueRef::Text(bytes), _) => return Cell::text(bytes),
            (ValueRef::Blob(bytes), _) => return Cell::Bytes(bytes),
            (ValueRef::Real(f64::INFINITY), _) => return Cell::Text("Infinity"),
            (ValueRef::Real(f64::NEG_INFINITY), _) => return Cell::Text("-Infinity"),
            (ValueRef::Integer(flag @ (0 | 1)), Self::Boolean) => (flag == 1).to_string(),
            (ValueRef::Integer(integer), Self::Decimal { scale }) => {
                pad(&integer.to_string(), scale)
            }
            (ValueRef::Real(float), Self::Decimal { scale }) => pad(&float.to_string(), scale),
            (ValueRef::Integer(integer), _) => integer.to_string(),
            (ValueRef::Real(float), _) => format!("{float:?}"),
        };
        Cell::Json(json.into())
    }
}

/// Adds the zeros that SQLite dropped, and never rounds.
fn pad(number: &str, scale: usize) -> String {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    format!("{whole}.{fraction:0<scale$}")
}
