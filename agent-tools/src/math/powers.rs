//! Powers, roots and logarithms: exact where the answer is rational.

use dashu_base::{BitTest, NthRoot, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::Outcome;
use super::number::{
    DIVISION_BY_ZERO, MAX_BITS, Number, OUT_OF_RANGE, bits, fraction, nearest, split,
};

/// Roots of a higher degree are not searched for an exact answer.
const MAX_EXACT_ROOT: usize = 64;

pub fn power(base: &Number, exponent: &Number) -> Outcome<Number> {
    if exponent.value.is_zero() {
        return base.with(exponent, RBig::ONE);
    }
    if base.value.is_zero() {
        return match exponent.is_negative() {
            true => Err(DIVISION_BY_ZERO.into()),
            false => Ok(base.clone()),
        };
    }
    if base.is_negative() {
        let whole = exponent.integer().map_err(|_| {
            "a negative number to a fractional power is not a real number; for a cube root use cbrt"
        })?;
        let size = power(&base.map(|value| -value)?, exponent)?;
        return if whole.bit(0) {
            size.map(|value| -value)
        } else {
            Ok(size)
        };
    }
    if base.value.is_one() {
        return Ok(base.clone());
    }
    if base.exact
        && exponent.exact
        && let Some(result) = exact_power(&base.value, &exponent.value)
    {
        return Number::new(result, true);
    }
    if let (Ok(x), Ok(y)) = (base.float(), exponent.float()) {
        // A large exponent would multiply the error made in rounding the base.
        let accurate = y.abs() <= 16.0 || fraction(x)? == base.value;
        let result = if y == 0.5 { x.sqrt() } else { x.powf(y) };
        if accurate && result.is_normal() {
            return Number::approximate(result, 0);
        }
    }
    exp(&(natural_log(&base.value)? * &exponent.value))
}

fn exact_power(base: &RBig, exponent: &RBig) -> Option<RBig> {
    let times = isize::try_from(exponent.numerator()).ok()?;
    let degree = usize::try_from(exponent.denominator())
        .ok()
        .filter(|&n| n <= MAX_EXACT_ROOT)?;
    let root =
        |whole: &UBig| Some(NthRoot::nth_root(whole, degree)).filter(|r| r.pow(degree) == *whole);
    let numerator = root(&base.numerator().unsigned_abs())?;
    let base = RBig::from_parts(numerator.into(), root(base.denominator())?);
    let fewest_bits = (bits(&base) - 1).checked_mul(times.unsigned_abs())?;
    (fewest_bits <= MAX_BITS).then(|| base.pow(times))
}

/// The real root, so that an odd root of a negative number is negative.
pub fn root(number: &Number, degree: u8) -> Outcome<Number> {
    if !number.is_negative() {
        return power(number, &Number::exact(RBig::ONE / RBig::from(degree)));
    }
    if degree.is_multiple_of(2) {
        return Err("a negative number has no real square root".into());
    }
    root(&number.map(|value| -value)?, degree)?.map(|value| -value)
}

pub fn exp(exponent: &RBig) -> Outcome<Number> {
    let float = nearest(exponent);
    if float.abs() <= 16.0 {
        return Number::approximate(float.exp(), 0);
    }
    if float.abs() > MAX_BITS as f64 {
        return Err(OUT_OF_RANGE.into());
    }
    let twos = (float / std::f64::consts::LN_2).round() as isize;
    Number::approximate(nearest(&(exponent - ln_2() * RBig::from(twos))).exp(), twos)
}

/// The logarithm to `base`, or the natural one.
pub fn log(number: &Number, base: Option<&Number>) -> Outcome<Number> {
    let natural = natural_log(&number.value)?;
    let Some(base) = base else {
        return Number::new(natural, number.exact && number.value.is_one());
    };
    if base.value.is_one() {
        return Err("the base of a logarithm cannot be 1".into());
    }
    let result = natural / natural_log(&base.value)?;
    // Otherwise floor(log(1000, 10)) could be 2.
    let whole = RBig::from(result.round());
    if nearest(&(&result - &whole)).abs() < 1e-9
        && exact_power(&base.value, &whole).is_some_and(|power| power == number.value)
    {
        return number.with(base, whole);
    }
    Number::new(result, false)
}

fn natural_log(value: &RBig) -> Outcome<RBig> {
    if *value <= RBig::ZERO {
        return Err("only a positive number has a real logarithm".into());
    }
    // Taking out the nearest power of two leaves a number close to 1, where `ln_1p` is accurate.
    let (mantissa, exponent) = split(value);
    let twos = exponent + mantissa.log2().round() as isize;
    let excess = value * RBig::from(2).pow(-twos) - RBig::ONE;
    let rest = match nearest(&excess) {
        tiny if tiny.abs() < 1e-20 => excess,
        float => fraction(float.ln_1p())?,
    };
    Ok(ln_2() * RBig::from(twos) + rest)
}

fn ln_2() -> RBig {
    RBig::from_parts(
        693_147_180_559_945_309_417_232_121_458_u128.into(),
        10_u128.pow(30).into(),
    )
}
