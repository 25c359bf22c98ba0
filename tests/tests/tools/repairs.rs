//! Values in the wrong form are repaired where nothing is lost, and only there.

use crate::support::*;
use agent_core::{tool, tool_set};
use serde_json::{Value, json, value::RawValue};
use std::collections::BTreeMap;

types! {
    struct Mail { to: Vec<String>, urgent: bool, #[serde(default)] tries: u8, note: Option<String> }
    #[serde(untagged)]
    enum Id { Number(u8), Text(String) }
    #[serde(tag = "kind")]
    enum Shape { Dot, Circle { radius: u8 } }
    #[serde(transparent)]
    struct Exact(#[schemars(with = "Value")] Box<RawValue>);
    struct Priced { count: u8, price: Exact }
}

#[tokio::test]
async fn scalars_in_the_wrong_form() {
    for value in [
        r#""12""#,
        "12.0",
        r#""12.0""#,
        "1.2e1",
        "1200e-2",
        r#"" 12 ""#,
    ] {
        assert_eq!(given(&echo!(u8), value).await, "12");
    }
    assert_eq!(given(&echo!(u8), "-0").await, "0");
    assert_eq!(
        given(&echo!(u64), "9007199254740993.0").await,
        "9007199254740993"
    );
    assert_eq!(given(&echo!(f64), r#""0.1""#).await, "0.1");
    assert_eq!(given(&echo!(Option<bool>), r#""false""#).await, "false");
}

#[tokio::test]
async fn a_guess_is_not_a_repair() {
    for value in [
        r#""12.5""#,
        r#""300""#,
        r#""012""#,
        r#""12 apples""#,
        r#""""#,
        "true",
        "[12]",
        r#""null""#,
    ] {
        assert_has(
            &refused(&echo!(Option<u8>), value).await,
            "value: expected an integer",
        );
    }
    for value in ["0", r#""no""#, r#""False""#] {
        assert_has(
            &refused(&echo!(bool), value).await,
            "expected true or false",
        );
    }
    assert_has(&refused(&echo!(String), "420").await, "expected a string");
    for value in [r#""a""#, r#""[\"a\"] and more""#] {
        assert_has(
            &refused(&echo!(Vec<String>), value).await,
            "expected a list",
        );
    }
}

#[tokio::test]
async fn containers_sent_as_strings_at_any_depth() {
    let mail = json!({"to": r#"["ops@example.test"]"#, "urgent": "true", "tries": 2.0}).to_string();
    let repaired = r#"{"a":[{"to":["ops@example.test"],"urgent":true,"tries":2,"note":null}]}"#;
    let tools = echo!(BTreeMap<String, Vec<Mail>>);
    assert_eq!(
        given(&tools, &json!({"a": [mail]}).to_string()).await,
        repaired
    );

    let whole = json!(r#"{"value":3}"#).to_string();
    assert_eq!(ok(&echo!(u8), &whole).await, "3");
    let circle = json!(r#"{"kind":"Circle","radius":"3"}"#).to_string();
    assert_eq!(
        given(&echo!(Shape), &circle).await,
        r#"{"kind":"Circle","radius":3}"#
    );
    assert_has(
        &refused(&echo!(Vec<u8>), r#""[1,-2]""#).await,
        "value[1]: expected",
    );
}

#[tokio::test]
async fn a_valid_string_is_never_rewritten() {
    for text in [
        "00420",
        "12",
        "null",
        "true",
        r#"{"a": 1}"#,
        "[1]",
        r#""quoted""#,
        " é\r\n\0",
        "",
    ] {
        let value = json!(text).to_string();
        for tools in [echo!(String), echo!(Option<&str>), echo!(Id), echo!(Value)] {
            assert_eq!(given(&tools, &value).await, value);
        }
    }
}

#[tokio::test]
async fn a_repair_leaves_its_neighbours_digits_and_order_alone() {
    let price = r#"{"z":19.900000000000000000001,"a":1e2}"#;
    let value = format!(r#"{{"count":"2","price":{price}}}"#);
    assert_eq!(
        given(&echo!(Priced), &value).await,
        value.replace(r#""2""#, "2")
    );
    assert_eq!(given(&echo!(Exact), "19.90").await, "19.90");
    assert_eq!(given(&echo!(Option<Exact>), "19.90").await, "19.90");
}

#[tokio::test]
async fn null_means_the_default() {
    /// Search.
    #[tool]
    async fn search(
        query: &str,
        #[arg(default = 5)] count: u8,
        #[arg(default = Some(2))] page: Option<u8>,
        site: Option<&str>,
    ) -> String {
        format!("{query} {count} {page:?} {site:?}")
    }
    let tools = tool_set![search];
    for arguments in [
        r#"{"query":"tides"}"#,
        r#"{"query":"tides","count":null,"page":null,"site":null}"#,
    ] {
        assert_eq!(ok(&tools, arguments).await, "tides 5 Some(2) None");
    }
    assert_eq!(
        problems(&tools, "{}").await,
        ["query: is missing; expected a string"]
    );
    assert_eq!(
        problems(&tools, r#"{"query":null}"#).await,
        ["query: expected a string, got null"]
    );

    let nested = given(
        &echo!(Mail),
        r#"{"to":[],"urgent":false,"tries":null,"note":null}"#,
    )
    .await;
    assert_eq!(nested, r#"{"to":[],"urgent":false,"tries":0,"note":null}"#);
}

#[tokio::test]
async fn a_repair_must_not_break_another_rule() {
    let properties = json!({"a": {"type": "string"}});
    let tools = dynamic_value(json!({"properties": properties, "minProperties": 1}));
    assert_has(&refused(&tools, r#"{"a":null}"#).await, "1 or more keys");
}
