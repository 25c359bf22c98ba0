//! Writes a schema in a fixed order, whichever features of serde_json the build has.

use super::{ONE_SCHEMA, Object, SCHEMA_LIST, SCHEMA_MAP, note, strings};
use serde_json::Value;
use std::collections::HashMap;

const LEADING: [&str; 5] = ["type", "description", "enum", "properties", "required"];

pub(in crate::tool) fn to_text(schema: &Value) -> String {
    match schema {
        Value::Object(schema) => {
            let mut keywords: Vec<_> = schema.iter().collect();
            keywords.retain(|(key, _)| !key.starts_with(note::PREFIX));
            keywords.sort_by_key(|&(key, _)| {
                let rank = LEADING.iter().position(|leading| leading == key);
                (rank.unwrap_or(LEADING.len()), key)
            });
            object(keywords, |key, value| keyword(schema, key, value))
        }
        other => sorted_text(other),
    }
}

fn keyword(schema: &Object, key: &str, value: &Value) -> String {
    match value {
        Value::Object(_) if key == "properties" => {
            object(properties_in_order(schema), |_, value| to_text(value))
        }
        Value::Object(map) if SCHEMA_MAP.contains(&key) => {
            object(sorted(map), |_, value| to_text(value))
        }
        Value::Array(items) if SCHEMA_LIST.contains(&key) => list(items, to_text),
        _ if ONE_SCHEMA.contains(&key) => to_text(value),
        _ => sorted_text(value),
    }
}

/// As declared where that is known. Otherwise the required ones as listed, then the rest by name.
pub(in crate::tool) fn properties_in_order(schema: &Object) -> Vec<(&String, &Value)> {
    let known = match schema.contains_key(note::ORDER) {
        true => strings(schema, note::ORDER),
        false => strings(schema, "required"),
    };
    let ranks: HashMap<&str, usize> = known.into_iter().zip(0..).collect();
    let properties = schema.get("properties").and_then(Value::as_object);
    let mut properties = properties.map(sorted).unwrap_or_default();
    properties.sort_by_key(|(name, _)| ranks.get(name.as_str()).unwrap_or(&usize::MAX));
    properties
}

/// Any JSON value, with the keys of its objects sorted.
pub(crate) fn sorted_text(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}

fn sorted(map: &Object) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = map.iter().collect();
    members.sort_by_key(|member| member.0);
    members
}

fn object(members: Vec<(&String, &Value)>, write: impl Fn(&str, &Value) -> String) -> String {
    let member =
        |(key, value): (&String, _)| format!("{}:{}", Value::from(key.as_str()), write(key, value));
    let members: Vec<_> = members.into_iter().map(member).collect();
    format!("{{{}}}", members.join(","))
}

fn list(items: &[Value], write: impl Fn(&Value) -> String) -> String {
    let items: Vec<_> = items.iter().map(write).collect();
    format!("[{}]", items.join(","))
}
