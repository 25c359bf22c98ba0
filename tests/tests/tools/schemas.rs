//! What the model is told about a tool's input.

use crate::support::*;
use agent_core::{Tool, tool, tool_set};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

types! {
    #[serde(rename_all = "snake_case")]
    enum Status { Pending, Shipped, Delivered, Cancelled }
    /// How to travel.
    enum Mode {
        /// On foot.
        Walk,
        /// By rail.
        Train,
    }
    /// A stop.
    struct Stop {
        title: String,
        /// How to get there.
        mode: Option<Mode>,
        #[serde(default)]
        nights: u8,
    }
    struct Node { kids: Vec<Node>, status: Status }
    struct Even { next: Option<Box<Odd>> }
    struct Odd { next: Box<Even> }
}

fn closed(properties: Value, required: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// The text is fixed here, so it is the same in every process and under every feature of serde_json.
#[test]
fn a_typical_schema_is_small_and_in_declaration_order() {
    /// Search a customer's orders.
    #[tool]
    #[allow(unused_variables)]
    async fn search(
        /// The customer's ID.
        customer_id: String,
        /// Only orders with this status.
        status_filter: Option<Status>,
        /// Maximum number of orders.
        limit: Option<u32>,
    ) {
    }
    let tools = tool_set![search];
    let text = tools.get("search").and_then(Tool::input_schema).unwrap();
    let expected = concat!(
        r#"{"type":"object","properties":{"#,
        r#""customer_id":{"type":"string","description":"The customer's ID."},"#,
        r#""status_filter":{"type":"string","description":"Only orders with this status.","enum":["pending","shipped","delivered","cancelled"]},"#,
        r#""limit":{"type":"integer","description":"Maximum number of orders.","minimum":0}},"#,
        r#""required":["customer_id"],"additionalProperties":false}"#
    );
    assert_eq!(text, expected);
    assert!(text.len() <= 375);
}

#[test]
fn nested_types_are_inlined_with_their_documentation() {
    let tools = echo!(Vec<Stop>);
    let expected = concat!(
        r#"{"type":"array","items":{"type":"object","description":"A stop.","properties":{"#,
        r#""title":{"type":"string"},"#,
        r#""mode":{"type":"string","description":"How to get there.\nWalk: On foot.\nTrain: By rail.","enum":["Walk","Train"]},"#,
        r#""nights":{"type":"integer","default":0,"maximum":255,"minimum":0}},"#,
        r#""required":["title"],"additionalProperties":false}}"#
    );
    assert_has(
        tools.get("echo").and_then(Tool::input_schema).unwrap(),
        expected,
    );
    assert!(schema(&tools).get("$defs").is_none());
    let description = "How to travel.\nWalk: On foot.\nTrain: By rail.";
    let mode = json!({"type": "string", "description": description, "enum": ["Walk", "Train"]});
    assert_eq!(value_schema(&echo!(Mode)), mode);
}

#[test]
fn a_default_with_unordered_keys_is_written_in_one_order() {
    let tools = echo!(#[arg(default = ('a'..='f').map(|key| (key.into(), 1)).collect())] HashMap<String, u8>);
    let text = tools.get("echo").and_then(Tool::input_schema).unwrap();
    assert_has(text, r#""default":{"a":1,"b":1,"c":1,"d":1,"e":1,"f":1}"#);
}

#[test]
fn only_recursive_types_stay_as_definitions() {
    let tree = schema(&echo!(Node));
    assert_eq!(tree["properties"]["value"], json!({"$ref": "#/$defs/Node"}));
    let kids = json!({"type": "array", "items": {"$ref": "#/$defs/Node"}});
    let properties = json!({"kids": kids, "status": value_schema(&echo!(Status))});
    assert_eq!(
        tree["$defs"],
        json!({"Node": closed(properties, json!(["kids", "status"]))})
    );

    let mutual = schema(&echo!(Option<Even>));
    assert_eq!(
        mutual["properties"]["value"],
        json!({"$ref": "#/$defs/Even"})
    );
    assert_eq!(
        mutual["$defs"]["Even"]["properties"]["next"],
        json!({"$ref": "#/$defs/Odd"})
    );
    assert_eq!(
        mutual["$defs"]["Odd"]["properties"]["next"],
        json!({"$ref": "#/$defs/Even"})
    );
}

#[tokio::test]
async fn types_of_the_same_name_stay_apart() {
    mod other {
        crate::support::types! { pub struct Node { pub next: Option<Box<Node>> } }
    }
    let tools = echo!((Node, other::Node));
    assert_eq!(schema(&tools)["$defs"].as_object().unwrap().len(), 2);
    let both = r#"[{"kids":[],"status":"pending"},{"next":{"next":null}}]"#;
    assert_eq!(given(&tools, both).await, both);
}

#[test]
fn required_follows_the_types_and_not_their_spelling() {
    type Maybe<T> = Option<T>;
    mod fake {
        pub type Option<T> = Vec<T>;
    }
    /// Mix.
    #[tool]
    #[allow(unused_variables)]
    fn mix(
        a: std::option::Option<bool>,
        b: Maybe<bool>,
        #[arg(default = true)] c: bool,
        d: String,
        e: fake::Option<bool>,
    ) {
    }
    let boolean = json!({"type": "boolean"});
    let properties = json!({
        "a": boolean, "b": boolean, "c": {"type": "boolean", "default": true},
        "d": {"type": "string"}, "e": {"type": "array", "items": boolean},
    });
    assert_eq!(
        schema(&tool_set![mix]),
        closed(properties, json!(["d", "e"]))
    );
}

#[test]
fn list_items_and_map_values_keep_their_null() {
    let nullable = json!({"type": ["boolean", "null"]});
    let list = json!({"type": "array", "items": nullable});
    assert_eq!(value_schema(&echo!(Option<Vec<Option<bool>>>)), list);
    let map = json!({"type": "object", "additionalProperties": nullable});
    assert_eq!(value_schema(&echo!(BTreeMap<String, Option<bool>>)), map);
}

#[test]
fn parameters_named_like_keywords_are_kept() {
    /// Clash.
    #[tool]
    #[allow(unused_variables)]
    fn clash(
        r#where: bool,
        title: bool,
        description: bool,
        pattern: bool,
        format: bool,
        r#type: bool,
        properties: bool,
        default: bool,
    ) {
    }
    let names = [
        "where",
        "title",
        "description",
        "pattern",
        "format",
        "type",
        "properties",
        "default",
    ];
    let properties = BTreeMap::from(names.map(|name| (name, json!({"type": "boolean"}))));
    assert_eq!(
        schema(&tool_set![clash]),
        closed(json!(properties), json!(names))
    );

    let tools = echo!(
        #[arg(default = json!({"title": 1, "format": "x"}))]
        Value
    );
    assert_eq!(
        value_schema(&tools),
        json!({"default": {"title": 1, "format": "x"}})
    );
}

#[test]
fn no_dialect_noise() {
    assert_eq!(
        value_schema(&echo!(u32)),
        json!({"type": "integer", "minimum": 0})
    );
    assert_eq!(value_schema(&echo!(i64)), json!({"type": "integer"}));
    assert_eq!(value_schema(&echo!(Value)), json!({}));
    assert_eq!(
        value_schema(&echo!(Vec<Value>)),
        json!({"type": "array", "items": {}})
    );
    let number = json!({"type": "number"});
    let pair =
        json!({"type": "array", "prefixItems": [number, number], "minItems": 2, "maxItems": 2});
    assert_eq!(value_schema(&echo!((f64, f32))), pair);
    assert_eq!(
        value_schema(&echo!(std::net::Ipv4Addr)),
        json!({"type": "string", "format": "ipv4"})
    );
}

#[test]
fn min_and_max_mean_value_or_length() {
    const MOST: usize = 3;
    for (tools, expected) in [
        (
            echo!(
                #[arg(min = -1, max = 1_000)]
                i32
            ),
            json!({"type": "integer", "minimum": -1, "maximum": 1000}),
        ),
        (
            echo!(#[arg(min = 0.5, max = 2.)] Option<f64>),
            json!({"type": "number", "minimum": 0.5, "maximum": 2}),
        ),
        (
            echo!(
                #[arg(min = -5, max = 999)]
                u8
            ),
            json!({"type": "integer", "minimum": 0, "maximum": 255}),
        ),
        (
            echo!(
                #[arg(max = u64::MAX)]
                u64
            ),
            json!({"type": "integer", "minimum": 0, "maximum": u64::MAX}),
        ),
        (
            echo!(
                #[arg(min = 1, max = MOST, pattern = "^a", default = "ab")]
                &str
            ),
            json!({"type": "string", "minLength": 1, "maxLength": 3, "pattern": "^a", "default": "ab"}),
        ),
        (
            echo!(#[arg(min = 1)] #[arg(pattern = "^a")] Vec<String>),
            json!({"type": "array", "minItems": 1, "items": {"type": "string", "pattern": "^a"}}),
        ),
        (
            echo!(#[arg(max = 2)] BTreeMap<String, bool>),
            json!({"type": "object", "maxProperties": 2, "additionalProperties": {"type": "boolean"}}),
        ),
    ] {
        assert_eq!(value_schema(&tools), expected);
    }
}

#[test]
fn rules_that_cannot_hold_are_found_before_any_request() {
    const NINE: u8 = 9;
    for (tools, problem) in [
        (
            echo!(
                #[arg(min = 1)]
                bool
            ),
            "need a number, string, list or map",
        ),
        (
            echo!(
                #[arg(pattern = "a")]
                u8
            ),
            "needs a string",
        ),
        (
            echo!(
                #[arg(min = 1.5)]
                String
            ),
            "not a length",
        ),
        (
            echo!(
                #[arg(min = 300)]
                u8
            ),
            "no value",
        ),
        (
            echo!(
                #[arg(min = NINE, max = 3)]
                u8
            ),
            "no value",
        ),
        (
            echo!(
                #[arg(max = f64::INFINITY)]
                f64
            ),
            "not a finite number",
        ),
        (
            echo!(
                #[arg(default = NINE, max = 3)]
                u8
            ),
            "the default",
        ),
        (
            echo!(
                #[arg(default = "b", pattern = "^a")]
                String
            ),
            "the default",
        ),
        (
            echo!(
                #[arg(default = f64::NAN)]
                f64
            ),
            "the default",
        ),
    ] {
        assert_has(&fault(&tools), problem);
        assert_has(&fault(&tools), "`value`");
    }
}
