//! From what schemars generates to what the model is sent.

mod normalise;
mod strict;
mod text;

pub(super) use normalise::Normaliser;
pub(crate) use strict::{Complexity, StrictSchema};
pub(crate) use text::sorted_text;
pub(super) use text::{properties_in_order, to_text};

use serde_json::{Map, Value};

pub(super) type Object = Map<String, Value>;

/// Our own notes in a schema. They guide the checks and are never sent.
pub(super) mod note {
    pub const PREFIX: &str = "\0";
    /// The names of the properties, as declared.
    pub const ORDER: &str = "\0order";
    /// The Rust number type, as schemars names it: `uint32`, `double`.
    pub const NUMBER_TYPE: &str = "\0number";
    /// The type reads `null`, though an optional property does not advertise that.
    pub const TAKES_NULL: &str = "\0null";
}

/// Keywords that hold one schema, a list of schemas, and a map of schemas.
const ONE_SCHEMA: [&str; 10] = [
    "items",
    "additionalProperties",
    "unevaluatedProperties",
    "unevaluatedItems",
    "propertyNames",
    "contains",
    "not",
    "if",
    "then",
    "else",
];
const SCHEMA_LIST: [&str; 4] = ["prefixItems", "anyOf", "oneOf", "allOf"];
const SCHEMA_MAP: [&str; 5] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "$defs",
    "definitions",
];

/// The schemas directly under one keyword.
fn subschemas<'a>(keyword: &str, value: &'a mut Value) -> Vec<&'a mut Value> {
    match value {
        _ if ONE_SCHEMA.contains(&keyword) => vec![value],
        Value::Array(list) if SCHEMA_LIST.contains(&keyword) => list.iter_mut().collect(),
        Value::Object(map) if SCHEMA_MAP.contains(&keyword) => map.values_mut().collect(),
        _ => Vec::new(),
    }
}

/// The strings of a keyword that holds one or several, such as `type` or `required`.
pub(super) fn strings<'a>(schema: &'a Object, keyword: &str) -> Vec<&'a str> {
    match schema.get(keyword) {
        Some(Value::String(one)) => vec![one],
        Some(Value::Array(several)) => several.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}

fn append_description(schema: &mut Object, more: &str) {
    let description = match schema.get("description").and_then(Value::as_str) {
        Some(first) => format!("{first}\n{more}"),
        None => more.to_owned(),
    };
    schema.insert("description".into(), description.into());
}
