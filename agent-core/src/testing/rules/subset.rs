//! The part of JSON Schema that strict tools and output formats may use.

use std::collections::HashSet;
use std::slice;

use serde_json::Value;

use super::{Verdict, is_among};
use crate::testing::json::{items, members, text};

const ANNOTATIONS: &str = "title description default $defs definitions $schema";
const KEYWORDS: &str = "type enum const anyOf allOf $ref properties required additionalProperties \
                        items minItems format pattern";
const TYPES: &str = "null boolean integer number string array object";
const FORMATS: &str = "date-time time date duration email hostname uri ipv4 ipv6 uuid";

// The lowest limits among current models.
const MAX_STRICT_TOOLS: usize = 20;
const MAX_OPTIONAL: usize = 24;
const MAX_UNIONS: usize = 16;
/// The API documents no figure for a "large" repeat.
const MAX_REPEAT: u64 = 1000;
const MAX_DEPTH: usize = 128;

pub(super) fn check(body: &Value) -> Verdict {
    let tools = items(&body["tools"]).iter().enumerate();
    let mut schemas: Vec<_> = tools
        .filter(|(_, tool)| tool["strict"] == true && tool.get("input_schema").is_some())
        .map(|(index, tool)| (format!("tools.{index}.custom"), &tool["input_schema"]))
        .collect();
    require!(
        schemas.len() <= MAX_STRICT_TOOLS,
        "Too many strict tools ({}). The maximum is {MAX_STRICT_TOOLS}.",
        schemas.len()
    );
    let format = &body["output_config"]["format"];
    if !format.is_null() {
        schemas.push(("output_config.format.schema".into(), &format["schema"]));
    }

    let (mut optional, mut unions) = (0, 0);
    for (path, root) in schemas {
        let mut walk = Walk {
            root,
            open: vec!["#"],
            seen: HashSet::new(),
            optional: 0,
            unions: 0,
        };
        walk.schema(root, 0)
            .map_err(|fault| format!("{path}: Invalid schema: {fault}"))?;
        require!(
            walk.optional < MAX_OPTIONAL && walk.unions < MAX_UNIONS,
            "{path}: Schema is too complex for compilation."
        );
        optional += walk.optional;
        unions += walk.unions;
    }
    require!(
        optional <= MAX_OPTIONAL,
        "Schemas contain too many optional parameters ({optional}); the limit is {MAX_OPTIONAL}."
    );
    require!(
        unions <= MAX_UNIONS,
        "Schemas contain too many parameters with union types ({unions}); the limit is {MAX_UNIONS}."
    );
    Ok(())
}

struct Walk<'a> {
    root: &'a Value,
    /// The references being followed, outermost first.
    open: Vec<&'a str>,
    seen: HashSet<&'a str>,
    optional: usize,
    unions: usize,
}

impl<'a> Walk<'a> {
    fn schema(&mut self, schema: &'a Value, depth: usize) -> Verdict {
        require!(depth < MAX_DEPTH, "Schema is nested too deeply");
        check_keywords(schema)?;
        check_combinations(schema)?;
        if let Some(reference) = schema.get("$ref") {
            self.follow(text(reference), depth)?;
        }
        for (name, property) in members(&schema["properties"]) {
            self.optional += usize::from(!items(&schema["required"]).iter().any(|key| key == name));
            self.unions +=
                usize::from(property.get("anyOf").is_some() || property["type"].is_array());
        }
        members(&schema["properties"])
            .map(|(_, property)| property)
            .chain(schema.get("items"))
            .chain(items(&schema["anyOf"]))
            .chain(items(&schema["allOf"]))
            .try_for_each(|inner| self.schema(inner, depth + 1))
    }

    fn follow(&mut self, reference: &'a str, depth: usize) -> Verdict {
        require!(
            !self.open.contains(&reference),
            "Circular reference detected in schema definitions: {reference}. \
             Self-referencing or mutually-referencing definitions are not supported."
        );
        let pointer = reference
            .strip_prefix('#')
            .ok_or("External references are not supported")?;
        let target = self
            .root
            .pointer(pointer)
            .ok_or_else(|| format!("Reference {reference} cannot be resolved"))?;
        if self.seen.insert(reference) {
            self.open.push(reference);
            self.schema(target, depth + 1)?;
            self.open.pop();
        }
        Ok(())
    }
}

fn check_keywords(schema: &Value) -> Verdict {
    require!(
        schema.is_object(),
        "A schema must be an object, not {schema}"
    );
    for (keyword, value) in members(schema) {
        let supported = match keyword.as_str() {
            "type" => types(schema).iter().all(|name| is_among(text(name), TYPES)),
            "format" => is_among(text(value), FORMATS),
            "minItems" => value.as_u64().is_some_and(|count| count <= 1),
            "additionalProperties" => *value == false,
            "enum" => value.is_array() && items(value).iter().all(is_scalar),
            "const" => is_scalar(value),
            "pattern" => is_simple_pattern(text(value)),
            other => is_among(other, KEYWORDS) || is_among(other, ANNOTATIONS),
        };
        require!(supported, "'{keyword}': {value} is not supported");
    }
    Ok(())
}

fn check_combinations(schema: &Value) -> Verdict {
    let has = |keyword: &str| schema.get(keyword).is_some();
    require!(
        ["type", "enum", "const", "anyOf", "allOf", "$ref"]
            .into_iter()
            .any(has),
        "A schema must have a 'type'"
    );
    require!(
        !types(schema).iter().any(|name| name == "object") || has("additionalProperties"),
        "For 'object' type, 'additionalProperties' must be explicitly set to false"
    );
    require!(
        !(has("enum") && schema["type"].is_array()),
        "'enum' beside a list of types is not supported"
    );
    require!(
        !has("anyOf")
            || members(schema).all(|(key, _)| key == "anyOf" || is_among(key, ANNOTATIONS)),
        "Only annotations are supported beside 'anyOf'"
    );
    if let all @ [_, _, ..] = items(&schema["allOf"]) {
        require!(
            all.iter().all(|member| ["$ref", "anyOf", "allOf"]
                .iter()
                .all(|key| member.get(key).is_none())),
            "'allOf' with several members cannot hold '$ref', 'anyOf' or 'allOf'"
        );
        let mut stated = all.iter().filter_map(|member| member.get("type"));
        let first = stated.next();
        require!(
            stated.all(|other| Some(other) == first),
            "The members of 'allOf' conflict"
        );
    }
    Ok(())
}

fn types(schema: &Value) -> &[Value] {
    match &schema["type"] {
        Value::Null => &[],
        Value::Array(names) => names,
        name => slice::from_ref(name),
    }
}

fn is_scalar(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}

/// No backreference, lookaround, word boundary or large repeat.
fn is_simple_pattern(pattern: &str) -> bool {
    let mut chars = pattern.chars();
    let mut in_class = false;
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        let unsupported = match c {
            '\\' => matches!(chars.next(), Some('1'..='9' | 'b' | 'B' | 'k')) && !in_class,
            '[' | ']' => {
                in_class = c == '[';
                false
            }
            _ if in_class => false,
            '(' => ["?=", "?!", "?<=", "?<!"]
                .iter()
                .any(|look| rest.starts_with(look)),
            '{' => {
                let bounds = rest.split('}').next().unwrap_or_default().split(',');
                bounds
                    .filter_map(|bound| bound.parse::<u64>().ok())
                    .any(|count| count > MAX_REPEAT)
            }
            _ => false,
        };
        if unsupported {
            return false;
        }
    }
    true
}
