//! Building, combining and narrowing sets, and tools made at run time.

use crate::support::*;
use agent_core::{Tool, ToolError, ToolSet, ToolSetError, tool, tool_set};
use serde_json::{Value, json};

mod shop {
    /// Look up.
    #[agent_core::tool(read_only)]
    pub async fn lookup(#[state] shelf: &str) -> String {
        format!("on {shelf}")
    }

    /// Order.
    #[agent_core::tool]
    pub async fn order() -> &'static str {
        "ordered"
    }
}

/// Read a file.
#[tool(read_only)]
async fn read_file() {}

fn names(tools: &ToolSet) -> Vec<&str> {
    tools.iter().map(Tool::name).collect()
}

fn shop(shelf: &str) -> ToolSet {
    tool_set![shop::lookup(shelf), self::shop::order,]
}

#[tokio::test]
async fn entries_of_every_form() {
    use shop::order as renamed;
    let (registry, names_) = (shop("a").prefixed("a_").unwrap(), "b");
    let tools = tool_set![
        renamed,
        ..&registry,
        #[cfg(any())]
        missing,
        #[cfg(any())]
        renamed,
        #[cfg(test)]
        shop::lookup(names_),
        #[cfg(any())]
        ..missing,
        ..tool_set![crate::sets::read_file],
    ];
    assert_eq!(
        names(&tools),
        ["order", "a_lookup", "a_order", "lookup", "read_file"]
    );
    assert_eq!(tools.call("a_lookup", "{}").await.text(), "on a");
    assert_eq!(tools.call("lookup", "{}").await.text(), "on b");
    assert_eq!(serde_json::to_string(&tool_set![]).unwrap(), "[]");
}

#[test]
fn a_clash_in_a_merge_is_an_error_that_offers_a_prefix() {
    let clash = shop("a").merge(shop("b")).unwrap_err();
    assert_eq!(clash, ToolSetError::Duplicate("lookup".into()));
    assert_has(&clash.to_string(), "`prefixed`");
    let both = shop("a").merge(shop("b").prefixed("b-").unwrap()).unwrap();
    assert_eq!(names(&both), ["lookup", "order", "b-lookup", "b-order"]);
    assert_eq!(json!(both)[2]["name"], "b-lookup");
}

#[test]
#[should_panic = "two tools are named `order`"]
fn a_clash_with_a_spread_set_panics() {
    _ = tool_set![shop::order, ..shop("a")];
}

#[test]
#[should_panic = "two tools are named `order`"]
fn a_clash_after_a_spread_set_panics() {
    _ = tool_set![..shop("a"), shop::order];
}

#[test]
fn a_prefix_must_leave_valid_names() {
    for prefix in ["crm.", "\"", &"x".repeat(60)] {
        assert_has(
            &shop("a").prefixed(prefix).unwrap_err().to_string(),
            "1 to 64",
        );
    }
}

#[tokio::test]
async fn narrowing_keeps_the_order_and_the_original() {
    let all = tool_set![..shop("a"), read_file];
    assert_eq!(
        names(&all.only(["read_file", "order", "order"]).unwrap()),
        ["order", "read_file"]
    );
    assert_eq!(
        all.only(["oder"]).unwrap_err(),
        ToolSetError::Unknown("oder".into())
    );
    let reading = all.filter(Tool::is_read_only);
    assert_eq!(names(&reading), ["lookup", "read_file"]);
    assert!(reading.call("order", "{}").await.is_error());
    assert_eq!(all.call("order", "{}").await.text(), "ordered");
    // Nothing is copied or encoded again.
    assert!(std::ptr::eq(
        reading.get("lookup").unwrap(),
        all.get("lookup").unwrap()
    ));
}

#[tokio::test]
async fn an_unknown_name_gets_the_nearest_and_the_list() {
    let tools = tool_set![shop::order, read_file];
    let result = tools.call("read_files", "{}").await;
    assert!(result.is_error());
    let text = "There is no tool named `read_files` (did you mean `read_file`?). Available tools: order, read_file.";
    assert_eq!(result.text(), text);
    assert!(tools.call(&"é".repeat(1 << 20), "{}").await.text().len() < 200);
    assert_has(
        &ToolSet::new().call("", "").await.text(),
        "Available tools: none.",
    );
}

#[tokio::test]
async fn a_tool_from_a_name_a_schema_and_a_closure() {
    #[derive(serde::Deserialize)]
    struct Input {
        n: u8,
    }
    let n = json!({"type": "integer", "minimum": 1});
    let schema = json!({"type": "object", "properties": {"n": n}, "required": ["n"]});
    let factor = 3;
    let triple = Tool::new(
        "triple",
        "Triple.",
        schema.clone(),
        move |input: Input| async move {
            let product = input
                .n
                .checked_mul(factor)
                .ok_or(ToolError::new("too large"))?;
            Ok(product.to_string())
        },
    );
    let tools = tool_set![..triple];
    let definition = json!({"name": "triple", "description": "Triple.", "input_schema": schema});
    assert_eq!(json!(tools), json!([definition]));
    assert_eq!(ok(&tools, r#"{"n":"4"}"#).await, "12");
    assert_eq!(error(&tools, r#"{"n":99}"#).await, "too large");
    assert_eq!(
        problems(&tools, r#"{"n":0}"#).await,
        ["n: expected an integer of at least 1, got 0"]
    );
    assert_eq!(
        problems(&tools, r#"{"n":300}"#).await,
        ["n: invalid value: integer `300`, expected u8"]
    );
}

#[tokio::test]
async fn a_definition_that_the_api_rejects_is_found_first_and_names_its_tool() {
    let object = |more: Value| json!({"type": "object", "properties": {"a": more}});
    for (schema, problem) in [
        (json!({"type": "string"}), "the root"),
        (json!(true), "the root"),
        (json!({"$ref": "#/$defs/a"}), "the root"),
        (
            json!({"type": "object", "oneOf": [{}]}),
            "`oneOf` at the root",
        ),
        (
            json!({"type": "object", "anyOf": [{}]}),
            "`anyOf` at the root",
        ),
        (
            json!({"type": "object", "allOf": [{}]}),
            "`allOf` at the root",
        ),
        (
            json!({"type": "object", "properties": {"a b": {}}}),
            "`a b`",
        ),
        (object(json!({"$ref": "#/$defs/gone"})), "leads nowhere"),
        (object(json!({"$dynamicRef": "#a"})), "cannot be enforced"),
        (object(json!({"type": "int"})), "`int`"),
        (object(json!({"required": true})), "`required`"),
        (object(json!({"multipleOf": 0})), "`multipleOf`"),
        (object(json!({"items": [{}]})), "draft 2020-12"),
        (object(json!({"pattern": "(?=a)"})), "cannot be enforced"),
    ] {
        let tools = dynamic(schema);
        assert!(fault(&tools).starts_with("tool `echo`: "));
        assert_has(&fault(&tools), problem);
        assert_has(&error(&tools, "{}").await, problem);
    }
    let named = Tool::new(
        "crm.find",
        "Find.",
        json!({"type": "object"}),
        |_: Value| async { Ok(()) },
    );
    assert_has(&fault(&named.into()), "1 to 64");
    assert_has(&fault(&shop("a").field("name", "b")), "`name`");
}

#[tokio::test]
async fn tools_that_anthropic_defines_pass_through() {
    let search = json!({"type": "web_search_20260318", "name": "web_search", "max_uses": 2});
    let memory = json!({"type": "memory_20250818", "name": "memory"});
    let run = |input: Value| async move { Ok(input["command"].to_string()) };
    let tools = tool_set![
        ..Tool::server(search.clone()),
        ..Tool::predefined(memory.clone(), run)
    ];
    let tools = tools.prefixed("x_").unwrap();
    assert_eq!(json!(tools), json!([search, memory]));
    assert_eq!(tools.call("memory", r#"{"command":1}"#).await.text(), "1");
    assert!(tools.call("web_search", "{}").await.is_error());
    assert_has(&fault(&Tool::server(json!("web_search")).into()), "`type`");
}

#[test]
fn fields_join_the_definition() {
    let tools = tool_set![read_file]
        .deferred()
        .field("eager_input_streaming", true);
    let text = r#"[{"name":"read_file","description":"Read a file.","input_schema":{"type":"object","properties":{},"additionalProperties":false},"defer_loading":true,"eager_input_streaming":true}]"#;
    assert_eq!(serde_json::to_string(&tools).unwrap(), text);
}
