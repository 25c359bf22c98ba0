//! The calculator's number: a fraction that knows whether it is exact.

use dashu_base::{Abs, BitTest};
use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};

use super::Outcome;

/// The most bits in a numerator or a denominator: about 78,900 decimal digits.
pub const MAX_BITS: usize = 1 << 18;

pub const OUT_OF_RANGE: &str = "a value is too large or too close to zero (the limit is about \
    78,000 digits); work with logarithms, or use pow(base, exponent, modulus) for a remainder";
pub const DIVISION_BY_ZERO: &str = "division by zero";

/// An approximate number has the 53 significant bits of a double but the range of an exact one,
/// so `exp(-1000)` does not turn into zero.
#[derive(Clone)]
pub struct Number {
    pub value: RBig,
    pub exact: bool,
}

impl Number {
    pub fn exact(value: impl Into<RBig>) -> Self {
        Self {
            value: value.into(),
            exact: true,
        }
    }

    /// Keeps `value` within the size limit: a fraction that has grown too long is approximated.
    pub fn new(value: RBig, exact: bool) -> Outcome<Self> {
        if exact && bits(&value) <= MAX_BITS {
            return Ok(Self::exact(value));
        }
        let (mantissa, exponent) = split(&value);
        Self::approximate(mantissa, exponent)
    }

    /// `mantissa * 2**exponent`.
    pub fn approximate(mantissa: f64, exponent: isize) -> Outcome<Self> {
        if exponent.unsigned_abs() >= MAX_BITS {
            return Err(OUT_OF_RANGE.into());
        }
        let value = fraction(mantissa)? * RBig::from(2).pow(exponent);
        Ok(Self {
            value,
            exact: false,
        })
    }

    /// Reads an unsigned decimal such as `12`, `.5` or `1.5e-3`, exactly.
    pub fn parse(text: &str) -> Outcome<Self> {
        let malformed = || format!("{} is not a number", super::excerpt(text));
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent: i64 = exponent.parse().map_err(|_| malformed())?;
        if exponent.unsigned_abs() + mantissa.len() as u64 > MAX_BITS as u64 * 3 / 10 {
            return Err(OUT_OF_RANGE.into());
        }
        let digits: UBig = [whole, decimals]
            .concat()
            .parse()
            .map_err(|_| malformed())?;
        let exponent = exponent as isize - decimals.len() as isize;
        let scale = || UBig::from(10u8).pow(exponent.unsigned_abs());
        Ok(Self::exact(match exponent {
            0 => RBig::from(digits),
            1.. => RBig::from(digits * scale()),
            _ => RBig::from_parts(digits.into(), scale()),
        }))
    }

    /// Applies an operation that loses nothing.
    pub fn map(&self, operation: impl FnOnce(&RBig) -> RBig) -> Outcome<Self> {
        Self::new(operation(&self.value), self.exact)
    }

    pub fn add(&self, other: &Self) -> Outcome<Self> {
        self.with(other, &self.value + &other.value)
    }

    pub fn subtract(&self, other: &Self) -> Outcome<Self> {
        self.with(other, &self.value - &other.value)
    }

    pub fn multiply(&self, other: &Self) -> Outcome<Self> {
        self.with(other, &self.value * &other.value)
    }

    pub fn divide(&self, other: &Self) -> Outcome<Self> {
        self.with(other, self.quotient(other)?)
    }

    pub fn floor_divide(&self, other: &Self) -> Outcome<Self> {
        self.with(other, self.quotient(other)?.floor().into())
    }

    /// The remainder with the sign of the divisor, as in Python.
    pub fn remainder(&self, other: &Self) -> Outcome<Self> {
        self.with(
            other,
            &self.value - &other.value * self.quotient(other)?.floor(),
        )
    }

    fn quotient(&self, other: &Self) -> Outcome<RBig> {
        if other.value.is_zero() {
            return Err(DIVISION_BY_ZERO.into());
        }
        Ok(&self.value / &other.value)
    }

    /// The result of an operation on `self` and `other`: exact if both are.
    pub fn with(&self, other: &Self, result: RBig) -> Outcome<Self> {
        Self::new(result, self.exact && other.exact)
    }

    pub fn is_negative(&self) -> bool {
        *self.value.numerator() < IBig::ZERO
    }

    pub fn magnitude(&self) -> RBig {
        self.value.clone().abs()
    }

    pub fn integer(&self) -> Outcome<&IBig> {
        if !self.value.is_int() {
            return Err("expected a whole number".into());
        }
        Ok(self.value.numerator())
    }

    /// The nearest double, unless that would lose the size of the number.
    pub fn float(&self) -> Outcome<f64> {
        let float = nearest(&self.value);
        if float.is_normal() || self.value.is_zero() {
            return Ok(float);
        }
        Err("the argument must be zero or between 1e-307 and 1e308 in size".into())
    }
}

pub fn bits(value: &RBig) -> usize {
    value
        .numerator()
        .bit_len()
        .max(value.denominator().bit_len())
}

pub fn nearest(value: &RBig) -> f64 {
    value.to_f64().value()
}

pub fn fraction(float: f64) -> Outcome<RBig> {
    RBig::try_from(float).map_err(|_| "the result is not a finite real number".into())
}

pub fn power_of_ten(exponent: isize) -> RBig {
    RBig::from(10).pow(exponent)
}

/// A mantissa between 0.5 and 2 in size (or zero), and its power of two.
pub fn split(value: &RBig) -> (f64, isize) {
    let (numerator, denominator) = (value.numerator(), value.denominator());
    let exponent = numerator.bit_len() as isize - denominator.bit_len() as isize;
    let mantissa = Relaxed::from_parts(
        numerator << (-exponent).max(0) as usize,
        denominator << exponent.max(0) as usize,
    );
    (mantissa.to_f64().value(), exponent)
}
