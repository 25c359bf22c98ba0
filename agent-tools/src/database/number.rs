//! Decimal numbers as text, so that no digit passes through a float unnoticed.

/// The size of a number, as its significant digits times a power of ten.
#[derive(Debug, PartialEq)]
pub(super) struct Magnitude {
    digits: String,
    exponent: i64,
}

impl Magnitude {
    /// Reads `-12.50`, `.5` or `1e3`; anything else is not a number.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let exponent = i64::from(exponent.parse::<i32>().ok()?);
        let significant = all.trim_end_matches('0');
        let exponent = match significant {
            "" => 0,
            _ => exponent + significant.len().abs_diff(all.len()) as i64 - fraction.len() as i64,
        };
        Some(Self {
            digits: significant.trim_start_matches('0').to_owned(),
            exponent,
        })
    }

    /// Whether rounding to `scale` decimal places, or to tens if that is -1, leaves it as it is.
    pub fn fits_scale(&self, scale: i64) -> bool {
        self.digits.is_empty() || -self.exponent <= scale
    }
}

/// The 64-bit integer that `5`, `5.0` or `5e3` is, if there is one.
pub(super) fn exact_integer(text: &str) -> Option<i64> {
    let Magnitude { digits, exponent } = Magnitude::parse(text)?;
    let size = match digits.as_str() {
        "" => 0,
        digits => digits.parse::<i128>().ok()?,
    };
    let size = size.checked_mul(10_i128.checked_pow(exponent.try_into().ok()?)?)?;
    i64::try_from(if text.starts_with('-') { -size } else { size }).ok()
}

/// The float that prints as the same number, if there is one.
pub(super) fn exact_float(text: &str) -> Option<f64> {
    let float: f64 = text.parse().ok()?;
    (Magnitude::parse(text)? == Magnitude::parse(&format!("{float:e}"))?).then_some(float)
}

/// The 2 of `decimal(10, 2)`, given a type's name in lower case.
pub(super) fn declared_scale(declared: &str) -> Option<i16> {
    let (name, arguments) = declared.strip_suffix(')')?.split_once('(')?;
    if !matches!(name.trim(), "decimal" | "numeric") {
        return None;
    }
    arguments.split_once(',')?.1.trim().parse().ok()
}
