//! Rules for top-level fields, tools, schemas and cache markers.

use super::*;

fn closed(properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn strict(name: &str, schema: Value) -> Value {
    json!({"name": name, "strict": true, "input_schema": schema})
}

fn format(schema: Value) -> Value {
    json!({"output_config": {"format": {"type": "json_schema", "schema": schema}}})
}

#[tokio::test]
async fn top_level_fields() {
    accepts(json!({"thinking": {"type": "adaptive"}, "output_config": {"effort": "max"}, "system": "Be kind"})).await;
    for (fields, words) in [
        (json!({"temperature": 1}), "temperature: Extra inputs"),
        (json!({"model": null}), "model: Field required"),
        (json!({"max_tokens": null}), "max_tokens: Field required"),
        (json!({"max_tokens": 128_001}), "maximum allowed"),
        (json!({"messages": []}), "messages are required"),
        (json!({"tools": null}), "valid list"),
        (json!({"metadata": {"team": "a"}}), "metadata.team: Extra"),
        (json!({"output_config": {"effort": "huge"}}), "effort"),
        (json!({"thinking": {"type": "on"}}), "thinking.type"),
        (
            json!({"thinking": {"type": "enabled", "budget_tokens": 2000}}),
            "budget_tokens",
        ),
    ] {
        rejects(fields, words).await;
    }
}

#[tokio::test]
async fn beta_fields() {
    let edit = |edit: Value| json!({"context_management": {"edits": [edit]}});
    let compact = json!({"type": "compact_20260112"});
    let summarize = json!({"compaction": {"type": "summarize"}});
    needs_beta(
        "context-management-2025-06-27",
        edit(json!({"type": "clear_tool_uses_20250919"})),
    )
    .await;
    needs_beta("compact-2026-01-12", edit(compact.clone())).await;
    needs_beta("compact-2026-09-04", summarize.clone()).await;
    needs_beta(
        "resumption-2026-10-08",
        json!({"resumption": {"type": "enabled"}}),
    )
    .await;
    rejects_under(
        "context-management-2025-06-27",
        edit(compact.clone()),
        "compact-2026-01-12",
    )
    .await;
    let early = with(
        compact,
        "trigger",
        json!({"type": "input_tokens", "value": 100}),
    );
    rejects_under("compact-2026-01-12", edit(early), "at least 50000").await;
    rejects_under(
        "compact-2026-09-04",
        with(summarize, "stop_sequences", ["x"]),
        "cannot be used with",
    )
    .await;
}

#[tokio::test]
async fn tool_definitions() {
    let schema = |schema: Value| with(tool("a"), "input_schema", schema);
    let deferred = with(tool("d"), "defer_loading", true);
    let counted = schema(closed(json!({"n": {"type": "integer", "minimum": 1}})));
    let from_code = with(tool("a"), "allowed_callers", ["code_execution_20260120"]);
    let search = json!({"type": "web_search_20260318", "name": "web_search", "max_uses": 1});
    accepts(json!({"tools": [with(counted.clone(), "input_examples", [json!({"n": 1})]), deferred, search]})).await;
    for example in [json!({"n": "1"}), json!({"n": 0}), json!({"m": 1})] {
        rejects(
            json!({"tools": [with(counted.clone(), "input_examples", [example])]}),
            "Example does not",
        )
        .await;
    }
    for (tools, words) in [
        (json!([tool("a"), tool("a")]), "Tool names must be unique"),
        (json!([tool("r#type")]), "name: String should match"),
        (json!([tool(&"a".repeat(129))]), "name: String should match"),
        (
            json!([with(tool("a"), "read_only", true)]),
            "read_only: Extra",
        ),
        (
            json!([schema(json!({"$ref": "#/$defs/A"}))]),
            "should be 'object'",
        ),
        (
            json!([schema(json!({"type": "object", "anyOf": []}))]),
            "at the top level",
        ),
        (json!([schema(closed(json!({"a b": {}})))]), "Property keys"),
        (json!([deferred]), "All tools cannot be deferred"),
        (
            json!([
                tool("a"),
                with(
                    deferred.clone(),
                    "cache_control",
                    json!({"type": "ephemeral"})
                )
            ]),
            "cannot have",
        ),
        (
            json!([with(from_code.clone(), "strict", true)]),
            "called from code",
        ),
    ] {
        rejects(json!({"tools": tools}), words).await;
    }
    let serial = json!({"type": "auto", "disable_parallel_tool_use": true});
    rejects(
        json!({"tools": [from_code], "tool_choice": serial}),
        "called from code",
    )
    .await;
}

#[tokio::test]
async fn tool_choice() {
    let choose = |choice: Value| json!({"tools": [tool("a")], "tool_choice": choice});
    accepts(choose(
        json!({"type": "tool", "name": "a", "disable_parallel_tool_use": true}),
    ))
    .await;
    rejects(
        choose(json!({"type": "tool", "name": "b"})),
        "'b' not found",
    )
    .await;
    rejects(
        choose(json!({"type": "none", "disable_parallel_tool_use": true})),
        "Extra inputs",
    )
    .await;
    rejects(json!({"tool_choice": {"type": "any"}}), "providing tools").await;
    let budget = json!({"type": "enabled", "budget_tokens": 1024});
    rejects(
        with(choose(json!({"type": "any"})), "thinking", budget),
        "not supported",
    )
    .await;
}

#[tokio::test]
async fn the_schema_subset() {
    let fine = closed(json!({
        "minimum": {"type": ["string", "null"], "format": "date", "pattern": r"^[(?=]\\b(?:a|b){1,3}$"},
        "either": {"description": "One", "anyOf": [{"$ref": "#/$defs/A"}, {"type": "null"}]},
        "list": {"type": "array", "items": {"$ref": "#/$defs/A"}, "minItems": 1},
    }));
    let fine = with(
        fine,
        "$defs",
        json!({"A": {"type": "string", "enum": ["a"]}}),
    );
    accepts(with(format(fine.clone()), "tools", [strict("a", fine)])).await;

    for (property, words) in [
        (json!(true), "must be an object"),
        (json!({}), "must have a 'type'"),
        (json!({"$ref": "#"}), "Circular reference"),
        (json!({"$ref": "#/properties/p"}), "Circular reference"),
        (json!({"$ref": "other.json"}), "External"),
        (json!({"$ref": "#/$defs/Gone"}), "cannot be resolved"),
        (json!({"oneOf": [{"type": "null"}]}), "'oneOf'"),
        (json!({"enum": [[1]]}), "'enum'"),
        (
            json!({"type": ["string", "null"], "enum": ["a"]}),
            "list of types",
        ),
        (
            json!({"type": "string", "anyOf": [{"const": "a"}]}),
            "beside 'anyOf'",
        ),
        (
            json!({"allOf": [{"type": "string"}, {"type": "null"}]}),
            "conflict",
        ),
        (
            json!({"allOf": [{"type": "string"}, {"anyOf": []}]}),
            "several members",
        ),
        (json!({"type": "object"}), "explicitly set to false"),
        (
            json!({"type": "object", "additionalProperties": {"type": "string"}}),
            "'additionalProperties'",
        ),
        (json!({"type": "integer", "minimum": 0}), "'minimum'"),
        (json!({"type": "integer", "format": "uint32"}), "'format'"),
        (json!({"type": "array", "minItems": 2}), "'minItems'"),
        (
            json!({"type": "array", "items": {"type": "string", "maxLength": 2}}),
            "'maxLength'",
        ),
        (json!({"type": "string", "pattern": r"\bword"}), "'pattern'"),
        (json!({"type": "string", "pattern": "a(?!b)"}), "'pattern'"),
        (
            json!({"type": "string", "pattern": "a{1,5000}"}),
            "'pattern'",
        ),
    ] {
        let schema = closed(json!({"p": property}));
        rejects(format(schema.clone()), words).await;
        rejects(json!({"tools": [strict("a", schema.clone())]}), words).await;
        accepts(json!({"tools": [with(tool("a"), "input_schema", schema)]})).await;
    }
}

#[tokio::test]
async fn limits_on_strict_schemas() {
    let tools = |tools: usize, properties: usize, types: Value| {
        let schema = closed(
            (0..properties)
                .map(|n| (format!("p{n}"), json!({"type": types})))
                .collect(),
        );
        json!({"tools": Value::from_iter((0..tools).map(|n| strict(&format!("t{n}"), schema.clone())))})
    };
    let (plain, union) = (|| json!("string"), || json!(["string", "null"]));
    accepts(tools(20, 0, plain())).await;
    rejects(tools(21, 0, plain()), "Too many strict tools").await;
    accepts(tools(2, 12, plain())).await;
    rejects(tools(5, 5, plain()), "too many optional").await;
    rejects(tools(1, 24, plain()), "too complex").await;
    accepts(tools(2, 8, union())).await;
    rejects(tools(2, 9, union()), "union types").await;
    rejects(tools(1, 16, union()), "too complex").await;
}

#[tokio::test]
async fn cache_markers() {
    let marker = |ttl: &str| json!({"type": "ephemeral", "ttl": ttl});
    let marked = |ttl: &str| with(text("Hi"), "cache_control", marker(ttl));
    let top = |ttl: &str, system: &[&str]| json!({"cache_control": marker(ttl), "system": Value::from_iter(system.iter().map(|ttl| marked(ttl)))});
    accepts(top("5m", &["1h", "1h", "5m"])).await;
    rejects(top("5m", &["5m"; 4]), "A maximum of 4").await;
    rejects(top("1h", &["5m"]), "must not come after").await;
    rejects(top("2h", &[]), "cache_control.ttl").await;
    rejects(
        with(top("5m", &[]), "messages", [user([marked("1h")])]),
        "differs",
    )
    .await;
    let thinking = json!({"type": "thinking", "thinking": "", "signature": "s", "cache_control": marker("5m")});
    let messages = [user("Hi"), assistant([thinking, text("Hi")]), user("Hi")];
    rejects(json!({"messages": messages}), "cache_control: Extra").await;
}
