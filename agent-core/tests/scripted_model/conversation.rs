//! Rules for messages, their blocks and their order.

use base64::Engine;

use super::*;

fn call(id: &str) -> Value {
    json!({"type": "tool_use", "id": id, "name": "a", "input": {}})
}

fn result(id: &str) -> Value {
    json!({"type": "tool_result", "tool_use_id": id})
}

fn search() -> Value {
    json!({"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}})
}

fn system(content: impl Into<Value>) -> Value {
    json!({"role": "system", "content": content.into()})
}

/// A conversation that goes on from a first user message.
fn then<const N: usize>(rest: [Value; N]) -> Value {
    json!({"tools": [tool("a")], "messages": Value::from_iter([user("Go")].into_iter().chain(rest))})
}

fn answered(content: impl Into<Value>, is_error: bool) -> Value {
    let result = with(with(result("1"), "content", content), "is_error", is_error);
    then([assistant([call("1")]), user([result])])
}

fn gif(side: u16, media_type: &str) -> Value {
    let bytes = [b"GIF89a".as_slice(), &side.to_le_bytes(), &[1, 0], &[0; 8]].concat();
    let data = base64::engine::general_purpose::STANDARD.encode(bytes);
    json!({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}})
}

#[tokio::test]
async fn calls_pair_with_results() {
    let calls = || assistant([call("1"), call("2")]);
    accepts(then([
        calls(),
        user([result("2")]),
        user([result("1"), text("More")]),
    ]))
    .await;
    for (fields, words) in [
        (then([calls()]), "ids were found without"),
        (then([calls(), user([result("1")])]), "immediately after: 2"),
        (
            then([calls(), user([text("Hi"), result("1"), result("2")])]),
            "ids were found without",
        ),
        (
            then([calls(), user([result("1"), result("2"), result("2")])]),
            "single result",
        ),
        (then([user([result("1")])]), "unexpected `tool_use_id`"),
        (
            then([assistant([call("1"), call("1")]), user([result("1")])]),
            "ids must be unique",
        ),
        (
            then([assistant([call("a.b")]), user([result("a.b")])]),
            "id: String should match",
        ),
        (
            then([
                assistant([with(call("1"), "input", "x")]),
                user([result("1")]),
            ]),
            "valid dictionary",
        ),
    ] {
        rejects(fields, words).await;
    }
}

#[tokio::test]
async fn an_open_server_call_allows_only_results() {
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "s1", "content": []});
    let from_code = || {
        assistant([with(
            call("1"),
            "caller",
            json!({"type": "code_execution_20260120"}),
        )])
    };
    accepts(then([
        assistant([search()]),
        assistant([found, text("Done")]),
        user("More"),
    ]))
    .await;
    accepts(then([
        assistant([search(), call("1")]),
        user([result("1")]),
    ]))
    .await;
    rejects(
        then([assistant([search()]), user("More")]),
        "was found without a corresponding",
    )
    .await;
    rejects(
        then([from_code(), user([result("1"), text("More")])]),
        "was found without a corresponding",
    )
    .await;
    rejects(
        then([
            from_code(),
            user([with(result("1"), "content", [gif(1, "image/gif")])]),
        ]),
        "text only",
    )
    .await;
}

#[tokio::test]
async fn result_content() {
    let reference = |name: &str| json!({"type": "tool_reference", "tool_name": name});
    let found =
        json!({"type": "search_result", "source": "s", "title": "t", "content": [text("x")]});
    let cited = with(found.clone(), "citations", json!({"enabled": true}));
    let marked = with(text("x"), "cache_control", json!({"type": "ephemeral"}));
    accepts(answered(
        [text("x"), gif(8000, "image/gif"), reference("a")],
        false,
    ))
    .await;
    accepts(answered("", false)).await;
    for (fields, words) in [
        (answered("", true), "content cannot be empty if"),
        (
            answered([gif(1, "image/gif")], true),
            "all content must be type",
        ),
        (answered(json!({"n": 1}), false), "string or a list"),
        (answered([text("")], false), "must be non-empty"),
        (
            answered([reference("b")], false),
            "'b' not found in available tools",
        ),
        (answered([found.clone(), text("x")], false), "all must be"),
        (
            answered([found, cited], false),
            "all search results or on none",
        ),
        (answered([marked], false), "not inside it"),
    ] {
        rejects(fields, words).await;
    }
}

#[tokio::test]
async fn a_running_call_stays_open() {
    let status = |status: &str| user([with(result("1"), "status", status)]);
    let later = |first: &str| {
        then([
            assistant([call("1")]),
            status(first),
            assistant("Waiting"),
            status("completed"),
        ])
    };
    let tools = json!([tool("a"), {"type": "wait_20261101", "name": "wait"}]);
    accepts(with(later("running"), "tools", tools.clone())).await;
    rejects(with(later("completed"), "tools", tools), "unexpected").await;
    rejects(later("running"), "needs the `wait` tool").await;
}

#[tokio::test]
async fn images_and_documents() {
    let pdf = |data: &str| json!({"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": data}});
    let cited = then([user([with(
        pdf("JVBERi0x"),
        "citations",
        json!({"enabled": true}),
    )])]);
    accepts(cited.clone()).await;
    let format = json!({"format": {"type": "json_schema", "schema": {"type": "string"}}});
    for (fields, words) in [
        (with(cited, "output_config", format), "document citations"),
        (
            then([user([pdf("aGVsbG8h")])]),
            "PDF specified was not valid",
        ),
        (then([user([pdf("?")])]), "invalid base64"),
        (
            then([assistant([pdf("JVBERi0x")]), user("Hi")]),
            "not permitted in assistant",
        ),
        (
            answered([gif(1, "image/png")], false),
            "does not match the provided media type",
        ),
        (answered([gif(8001, "image/gif")], false), "8000 pixels"),
        (
            answered(vec![gif(3001, "image/gif"); 21], false),
            "3000 pixels",
        ),
        (
            answered(vec![gif(1, "image/gif"); 601], false),
            "too many images",
        ),
    ] {
        rejects(fields, words).await;
    }
}

#[tokio::test]
async fn blank_and_misshapen_messages() {
    let thinking = json!({"type": "thinking", "thinking": "", "signature": "s"});
    for (fields, words) in [
        (
            then([user([text("")])]),
            "text content blocks must be non-empty",
        ),
        (
            then([assistant(" \n"), user("Hi")]),
            "must contain non-whitespace text",
        ),
        (json!({"system": " "}), "must contain non-whitespace text"),
        (
            then([assistant(json!([])), user("Hi")]),
            "all messages must have non-empty content",
        ),
        (
            then([assistant([thinking]), user("Hi")]),
            "The final block in an assistant message cannot be",
        ),
        (then([user([call("1")])]), "expected tags"),
        (
            then([user([with(text("Hi"), "id", 1)])]),
            "id: Extra inputs",
        ),
        (
            then([user([with(text("Hi"), "citations", [1])])]),
            "citations",
        ),
        (then([with(user("Hi"), "role", "tool")]), "Unexpected role"),
        (then([user("word".repeat(1_000_001))]), "prompt is too long"),
    ] {
        rejects(fields, words).await;
    }
}

#[tokio::test]
async fn only_a_paused_turn_may_come_last() {
    let summary = json!({"type": "compaction", "content": "So far"});
    rejects(
        then([assistant("Well")]),
        "does not support assistant message prefill",
    )
    .await;
    accepts(then([assistant([search()])])).await;
    needs_beta("compact-2026-01-12", then([assistant([summary.clone()])])).await;
    let misplaced = then([assistant([with(summary, "signature", "s")]), user("Hi")]);
    rejects_under("compact-2026-09-04", misplaced, "must be first").await;

    let model = ScriptedModel::start([Reply::text("Well").stop_reason("pause_turn"), Reply::new()])
        .await
        .unwrap();
    let (_, paused) = outcome(post(&model, "/v1/messages", &request(then([])))).await;
    let resumed = request(then([assistant(paused["content"].clone())]));
    assert_eq!(outcome(post(&model, "/v1/messages", &resumed)).await.0, 200);
}

#[tokio::test]
async fn system_messages_and_tool_changes() {
    accepts(then([
        system("Be brief"),
        assistant("Yes"),
        user("Hi"),
        system("Be long"),
    ]))
    .await;
    for fields in [
        json!({"messages": [system("Be brief")]}),
        then([assistant("Yes"), system("Be brief")]),
        then([system("Be brief"), user("Hi")]),
    ] {
        rejects(fields, "a system message must follow").await;
    }

    let (changes, inline) = (
        "mid-conversation-tool-changes-2026-07-01",
        "inline-tools-2026-09-15",
    );
    let remove = |name: &str| json!({"type": "tool_removal", "tool": {"type": "tool_reference", "name": name}});
    let define = |name: &str| json!({"type": "tool_addition", "tool": {"type": "tool_definition", "definition": tool(name)}});
    needs_beta(changes, then([system([remove("a")])])).await;
    needs_beta(inline, then([system([define("b"), remove("b")])])).await;
    rejects_under(changes, then([system([define("b")])]), inline).await;
    rejects_under(
        changes,
        then([system([remove("b")])]),
        "not found in available tools",
    )
    .await;
    rejects_under(
        inline,
        then([system([define("b c")])]),
        "name: String should match",
    )
    .await;
    rejects_under(inline, then([user([remove("a")])]), "expected tags").await;
}
