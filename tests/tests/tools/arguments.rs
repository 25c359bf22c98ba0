//! What is refused, and how the model is told.

use crate::support::*;
use agent_core::{tool, tool_set};
use std::{
    collections::{BTreeMap, BTreeSet},
    net::Ipv4Addr,
    num::{NonZeroI8, NonZeroU8},
    sync::{Arc, Mutex},
};

types! {
    #[serde(rename_all = "snake_case")]
    enum Metric { Mean, Median }
    struct Stop {
        #[schemars(length(min = 2, max = 5), regex(pattern = "^[A-Z]"))]
        city: String,
        #[schemars(range(min = 1, max = 30))]
        nights: Option<u32>,
    }
    #[serde(tag = "kind", rename_all = "snake_case")]
    enum Shape { Dot, Circle { radius: u8 } }
    #[serde(rename_all = "snake_case")]
    enum Limit { Unlimited, Rows(u8) }
    struct Drawing { id: u8, #[serde(flatten)] shape: Shape }
    struct Sketch { id: u8, #[serde(flatten)] shape: Option<Shape> }
    #[serde(try_from = "u8")]
    struct Even(u8);
}

impl TryFrom<u8> for Even {
    type Error = String;
    fn try_from(number: u8) -> Result<Self, String> {
        let even = number.is_multiple_of(2).then_some(Self(number));
        even.ok_or(format!("{number} is odd"))
    }
}

#[tokio::test]
async fn one_result_lists_every_problem() {
    /// Sum up.
    #[tool]
    #[allow(unused_variables)]
    async fn statistics(
        data: Vec<f64>,
        metrics: Vec<Metric>,
        #[arg(min = 1, max = 60)] timeout: i32,
        label: String,
    ) {
    }
    let arguments =
        r#"{"data":[1,"two",null],"metrics":["avg","medain"],"timeout":-5,"lable":"x"}"#;
    let expected = r#"Invalid arguments for `statistics`; nothing was run.
- data[1]: expected a number (finite), got "two"
- data[2]: expected a number (finite), got null
- metrics[0]: expected one of "mean", "median", got "avg"
- metrics[1]: expected one of "mean", "median" (did you mean `median`?), got "medain"
- timeout: expected an integer from 1 to 60, got -5
- lable: unknown key (did you mean `label`?); valid keys: data, metrics, timeout, label
- label: is missing; expected a string"#;
    assert_eq!(error(&tool_set![statistics], arguments).await, expected);
    let missing = problems(&tool_set![statistics], "{}").await;
    assert_eq!(
        missing[1],
        r#"metrics: is missing; expected a list, each one of "mean", "median""#
    );
    assert_eq!(missing.len(), 4);
}

#[tokio::test]
async fn an_unknown_or_repeated_key_stops_the_call() {
    /// Write.
    #[tool]
    async fn write(
        #[state] file: &Mutex<String>,
        content: String,
        #[arg(default = "overwrite")] mode: &str,
    ) {
        *file.lock().unwrap() = format!("{mode} {content}");
    }
    let file = Arc::new(Mutex::new(String::from("precious")));
    let tools = tool_set![write(file.clone())];
    for (more, problem) in [
        (
            r#""mod":"append""#,
            "mod: unknown key (did you mean `mode`?); valid keys: content, mode",
        ),
        (
            r#""dry_run":true"#,
            "dry_run: unknown key; valid keys: content, mode",
        ),
        (
            r#""dry_run":null"#,
            "dry_run: unknown key; valid keys: content, mode",
        ),
        (r#""content":"y""#, "content: is given twice"),
        (r#""\u0063ontent":"y""#, "content: is given twice"),
    ] {
        assert_eq!(
            problems(&tools, &format!(r#"{{"content":"x",{more}}}"#)).await,
            [problem]
        );
    }
    assert_eq!(*file.lock().unwrap(), "precious");
    let map = echo!(BTreeMap<String, u8>);
    assert_eq!(
        refused(&map, r#"{"a":1,"a":2}"#).await,
        "value.a: is given twice"
    );
}

#[tokio::test]
async fn a_types_own_constraints_hold_at_every_depth() {
    let tools = echo!(BTreeMap<String, Vec<Stop>>);
    let trip = r#"{"a":[{"city":"Tromsø"},{"city":"Bodø","nights":31,"night":1},{"city":"oslo"}]}"#;
    let expected = r#"value.a[0].city: expected a string of 2 to 5 characters that matches ^[A-Z], got "Tromsø"
value.a[1].nights: expected an integer from 1 to 30, got 31
value.a[1].night: unknown key (did you mean `nights`?); valid keys: city, nights
value.a[2].city: expected a string of 2 to 5 characters that matches ^[A-Z], got "oslo""#;
    assert_eq!(refused(&tools, trip).await, expected);
    given(&tools, r#"{"a":[{"city":"Aååå\u00e5"}]}"#).await;
}

#[tokio::test]
async fn numbers_are_never_rounded_or_wrapped() {
    for (tools, value, expected) in [
        (echo!(u8), "12.5", "an integer from 0 to 255"),
        (echo!(u8), "-1", "an integer from 0 to 255"),
        (echo!(u8), "300", "an integer from 0 to 255"),
        (echo!(u32), "4294967296", "an integer from 0 to 4294967295"),
        (
            echo!(i32),
            "1.0000000000000000000001",
            "an integer from -2147483648 to 2147483647",
        ),
        (
            echo!(u64),
            "18446744073709551616",
            "an integer from 0 to 18446744073709551615",
        ),
        (
            echo!(i64),
            "1e999999999999",
            "an integer from -9223372036854775808 to 9223372036854775807",
        ),
        (echo!(NonZeroU8), "0", "an integer from 1 to 255"),
        (echo!(f64), "1e999", "a number (finite)"),
        (echo!(f64), r#""NaN""#, "a number (finite)"),
        (
            echo!(f32),
            "1e39",
            "a number from -3.4028235e38 to 3.4028235e38",
        ),
        (echo!(serde_json::Value), "-1e999", "a finite JSON value"),
    ] {
        assert_eq!(
            refused(&tools, value).await,
            format!("value: expected {expected}, got {value}")
        );
    }
    assert_eq!(
        refused(&echo!(NonZeroI8), "0.0").await,
        "value: must not be 0"
    );
    for (tools, value) in [
        (echo!(u64), u64::MAX.to_string()),
        (echo!(i64), i64::MIN.to_string()),
        (echo!(u128), u128::MAX.to_string()),
        (echo!(f64), "0.30000000000000004".into()),
        (
            echo!(BTreeSet<u128>),
            format!("[{},{}]", u128::MAX - 1, u128::MAX),
        ),
    ] {
        assert_eq!(given(&tools, &value).await, value);
    }
}

#[tokio::test]
async fn an_enum_is_explained_by_the_variant_that_was_meant() {
    let shape = echo!(Shape);
    let radius = "value.radius: expected an integer from 0 to 255, got -1";
    assert_eq!(
        refused(&shape, r#"{"kind":"circle","radius":-1}"#).await,
        radius
    );
    let extra = "value.radius: unknown key; valid keys: kind";
    assert_eq!(refused(&shape, r#"{"kind":"dot","radius":1}"#).await, extra);
    let choices =
        r#"expected an object with `kind`: "dot", or an object with `kind`: "circle", `radius`"#;
    assert_has(&refused(&shape, r#"{"kind":"square"}"#).await, choices);

    let limit = echo!(Limit);
    let near = r#"value: expected "unlimited", or an object with `rows` (did you mean `unlimited`?), got "unlimted""#;
    assert_eq!(refused(&limit, r#""unlimted""#).await, near);
    assert_has(
        &refused(&limit, r#"{"rows":true}"#).await,
        "value.rows: expected an integer",
    );
}

#[tokio::test]
async fn variants_that_are_equally_near_are_all_named() {
    types! {
        #[serde(untagged)]
        enum Contact { Mail { id: u8, email: String }, Call { id: u8, phone: String } }
    }
    let contact = echo!(Contact);
    let either = r#"value: expected an object with `id`, `email`, or an object with `id`, `phone`, got {"id":1}"#;
    assert_has(&refused(&contact, r#"{"id":1}"#).await, either);
    assert_eq!(
        refused(&contact, r#"{"id":1,"phone":true}"#).await,
        "value.phone: expected a string, got true"
    );
}

#[tokio::test]
async fn flattened_types_are_closed_too() {
    let stray = r#"{"id":1,"kind":"circle","radius":2,"radus":3}"#;
    assert_has(
        &refused(&echo!(Drawing), stray).await,
        "value.radus: unknown key",
    );
    let sketch = echo!(Sketch);
    assert_has(&refused(&sketch, stray).await, "value.radus: unknown key");
    for value in [r#"{"id":1}"#, r#"{"id":1,"kind":"circle","radius":2}"#] {
        assert_eq!(given(&sketch, value).await, value);
    }
    // serde alone would take this for `None`.
    assert_has(
        &refused(&sketch, r#"{"id":1,"kind":"circle","radius":-2}"#).await,
        "value.radius",
    );
}

#[tokio::test]
async fn sets_formats_and_keys() {
    let repeat = "value[2]: repeats an earlier item; items must differ";
    assert_eq!(
        refused(&echo!(BTreeSet<u8>), r#"[1,2,"1.0"]"#).await,
        repeat
    );
    assert_eq!(
        refused(&echo!(BTreeSet<String>), r#"["a","b","\u0061"]"#).await,
        repeat
    );
    assert_has(
        &refused(&echo!(Ipv4Addr), r#""1.2.3""#).await,
        "an IPv4 address",
    );
    assert_has(
        &refused(&echo!(BTreeMap<u8, u8>), r#"{"x":1}"#).await,
        "value.x: unknown key",
    );
    assert_has(
        &refused(&echo!((u8, u8)), "[1,2,3]").await,
        "exactly 2 items, got 3",
    );
    assert_has(
        &refused(&echo!(char), r#""ab""#).await,
        "exactly 1 character,",
    );
}

#[tokio::test]
async fn what_a_type_itself_refuses_is_listed_with_the_rest() {
    /// Pair up.
    #[tool]
    #[allow(unused_variables)]
    async fn pairs(left: Even, right: Vec<BTreeMap<String, Even>>, size: Option<u8>) {}
    let tools = tool_set![pairs];
    let both = ["left: 1 is odd", "right[1].b: 3 is odd"];
    let arguments = "{\"left\":1,\"right\":[{},\n {\"a\":2,\n\"b\":3}]}";
    assert_eq!(problems(&tools, arguments).await, both);
    let all = problems(
        &tools,
        r#"{"left":"1","right":[{},{"b":3,"a":2}],"size":true}"#,
    )
    .await;
    assert_eq!(all[0], "size: expected an integer from 0 to 255, got true");
    assert_eq!(all[1..], both);
    assert_eq!(
        refused(&echo!(Vec<Even>), "[2, 5 ,4]").await,
        "value[1]: 5 is odd"
    );
}

#[tokio::test]
async fn text_that_is_not_json_is_never_run_or_repaired() {
    let (text, number, any) = (
        echo!(Option<String>),
        echo!(Option<u8>),
        echo!(serde_json::Value),
    );
    for value in [
        "007", "+1", "1.", "1.e0", "-", "1x", "nul", "tru", "NaN", "'a'", "\"a\nb\"", r#""\x""#,
        r#""a"#, "[1,]", "[1}", "{1:2}", r#"{"a"}"#, "1,", "", "1}", "1 2", "é", "\"\\", "[\"\\é",
    ] {
        for tools in [&text, &number, &any, &dynamic_value(true.into())] {
            let problem = refused(tools, value).await;
            assert!(
                problem.starts_with("not valid JSON: "),
                "{value}: {problem}"
            );
        }
    }
    for arguments in ["[]", "null", "7", r#""text""#] {
        assert!(problems(&text, arguments).await[0].starts_with("expected an object"));
    }
    assert!(refused(&text, r#""\ud800""#).await.starts_with("value: "));
    assert_has(&refused(&any, r#"{"\ud800":1}"#).await, "not valid Unicode");
}
