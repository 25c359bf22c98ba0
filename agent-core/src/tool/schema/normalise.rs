//! Rewrites schemars' output: inlined, closed, and with nothing that the model does not need.

use super::{Object, append_description, note, strings, subschemas};
use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const DEFINITIONS: &str = "#/$defs/";
const UNIONS: [&str; 2] = ["oneOf", "anyOf"];

pub(in crate::tool) struct Normaliser {
    definitions: Object,
    recursive: BTreeSet<String>,
    referenced: BTreeSet<String>,
    /// The definitions that are being inlined, in case a type is flattened into itself.
    inlined: Vec<String>,
}

impl Normaliser {
    pub fn generator() -> SchemaGenerator {
        let settings = SchemaSettings::draft2020_12().for_deserialize();
        settings.into_generator()
    }

    pub fn new(mut generator: SchemaGenerator) -> Self {
        let definitions = generator.take_definitions(false);
        let recursive = definitions.keys();
        let recursive = recursive.filter(|name| reaches_itself(name, &definitions));
        Self {
            recursive: recursive.cloned().collect(),
            definitions,
            referenced: BTreeSet::new(),
            inlined: Vec::new(),
        }
    }

    /// Gives the root the definitions that are still referred to: the recursive ones.
    pub fn finish(mut self, root: &mut Object) {
        let mut kept = Object::new();
        while let Some(name) = self.referenced.pop_first() {
            if !kept.contains_key(&name) {
                let definition = self.definitions.get(&name).cloned().unwrap_or_default();
                kept.insert(name, self.normalise(definition, false).into());
            }
        }
        if !kept.is_empty() {
            root.insert("$defs".into(), kept.into());
        }
    }

    /// An `optional` schema is that of a property which can be left out instead of being null.
    pub fn normalise(&mut self, schema: Value, optional: bool) -> Object {
        let inlined_outside = self.inlined.len();
        let mut schema = into_object(schema);
        while self.inline(&mut schema) || optional && remove_null(&mut schema) {}
        distribute_properties(&mut schema);
        remove_noise(&mut schema);

        let required: BTreeSet<_> = strings(&schema, "required")
            .into_iter()
            .map(String::from)
            .collect();
        for (keyword, value) in &mut schema {
            match (keyword.as_str(), value) {
                ("properties", Value::Object(properties)) => {
                    for (name, property) in properties {
                        let optional = !required.contains(name);
                        *property = self.normalise(property.take(), optional).into();
                    }
                }
                ("additionalProperties" | "items", Value::Bool(false)) => {}
                (keyword, value) => {
                    for subschema in subschemas(keyword, value) {
                        *subschema = self.normalise(subschema.take(), false).into();
                    }
                }
            }
        }
        collapse_unit_enum(&mut schema);
        if schema.contains_key("properties") && !schema.contains_key("$ref") {
            schema.entry("additionalProperties").or_insert(false.into());
        }
        self.inlined.truncate(inlined_outside);
        schema
    }

    fn inline(&mut self, schema: &mut Object) -> bool {
        let Some(name) = schema.get("$ref").and_then(definition_name) else {
            return false;
        };
        // A closed object cannot gain properties through a reference.
        let extended = schema.contains_key("properties");
        if self.inlined.iter().filter(|outer| **outer == name).count() > 1
            || self.recursive.contains(&name) && !extended
        {
            self.referenced.insert(name);
            return false;
        }
        let Some(definition) = self.definitions.get(&name) else {
            return false;
        };
        self.inlined.push(name);
        schema.remove("$ref");
        merge(schema, into_object(definition.clone()));
        true
    }
}

fn into_object(schema: Value) -> Object {
    match schema {
        Value::Object(schema) => schema,
        Value::Bool(false) => Object::from_iter([("not".into(), json!({}))]),
        _ => Object::new(),
    }
}

fn definition_name(reference: &Value) -> Option<String> {
    let pointer = crate::tool::check::pointer_of(reference.as_str()?)?;
    let name = pointer.strip_prefix(&DEFINITIONS[1..])?;
    Some(name.replace("~1", "/").replace("~0", "~"))
}

fn reaches_itself(name: &str, definitions: &Object) -> bool {
    let mut seen = BTreeSet::new();
    let mut waiting: Vec<&Value> = definitions.get(name).into_iter().collect();
    while let Some(value) = waiting.pop() {
        match value {
            Value::Array(items) => waiting.extend(items),
            Value::Object(members) => {
                waiting.extend(members.values());
                match members.get("$ref").and_then(definition_name) {
                    Some(target) if target == name => return true,
                    Some(target) if seen.insert(target.clone()) => {
                        waiting.extend(definitions.get(&target));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    false
}

/// Adds what `other` demands to `schema`, whose own annotations win.
fn merge(schema: &mut Object, other: Object) {
    for (keyword, theirs) in other {
        let Some(ours) = schema.get_mut(&keyword) else {
            schema.insert(keyword, theirs);
            continue;
        };
        match (keyword.as_str(), ours, theirs) {
            ("properties", Value::Object(ours), Value::Object(theirs)) => {
                for (name, property) in theirs {
                    ours.entry(name).or_insert(property);
                }
            }
            ("required" | "allOf", Value::Array(ours), Value::Array(mut theirs)) => {
                theirs.retain(|item| !ours.contains(item));
                ours.append(&mut theirs);
            }
            ("oneOf" | "anyOf" | "$ref", _, theirs) => {
                let both = Object::from_iter([("allOf".into(), json!([{ keyword: theirs }]))]);
                merge(schema, both);
            }
            _ => {}
        }
    }
}

fn remove_null(schema: &mut Object) -> bool {
    let mut removed = false;
    let null_forms = [
        ("type", json!("null")),
        ("enum", Value::Null),
        ("anyOf", json!({"type": "null"})),
    ];
    for (keyword, null) in null_forms {
        let Some(Value::Array(choices)) = schema.get_mut(keyword) else {
            continue;
        };
        if choices.len() < 2 || !choices.contains(&null) {
            continue;
        }
        choices.retain(|choice| *choice != null);
        removed = true;
        if let ([only], "type" | "anyOf") = (&mut choices[..], keyword) {
            let only = only.take();
            schema.remove(keyword);
            match keyword {
                "type" => _ = schema.insert(keyword.into(), only),
                _ => merge(schema, into_object(only)),
            }
        }
    }
    if removed {
        schema.insert(note::TAKES_NULL.into(), true.into());
        schema.retain(|keyword, value| keyword != "default" || !value.is_null());
    }
    removed
}

/// A flattened enum gives properties beside a union. Each branch gets them, so each can be closed.
fn distribute_properties(schema: &mut Object) {
    let is_union = |part: &Value| UNIONS.iter().any(|union| part.get(union).is_some());
    if schema.get("type").is_none_or(|kind| kind != "object") {
        return;
    }
    if !UNIONS.iter().any(|union| schema.contains_key(*union))
        && let Some(Value::Array(parts)) = schema.get_mut("allOf")
        && let Some(position) = parts.iter().position(is_union)
    {
        let union = into_object(parts.remove(position));
        schema.retain(|keyword, parts| keyword != "allOf" || *parts != json!([]));
        merge(schema, union);
    }
    let Some((union, Value::Array(branches))) = UNIONS
        .into_iter()
        .find_map(|union| schema.remove_entry(union))
    else {
        return;
    };
    let is_annotation = |keyword: &str| {
        matches!(keyword, "description" | "default" | "examples")
            || keyword.starts_with(note::PREFIX)
    };
    let (annotations, shared): (Object, Object) = std::mem::take(schema)
        .into_iter()
        .partition(|(keyword, _)| is_annotation(keyword));
    let branches = branches.into_iter().map(|branch| {
        let mut branch = into_object(branch);
        branch.retain(|keyword, value| keyword != "additionalProperties" || *value != false);
        merge(&mut branch, shared.clone());
        Value::Object(branch)
    });
    *schema = annotations;
    schema.insert(union, branches.collect());
}

fn remove_noise(schema: &mut Object) {
    schema.retain(|keyword, _| {
        !matches!(
            keyword.as_str(),
            "$schema" | "title" | "$comment" | "writeOnly"
        ) && !keyword.starts_with("x-")
    });
    let types = strings(schema, "type");
    if (types.contains(&"integer") || types.contains(&"number"))
        && let Some(format) = schema.remove("format")
    {
        schema.insert(note::NUMBER_TYPE.into(), format);
    }
    // Once properties are distributed, the two keywords mean the same.
    if let Some(rest) = schema.remove("unevaluatedProperties")
        && schema.contains_key("type")
    {
        schema.entry("additionalProperties").or_insert(rest);
    }
}

/// schemars writes a unit enum with documented variants as a union of constants.
fn collapse_unit_enum(schema: &mut Object) {
    let Some(Value::Array(branches)) = schema.get("oneOf") else {
        return;
    };
    let (mut values, mut docs) = (Vec::new(), Vec::new());
    for branch in branches {
        match (&branch["const"], &branch["enum"]) {
            _ if branch["type"] != "string" => return,
            (Value::String(value), _) => {
                values.push(json!(value));
                let doc = branch["description"].as_str();
                docs.extend(doc.map(|doc| format!("{value}: {doc}")));
            }
            (_, Value::Array(several)) => values.extend_from_slice(several),
            _ => return,
        }
    }
    schema.remove("oneOf");
    schema.insert("type".into(), "string".into());
    schema.insert("enum".into(), values.into());
    if !docs.is_empty() {
        append_description(schema, &docs.join("\n"));
    }
}
