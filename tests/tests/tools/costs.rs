//! Hostile sizes and shapes. Each of these would take hours if its cost grew faster than its size.

use crate::support::*;
use agent_core::{Tool, ToolSet};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

types! {
    #[serde(tag = "op")]
    enum Tagged { Not { of: Box<Tagged> }, Neg { of: Box<Tagged> }, Leaf { n: u8 } }
    struct Node { kids: Vec<Node> }
}

fn nested(open: &str, core: &str, close: &str, levels: usize) -> String {
    format!("{}{core}{}", open.repeat(levels), close.repeat(levels))
}

fn joined(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

/// A tool whose `value` has this schema, which can refer to itself as `#/$defs/t`.
fn recursive(schema: Value) -> ToolSet {
    dynamic(
        json!({"type": "object", "properties": {"value": {"$ref": "#/$defs/t"}}, "$defs": {"t": schema}}),
    )
}

#[tokio::test]
async fn too_deep_is_refused() {
    let too_deep = "the input is nested too deeply; the limit is 64 levels";
    let any = echo!(Value);
    given(&any, &nested("[", "", "]", 63)).await;
    for levels in [64, 200_000] {
        for tools in [&any, &dynamic_value(json!({"not": {"type": "null"}}))] {
            assert_eq!(
                refused(tools, &nested("[", "", "]", levels)).await,
                too_deep
            );
        }
    }
    assert_eq!(
        refused(&echo!(Node), &nested(r#"{"kids":["#, "", "]}", 5000)).await,
        too_deep
    );
    let wrapped = json!(nested("[", "", "]", 5000)).to_string();
    assert_eq!(refused(&echo!(Vec<Value>), &wrapped).await, too_deep);
    assert_has(&refused(&any, &"[".repeat(200_000)).await, "not valid JSON");
}

#[tokio::test]
async fn too_large_is_refused() {
    let text = format!("\"{}\"", "a".repeat(32 << 20));
    assert_has(
        &refused(&echo!(String), &text).await,
        "the limit is 33554432",
    );
}

#[tokio::test]
async fn a_flood_of_problems_gives_a_short_report() {
    let list = format!("[{}]", joined(100_000, |_| "true".into()));
    let object = format!("{{{}}}", joined(50_000, |n| format!(r#""key{n}":1"#)));
    for report in [
        refused(&echo!(Vec<u8>), &list).await,
        refused(&echo!(Node), &object).await,
    ] {
        assert_eq!(report.lines().count(), 51);
        assert!(report.ends_with("and more"));
    }
    let long = "é".repeat(500_000);
    assert!(
        refused(&echo!(Node), &format!(r#"{{"{long}":1,"kids":"{long}"}}"#))
            .await
            .len()
            < 400
    );
}

#[tokio::test]
async fn wide_inputs() {
    let numbers = format!("[{}]", joined(100_000, |n| n.to_string()));
    assert!(
        given(&echo!(BTreeSet<u32>), &numbers)
            .await
            .starts_with("[0,1,2,")
    );
    let quoted = format!("[{}]", joined(50_000, |n| format!(r#""{n}""#)));
    assert!(
        given(&echo!(Vec<u32>), &quoted)
            .await
            .starts_with("[0,1,2,")
    );
    let map = format!("{{{}}}", joined(50_000, |n| format!(r#""k{n}":1"#)));
    assert!(
        given(&echo!(BTreeMap<String, u8>), &map)
            .await
            .starts_with(r#"{"k0":1,"#)
    );
}

#[tokio::test]
async fn wide_schemas() {
    let names: Vec<_> = (0..20_000).map(|n| format!("name{n}")).collect();
    let list = dynamic_value(json!({"items": {"enum": names}}));
    given(&list, &json!(names).to_string()).await;
    assert!(refused(&list, r#"["other"]"#).await.len() < 2000);

    let properties: Map<_, _> = names
        .iter()
        .map(|name| (name.clone(), json!(true)))
        .collect();
    let object = dynamic(json!({"type": "object", "properties": properties, "required": names}));
    ok(&object, &json!(properties).to_string()).await;
    assert_eq!(problems(&object, "{}").await.len(), 51);
}

#[tokio::test]
async fn nested_unions_do_not_multiply() {
    let tagged = |core| nested(r#"{"op":"Neg","of":"#, core, "}", 60);
    let repaired = given(&echo!(Tagged), &tagged(r#"{"op":"Leaf","n":"1"}"#)).await;
    assert_eq!(repaired, tagged(r#"{"op":"Leaf","n":1}"#));

    let inner = json!({"$ref": "#/$defs/t"});
    let list = json!({"type": "array", "items": inner});
    let leaf = json!({"type": "integer"});
    for schema in [
        json!({"anyOf": [list, list, list, leaf]}),
        json!({"type": ["array", "integer"], "allOf": [{"items": inner}, {"items": inner}]}),
        json!({"type": ["array", "integer"], "items": inner, "contains": inner}),
        json!({"type": ["array", "integer"], "if": {"items": inner}, "then": {"items": inner}, "else": {"items": inner}}),
        json!({"anyOf": [list, list, leaf], "unevaluatedItems": false}),
    ] {
        let tools = recursive(schema);
        let plain = nested("[", "1", "]", 40);
        assert_has(&given(&tools, &plain).await, &plain);
        assert_has(
            &given(&tools, &nested("[", r#""1""#, "]", 40)).await,
            &plain,
        );
        assert_has(
            &refused(&tools, &nested("[", "true", "]", 40)).await,
            "value[0][0]",
        );
    }
}

#[tokio::test]
async fn a_schema_that_only_refers_to_itself_ends() {
    let inner = json!({"$ref": "#/$defs/t"});
    for schema in [
        inner.clone(),
        json!({"anyOf": [inner, inner]}),
        json!({"not": inner}),
        json!({"allOf": [inner], "unevaluatedItems": false}),
    ] {
        assert_has(&refused(&recursive(schema), "[1]").await, "too deeply");
    }
}

#[tokio::test]
async fn strings_inside_strings_end() {
    let tools = recursive(json!({"type": "array", "items": {"$ref": "#/$defs/t"}}));
    let wrap = |levels| (0..levels).fold("[]".to_owned(), |inner, _| json!([inner]).to_string());
    assert_eq!(given(&tools, &wrap(3)).await, r#"{"value":[[[[]]]]}"#);
    assert_has(&refused(&tools, &wrap(12)).await, "expected a list");
}

#[tokio::test]
async fn a_set_of_many_tools() {
    let tool = |n| {
        Tool::new(
            format!("t{n}"),
            "Do.",
            json!({"type": "object"}),
            move |_: Value| async move { Ok(format!("{n}")) },
        )
    };
    let tools = (0..20_000)
        .map(tool)
        .try_fold(ToolSet::new(), ToolSet::merge)
        .unwrap();
    assert_eq!(tools.call("t19999", "{}").await.text(), "19999");
    assert!(tools.call("missing", "{}").await.text().len() < 2000);
}
