//! The keywords that only a hand-written schema has, and the words for breaking them.

use crate::support::*;
use serde_json::json;

#[tokio::test]
async fn each_keyword_accepts_and_refuses() {
    let integer = json!({"type": "integer"});
    for (schema, good, bad, problem) in [
        (
            json!({"dependentRequired": {"card": ["cvc"]}}),
            r#"{"cvc":1}"#,
            r#"{"card":1}"#,
            "value.cvc: is missing; it must come with `card`",
        ),
        (
            json!({"dependentSchemas": {"a": {"properties": {"b": integer}}}}),
            r#"{"b":true}"#,
            r#"{"a":1,"b":true}"#,
            "value.b: expected an integer, got true",
        ),
        (
            json!({"allOf": [{"properties": {"a": true}}], "unevaluatedProperties": false}),
            r#"{"a":1}"#,
            r#"{"a":1,"b":1}"#,
            "value.b: is not expected here; leave it out",
        ),
        (
            json!({"anyOf": [{"properties": {"a": integer}}, true], "unevaluatedProperties": false}),
            r#"{"a":1}"#,
            r#"{"a":[]}"#,
            "value.a: is not expected here; leave it out",
        ),
        (
            json!({"prefixItems": [true], "unevaluatedItems": integer}),
            "[true,1]",
            "[true,true]",
            "value[1]: expected an integer, got true",
        ),
        (
            json!({"patternProperties": {"^a": integer, "z$": {"minimum": 5}}}),
            r#"{"az":5}"#,
            r#"{"az":4}"#,
            "value.az: expected a number of at least 5, got 4",
        ),
        (
            json!({"properties": {"ab": true}, "propertyNames": {"maxLength": 1}}),
            r#"{"a":1}"#,
            r#"{"ab":1}"#,
            "value.ab: the key must be a string of at most 1 character",
        ),
        (
            json!({"contains": {"const": 1}, "maxContains": 1}),
            "[0,1]",
            "[1,1.0]",
            "value: expected a list of exactly 1 item matching 1, got 2",
        ),
        (
            json!({"not": integer}),
            "1.5",
            "1.0",
            "value: must not be an integer",
        ),
        (
            json!({"if": {"minimum": 10}, "then": {"multipleOf": 5}}),
            "7",
            "11",
            "value: expected a number in steps of 5, got 11",
        ),
        (
            json!({"type": "number", "multipleOf": 0.01, "exclusiveMinimum": 0}),
            "19.99",
            "0.001",
            "value: expected a number above 0 in steps of 0.01, got 0.001",
        ),
        (
            json!({"oneOf": [integer, {"minimum": 2}]}),
            "1",
            "2.0",
            "value: expected a value that fits only one form, got 2.0",
        ),
        (
            json!({"enum": [{"a": 1, "b": [2]}]}),
            r#"{"b":[2.0],"a":1}"#,
            "{}",
            r#"value: expected {"a":1,"b":[2]}, got {}"#,
        ),
        (
            json!({"type": "string", "format": "date-time"}),
            r#""2026-03-01T09:30:00+01:00""#,
            r#""2026-03-01""#,
            r#"value: expected a string that is a date and time such as 2026-03-01T09:30:00Z, got "2026-03-01""#,
        ),
    ] {
        let tools = dynamic_value(schema);
        assert_eq!(given(&tools, good).await, format!(r#"{{"value":{good}}}"#));
        assert_eq!(refused(&tools, bad).await, problem);
    }
}

#[tokio::test]
async fn keywords_at_the_root_hold_too() {
    let properties = json!({"a": {"type": "integer"}, "b": true});
    for more in [
        json!({"dependentRequired": {"a": ["b"]}}),
        json!({"if": {"required": ["a"]}, "then": {"required": ["b"]}}),
        json!({"minProperties": 2}),
        json!({"$ref": "#/$defs/a%20b", "$defs": {"a b": {"required": ["b"]}}}),
        json!({"const": {"a": 1, "b": 2}}),
    ] {
        let mut schema = json!({"type": "object", "properties": properties});
        schema
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        let tools = dynamic(schema);
        assert_eq!(ok(&tools, r#"{"a":"1","b":2}"#).await, r#"{"a":1,"b":2}"#);
        assert_eq!(problems(&tools, r#"{"a":1}"#).await.len(), 1);
    }
}
