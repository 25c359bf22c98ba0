//! The calculator's constants and functions.

use std::f64::consts;

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::fast_div::ConstDivisor;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::Outcome;
use super::number::{MAX_BITS, Number, OUT_OF_RANGE, fraction, power_of_ten};
use super::powers::{exp, log, power, root};

const MAX_FACTORS: usize = 20_000;
const MAX_MODULAR_BITS: usize = 8192;

pub enum Function {
    /// Takes from `.0` to `.1` arguments.
    Fixed(usize, usize, fn(&[Number]) -> Outcome<Number>),
    /// Combines one or more arguments, two at a time, starting from the first or from `.0`.
    Fold(Option<u8>, fn(&Number, &Number) -> Outcome<Number>),
    /// Computed on a double.
    Float(fn(f64) -> f64),
    /// Like `Float`, but rounding a large argument would change the result entirely.
    Periodic(fn(f64) -> f64),
}

use Function::{Fixed, Float, Fold, Periodic};

static FUNCTIONS: &[(&str, Function)] = &[
    (
        "abs",
        Fixed(1, 1, |x| Number::new(x[0].magnitude(), x[0].exact)),
    ),
    ("round", Fixed(1, 2, |x| round(&x[0], x.get(1)))),
    (
        "floor",
        Fixed(1, 1, |x| x[0].map(|value| value.floor().into())),
    ),
    (
        "ceil",
        Fixed(1, 1, |x| x[0].map(|value| value.ceil().into())),
    ),
    (
        "trunc",
        Fixed(1, 1, |x| x[0].map(|value| value.trunc().into())),
    ),
    (
        "min",
        Fold(None, |a, b| {
            Ok(if b.value < a.value { b } else { a }.clone())
        }),
    ),
    (
        "max",
        Fold(None, |a, b| {
            Ok(if b.value > a.value { b } else { a }.clone())
        }),
    ),
    ("sum", Fold(None, Number::add)),
    ("prod", Fold(None, Number::multiply)),
    ("pow", Fixed(2, 3, pow)),
    ("sqrt", Fixed(1, 1, |x| root(&x[0], 2))),
    ("cbrt", Fixed(1, 1, |x| root(&x[0], 3))),
    (
        "hypot",
        Fold(Some(0), |a, b| {
            root(&a.multiply(a)?.add(&b.multiply(b)?)?, 2)
        }),
    ),
    ("exp", Fixed(1, 1, |x| exp(&x[0].value))),
    ("log", Fixed(1, 2, |x| log(&x[0], x.get(1)))),
    ("ln", Fixed(1, 1, |x| log(&x[0], None))),
    ("log2", Fixed(1, 1, |x| log(&x[0], Some(&Number::exact(2))))),
    (
        "log10",
        Fixed(1, 1, |x| log(&x[0], Some(&Number::exact(10)))),
    ),
    ("expm1", Float(f64::exp_m1)),
    ("log1p", Float(f64::ln_1p)),
    ("sin", Periodic(f64::sin)),
    ("cos", Periodic(f64::cos)),
    ("tan", Periodic(f64::tan)),
    ("asin", Float(f64::asin)),
    ("acos", Float(f64::acos)),
    ("atan", Float(f64::atan)),
    (
        "atan2",
        Fixed(2, 2, |x| {
            Number::approximate(x[0].float()?.atan2(x[1].float()?), 0)
        }),
    ),
    ("sinh", Float(f64::sinh)),
    ("cosh", Float(f64::cosh)),
    ("tanh", Float(f64::tanh)),
    ("asinh", Float(f64::asinh)),
    ("acosh", Float(f64::acosh)),
    ("atanh", Float(f64::atanh)),
    ("degrees", Float(f64::to_degrees)),
    ("radians", Float(f64::to_radians)),
    ("factorial", Fixed(1, 1, |x| arrangements(&x[0], &x[0]))),
    (
        "perm",
        Fixed(1, 2, |x| arrangements(&x[0], &x[x.len() - 1])),
    ),
    ("comb", Fixed(2, 2, |x| combinations(&x[0], &x[1]))),
    ("gcd", Fold(Some(0), gcd)),
    ("lcm", Fold(Some(1), lcm)),
];

pub fn constant(name: &str) -> Outcome<Number> {
    let value = match name {
        "pi" | "π" => consts::PI,
        "e" => consts::E,
        "tau" => consts::TAU,
        _ => {
            return Err(format!(
                "unknown name {}; the constants are pi, e and tau, a function needs brackets, \
                 and there are no variables",
                super::excerpt(name)
            ));
        }
    };
    Number::approximate(value, 0)
}

impl Function {
    pub fn named(name: &str) -> Outcome<&'static Self> {
        let name = match name {
            "fabs" => "abs",
            "int" => "trunc",
            "arcsin" => "asin",
            "arccos" => "acos",
            "arctan" => "atan",
            other => other,
        };
        let found = FUNCTIONS.iter().find(|(known, _)| *known == name);
        found.map(|(_, function)| function).ok_or_else(|| {
            let names: Vec<_> = FUNCTIONS.iter().map(|(name, _)| *name).collect();
            format!(
                "unknown function {}; there are: {}",
                super::excerpt(name),
                names.join(", ")
            )
        })
    }

    /// `charge` sees every intermediate value, and can stop a call that costs too much.
    pub fn call(
        &self,
        arguments: &[Number],
        mut charge: impl FnMut(Number) -> Outcome<Number>,
    ) -> Outcome<Number> {
        let (fewest, most) = match *self {
            Fixed(fewest, most, _) => (fewest, most),
            Fold(..) => (1, usize::MAX),
            Float(_) | Periodic(_) => (1, 1),
        };
        if !(fewest..=most).contains(&arguments.len()) {
            let expected = match most {
                usize::MAX => format!("{fewest} or more"),
                _ if most == fewest => most.to_string(),
                _ => format!("{fewest} or {most}"),
            };
            return Err(format!(
                "expected {expected} argument(s), found {}",
                arguments.len()
            ));
        }
        let first = &arguments[0];
        match *self {
            Fixed(_, _, function) => function(arguments),
            Fold(start, step) => {
                let (start, rest) = match start {
                    Some(start) => (Number::exact(start), arguments),
                    None => (first.clone(), &arguments[1..]),
                };
                rest.iter()
                    .try_fold(start, |so_far, next| charge(step(&so_far, next)?))
            }
            Float(function) => Number::approximate(function(first.float()?), 0),
            Periodic(function) => {
                let angle = first.float()?;
                if angle.abs() > 1e9 && !(first.exact && fraction(angle)? == first.value) {
                    return Err("the angle is too large for a meaningful result".into());
                }
                Number::approximate(function(angle), 0)
            }
        }
    }
}

/// Ties go to the even neighbour, as in Python.
fn round(number: &Number, places: Option<&Number>) -> Outcome<Number> {
    let places = places.map_or(Ok(IBig::ZERO), |places| places.integer().cloned())?;
    let places = i16::try_from(places).map_err(|_| "too many decimal places")?;
    let scale = power_of_ten(places.into());
    let scaled = &number.value * &scale;
    let mut whole = scaled.round();
    if *scaled.denominator() == UBig::from(2_u8) && whole.bit(0) {
        whole -= whole.signum();
    }
    Number::new(RBig::from(whole) / scale, number.exact)
}

fn pow(arguments: &[Number]) -> Outcome<Number> {
    let [base, exponent, modulus] = arguments else {
        return power(&arguments[0], &arguments[1]);
    };
    let (times, divisor) = (exponent.integer()?.unsigned_abs(), natural(modulus)?);
    if divisor.is_zero() || times.bit_len().max(divisor.bit_len()) > MAX_MODULAR_BITS {
        return Err(format!(
            "the modulus must be positive, and it and the exponent at most {MAX_MODULAR_BITS} bits"
        ));
    }
    let exact = arguments.iter().all(|argument| argument.exact);
    if divisor.is_one() {
        return Number::new(RBig::ZERO, exact);
    }
    let ring = ConstDivisor::new(divisor);
    let mut residue = ring.reduce(base.integer()?.clone());
    if exponent.is_negative() {
        residue = residue
            .inv()
            .ok_or("the base has no inverse for this modulus")?;
    }
    Number::new(residue.pow(&times).residue().into(), exact)
}

fn natural(number: &Number) -> Outcome<UBig> {
    UBig::try_from(number.integer()?.clone()).map_err(|_| "expected a number of 0 or more".into())
}

/// `n * (n-1) * ...`, with `k` factors.
fn arrangements(n: &Number, k: &Number) -> Outcome<Number> {
    let (top, count) = (natural(n)?, natural(k)?);
    if count > top {
        return n.with(k, RBig::ZERO);
    }
    let fits = |&count: &usize| count <= MAX_FACTORS && count * top.bit_len() <= 2 * MAX_BITS;
    let count = usize::try_from(count)
        .ok()
        .filter(fits)
        .ok_or(OUT_OF_RANGE)?;
    n.with(
        k,
        (0..count).map(|step| &top - step).product::<UBig>().into(),
    )
}

fn combinations(n: &Number, k: &Number) -> Outcome<Number> {
    if natural(k)? > natural(n)? {
        return n.with(k, RBig::ZERO);
    }
    let rest = n.subtract(k)?;
    let fewer = if rest.value < k.value { &rest } else { k };
    arrangements(n, fewer)?.divide(&arrangements(fewer, fewer)?)
}

fn gcd(a: &Number, b: &Number) -> Outcome<Number> {
    let (x, y) = (a.integer()?, b.integer()?);
    a.with(
        b,
        if x.is_zero() && y.is_zero() {
            RBig::ZERO
        } else {
            x.gcd(y).into()
        },
    )
}

fn lcm(a: &Number, b: &Number) -> Outcome<Number> {
    let divisor = gcd(a, b)?;
    if divisor.value.is_zero() {
        return Ok(divisor);
    }
    a.with(b, a.magnitude() / divisor.value * b.magnitude())
}
