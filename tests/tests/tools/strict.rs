//! The rewrite to the subset that the API can enforce.

use crate::support::*;
use agent_core::ToolSet;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

types! {
    #[serde(tag = "kind")]
    enum Shape { Dot, Circle { radius: f32 } }
    enum Colour { Red, Green }
    struct Drawing { id: bool, #[serde(flatten)] shape: Shape }
    struct Node { kids: Vec<Node> }
    struct Tagged { tags: Vec<BTreeMap<String, u8>> }
}

#[test]
fn strict_is_opt_in() {
    assert!(json!(echo!(u8))[0].get("strict").is_none());
    assert_eq!(json!(echo!(u8, strict))[0]["strict"], true);
}

#[tokio::test]
async fn constraints_move_to_the_description_and_still_hold() {
    let tools = echo!(
        #[doc = "Rows."]
        #[arg(min = 1, max = 9, default = 2)]
        u8,
        strict
    );
    let rows =
        json!({"type": "integer", "description": "Rows.\n(maximum: 9, minimum: 1)", "default": 2});
    assert_eq!(value_schema(&tools), rows);
    assert_has(&refused(&tools, "10").await, "from 1 to 9");

    let tools = echo!(#[arg(min = 1, max = 2, pattern = "^a+$")] BTreeSet<String>, strict);
    let items = json!({"type": "string", "pattern": "^a+$"});
    let description = "(maxItems: 2, uniqueItems: true)";
    let set = json!({"type": "array", "description": description, "minItems": 1, "items": items});
    assert_eq!(value_schema(&tools), set);

    let tools = echo!(
        #[arg(pattern = r"\ba")]
        String,
        strict
    );
    assert_eq!(
        value_schema(&tools),
        json!({"type": "string", "description": r#"(pattern: "\\ba")"#})
    );
    let tools = echo!(std::num::NonZeroI32, strict);
    assert_eq!(
        value_schema(&tools),
        json!({"type": "integer", "description": r#"(not: {"const":0})"#})
    );
}

#[test]
fn unions_become_any_of_with_closed_branches() {
    let drawing = value_schema(&echo!(Drawing, strict));
    assert_eq!(drawing.as_object().unwrap().len(), 1);
    let dot = json!({
        "type": "object",
        "properties": {"kind": {"type": "string", "const": "Dot"}, "id": {"type": "boolean"}},
        "required": ["kind", "id"],
        "additionalProperties": false,
    });
    assert_eq!(drawing["anyOf"][0], dot);
    let nullable =
        json!({"anyOf": [{"type": "string", "enum": ["Red", "Green"]}, {"type": "null"}]});
    assert_eq!(
        value_schema(&echo!(Vec<Option<Colour>>, strict))["items"],
        nullable
    );
    let listed = dynamic_value(json!({"type": ["string", "null"], "enum": ["Red", "Green", null]}));
    assert_eq!(value_schema(&listed.field("strict", true)), nullable);
}

#[test]
fn what_cannot_be_expressed_is_reported_with_its_path() {
    for (tools, problem) in [
        (echo!(Tagged, strict), "`value.tags[]` is a map"),
        (echo!(Value, strict), "`value` is free-form JSON"),
        (echo!(Vec<Value>, strict), "`value[]` is free-form JSON"),
        (echo!((u8, u8), strict), "`value` is a tuple"),
        (echo!(Node, strict), "`value` is recursive, or a reference"),
    ] {
        assert_eq!(
            fault(&tools),
            format!("tool `echo`: it cannot be `strict`: {problem}")
        );
    }
}

#[test]
fn the_limits_of_one_request_are_checked() {
    let strict = |tools: usize, properties: usize, property: Value, required: bool| {
        let properties: Map<_, _> = (0..properties)
            .map(|n| (format!("p{n}"), property.clone()))
            .collect();
        let required: Vec<_> = properties.keys().filter(|_| required).collect();
        let one =
            dynamic(json!({"type": "object", "properties": properties, "required": required}));
        let copies = (0..tools).map(|n| one.prefixed(&format!("t{n}_")).unwrap());
        let all = copies.fold(ToolSet::new(), |all, copy| all.merge(copy).unwrap());
        all.field("strict", true)
    };
    let (text, union) = (
        json!({"type": "string"}),
        json!({"type": ["string", "null"]}),
    );
    strict(20, 1, text.clone(), true).check().unwrap();
    assert_has(
        &fault(&strict(21, 1, text.clone(), true)),
        "20 strict tools",
    );
    strict(2, 12, text.clone(), false).check().unwrap();
    assert_has(&fault(&strict(5, 5, text.clone(), false)), "24 optional");
    assert_has(&fault(&strict(1, 24, text, false)), "24 optional");
    strict(2, 8, union.clone(), true).check().unwrap();
    assert_has(&fault(&strict(1, 16, union, true)), "16 strict properties");
}
