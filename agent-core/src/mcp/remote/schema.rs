//! Fits a server's input schema to what the API takes and this crate can check.
//!
//! A rule that cannot stay moves into a description. The server still enforces it.

use regex_lite::Regex;
use schemars::{
    Schema,
    transform::{RecursiveTransform, Transform},
};
use serde_json::{Map, Value, json};
use std::{
    collections::{BTreeMap, HashSet},
    fmt::Write,
    ptr,
};

type Object = Map<String, Value>;

/// What is still wrong with the result is reported by the tool made from it.
pub(super) fn adapt(schema: Value, tool_description: &mut String) -> Value {
    let mut schema = match schema {
        Value::Null => Schema::default(),
        Value::Object(schema) => schema.into(),
        other => return other,
    };
    RecursiveTransform(modernise).transform(&mut schema);
    let original = schema.as_value().clone();
    let root = schema.ensure_object();
    root.entry("type").or_insert("object".into());
    flatten_root(root, &original, tool_description);
    schema.into()
}

/// Rewrites the forms of older drafts, and patterns such as lookahead that cannot be checked here.
fn modernise(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    // Go's encoder writes an empty list or map as `null`.
    schema.retain(|keyword, value| !value.is_null() || keyword == "default" || keyword == "const");
    if schema.get("items").is_some_and(Value::is_array) {
        rename(schema, "items", "prefixItems");
        rename(schema, "additionalItems", "items");
    }
    for (flag, bound) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        if schema.get(flag).is_some_and(Value::is_boolean)
            && schema.remove(flag) == Some(true.into())
        {
            rename(schema, bound, flag);
        }
    }
    if let Some(Value::String(pattern)) = schema.get("pattern")
        && Regex::new(pattern).is_err()
    {
        let before = schema
            .get("description")
            .and_then(Value::as_str)
            .unwrap_or_default();
        let description = format!("{before}\nMust match the pattern {pattern}");
        schema.insert("description".into(), description.trim_start().into());
        schema.remove("pattern");
    }
}

fn rename(schema: &mut Object, old: &str, new: &str) {
    if let Some(value) = schema.remove(old) {
        schema.insert(new.into(), value);
    }
}

/// The API takes no union or reference at the root, so their properties become the root's own.
fn flatten_root(root: &mut Object, original: &Value, tool_description: &mut String) {
    let mut members: Vec<(&Value, bool)> = Vec::new();
    if let Some(target) = referenced(original, original) {
        root.remove("$ref");
        members.push((target, true));
    }
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let Some(branches) = original[keyword].as_array() else {
            continue;
        };
        root.remove(keyword);
        let _ = write!(
            tool_description,
            "\n\nThe input must also fit {}",
            json!({keyword: branches})
        );
        let resolved = branches
            .iter()
            .map(|branch| referenced(original, branch).unwrap_or(branch));
        members.extend(resolved.map(|branch| (branch, keyword == "allOf")));
    }
    if members.is_empty() {
        return;
    }
    // Branches that refer to one definition would each copy it.
    let mut seen = HashSet::new();
    members
        .retain(|&(member, always_applies)| seen.insert((ptr::from_ref(member), always_applies)));

    let mut choices: BTreeMap<&String, Vec<&Value>> = BTreeMap::new();
    let mut required: Vec<&str> = Vec::new();
    for (member, always_applies) in members.into_iter().chain([(original, true)]) {
        for (name, property) in member["properties"].as_object().into_iter().flatten() {
            choices.entry(name).or_default().push(property);
        }
        let names = member["required"].as_array().filter(|_| always_applies);
        required.extend(names.into_iter().flatten().filter_map(Value::as_str));
    }
    required.sort_unstable();
    required.dedup();
    let properties = choices.into_iter().map(|(name, mut options)| {
        options.dedup();
        let property = match options[..] {
            [only] => only.clone(),
            _ => json!({"anyOf": options}),
        };
        (name.clone(), property)
    });
    root.insert("properties".into(), properties.collect());
    root.insert("required".into(), required.into());
}

fn referenced<'a>(root: &'a Value, schema: &Value) -> Option<&'a Value> {
    root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
}
