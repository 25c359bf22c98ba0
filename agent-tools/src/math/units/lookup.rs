//! Finds the units that a spelling can mean.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Unit;
use super::table::{BINARY, DECIMAL, Prefixes, Quantity, READINGS, Row, SMALL, TABLE};

const MAX_BYTES: usize = 80;

static INDEX: LazyLock<Index> = LazyLock::new(Index::new);

/// Positions in `Index::units`, by spelling.
type Spellings = HashMap<String, Vec<usize>>;

#[derive(Default)]
struct Index {
    units: Vec<Unit>,
    symbols: Spellings,
    names: Spellings,
    lowercase_symbols: Spellings,
}

pub fn readings(text: &str) -> Vec<Unit> {
    if text.len() > MAX_BYTES {
        return Vec::new();
    }
    let text = text
        .replace(['_', '-'], " ")
        .replace('μ', "µ")
        .replace('º', "°")
        .replace(['.', '·'], "");
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let units = single(&text);
    if units.is_empty() {
        rate(&text).unwrap_or_default()
    } else {
        units
    }
}

/// The name that `text` is probably a misspelling of.
pub fn closest(text: &str) -> Option<&'static str> {
    let key = name_key(text.get(..text.len().min(MAX_BYTES))?);
    let distance = |unit: &Unit| strsim::damerau_levenshtein(&key, &name_key(&unit.name));
    let unit = INDEX.units.iter().min_by_key(|unit| distance(unit))?;
    (distance(unit) <= key.len() / 4).then_some(&unit.name)
}

fn single(text: &str) -> Vec<Unit> {
    let units = INDEX.find(text);
    if units.is_empty() {
        raised(text).unwrap_or_default()
    } else {
        units
    }
}

/// A square or cubic length.
fn raised(text: &str) -> Option<Vec<Unit>> {
    let lowercase = text.to_ascii_lowercase();
    [
        (
            2,
            Quantity::Area,
            ["square", "sq"],
            ["**2", "^2", "²", "2", "squared"],
        ),
        (
            3,
            Quantity::Volume,
            ["cubic", "cu"],
            ["**3", "^3", "³", "3", "cubed"],
        ),
    ]
    .into_iter()
    .find_map(|(power, quantity, before, after)| {
        let prefix = before.iter().find(|word| lowercase.starts_with(**word));
        let suffix = after.iter().find(|word| lowercase.ends_with(**word));
        let length = match (prefix, suffix) {
            (Some(prefix), None) => &text[prefix.len()..],
            (None, Some(suffix)) => &text[..text.len() - suffix.len()],
            _ => return None,
        };
        let lengths = INDEX.find(length.trim()).into_iter();
        let units = lengths
            .filter(|unit| unit.quantity == Quantity::Length)
            .map(|unit| Unit {
                name: format!("{} {}", before[0], unit.name),
                quantity,
                size: format!("({})**{power}", unit.size),
                ..unit
            });
        Some(units.collect())
    })
}

/// Something per unit of time.
fn rate(text: &str) -> Option<Vec<Unit>> {
    let lowercase = text.to_ascii_lowercase();
    let (at, divider) = ["/", " per "]
        .iter()
        .find_map(|by| Some((lowercase.find(by)?, by)))?;
    let times = INDEX.find(text[at + divider.len()..].trim());
    let time = times.iter().find(|unit| unit.quantity == Quantity::Time)?;
    let units = single(text[..at].trim()).into_iter().filter_map(|unit| {
        Some(Unit {
            name: format!("{} per {}", unit.name, time.name),
            quantity: unit.quantity.per_time()?,
            size: format!("({})/({})", unit.size, time.size),
            note: unit.note.or(time.note),
            ..unit
        })
    });
    Some(units.collect())
}

/// A name without case, spaces, plural endings or British spelling.
fn name_key(name: &str) -> String {
    let name = name
        .to_lowercase()
        .replace("metre", "meter")
        .replace("litre", "liter");
    let singular = |word| match word {
        "feet" => "foot",
        "inches" => "inch",
        "centuries" => "century",
        "millennia" => "millennium",
        word if str::len(word) > 2 => str::strip_suffix(word, 's').unwrap_or(word),
        word => word,
    };
    name.split([' ', '-']).map(singular).collect()
}

impl Index {
    fn new() -> Self {
        let mut index = Self::default();
        for (quantity, rows) in TABLE {
            for row in *rows {
                index.add(*quantity, row, ("", "", "1"));
                let prefixes: &[&[_]] = match row.prefixes {
                    Prefixes::None => &[],
                    Prefixes::Small => &[SMALL],
                    Prefixes::Metric => &[SMALL, DECIMAL],
                    Prefixes::Data => &[DECIMAL, BINARY],
                };
                for prefix in prefixes.iter().copied().flatten() {
                    index.add(*quantity, row, *prefix);
                }
            }
        }
        for (spellings, name, note) in READINGS {
            for unit in index.find(name) {
                let position = index.units.len();
                index.units.push(Unit {
                    note: Some(*note),
                    ..unit
                });
                for spelling in spellings.split(", ") {
                    list(&mut index.symbols, spelling.into(), position);
                    list(&mut index.names, name_key(spelling), position);
                }
            }
        }
        index
    }

    fn add(&mut self, quantity: Quantity, row: &Row, prefix: (&str, &str, &str)) {
        let (prefix_name, prefix_symbols, multiple) = prefix;
        let position = self.units.len();
        let names: Vec<_> = row
            .names
            .split(", ")
            .map(|name| [prefix_name, name].concat())
            .collect();
        for name in &names {
            list(&mut self.names, name_key(name), position);
        }
        for prefix in prefix_symbols.split(' ') {
            for symbol in row
                .symbols
                .split_whitespace()
                .map(|symbol| [prefix, symbol].concat())
            {
                list(&mut self.lowercase_symbols, symbol.to_lowercase(), position);
                list(&mut self.symbols, symbol, position);
            }
        }
        let is_decimal_bytes = row.names == "byte" && DECIMAL.contains(&prefix);
        self.units.push(Unit {
            name: names[0].clone(),
            quantity,
            size: format!("{multiple}*({})", row.size),
            zero: row.zero,
            note: is_decimal_bytes.then_some("kB, MB, GB step by 1000; for 1024 use KiB, MiB, GiB"),
        });
    }

    /// A symbol as written, else a name, else a symbol in another case or with a plural `s`.
    fn find(&self, text: &str) -> Vec<Unit> {
        let symbol = text.replace(' ', "");
        let positions = (self.symbols.get(&symbol))
            .or_else(|| self.names.get(&name_key(text)))
            .or_else(|| self.lowercase_symbols.get(&symbol.to_lowercase()))
            .or_else(|| {
                self.symbols
                    .get(symbol.strip_suffix('s').filter(|rest| rest.len() > 1)?)
            })
            .or_else(|| self.lowercase_symbols.get(&name_key(text)));
        positions
            .into_iter()
            .flatten()
            .map(|&position| self.units[position].clone())
            .collect()
    }
}

fn list(spellings: &mut Spellings, spelling: String, position: usize) {
    let positions = spellings.entry(spelling).or_default();
    if !positions.contains(&position) {
        positions.push(position);
    }
}
