//! JSON numbers, compared without rounding where they are integers.

use serde_json::Value;
use std::{cmp::Ordering, fmt};

/// More digits than any Rust integer has.
const MAX_DIGITS: usize = 40;

#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    #[inline]
    pub fn parse(text: &str) -> Self {
        match text.parse::<i64>() {
            Ok(small) => Self::Integer(small.into()),
            Err(_) => text.parse().map_or_else(
                |_| Self::Float(text.parse().unwrap_or(f64::NAN)),
                Self::Integer,
            ),
        }
    }

    pub fn of(value: &Value) -> Option<Self> {
        value.is_number().then(|| Self::parse(&value.to_string()))
    }

    /// The limits of a Rust number type, by the name that schemars gives it.
    pub fn range_of(number_type: &str) -> Option<(Self, Self)> {
        let integers = |least: i128, most: i128| Some((Self::Integer(least), Self::Integer(most)));
        let floats = |most: f64| Some((Self::Float(-most), Self::Float(most)));
        match number_type {
            "int32" => integers(i32::MIN.into(), i32::MAX.into()),
            "uint32" => integers(0, u32::MAX.into()),
            "int64" | "int" => integers(i64::MIN.into(), i64::MAX.into()),
            "uint64" | "uint" => integers(0, u64::MAX.into()),
            // The largest value that rounds to `f32::MAX` when printed in short form.
            "float" => floats(3.402_823_5e38),
            _ => None,
        }
    }

    pub fn as_float(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    pub fn is_multiple_of(self, step: Self) -> bool {
        if let (Self::Integer(value), Self::Integer(step)) = (self, step) {
            return value.checked_rem(step).is_none_or(|rest| rest == 0);
        }
        let steps = self.as_float() / step.as_float();
        (steps - steps.round()).abs() <= steps.abs() * 4.0 * f64::EPSILON
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(ours), Self::Integer(theirs)) => Some(ours.cmp(theirs)),
            _ => self.as_float().partial_cmp(&other.as_float()),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

#[inline]
pub(super) fn is_plain_integer(text: &str) -> bool {
    text != "-0" && !text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
}

/// Whether a number is too short to overflow a float, so that it need not be parsed to know.
#[inline]
pub(super) fn is_surely_finite(text: &str) -> bool {
    text.len() < 300 && !text.bytes().any(|byte| byte | 0x20 == b'e')
}

/// `12.0` and `1.2e1` as `12`. `None` unless the number is exactly an integer.
pub(super) fn as_plain_integer(text: &str) -> Option<String> {
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with('-')));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    let trailing_zeros = digits.len() - significant.len();
    let significant = significant.trim_start_matches('0');
    if significant.is_empty() {
        return Some("0".into());
    }
    let zeros = exponent.parse::<isize>().ok()?;
    let zeros = zeros.checked_add_unsigned(trailing_zeros)?;
    let zeros = usize::try_from(zeros.checked_sub_unsigned(fraction.len())?).ok()?;
    (zeros <= MAX_DIGITS).then(|| format!("{sign}{significant}{}", "0".repeat(zeros)))
}

/// One text for all spellings of a value, for `enum`, `const` and `uniqueItems`.
pub(super) fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) => {
            let text = number.to_string();
            as_plain_integer(&text).unwrap_or_else(|| Number::parse(&text).to_string())
        }
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(canonical).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                format!("{}:{}", Value::from(key.as_str()), canonical(value))
            };
            let mut members: Vec<_> = members.iter().map(member).collect();
            members.sort();
            format!("{{{}}}", members.join(","))
        }
        other => other.to_string(),
    }
}

pub(super) fn canonical_text(text: &str) -> String {
    serde_json::from_str(text).map_or_else(|_| text.to_owned(), |value| canonical(&value))
}
