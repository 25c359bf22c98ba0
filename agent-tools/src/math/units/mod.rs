//! Unit conversion, in exact arithmetic.

mod lookup;
mod table;

use super::decimal::significant;
use super::expression::evaluate;
use super::number::{Number, bits};
use super::{Outcome, excerpt};
use table::Quantity;

#[derive(Clone)]
struct Unit {
    name: String,
    quantity: Quantity,
    /// A calculator expression for one of this unit in the quantity's base unit.
    size: String,
    /// How far the unit's zero is above the true zero, in this unit.
    zero: &'static str,
    /// Says which reading of an ambiguous spelling this is.
    note: Option<&'static str>,
}

pub fn convert(value: f64, from_text: &str, to_text: &str) -> Outcome<String> {
    if !value.is_finite() {
        return Err("`value` must be a finite number".into());
    }
    let (from, to) = resolve(from_text, to_text)?;
    // The shortest decimal form is what the caller wrote: 0.1, not the double next to it.
    let value = evaluate(&format!("{value:e}"))?;
    let base = value
        .add(&evaluate(from.zero)?)?
        .multiply(&evaluate(&from.size)?)?;
    if from.quantity == Quantity::Temperature && base.is_negative() {
        return Err(format!(
            "{} {} is below absolute zero; for a difference use delta_C, delta_F or delta_K",
            show(&value),
            from.name
        ));
    }
    let result = base
        .divide(&evaluate(&to.size)?)?
        .subtract(&evaluate(to.zero)?)?;
    let mut text = format!(
        "{} {} = {} {}",
        show(&value),
        from.name,
        show(&result),
        to.name
    );
    for note in [from.note, to.note.filter(|_| to.note != from.note)]
        .into_iter()
        .flatten()
    {
        text.extend(["\nNote: ", note, "."]);
    }
    Ok(text)
}

fn show(number: &Number) -> String {
    if number.exact && number.value.is_int() && bits(&number.value) <= 90 {
        return number.value.to_string();
    }
    significant(&number.value)
}

/// Each side narrows the readings of the other: `oz` beside `ml` is the fluid ounce.
fn resolve(from_text: &str, to_text: &str) -> Outcome<(Unit, Unit)> {
    let (from, to) = (readings(from_text)?, readings(to_text)?);
    let choose = |text: &str, units: &[Unit], others: &[Unit]| {
        let fits = |unit: &&Unit| others.iter().any(|other| other.quantity == unit.quantity);
        match units.iter().filter(fits).collect::<Vec<_>>().as_slice() {
            [] => Err(format!(
                "cannot convert {} to {}",
                label(&from[0]),
                label(&to[0])
            )),
            // Readings of different quantities are listed with the usual one first.
            [first, rest @ ..] if rest.iter().all(|unit| unit.quantity != first.quantity) => {
                Ok((*first).clone())
            }
            several => {
                let names: Vec<_> = several.iter().map(|unit| unit.name.as_str()).collect();
                Err(format!(
                    "{} is ambiguous; write one of: {}",
                    excerpt(text),
                    names.join(", ")
                ))
            }
        }
    };
    let source = choose(from_text, &from, &to)?;
    let target = choose(to_text, &to, std::slice::from_ref(&source))?;
    Ok((source, target))
}

fn label(unit: &Unit) -> String {
    format!("{} ({})", unit.name, unit.quantity.name())
}

/// Never empty.
fn readings(text: &str) -> Outcome<Vec<Unit>> {
    let units = lookup::readings(text);
    if !units.is_empty() {
        return Ok(units);
    }
    let quantities: Vec<_> = table::TABLE
        .iter()
        .map(|(quantity, _)| quantity.name())
        .collect();
    Err(format!(
        "unknown unit {}{}; give the symbol or English name of a unit of {}",
        excerpt(text),
        lookup::closest(text)
            .map(|name| format!(" (did you mean {name}?)"))
            .unwrap_or_default(),
        quantities.join(", ")
    ))
}
