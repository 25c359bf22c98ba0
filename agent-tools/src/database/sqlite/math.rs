//! SQLite's mathematical functions, which the bundled build leaves out.
//!
//! Most other builds have them, so queries, views and generated columns count on them.

use rusqlite::{
    Connection, Result,
    functions::{Context, FunctionFlags},
    types::{Value, ValueRef},
};

use crate::database::number::Magnitude;

type Unary = (&'static str, fn(f64) -> f64);
type Binary = (&'static str, fn(f64, f64) -> f64);

const ROUNDING: &[Unary] = &[
    ("ceil", f64::ceil),
    ("ceiling", f64::ceil),
    ("floor", f64::floor),
    ("trunc", f64::trunc),
];

const UNARY: &[Unary] = &[
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", f64::to_degrees),
    ("exp", f64::exp),
    ("ln", |x| above(0.0, x).ln()),
    ("log", |x| above(0.0, x).log10()),
    ("log10", |x| above(0.0, x).log10()),
    ("log2", |x| above(0.0, x).log2()),
    ("radians", f64::to_radians),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];

const BINARY: &[Binary] = &[
    ("atan2", f64::atan2),
    ("log", |base, x| above(0.0, x).log(above(1.0, base))),
    ("mod", |x, y| x % y),
    ("pow", f64::powf),
    ("power", f64::powf),
];

/// NaN stands for "no answer" throughout, and SQLite turns it into NULL.
pub(super) fn register(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8
        | FunctionFlags::SQLITE_DETERMINISTIC
        | FunctionFlags::SQLITE_INNOCUOUS;
    connection.create_scalar_function("pi", 0, flags, |_| Ok(std::f64::consts::PI))?;
    for &(name, apply) in ROUNDING {
        connection.create_scalar_function(name, 1, flags, move |call| {
            Ok(match number(call, 0) {
                Some(Value::Real(x)) => Some(Value::Real(apply(x))),
                whole => whole,
            })
        })?;
    }
    for &(name, apply) in UNARY {
        connection
            .create_scalar_function(name, 1, flags, move |call| Ok(float(call, 0).map(apply)))?;
    }
    for &(name, apply) in BINARY {
        connection.create_scalar_function(name, 2, flags, move |call| {
            Ok(float(call, 0).zip(float(call, 1)).map(|(x, y)| apply(x, y)))
        })?;
    }
    Ok(())
}

fn above(bound: f64, x: f64) -> f64 {
    if x > bound { x } else { f64::NAN }
}

/// An argument that is a number, or text that spells one.
fn number(call: &Context<'_>, index: usize) -> Option<Value> {
    match call.get_raw(index) {
        ValueRef::Integer(whole) => Some(Value::Integer(whole)),
        ValueRef::Real(x) => Some(Value::Real(x)),
        other => {
            let text = other.as_str().ok()?.trim();
            Magnitude::parse(text)?;
            let whole = text.parse().ok().map(Value::Integer);
            whole.or_else(|| text.parse().ok().map(Value::Real))
        }
    }
}

fn float(call: &Context<'_>, index: usize) -> Option<f64> {
    match number(call, index)? {
        Value::Integer(whole) => Some(whole as f64),
        Value::Real(x) => Some(x),
        _ => None,
    }
}
