//! Assembles a function's parameters into its input schema.

use crate::tool::{
    check::{Problem, report},
    input::{Input, Slot},
    schema::{Normaliser, Object, note, strings},
};
use schemars::SchemaGenerator;
use serde_json::{Value, json};
use std::fmt::Display;

/// For each type: the keywords that `min` and `max` stand for.
const BOUNDS: [(&str, &str, &str); 5] = [
    ("integer", "minimum", "maximum"),
    ("number", "minimum", "maximum"),
    ("string", "minLength", "maxLength"),
    ("array", "minItems", "maxItems"),
    ("object", "minProperties", "maxProperties"),
];

pub struct Parameters {
    pub(super) generator: SchemaGenerator,
    list: Vec<Parameter>,
}

pub struct Parameter {
    name: &'static str,
    schema: Value,
    is_option: bool,
    refusal: fn(&str) -> Option<Problem>,
    description: String,
    pub(super) default: Option<serde_json::Result<String>>,
    min: Option<String>,
    max: Option<String>,
    pattern: Option<&'static str>,
}

impl Parameters {
    pub(super) fn new() -> Self {
        Self {
            generator: Normaliser::generator(),
            list: Vec::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        name: &'static str,
        schema: Value,
        is_option: bool,
        refusal: fn(&str) -> Option<Problem>,
    ) -> &mut Parameter {
        self.list.push_mut(Parameter {
            name,
            schema,
            is_option,
            refusal,
            description: String::new(),
            default: None,
            min: None,
            max: None,
            pattern: None,
        })
    }

    pub(super) fn into_input(self) -> Result<Input, String> {
        let mut normaliser = Normaliser::new(self.generator);
        let (mut properties, mut required) = (Object::new(), Vec::new());
        let (mut names, mut slots) = (Vec::new(), Vec::new());
        for mut parameter in self.list {
            let (name, refusal) = (parameter.name, parameter.refusal);
            let at_fault = |problem: String| format!("parameter `{name}`: {problem}");
            let default = parameter.default.take().transpose();
            let default = default.map_err(|error| at_fault(error.to_string()))?;
            if !parameter.is_option && default.is_none() {
                required.push(name);
            }
            // `None` as the default of an `Option` says nothing.
            let default = default.filter(|text| !parameter.is_option || text != "null");
            let schema = parameter.into_schema(&mut normaliser, default.as_deref());
            if properties
                .insert(name.into(), schema.map_err(at_fault)?.into())
                .is_some()
            {
                return Err(format!("two parameters are named `{name}`"));
            }
            names.push(name);
            slots.push(Slot { default, refusal });
        }
        let mut root = Object::new();
        root.insert("type".into(), "object".into());
        root.insert("properties".into(), properties.into());
        root.insert("additionalProperties".into(), false.into());
        root.insert(note::ORDER.into(), json!(names));
        if !required.is_empty() {
            root.insert("required".into(), json!(required));
        }
        normaliser.finish(&mut root);

        let mut input = Input::new(root.into())?;
        for (position, (slot, name)) in slots.iter_mut().zip(names).enumerate() {
            if let Some(text) = &mut slot.default {
                let unfit = |problems: &[Problem]| {
                    report(&format!("the default of `{name}` does not fit:"), problems)
                };
                let checked = input.rules.property(position, text);
                *text = checked.map_err(|problems| unfit(&problems))?;
                (slot.refusal)(text).map_or(Ok(()), |problem| Err(unfit(&[problem])))?;
            }
        }
        input.slots = slots;
        Ok(input)
    }
}

impl Parameter {
    pub fn description(&mut self, text: &str) -> &mut Self {
        text.trim().clone_into(&mut self.description);
        self
    }

    pub fn min(&mut self, bound: &dyn Display) -> &mut Self {
        self.min = Some(bound.to_string());
        self
    }

    pub fn max(&mut self, bound: &dyn Display) -> &mut Self {
        self.max = Some(bound.to_string());
        self
    }

    pub fn pattern(&mut self, pattern: &'static str) -> &mut Self {
        self.pattern = Some(pattern);
        self
    }

    fn into_schema(
        mut self,
        normaliser: &mut Normaliser,
        default: Option<&str>,
    ) -> Result<Object, String> {
        if !self.description.is_empty() {
            if self.schema == true {
                self.schema = json!({});
            }
            if let Value::Object(schema) = &mut self.schema {
                schema.insert("description".into(), self.description.as_str().into());
            }
        }
        let mut schema = normaliser.normalise(self.schema.take(), self.is_option);
        if let Some(default) = default {
            // Null then means the default, as leaving the argument out does.
            schema.remove(note::TAKES_NULL);
            let default = serde_json::from_str(default).map_err(|error| error.to_string())?;
            schema.insert("default".into(), default);
        }
        self.add_bounds(&mut schema)?;
        if let Some(pattern) = self.pattern {
            add_pattern(&mut schema, pattern)?;
        }
        Ok(schema)
    }

    fn add_bounds(&self, schema: &mut Object) -> Result<(), String> {
        if self.min.is_none() && self.max.is_none() {
            return Ok(());
        }
        let types = strings(schema, "type");
        let keywords = BOUNDS.iter().find(|bounds| types.contains(&bounds.0));
        let &(_, least, most) =
            keywords.ok_or("`min` and `max` need a number, string, list or map")?;
        for (keyword, bound) in [(least, &self.min), (most, &self.max)] {
            let Some(text) = bound else { continue };
            let bound = serde_json::from_str(text).ok().filter(Value::is_number);
            let bound =
                bound.ok_or_else(|| format!("the bound `{text}` is not a finite number"))?;
            if least != "minimum" && !bound.is_u64() {
                return Err(format!("the bound `{text}` is not a length"));
            }
            // The type's own bound stays if it is tighter.
            let own = schema.get(keyword).and_then(Value::as_f64);
            let (own, new) = (own.unwrap_or(f64::NAN), bound.as_f64().unwrap_or(f64::NAN));
            if !(keyword == least && own > new || keyword == most && own < new) {
                schema.insert(keyword.into(), bound);
            }
        }
        let bound = |keyword| schema.get(keyword).and_then(Value::as_f64);
        match (bound(least), bound(most)) {
            (Some(least), Some(most)) if least > most => Err(format!(
                "no value is both at least {least} and at most {most}"
            )),
            _ => Ok(()),
        }
    }
}

/// On a list, the pattern is for each item.
fn add_pattern(schema: &mut Object, pattern: &str) -> Result<(), String> {
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        return add_pattern(items, pattern);
    }
    if !strings(schema, "type").contains(&"string") {
        return Err("`pattern` needs a string or a list of strings".into());
    }
    if let Some(own) = schema.insert("pattern".into(), pattern.into()) {
        schema.insert("allOf".into(), json!([{ "pattern": own }]));
    }
    Ok(())
}
