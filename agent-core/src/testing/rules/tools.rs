//! Tool definitions and `tool_choice`.

use std::collections::HashSet;

use serde_json::Value;

use super::{Verdict, is_identifier, one_of, only_fields};
use crate::testing::json::{items, kind, members, text};

const FIELDS: &str = "type name description input_schema strict input_examples defer_loading \
                      eager_input_streaming allowed_callers cache_control";
const CALLERS: &str =
    "direct code_execution_20250825 code_execution_20260120 code_execution_20260521";
const MAX_DEFERRED: usize = 10_000;

pub(super) fn check(body: &Value) -> Verdict {
    let tools = items(&body["tools"]);
    let mut names = HashSet::new();
    for (index, tool) in tools.iter().enumerate() {
        check_definition(&format!("tools.{index}"), tool)?;
        require!(
            tool["name"].as_str().is_none_or(|name| names.insert(name)),
            "tools: Tool names must be unique."
        );
    }
    let deferred = tools
        .iter()
        .filter(|tool| tool["defer_loading"] == true)
        .count();
    require!(
        deferred == 0 || deferred < tools.len(),
        "tools: At least one tool must have defer_loading=false. All tools cannot be deferred."
    );
    require!(
        deferred <= MAX_DEFERRED,
        "tools: at most {MAX_DEFERRED} deferred tools are allowed"
    );

    let Some(choice) = body.get("tool_choice") else {
        return Ok(());
    };
    let allowed = match kind(choice) {
        "none" => "type",
        "auto" | "any" => "type disable_parallel_tool_use",
        "tool" => "type name disable_parallel_tool_use",
        other => return Err(format!("tool_choice.type: {other:?} is not a known type")),
    };
    only_fields("tool_choice", choice, allowed)?;
    require!(
        kind(choice) != "any" || !tools.is_empty(),
        "tool_choice: `any` may only be specified while providing tools"
    );
    let name = text(&choice["name"]);
    require!(
        kind(choice) != "tool" || names.contains(name),
        "tool_choice: Tool '{name}' not found in provided tools"
    );
    require!(
        choice["disable_parallel_tool_use"] != true || !tools.iter().any(is_called_from_code),
        "tool_choice: `disable_parallel_tool_use` cannot be used with tools called from code"
    );
    Ok(())
}

pub(super) fn check_definition(path: &str, tool: &Value) -> Verdict {
    require!(
        tool["defer_loading"] != true || tool["cache_control"].is_null(),
        "{path}: a tool with `defer_loading` cannot have `cache_control`"
    );
    if !matches!(kind(tool), "" | "custom") {
        // Anthropic's own tools have their own fields.
        return Ok(());
    }
    let path = format!("{path}.custom");
    only_fields(&path, tool, FIELDS)?;
    require!(
        is_identifier(text(&tool["name"]), "_-", 128),
        "{path}.name: String should match pattern '^[a-zA-Z0-9_-]{{1,128}}$'"
    );
    require!(
        tool.get("description").is_none_or(Value::is_string),
        "{path}.description: Input should be a valid string"
    );
    let schema = &tool["input_schema"];
    require!(
        kind(schema) == "object",
        "{path}.input_schema.type: Input should be 'object'"
    );
    require!(
        ["oneOf", "allOf", "anyOf"]
            .iter()
            .all(|union| schema.get(union).is_none()),
        "{path}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level"
    );
    require!(
        members(&schema["properties"]).all(|(key, _)| is_identifier(key, "_.-", 64)),
        "{path}.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{{1,64}}$'"
    );
    for (index, example) in items(&tool["input_examples"]).iter().enumerate() {
        require!(
            fits(example, schema),
            "{path}.input_examples.{index}: Example does not match the input schema"
        );
    }
    for caller in items(&tool["allowed_callers"]) {
        one_of(format_args!("{path}.allowed_callers"), caller, CALLERS)?;
    }
    require!(
        tool["strict"] != true || !is_called_from_code(tool),
        "{path}: `strict` cannot be used with a tool called from code"
    );
    Ok(())
}

fn is_called_from_code(tool: &Value) -> bool {
    items(&tool["allowed_callers"])
        .iter()
        .any(|caller| caller != "direct")
}

/// Checks types, enums, bounds of numbers and the members of objects; any other keyword passes.
fn fits(value: &Value, schema: &Value) -> bool {
    let has_type = |name: &Value| match text(name) {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "string" => value.is_string(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => false,
    };
    let typed = match &schema["type"] {
        Value::Null => true,
        Value::Array(names) => names.iter().any(has_type),
        name => has_type(name),
    };
    let beside = |bound: &str| value.as_f64().zip(schema[bound].as_f64());
    let member_schema = |key: &String| {
        schema["properties"]
            .get(key)
            .unwrap_or(&schema["additionalProperties"])
    };
    typed
        && *schema != false
        && schema["enum"]
            .as_array()
            .is_none_or(|options| options.contains(value))
        && beside("minimum").is_none_or(|(number, minimum)| number >= minimum)
        && beside("maximum").is_none_or(|(number, maximum)| number <= maximum)
        && items(value).iter().all(|item| fits(item, &schema["items"]))
        && members(value).all(|(key, member)| fits(member, member_schema(key)))
        && (!value.is_object()
            || items(&schema["required"])
                .iter()
                .all(|key| value.get(text(key)).is_some()))
}
