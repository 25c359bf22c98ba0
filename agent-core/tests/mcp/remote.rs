//! `Remote` against child processes, well-behaved and not.

use super::{become_child, child, serve_stdio};
use agent_core::{
    ToolSetError,
    mcp::{Error, Remote},
    tool_set,
};
use serde_json::{Value, json};
use std::{io::Write, time::Duration};

/// A server of the protocol's older generation, which exits when greeted in the newer way.
async fn plain_server(answer: impl Fn(&str, &Value) -> Value) {
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let result = match request["method"].as_str().unwrap() {
            _ if request["id"].is_null() => continue,
            "server/discover" => return,
            "initialize" => {
                let server = json!({"name": "plain", "version": "1"});
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server})
            }
            method => answer(method, &request["params"]),
        };
        let line = format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
        );
        std::io::stdout().write_all(line.as_bytes()).unwrap();
    }
}

/// Lists two tools to a page. A call's result is its `result` argument, or else the call itself.
async fn server_of(tools: Value) {
    plain_server(|method, params| match (method, &params["arguments"]["result"]) {
        ("tools/list", _) => {
            let page: usize = params["cursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
            let mut pages = tools.as_array().unwrap().chunks(2).skip(page);
            json!({"tools": pages.next(), "nextCursor": pages.next().map(|_| (page + 1).to_string())})
        }
        (_, Value::Null) => json!({"content": [{"type": "text", "text": format!("{} {}", params["name"], params["arguments"])}]}),
        (_, result) => result.clone(),
    })
    .await;
}

fn listed(name: &str, schema: Value) -> Value {
    json!({"name": name, "inputSchema": schema})
}

fn named(name: &str) -> Value {
    listed(name, json!({"type": "object"}))
}

#[tokio::test]
async fn a_child_gets_only_the_environment_that_it_is_given() {
    become_child(serve_stdio()).await;
    let tools = tool_set![..child().env("TOKEN", "given").connect().await.unwrap()];
    let path = std::env::var("PATH").unwrap();
    assert!(
        std::env::var("CARGO_PKG_NAME").is_ok(),
        "cargo sets it for tests"
    );
    for (name, value) in [
        ("TOKEN", "given"),
        ("PATH", &path),
        ("CARGO_PKG_NAME", "unset"),
    ] {
        assert_eq!(
            tools
                .call("variable", &json!({"name": name}).to_string())
                .await
                .text(),
            value
        );
    }
}

#[tokio::test]
async fn a_child_that_hangs_or_dies_gives_error_results() {
    become_child(serve_stdio()).await;
    let tools = child().connect().await.unwrap().tools;
    assert!(
        tools
            .timeout(Duration::from_millis(100))
            .call("hang", "{}")
            .await
            .text()
            .contains("timed out")
    );
    while tools.call("stops", "{}").await.text() == "0" {}
    let died = tools.call("exit", "{}").await;
    assert!(
        died.is_error() && died.text().contains("outcome is unknown"),
        "{died:?}"
    );
    assert!(tools.call("stops", "{}").await.is_error());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_child_stops_with_the_last_of_its_tools() {
    become_child(serve_stdio()).await;
    let last = child()
        .connect()
        .await
        .unwrap()
        .tools
        .only(["pid"])
        .unwrap();
    let process = std::path::Path::new("/proc").join(&*last.call("pid", "{}").await.text());
    assert!(process.exists());
    drop(last);
    super::eventually("the child exits", || !process.exists()).await;
}

#[tokio::test]
async fn one_bad_tool_does_not_break_the_rest() {
    let long = "x".repeat(100);
    become_child(server_of(json!([
        named("a.b"),
        named("a_b"),
        named(&long),
        named(&format!("{long}y")),
        named("a_b"),
        {"name": "bare"},
        listed("scalar", json!({"type": "string"})),
        listed("keys", json!({"type": "object", "properties": {"$top": {}}})),
        7,
        named("天気"),
    ])))
    .await;
    let remote = child().prefix("p_").connect().await.unwrap();
    remote.tools.check().unwrap();
    let names: Vec<_> = remote.tools.iter().map(|tool| tool.name()).collect();
    assert_eq!(
        names,
        [
            "p_a_b_2",
            "p_a_b",
            &format!("p_{long:.62}"),
            &format!("p_{long:.60}_3"),
            "p_bare",
            "p___"
        ]
    );
    assert_eq!(
        remote.tools.call("p_a_b_2", "{}").await.text(),
        r#""a.b" {}"#
    );
    let skipped = remote.skipped.iter().map(|error| match error {
        ToolSetError::Definition { tool, .. } => tool.as_str(),
        other => panic!("{other}"),
    });
    assert_eq!(skipped.collect::<Vec<_>>(), ["a_b", "scalar", "keys", ""]);
}

#[tokio::test]
async fn a_schema_that_breaks_the_draft_anywhere_is_left_out() {
    let faults = [
        json!({"title": 7}),
        json!({"examples": "a"}),
        json!({"deprecated": "since 2.0"}),
        json!({"uniqueItems": "true"}),
        json!({"minLength": -1}),
        json!({"maxProperties": 1.5}),
        json!({"required": ["a", "a"]}),
        json!({"type": []}),
        json!({"type": ["string", 7]}),
        json!({"anyOf": []}),
        json!({"$defs": {"Unused": {"type": "int"}}}),
        json!({"definitions": {"Unused": {"required": true}}}),
    ];
    let sound = json!({"title": "A", "examples": [1], "maxLength": 2.0, "$defs": {"Unused": true}});
    let tool =
        |(number, schema)| listed(&format!("t{number}"), json!({"properties": {"a": schema}}));
    let tools = [&sound].into_iter().chain(&faults).enumerate().map(tool);
    become_child(server_of(tools.collect())).await;
    let remote = child().connect().await.unwrap();
    let names: Vec<_> = remote.tools.iter().map(|tool| tool.name()).collect();
    assert_eq!((names, remote.skipped.len()), (vec!["t0"], faults.len()));
}

#[tokio::test]
async fn a_definition_that_a_root_union_repeats_is_copied_once() {
    let large = |word: &str| json!({"properties": {"a": {"description": word.repeat(10_000)}}});
    let branches = (0..200).map(|n| json!({"$ref": format!("#/$defs/{}", n % 2)}));
    let definitions = json!({"0": large("x"), "1": large("y")});
    let schema = json!({"anyOf": Value::from_iter(branches), "$defs": definitions});
    become_child(server_of(json!([listed("union", schema)]))).await;
    let tools = child().connect().await.unwrap().tools;
    let size = tools.get("union").unwrap().input_schema().unwrap().len();
    assert!(size < 50_000, "{size}");
}

#[tokio::test]
async fn schemas_are_fitted_to_the_api() {
    let by = |kind: &str, key: &str| json!({"properties": {"by": {"const": kind}, key: {"type": "string"}}, "required": ["by", key]});
    become_child(server_of(json!([
        listed("union", json!({"oneOf": [by("id", "id"), {"$ref": "#/$defs/Name"}], "$defs": {"Name": by("name", "name")}})),
        listed("reference", json!({"$ref": "#/definitions/Id", "definitions": {"Id": by("id", "id")}})),
        listed("old", json!({"type": "object", "required": null, "properties": {
            "pair": {"type": "array", "items": [{"type": "string", "pattern": "^(?!-)"}], "additionalItems": false},
            "size": {"type": "number", "minimum": 0, "exclusiveMinimum": true},
        }})),
    ])))
    .await;
    let remote = child().connect().await.unwrap();
    assert_eq!(remote.skipped, []);
    assert!(
        remote
            .tools
            .get("union")
            .unwrap()
            .description()
            .contains("oneOf")
    );
    assert!(
        remote
            .tools
            .get("old")
            .unwrap()
            .input_schema()
            .unwrap()
            .contains("Must match the pattern ^(?!-)")
    );
    for (name, arguments, fits) in [
        ("union", r#"{"by": "name", "name": "a"}"#, true),
        ("union", r#"{"by": "id", "id": "a"}"#, true),
        ("union", r#"{"by": "age"}"#, false),
        ("reference", r#"{"by": "id", "id": "a"}"#, true),
        ("reference", r#"{"by": "id"}"#, false),
        ("old", r#"{"pair": ["a"], "size": 1}"#, true),
        ("old", r#"{"pair": ["a", "b"]}"#, false),
        ("old", r#"{"size": 0}"#, false),
    ] {
        assert_eq!(
            !remote.tools.call(name, arguments).await.is_error(),
            fits,
            "{name} {arguments}"
        );
    }
}

#[tokio::test]
async fn content_that_the_model_cannot_read_becomes_a_note() {
    become_child(server_of(json!([named("echo")]))).await;
    let tools = child().connect().await.unwrap().tools;
    let block = |block: Value| json!({"content": [block]});
    let blob = |media_type: &str| {
        block(
            json!({"type": "resource", "resource": {"uri": "f:/a", "mimeType": media_type, "blob": "aGk="}}),
        )
    };
    for (result, expected) in [
        (json!({"content": []}), "(no output)"),
        (
            json!({"content": [], "structuredContent": {"n": 1}}),
            r#"{"n":1}"#,
        ),
        (
            json!({"content": [{"type": "text", "text": "1"}], "structuredContent": {"n": 1}}),
            "1",
        ),
        (
            block(json!({"type": "audio", "data": "", "mimeType": "audio/wav"})),
            "[Left out audio: the model cannot hear it]",
        ),
        (
            block(json!({"type": "image", "data": "aGk=", "mimeType": "image/png"})),
            "[Left out an image: the data is not a PNG, JPEG, GIF or WebP image]",
        ),
        (
            block(json!({"type": "resource_link", "uri": "f:/a", "name": "a"})),
            "[Link to a: f:/a]",
        ),
        (blob("text/csv"), "hi"),
        (
            blob("application/zip"),
            "[Left out f:/a: the model cannot read the type application/zip]",
        ),
    ] {
        let sent = tools
            .call("echo", &json!({"result": result}).to_string())
            .await;
        assert_eq!((sent.is_error(), &*sent.text()), (false, expected));
    }
    assert!(
        tools
            .call("echo", r#"{"result": {"content": 7}}"#)
            .await
            .is_error()
    );
}

#[tokio::test]
async fn a_whole_number_is_never_rounded() {
    become_child(server_of(json!([named("echo")]))).await;
    let tools = child().connect().await.unwrap().tools;
    let exact = r#"{"a":18446744073709551615,"b":"\\\" 100000000000000000000000001"}"#;
    assert_eq!(
        tools.call("echo", exact).await.text(),
        format!("\"echo\" {exact}")
    );
    // It is refused, unless serde_json's `arbitrary_precision` carries it.
    let large = tools
        .call("echo", r#"{"a":"\\","b":[-100000000000000000000000001]}"#)
        .await;
    assert!(
        large.text().contains("-100000000000000000000000001"),
        "{large:?}"
    );
}

#[tokio::test]
async fn an_endless_list_is_an_error() {
    become_child(plain_server(
        |_, _| json!({"tools": [], "nextCursor": "again"}),
    ))
    .await;
    assert!(
        child()
            .connect()
            .await
            .unwrap_err()
            .to_string()
            .contains("never ends")
    );
}

#[tokio::test]
async fn failures_to_connect_name_their_cause() {
    become_child(std::future::pending()).await;
    let silent = child()
        .connect_timeout(Duration::from_millis(100))
        .connect()
        .await;
    assert!(
        matches!(silent, Err(Error::Connection(message)) if message.contains("no answer within 100ms"))
    );
    let missing = Remote::command("./no-such-program", ["secret"])
        .connect()
        .await
        .unwrap_err()
        .to_string();
    assert!(
        missing.contains("`./no-such-program`: it did not start") && !missing.contains("secret")
    );
    for wrong in [
        child().prefix("a.b"),
        child().header("a", "b"),
        Remote::http("localhost:8000"),
    ] {
        assert!(matches!(wrong.connect().await, Err(Error::Setup(_))));
    }
}
