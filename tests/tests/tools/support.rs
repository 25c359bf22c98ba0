//! Short ways to call a tool and to read its schema.

use agent_core::{Tool, ToolSet};
use serde_json::{Value, json, value::RawValue};

/// A set whose one tool takes `value` of this type and returns it as JSON.
macro_rules! echo {
    ($(#[$($attribute:tt)*])* $type:ty $(, $key:ident)?) => {{
        #[agent_core::tool(description = "Echo." $(, $key)?)]
        async fn echo($(#[$($attribute)*])* value: $type) -> String {
            serde_json::to_string(&value).unwrap()
        }
        agent_core::tool_set![echo]
    }};
}
pub(crate) use echo;

/// Adds the derives that `echo!` needs to each type.
macro_rules! types {
    ($($item:item)*) => {$(
        #[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $item
    )*};
}
pub(crate) use types;

/// A run-time tool that returns the text of its arguments.
pub fn dynamic(schema: Value) -> ToolSet {
    let echo = |input: Box<RawValue>| async move { Ok(input.get().to_owned()) };
    Tool::new("echo", "Echo.", schema, echo).into()
}

/// As [`dynamic`], with this schema for its one argument, `value`.
pub fn dynamic_value(schema: Value) -> ToolSet {
    dynamic(json!({"type": "object", "properties": {"value": schema}, "required": ["value"]}))
}

/// Calls the set's first tool.
pub async fn call(tools: &ToolSet, arguments: &str) -> Result<String, String> {
    let name = tools.iter().next().unwrap().name();
    let result = tools.call(name, arguments).await;
    match result.is_error() {
        false => Ok(result.into_text()),
        true => Err(result.into_text()),
    }
}

pub async fn ok(tools: &ToolSet, arguments: &str) -> String {
    let result = call(tools, arguments).await;
    result.unwrap_or_else(|error| panic!("{arguments:.300} was refused: {error}"))
}

pub async fn error(tools: &ToolSet, arguments: &str) -> String {
    match call(tools, arguments).await {
        Ok(text) => panic!("{arguments:.300} was accepted: {text:.300}"),
        Err(error) => error,
    }
}

/// The lines of the refusal, without its heading.
pub async fn problems(tools: &ToolSet, arguments: &str) -> Vec<String> {
    let error = error(tools, arguments).await;
    let (heading, lines) = error.split_once("\n- ").expect(&error);
    assert!(heading.ends_with("nothing was run."), "{heading}");
    lines.split("\n- ").map(String::from).collect()
}

/// What reaches the function when `value` is this JSON.
pub async fn given(tools: &ToolSet, value: &str) -> String {
    ok(tools, &format!(r#"{{"value":{value}}}"#)).await
}

/// The problems, joined by newlines, when `value` is this JSON.
pub async fn refused(tools: &ToolSet, value: &str) -> String {
    let arguments = format!(r#"{{"value":{value}}}"#);
    problems(tools, &arguments).await.join("\n")
}

/// The first tool's schema as the API gets it, once it is known to be valid draft 2020-12.
pub fn schema(tools: &ToolSet) -> Value {
    let definitions = serde_json::to_string(tools).unwrap();
    let mut definitions: Value = serde_json::from_str(&definitions).unwrap();
    let schema = definitions[0]["input_schema"].take();
    jsonschema::draft202012::meta::validate(&schema).unwrap();
    schema
}

pub fn value_schema(tools: &ToolSet) -> Value {
    schema(tools)["properties"]["value"].take()
}

pub fn fault(tools: &ToolSet) -> String {
    assert!(serde_json::to_string(tools).is_err());
    tools.check().unwrap_err().to_string()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:.2000}");
}
