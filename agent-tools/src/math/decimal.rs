//! Writes numbers in decimal, saying what rounding took away.

use dashu_base::{Abs, UnsignedAbs};
use dashu_ratio::RBig;

use super::number::{Number, bits, power_of_ten, split};

/// A longer whole part is given in scientific notation.
const MAX_DIGITS: isize = 20_000;
/// The significant digits that a double holds reliably.
const DOUBLE_DIGITS: isize = 15;

/// `number` at `places` decimals (ties away from zero), then whatever that form leaves out.
pub fn describe(number: &Number, places: isize) -> String {
    let value = &number.value;
    let whole_digits = leading_exponent(value) + 1;
    let unrounded = significant(value);
    let mut notes = Vec::new();
    let shown = if whole_digits > MAX_DIGITS && number.exact {
        notes.push(format!(
            "rounded: the whole part has {whole_digits} digits; get some of them with // and %"
        ));
        unrounded
    } else if !number.exact && whole_digits > DOUBLE_DIGITS {
        unrounded
    } else {
        let places = match number.exact {
            true => places,
            false => places.min(DOUBLE_DIGITS + 1 - whole_digits),
        };
        let rounded = round(value, places);
        if rounded == *value || !number.exact && significant(&rounded) == unrounded {
            without_end_zeros(positional(&rounded, places))
        } else {
            let shown = if rounded.is_zero() {
                notes.push(format!("would round to {}", positional(&rounded, places)));
                unrounded
            } else {
                let digits = DOUBLE_DIGITS.max(whole_digits + places + 3);
                let more = if number.exact && digits <= 40 {
                    digits
                } else {
                    DOUBLE_DIGITS
                };
                notes.push(match more >= whole_digits + places {
                    true => format!("rounded from {}", with_digits(value, more)),
                    false => "rounded".into(),
                });
                positional(&rounded, places)
            };
            if number.exact && bits(value) <= 64 && round(value, DOUBLE_DIGITS) != *value {
                notes.push(format!("exactly {value}"));
            }
            shown
        }
    };
    if !number.exact {
        notes.push("approximate, double precision".into());
    }
    if notes.is_empty() {
        shown
    } else {
        format!("{shown} ({})", notes.join("; "))
    }
}

/// `value` to 15 significant digits, in scientific notation if it is very large or small.
pub fn significant(value: &RBig) -> String {
    with_digits(value, DOUBLE_DIGITS)
}

fn with_digits(value: &RBig, digits: isize) -> String {
    let value = round(value, digits - 1 - leading_exponent(value));
    let exponent = leading_exponent(&value);
    if (-7..digits).contains(&exponent) {
        return without_end_zeros(positional(&value, digits - 1 - exponent));
    }
    let mantissa = positional(&(value * power_of_ten(-exponent)), digits - 1);
    format!("{}e{exponent}", without_end_zeros(mantissa))
}

fn round(value: &RBig, places: isize) -> RBig {
    let scale = power_of_ten(places);
    RBig::from((value * &scale).round()) / scale
}

fn positional(value: &RBig, places: isize) -> String {
    let sign = if *value < RBig::ZERO { "-" } else { "" };
    let digits = (value * power_of_ten(places))
        .round()
        .unsigned_abs()
        .to_string();
    let places = places.unsigned_abs();
    let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
    let (whole, decimals) = digits.split_at(digits.len() - places);
    let point = if places == 0 { "" } else { "." };
    format!("{sign}{whole}{point}{decimals}")
}

/// The power of ten of the first digit; 0 for zero.
fn leading_exponent(value: &RBig) -> isize {
    if value.is_zero() {
        return 0;
    }
    let (mantissa, twos) = split(value);
    let closest = (mantissa.abs().log10() + twos as f64 * std::f64::consts::LOG10_2).round();
    closest as isize - isize::from(value.clone().abs() < power_of_ten(closest as isize))
}

fn without_end_zeros(text: String) -> String {
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.').into()
    } else {
        text
    }
}
