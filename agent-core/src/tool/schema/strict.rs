//! The subset of JSON Schema that the API can enforce while the model writes.
//!
//! A constraint outside it moves into the description, and is still checked on our side.

use super::{Object, append_description, note, sorted_text, strings, subschemas, to_text};
use serde_json::{Value, json};

const FORMATS: [&str; 10] = [
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "uri",
    "ipv4",
    "ipv6",
    "uuid",
];

pub(crate) struct StrictSchema {
    pub text: String,
    pub complexity: Complexity,
}

/// What the API counts over all the strict schemas of a request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Complexity {
    schemas: usize,
    optional: usize,
    unions: usize,
}

impl Complexity {
    pub fn plus(self, other: Self) -> Result<Self, String> {
        let total = Self {
            schemas: self.schemas + other.schemas,
            optional: self.optional + other.optional,
            unions: self.unions + other.unions,
        };
        // The lowest limits among current models. One schema alone must stay below the last two.
        let limits = [
            (total.schemas > 20, "20 strict tools"),
            (
                total.optional > 24 || other.optional >= 24,
                "24 optional strict properties",
            ),
            (
                total.unions > 16 || other.unions >= 16,
                "16 strict properties with a union type",
            ),
        ];
        match limits.into_iter().find(|limit| limit.0) {
            Some((_, limit)) => Err(format!(
                "it takes the request to the API's limit of {limit}"
            )),
            None => Ok(total),
        }
    }
}

impl StrictSchema {
    pub fn new(schema: &Value) -> Result<Self, String> {
        let mut schema = schema.clone();
        let mut complexity = Complexity {
            schemas: 1,
            ..Complexity::default()
        };
        rewrite(&mut schema, "", &mut complexity)?;
        Ok(Self {
            text: to_text(&schema),
            complexity,
        })
    }
}

fn rewrite(schema: &mut Value, path: &str, complexity: &mut Complexity) -> Result<(), String> {
    let inexpressible = |what: &str| match path {
        "" => format!("the input is {what}"),
        _ => format!("`{path}` is {what}"),
    };
    let schema = schema.as_object_mut();
    let schema = schema.ok_or_else(|| inexpressible("free-form JSON"))?;
    if let Some(what) = outside_subset(schema) {
        return Err(inexpressible(what));
    }
    if let Some(branches) = schema.remove("oneOf") {
        schema.insert("anyOf".into(), branches);
    }
    describe_unsupported(schema);
    split_nullable_enum(schema);
    if strings(schema, "type").contains(&"object") {
        schema.insert("additionalProperties".into(), false.into());
    }
    let required = strings(schema, "required").len();
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("additionalProperties", _) => {}
            ("properties", Value::Object(properties)) => {
                complexity.optional += properties.len().saturating_sub(required);
                for (name, property) in properties {
                    let dot = if path.is_empty() { "" } else { "." };
                    rewrite(property, &format!("{path}{dot}{name}"), complexity)?;
                    let is_union = property["anyOf"].is_array() || property["type"].is_array();
                    complexity.unions += usize::from(is_union);
                }
            }
            ("items", items) => rewrite(items, &format!("{path}[]"), complexity)?,
            (keyword, value) => {
                for subschema in subschemas(keyword, value) {
                    rewrite(subschema, path, complexity)?;
                }
            }
        }
    }
    Ok(())
}

fn outside_subset(schema: &Object) -> Option<&'static str> {
    let has = |keyword| schema.contains_key(keyword);
    let types = strings(schema, "type");
    let is_union = has("anyOf") || has("oneOf");
    let open = schema.get("additionalProperties");
    let open = open.map_or(!has("properties"), |rest| *rest != false);
    let mut values = schema
        .get("enum")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let is_container = |value: &Value| value.is_array() || value.is_object();
    // On a scalar these only narrow the value, so the description can carry them.
    let is_combined = has("not") || has("if") || has("allOf") || has("dependentSchemas");
    let is_scalar = !types.is_empty() && !types.contains(&"object") && !types.contains(&"array");
    Some(if has("$ref") {
        "recursive, or a reference"
    } else if types.contains(&"object") && (open || has("patternProperties")) {
        "a map"
    } else if has("prefixItems") {
        "a tuple"
    } else if is_combined && !is_scalar || is_union && has("type") {
        "a combination of schemas"
    } else if values.any(is_container) || schema.get("const").is_some_and(is_container) {
        "a choice among lists or objects"
    } else if types.contains(&"array") && !has("items") {
        "a list of free-form JSON"
    } else if types.is_empty() && !is_union && !has("enum") && !has("const") {
        "free-form JSON"
    } else {
        return None;
    })
}

fn describe_unsupported(schema: &mut Object) {
    let mut moved = Vec::new();
    schema.retain(|keyword, value| {
        let supported = match keyword.as_str() {
            "type" | "description" | "default" | "enum" | "const" | "anyOf" | "items" => true,
            "properties" | "required" | "additionalProperties" => true,
            "$defs" | "definitions" => return false,
            "format" => FORMATS.iter().any(|format| value == format),
            "minItems" => value.as_u64().is_some_and(|least| least <= 1),
            "pattern" => value.as_str().is_some_and(is_simple_pattern),
            other => other.starts_with(note::PREFIX),
        };
        if !supported {
            moved.push(format!("{keyword}: {}", sorted_text(value)));
        }
        supported
    });
    if !moved.is_empty() {
        moved.sort();
        append_description(schema, &format!("({})", moved.join(", ")));
    }
}

/// No word boundaries, flags or repeat counts of three digits.
fn is_simple_pattern(pattern: &str) -> bool {
    let large_repeat = pattern.split('{').skip(1).any(|rest| {
        let counts = rest.split('}').next().unwrap_or("");
        counts.split(',').any(|count| count.len() > 2)
    });
    let plain_groups = pattern.replace("(?:", "(");
    !large_repeat
        && ![r"\b", r"\B", "(?"]
            .iter()
            .any(|part| plain_groups.contains(part))
}

/// The API rejects a list of types beside `enum`.
fn split_nullable_enum(schema: &mut Object) {
    let (Some(Value::Array(types)), Some(Value::Array(values))) =
        (schema.get("type"), schema.get("enum"))
    else {
        return;
    };
    let branch = |kind: &Value| {
        let of_kind = |value: &&Value| match value {
            Value::String(_) => kind == "string",
            Value::Bool(_) => kind == "boolean",
            Value::Number(_) => kind == "integer" || kind == "number",
            _ => false,
        };
        let values: Vec<_> = values.iter().filter(of_kind).collect();
        match kind == "null" {
            true => Some(json!({"type": "null"})),
            false => (!values.is_empty()).then(|| json!({"type": kind, "enum": values})),
        }
    };
    let branches = types.iter().filter_map(branch).collect();
    schema.remove("type");
    schema.remove("enum");
    schema.insert("anyOf".into(), branches);
}
