//! Random schemas, and values that come close to fitting a schema.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const KEYS: [&str; 4] = ["a", "b", "ab", "é\""];
const TYPES: [&str; 7] = [
    "null", "boolean", "integer", "number", "string", "array", "object",
];

fn pick<T: Clone>(choices: &[T], random: &mut Rng) -> T {
    choices[random.usize(..choices.len())].clone()
}

fn scalar(kind: &str, random: &mut Rng) -> Value {
    let choices = match kind {
        "boolean" => json!([true, false]),
        "integer" => json!([0, 1, 1, 2, 2.0, 3, 7, 30, -1, 256, 4_294_967_296u64]),
        "number" => json!([0, 1, 2.5, -0.5, 3.0, 1e39]),
        "string" => json!([
            "",
            "a",
            "b",
            "ab",
            "1",
            "true",
            "[1]",
            "Red",
            "é\n",
            "a \"long\" text with \\ and ]}"
        ]),
        _ => json!([null]),
    };
    pick(choices.as_array().unwrap(), random)
}

pub fn any(depth: usize, random: &mut Rng) -> Value {
    let kinds = if depth == 0 { &TYPES[..5] } else { &TYPES };
    of_type(
        pick(kinds, random),
        &Value::Null,
        &Value::Null,
        depth,
        random,
    )
}

/// Mostly fits the schema. Now and then a part is something else, or is sent as a string.
pub fn instance(schema: &Value, root: &Value, depth: usize, random: &mut Rng) -> Value {
    match random.u8(..24) {
        _ if depth == 0 => return any(0, random),
        0 | 1 => return any(1, random),
        2 => return instance(schema, root, depth, random).to_string().into(),
        _ => {}
    }
    if let Some(reference) = schema["$ref"].as_str() {
        return instance(root.pointer(&reference[1..]).unwrap(), root, depth, random);
    }
    let mut unions = ["anyOf", "oneOf", "allOf"].into_iter();
    if let Some(branches) = unions.find_map(|union| schema[union].as_array()) {
        return instance(&pick(branches, random), root, depth, random);
    }
    match (schema.get("const"), &schema["enum"], &schema["type"]) {
        (Some(only), _, _) => only.clone(),
        (_, Value::Array(values), _) => pick(values, random),
        (_, _, Value::String(kind)) => of_type(kind, schema, root, depth, random),
        (_, _, Value::Array(kinds)) => of_type(
            pick(kinds, random).as_str().unwrap(),
            schema,
            root,
            depth,
            random,
        ),
        _ => of_type(
            pick(&[pick(&TYPES, random), "array", "object"], random),
            schema,
            root,
            depth,
            random,
        ),
    }
}

fn of_type(kind: &str, schema: &Value, root: &Value, depth: usize, random: &mut Rng) -> Value {
    let part = |schema: &Value, random: &mut Rng| match schema {
        Value::Null => any((depth - 1).min(1), random),
        schema => instance(schema, root, depth - 1, random),
    };
    match kind {
        "array" => {
            let exact = schema["minItems"].as_u64().filter(|_| random.u8(..8) > 0);
            let length = exact.unwrap_or_else(|| random.u64(..3)) as usize;
            let item = |index| schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
            (0..length).map(|index| part(item(index), random)).collect()
        }
        "object" => {
            let mut members = Map::new();
            let listed = schema["properties"].as_object();
            let mut sorted = Vec::from_iter(listed.into_iter().flatten());
            sorted.sort_by_key(|property| property.0);
            for (key, property) in sorted {
                if random.u8(..10) > 0 {
                    members.insert(key.clone(), part(property, random));
                }
            }
            let rest = &schema["additionalProperties"];
            for key in KEYS {
                if random.u8(..if *rest == false { 40 } else { 3 }) == 0 {
                    members.insert(key.into(), part(rest, random));
                }
            }
            members.into()
        }
        scalar_kind => scalar(scalar_kind, random),
    }
}

/// One to three keywords of draft 2020-12.
pub fn schema(depth: usize, random: &mut Rng) -> Value {
    if random.u8(..12) == 0 {
        return random.bool().into();
    }
    let mut keywords = Map::new();
    for _ in 0..random.u8(1..4) {
        let inner = |random: &mut Rng| schema(depth - 1, random);
        let (key, other) = (pick(&KEYS, random), pick(&KEYS, random));
        let (names, value): (&[&str], Value) = match random.u8(..if depth == 0 { 10 } else { 22 }) {
            0 | 1 => (&["type"], pick(&TYPES, random).into()),
            2 => (
                &["type"],
                json!([pick(&TYPES[..3], random), pick(&TYPES[3..], random)]),
            ),
            3 => (
                &[
                    "minimum",
                    "maximum",
                    "exclusiveMinimum",
                    "exclusiveMaximum",
                    "multipleOf",
                ],
                pick(&[json!(1), json!(2), json!(2.5)], random),
            ),
            4 => (
                &[
                    "minLength",
                    "maxLength",
                    "minItems",
                    "maxItems",
                    "minProperties",
                    "maxProperties",
                    "minContains",
                    "maxContains",
                ],
                random.u8(..3).into(),
            ),
            5 => (&["enum"], json!([any(1, random), any(0, random)])),
            6 => (&["required"], json!([key])),
            7 => (&["dependentRequired"], json!({key: [other]})),
            8 => (&["uniqueItems"], true.into()),
            9 => (&["pattern"], pick(&["^a", "b$", r"\d"], random).into()),
            10..=12 => (
                &["properties", "properties", "dependentSchemas"],
                json!({key: inner(random), other: inner(random)}),
            ),
            13 => (
                &["patternProperties"],
                json!({"^a": inner(random), "b$": inner(random)}),
            ),
            14..=16 => (
                &["anyOf", "oneOf", "allOf", "prefixItems"],
                json!([inner(random), inner(random)]),
            ),
            17 => (
                &["unevaluatedProperties", "unevaluatedItems"],
                pick(&[false.into(), inner(random)], random),
            ),
            18 => {
                keywords.insert("if".into(), inner(random));
                (&["then", "else"], inner(random))
            }
            _ => (
                &[
                    "items",
                    "additionalProperties",
                    "contains",
                    "not",
                    "propertyNames",
                ],
                inner(random),
            ),
        };
        keywords.insert(pick(names, random).into(), value);
    }
    keywords.into()
}

/// The value as text: compact, spread over lines, or with a letter escaped.
pub fn spelled(value: &Value, random: &mut Rng) -> String {
    match random.u8(..4) {
        0 => format!(" {value:#}\r\n"),
        1 => value
            .to_string()
            .replace('é', "\\u00e9")
            .replace('R', "\\u0052"),
        _ => value.to_string(),
    }
}
