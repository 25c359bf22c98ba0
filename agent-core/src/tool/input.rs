//! A tool's input schema, evaluated once: the text to send and the rules to enforce.

use super::{
    check::{Problem, Rules},
    schema::{self, StrictSchema},
};
use serde_json::Value;
use std::sync::OnceLock;

const UNIONS: [&str; 3] = ["oneOf", "anyOf", "allOf"];

pub(super) struct Input {
    pub rules: Rules,
    /// A function's parameters, in the order of the rules' properties.
    pub slots: Vec<Slot>,
    pub text: String,
    schema: Value,
    strict: OnceLock<Result<StrictSchema, String>>,
}

pub(super) struct Slot {
    /// As JSON.
    pub default: Option<String>,
    /// Why the parameter's own type refuses a value that fits its schema.
    pub refusal: fn(&str) -> Option<Problem>,
}

impl Input {
    pub fn new(mut schema: Value) -> Result<Self, String> {
        let root = schema.as_object_mut();
        let root = root
            .filter(|root| root.get("type").is_some_and(|kind| kind == "object"))
            .ok_or(r#"the root of its schema must say "type": "object""#)?;
        if let Some(union) = UNIONS.into_iter().find(|key| root.contains_key(*key)) {
            return Err(format!(
                "the API rejects `{union}` at the root of a schema; put it inside a property"
            ));
        }
        root.remove("$schema");
        let properties = root
            .entry("properties")
            .or_insert_with(|| Value::Object(Default::default()));
        let names = properties
            .as_object()
            .into_iter()
            .flat_map(|map| map.keys());
        if let Some(name) = names.into_iter().find(|name| !is_valid_name(name, "_-.")) {
            return Err(format!(
                "parameter `{name}` must have 1 to 64 letters, digits, `_`, `-` or `.`"
            ));
        }
        Ok(Self {
            rules: Rules::new(&schema)?,
            slots: Vec::new(),
            text: schema::to_text(&schema),
            schema,
            strict: OnceLock::new(),
        })
    }

    /// Why the type of the parameter at this position refuses a value.
    pub fn refusal(&self, position: usize, text: &str) -> Option<Problem> {
        let problem = (self.slots.get(position)?.refusal)(text)?;
        Some(problem.in_member(self.rules.parameter_name(position)))
    }

    /// Adds what the parameters' own types refuse, so that one result lists it all.
    #[cold]
    pub fn with_refusals(&self, arguments: &str, mut problems: Vec<Problem>) -> Vec<Problem> {
        if !problems.iter().all(Problem::is_nested) {
            return problems;
        }
        let mut found = vec![""; self.slots.len()];
        self.rules.find_properties(arguments, &mut found);
        for (position, text) in found.into_iter().enumerate() {
            let checked = self.rules.property(position, text).ok();
            let refusal = checked.and_then(|text| self.refusal(position, &text));
            let refusal = refusal.filter(|problem| !problems.contains(problem));
            problems.extend(refusal);
        }
        problems
    }

    pub fn strict(&self) -> Result<&StrictSchema, String> {
        let strict = self.strict.get_or_init(|| StrictSchema::new(&self.schema));
        strict
            .as_ref()
            .map_err(|problem| format!("it cannot be `strict`: {problem}"))
    }
}

pub(super) fn is_valid_name(name: &str, punctuation: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || punctuation.contains(c);
    (1..=64).contains(&name.len()) && name.chars().all(allowed)
}
