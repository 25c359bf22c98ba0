//! JSON numbers, compared without rounding where they are integers.

use super::{
    json::{self, Types},
    split,
};
use serde_json::Value;
use std::{cmp::Ordering, fmt, ops::RangeInclusive};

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
        text.parse().map_or_else(
            |_| Self::Float(text.parse().unwrap_or(f64::NAN)),
            Self::Integer,
        )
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
            "int128" => integers(i128::MIN, i128::MAX),
            "uint128" => Some((Self::Integer(0), Self::Float(u128::MAX as f64))),
            // The largest value that rounds to `f32::MAX` when printed in short form.
            "float" => floats(3.402_823_5e38),
            _ => None,
        }
    }

    /// The `i64` values within these bounds, if the bounds are integers.
    pub fn integers_between(
        least: Option<Self>,
        most: Option<Self>,
    ) -> Option<RangeInclusive<i64>> {
        let integer = |bound, otherwise: i64| match bound {
            None => Some(otherwise.into()),
            Some(Self::Integer(integer)) => Some(integer),
            Some(Self::Float(_)) => None,
        };
        let least = integer(least, i64::MIN)?.max(i64::MIN.into());
        let most = integer(most, i64::MAX)?.min(i64::MAX.into());
        Some(least.try_into().ok()?..=most.try_into().ok()?)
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
pub(super) fn canonical(text: &str) -> String {
    let mut pieces = Vec::new();
    match Types::of(text) {
        Types::NUMBER => as_plain_integer(text).unwrap_or_else(|| Number::parse(text).to_string()),
        Types::STRING if text.contains('\\') => {
            json::string(text).map_or_else(|| text.to_owned(), |text| Value::from(text).to_string())
        }
        Types::ARRAY if split::items(text, |item| pieces.push(canonical(item))).is_ok() => {
            format!("[{}]", pieces.join(","))
        }
        Types::OBJECT => {
            _ = split::members(text, |key, value| {
                pieces.push(format!("{}:{}", Value::from(key), canonical(value)));
            });
            pieces.sort();
            format!("{{{}}}", pieces.join(","))
        }
        _ => text.to_owned(),
    }
}
