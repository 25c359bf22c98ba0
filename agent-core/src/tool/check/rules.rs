//! A schema, compiled for checking.

use super::{
    format::Format,
    json::Types,
    keywords::check_keyword_types,
    lookup::Lookup,
    number::{Number, canonical},
    usual::UsualKeys,
};
use crate::tool::schema::{Object, note, properties_in_order, strings};
use regex_lite::Regex;
use serde_json::Value;
use std::{
    collections::{BTreeSet, HashMap},
    ops::RangeInclusive,
};

/// A position in [`Rules::nodes`]. The root is first.
pub(super) type Id = usize;

pub(crate) struct Rules {
    pub(super) nodes: Vec<Node>,
    pub(super) usual_keys: Option<UsualKeys>,
}

pub(super) struct Node {
    pub types: Types,
    /// The canonical text of each value of `enum` or `const`.
    pub values: Option<Lookup>,
    pub number: NumberRules,
    pub string: Option<StringRules>,
    pub list: ListRules,
    pub object: ObjectRules,
    pub combinations: Vec<Combination>,
}

#[derive(Default)]
pub(super) struct NumberRules {
    pub least: Option<Number>,
    pub most: Option<Number>,
    pub above: Option<Number>,
    pub below: Option<Number>,
    pub step: Option<Number>,
    /// Whether any of the above is set.
    pub bounded: bool,
    /// The same rules for an `i64`, where they come to a plain range.
    pub integers: Option<RangeInclusive<i64>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Length {
    pub least: usize,
    pub most: Option<usize>,
}

pub(super) struct StringRules {
    pub length: Length,
    pub pattern: Option<Regex>,
    pub format: Option<Format>,
}

#[derive(Default)]
pub(super) struct ListRules {
    pub leading: Vec<Id>,
    pub rest: Option<Id>,
    pub length: Length,
    pub unique: bool,
    pub contains: Option<(Id, Length)>,
}

#[derive(Default)]
pub(super) struct ObjectRules {
    pub properties: Vec<Property>,
    /// The name of each property.
    pub keys: Lookup,
    /// Required keys that `properties` does not list.
    pub also_required: Vec<String>,
    pub patterns: Vec<(Regex, Id)>,
    pub rest: Option<Id>,
    pub names: Option<Id>,
    pub length: Length,
}

pub(super) struct Property {
    pub name: String,
    pub node: Id,
    pub required: bool,
    pub takes_null: bool,
}

pub(super) enum Combination {
    Also(Id),
    Union {
        branches: Vec<Id>,
        exactly_one: bool,
    },
    Not(Id),
    If {
        test: Id,
        then: Option<Id>,
        otherwise: Option<Id>,
    },
    /// An object with this key must also fit this schema.
    WithKey(String, Id),
    /// An object with this key must also have these.
    Requires(String, Vec<String>),
    /// The schema for the members or items that no other keyword covers.
    Unevaluated(Types, Id),
}

impl Rules {
    pub fn new(schema: &Value) -> Result<Self, String> {
        let mut compiler = Compiler {
            root: schema,
            schemas: Vec::new(),
            ids: HashMap::new(),
        };
        compiler.id(schema);
        let mut nodes = Vec::new();
        while let Some(schema) = compiler.schemas.get(nodes.len()) {
            nodes.push(compiler.node(schema)?);
        }
        let usual_keys = nodes.first().and_then(UsualKeys::of);
        Ok(Self { nodes, usual_keys })
    }

    /// The name of the root's property at this position.
    pub fn parameter_name(&self, position: usize) -> &str {
        let parameter = self.nodes[0].object.properties.get(position);
        parameter.map_or("", |parameter| &parameter.name)
    }
}

/// The JSON pointer of a local `$ref`, which is written as a URL fragment.
pub(in crate::tool) fn pointer_of(reference: &str) -> Option<String> {
    let mut pieces = reference.strip_prefix('#')?.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend_from_slice(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

/// Works through a queue, so that no chain of references can exhaust the stack.
struct Compiler<'a> {
    root: &'a Value,
    schemas: Vec<&'a Value>,
    ids: HashMap<*const Value, Id>,
}

impl<'a> Compiler<'a> {
    fn id(&mut self, schema: &'a Value) -> Id {
        *self.ids.entry(schema).or_insert_with(|| {
            self.schemas.push(schema);
            self.schemas.len() - 1
        })
    }

    fn one(&mut self, schema: &'a Object, keyword: &str) -> Option<Id> {
        schema.get(keyword).map(|subschema| self.id(subschema))
    }

    fn several(&mut self, schema: &'a Object, keyword: &str) -> Vec<Id> {
        let list = schema.get(keyword).and_then(Value::as_array);
        list.into_iter()
            .flatten()
            .map(|item| self.id(item))
            .collect()
    }

    fn node(&mut self, schema: &'a Value) -> Result<Node, String> {
        let schema = match schema {
            Value::Object(schema) => schema,
            Value::Bool(true) => return Ok(Node::of(Types::ANY)),
            Value::Bool(false) => return Ok(Node::of(Types::NONE)),
            other => return Err(format!("`{other}` is not a draft 2020-12 schema")),
        };
        check_keyword_types(schema)?;
        // The API also rejects a fault in a definition that nothing refers to.
        for keyword in ["$defs", "definitions"] {
            let definitions = schema.get(keyword).and_then(Value::as_object);
            for (_, definition) in definitions.into_iter().flatten() {
                self.id(definition);
            }
        }
        let spelled = |value: &Value| canonical(&value.to_string());
        let only = schema.get("const").map(spelled);
        let values = match schema.get("enum").and_then(Value::as_array) {
            Some(values) => {
                let allowed = |value: &String| only.as_ref().is_none_or(|only| only == value);
                Some(values.iter().map(spelled).filter(allowed).collect())
            }
            None => only.map(|only| Lookup::from_iter([only])),
        };
        Ok(Node {
            types: types(schema)?,
            values,
            number: number_rules(schema),
            string: string_rules(schema)?,
            list: self.list_rules(schema),
            object: self.object_rules(schema)?,
            combinations: self.combinations(schema)?,
        })
    }

    fn list_rules(&mut self, schema: &'a Object) -> ListRules {
        let mut matches = length(schema, "minContains", "maxContains");
        if !schema.contains_key("minContains") {
            matches.least = 1;
        }
        ListRules {
            leading: self.several(schema, "prefixItems"),
            rest: self.one(schema, "items"),
            length: length(schema, "minItems", "maxItems"),
            unique: schema.get("uniqueItems").is_some_and(|flag| flag == true),
            contains: self.one(schema, "contains").map(|id| (id, matches)),
        }
    }

    fn object_rules(&mut self, schema: &'a Object) -> Result<ObjectRules, String> {
        let mut required = BTreeSet::from_iter(strings(schema, "required"));
        let mut properties = Vec::new();
        for (name, property) in properties_in_order(schema) {
            properties.push(Property {
                name: name.clone(),
                node: self.id(property),
                required: required.remove(name.as_str()),
                takes_null: property.get(note::TAKES_NULL).is_some(),
            });
        }
        let mut patterns = Vec::new();
        if let Some(Value::Object(by_pattern)) = schema.get("patternProperties") {
            for (pattern, property) in by_pattern {
                patterns.push((regex(pattern)?, self.id(property)));
            }
        }
        Ok(ObjectRules {
            keys: properties
                .iter()
                .map(|property| property.name.clone())
                .collect(),
            properties,
            also_required: required.into_iter().map(String::from).collect(),
            patterns,
            rest: self.one(schema, "additionalProperties"),
            names: self.one(schema, "propertyNames"),
            length: length(schema, "minProperties", "maxProperties"),
        })
    }

    fn combinations(&mut self, schema: &'a Object) -> Result<Vec<Combination>, String> {
        let mut also = self.several(schema, "allOf");
        if let Some(reference) = schema.get("$ref").and_then(Value::as_str) {
            let target = pointer_of(reference).and_then(|pointer| self.root.pointer(&pointer));
            let target = target.ok_or_else(|| format!("`$ref` {reference} leads nowhere"))?;
            also.push(self.id(target));
        }
        let mut combinations: Vec<_> = also.into_iter().map(Combination::Also).collect();
        for (keyword, exactly_one) in [("anyOf", false), ("oneOf", true)] {
            if schema.contains_key(keyword) {
                let branches = self.several(schema, keyword);
                combinations.push(Combination::Union {
                    branches,
                    exactly_one,
                });
            }
        }
        combinations.extend(self.one(schema, "not").map(Combination::Not));
        if let Some(test) = self.one(schema, "if") {
            let (then, otherwise) = (self.one(schema, "then"), self.one(schema, "else"));
            combinations.push(Combination::If {
                test,
                then,
                otherwise,
            });
        }
        if let Some(Value::Object(by_key)) = schema.get("dependentRequired") {
            for key in by_key.keys() {
                let others = strings(by_key, key).into_iter().map(String::from);
                combinations.push(Combination::Requires(key.clone(), others.collect()));
            }
        }
        if let Some(Value::Object(by_key)) = schema.get("dependentSchemas") {
            for (key, dependent) in by_key {
                combinations.push(Combination::WithKey(key.clone(), self.id(dependent)));
            }
        }
        for (keyword, kind) in [
            ("unevaluatedProperties", Types::OBJECT),
            ("unevaluatedItems", Types::ARRAY),
        ] {
            let rest = self.one(schema, keyword);
            combinations.extend(rest.map(|rest| Combination::Unevaluated(kind, rest)));
        }
        Ok(combinations)
    }
}

impl Node {
    /// Whether checking a value of this kind involves other nodes.
    #[inline]
    pub fn is_compound(&self, kind: Types) -> bool {
        kind.overlaps(Types::CONTAINER) || !self.combinations.is_empty()
    }

    pub fn of(types: Types) -> Self {
        Self {
            types,
            values: None,
            number: NumberRules::default(),
            string: None,
            list: ListRules::default(),
            object: ObjectRules::default(),
            combinations: Vec::new(),
        }
    }
}

impl Property {
    /// Whether the value is a `null` that the Rust type reads, though the schema does not say so.
    #[inline]
    pub fn is_left_null(&self, value: &str) -> bool {
        self.takes_null && !self.required && value == "null"
    }
}

impl ObjectRules {
    /// Whether one of these rules gives a schema for the key.
    pub fn covers(&self, key: &str) -> bool {
        self.rest.is_some()
            || self.keys.position(key).is_some()
            || self.patterns.iter().any(|entry| entry.0.is_match(key))
    }
}

impl Length {
    #[inline]
    pub fn allows(self, length: usize) -> bool {
        length >= self.least && self.most.is_none_or(|most| length <= most)
    }
}

fn types(schema: &Object) -> Result<Types, String> {
    if !schema.contains_key("type") {
        return Ok(Types::ANY);
    }
    strings(schema, "type")
        .into_iter()
        .try_fold(Types::NONE, |types, name| {
            let named = Types::NAMES.iter().find(|entry| entry.1 == name);
            let named = named.ok_or_else(|| format!("`{name}` is not a JSON Schema type"))?;
            Ok(types.with(named.0))
        })
}

fn number_rules(schema: &Object) -> NumberRules {
    let bound = |keyword| schema.get(keyword).and_then(Number::of);
    let number_type = schema.get(note::NUMBER_TYPE).and_then(Value::as_str);
    let (lowest, highest) = number_type.and_then(Number::range_of).unzip();
    let least = bound("minimum").filter(|least| lowest.is_none_or(|lowest| *least > lowest));
    let most = bound("maximum").filter(|most| highest.is_none_or(|highest| *most < highest));
    let bounds = [
        least.or(lowest),
        most.or(highest),
        bound("exclusiveMinimum"),
        bound("exclusiveMaximum"),
        bound("multipleOf"),
    ];
    let [least, most, above, below, step] = bounds;
    let bounded = bounds.iter().any(Option::is_some);
    let integers = match [above, below, step] {
        [None, None, None] => Number::integers_between(least, most),
        _ => None,
    };
    NumberRules {
        integers,
        least,
        most,
        above,
        below,
        step,
        bounded,
    }
}

fn string_rules(schema: &Object) -> Result<Option<StringRules>, String> {
    let text = |keyword| schema.get(keyword).and_then(Value::as_str);
    let length = length(schema, "minLength", "maxLength");
    let pattern = text("pattern").map(regex).transpose()?;
    let format = text("format").and_then(Format::named);
    let any = length != Length::default() || pattern.is_some() || format.is_some();
    Ok(any.then_some(StringRules {
        length,
        pattern,
        format,
    }))
}

fn length(schema: &Object, least: &str, most: &str) -> Length {
    let count = |keyword| {
        schema
            .get(keyword)
            .and_then(Value::as_f64)
            .map(|count| count as usize)
    };
    Length {
        least: count(least).unwrap_or(0),
        most: count(most),
    }
}

fn regex(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern).map_err(|error| format!("pattern `{pattern}` cannot be enforced: {error}"))
}
