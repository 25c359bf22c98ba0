//! What the model sends, and what it records.

use std::time::{Duration, Instant};

use agent_core::testing::{Request, SentResult, Step};

use super::*;

async fn create(model: &ScriptedModel) -> (u16, Value) {
    outcome(post(model, "/v1/messages", &request(json!({})))).await
}

async fn open_stream(reply: Reply) -> (ScriptedModel, reqwest::Response) {
    let model = ScriptedModel::start([reply]).await.unwrap();
    let response = post(&model, "/v1/messages", &request(json!({"stream": true})))
        .send()
        .await
        .unwrap();
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    (model, response)
}

/// The events that arrive before the stream ends or falls silent, and how it did.
async fn read(response: &mut reqwest::Response) -> (Vec<Value>, &'static str) {
    let mut bytes = Vec::new();
    let ending = loop {
        match tokio::time::timeout(Duration::from_secs(1), response.chunk()).await {
            Ok(Ok(Some(chunk))) => bytes.extend(chunk),
            Ok(Ok(None)) => break "end",
            Ok(Err(_)) => break "cut",
            Err(_) => break "silence",
        }
    };
    let lines = String::from_utf8(bytes).unwrap();
    let data = lines.lines().filter_map(|line| line.strip_prefix("data: "));
    let events = data.map(|data| serde_json::from_str(data).unwrap_or(Value::Null));
    (
        events.filter(|event| event["type"] != "ping").collect(),
        ending,
    )
}

async fn events(reply: Reply) -> (Vec<Value>, &'static str) {
    let (_model, mut response) = open_stream(reply).await;
    read(&mut response).await
}

fn deltas<'a>(events: &'a [Value], index: usize, field: &str) -> Vec<&'a str> {
    let of_block = events.iter().filter(|event| event["index"] == index);
    of_block
        .filter_map(|event| event["delta"][field].as_str())
        .collect()
}

#[tokio::test]
async fn steps_play_in_order_and_then_run_out() {
    let model = ScriptedModel::start([Reply::text("Hi")
        .and_call("a", json!({"n": 1}))
        .and_call("a", json!({}))])
    .await
    .unwrap();
    model.push(
        Reply::text("Bye")
            .without_thinking()
            .usage(json!({"input_tokens": 7})),
    );
    model.push(Reply::new());

    let (_, first) = create(&model).await;
    assert_eq!(first["stop_reason"], "tool_use");
    assert_eq!(first["content"][0]["thinking"], "");
    assert_eq!(first["content"][1], text("Hi"));
    assert_eq!(first["content"][2]["input"], json!({"n": 1}));
    assert_ne!(first["content"][2]["id"], first["content"][3]["id"]);
    let (_, second) = create(&model).await;
    assert_eq!(second["content"], json!([text("Bye")]));
    assert_eq!(second["stop_reason"], "end_turn");
    assert_eq!(second["usage"]["input_tokens"], 7);
    assert_eq!(create(&model).await.1["content"], json!([]));

    let (status, error) = create(&model).await;
    assert_eq!(status, 400);
    assert!(
        error["error"]["message"]
            .as_str()
            .unwrap()
            .contains("no step left for request 4")
    );
    assert!(model.rejections().is_empty());
}

#[tokio::test]
async fn a_stream_comes_in_pieces() {
    let input = json!({"city": "Tromsø"});
    let reply = Reply::new()
        .and_thinking("Let me see")
        .and_text("日本語 and more")
        .and_block(json!({"type": "server_tool_use", "name": "web_search", "input": input}))
        .and_call("now", json!({}))
        .and_block(json!({"type": "novel", "x": 1}))
        .field("container", json!({"id": "c"}))
        .usage(json!({"output_tokens": 9}));
    let (events, ending) = events(reply).await;
    assert_eq!(ending, "end");
    assert_eq!(deltas(&events, 0, "thinking").concat(), "Let me see");
    assert_eq!(deltas(&events, 0, "signature").len(), 1);
    assert_eq!(deltas(&events, 1, "text").len(), 3);
    assert_eq!(deltas(&events, 1, "text").concat(), "日本語 and more");
    assert_eq!(
        deltas(&events, 2, "partial_json").concat(),
        input.to_string()
    );
    assert_eq!(deltas(&events, 3, "partial_json"), [""]);
    let [start, .., novel, _, closing, stop] = &events[..] else {
        panic!("too few events")
    };
    assert_eq!(start["message"]["usage"]["output_tokens"], 1);
    assert_eq!(start["message"]["stop_reason"], Value::Null);
    assert_eq!(novel["content_block"], json!({"type": "novel", "x": 1}));
    assert_eq!(closing["delta"]["container"]["id"], "c");
    assert_eq!(closing["usage"]["output_tokens"], 9);
    assert_eq!(stop["type"], "message_stop");
}

#[tokio::test]
async fn a_call_cut_short_never_stops() {
    let (events, _) = events(
        Reply::new()
            .and_raw_call("a", r#"{"n": 1.10"#)
            .stop_reason("max_tokens"),
    )
    .await;
    assert_eq!(deltas(&events, 1, "partial_json").concat(), r#"{"n": 1.10"#);
    assert_eq!(events[events.len() - 3]["type"], "content_block_delta");
}

#[tokio::test]
async fn faults_strike_after_the_given_event() {
    let reply = || Reply::text("Hello");
    let whole = events(reply()).await.0.len();
    for (after, sent) in [(0, 0), (5, 5), (99, whole - 1)] {
        let (events, ending) = events(reply().cut_after(after)).await;
        assert_eq!((events.len(), ending), (sent, "cut"));
    }
    let (failed, ending) = events(reply().error_after(2, "overloaded_error")).await;
    assert_eq!((failed.len(), ending), (3, "end"));
    assert_eq!(failed[2]["error"]["type"], "overloaded_error");
    let (garbled, _) = events(reply().garble_after(2)).await;
    assert_eq!((garbled.len(), &garbled[2]), (whole + 1, &Value::Null));
}

#[tokio::test]
async fn faults_strike_without_streaming_too() {
    let model = ScriptedModel::start([
        Reply::new().error_after(1, "overloaded_error"),
        Reply::new().cut_after(1),
    ])
    .await
    .unwrap();
    assert_eq!(create(&model).await.0, 529);
    let cut = post(&model, "/v1/messages", &request(json!({})))
        .send()
        .await
        .unwrap();
    assert!(cut.text().await.is_err());
}

#[tokio::test]
async fn a_stall_lasts_until_the_model_is_dropped() {
    let (model, mut response) = open_stream(Reply::text("Hello").stall_after(2)).await;
    let (events, ending) = read(&mut response).await;
    assert_eq!((events.len(), ending), (2, "silence"));
    drop(model);
    assert_eq!(read(&mut response).await.1, "cut");
}

#[tokio::test]
async fn a_wait_follows_the_start_of_the_next_block() {
    let (seen, ending) = events(
        Reply::call("a", json!({}))
            .and_wait(Duration::MAX)
            .and_text("Hi"),
    )
    .await;
    assert_eq!(
        (&seen.last().unwrap()["content_block"], ending),
        (&text(""), "silence")
    );

    let (started, pause) = (Instant::now(), Duration::from_millis(50));
    assert_eq!(events(Reply::text("Hi").and_wait(pause)).await.1, "end");
    assert!(started.elapsed() >= pause);
}

#[tokio::test]
async fn errors_and_raw_bodies() {
    let steps = [
        Step::error(429, "Slow down").header("retry-after", "3"),
        Step::raw(502, "<html>"),
        Step::with(|_| -> Step { panic!("oh no") }),
        Step::raw(7, ""),
    ];
    let model = ScriptedModel::start(steps).await.unwrap();
    let send = || post(&model, "/v1/messages", &request(json!({}))).send();
    let limited = send().await.unwrap();
    assert_eq!(limited.headers()["retry-after"], "3");
    assert!(limited.headers().contains_key("request-id"));
    assert!(limited.text().await.unwrap().contains("rate_limit_error"));
    let raw = send().await.unwrap();
    assert_eq!(
        (raw.status().as_u16(), raw.text().await.unwrap().as_str()),
        (502, "<html>")
    );
    assert!(
        send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
            .contains("panicked: oh no")
    );
    assert!(
        send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
            .contains("invalid status 7")
    );
}

#[tokio::test]
async fn a_closure_sees_the_request() {
    let model = ScriptedModel::answering(|request: &Request| Reply::text(request.prompt()))
        .await
        .unwrap();
    let call = json!({"type": "tool_use", "id": "t1", "name": "a", "input": {}});
    let result = json!({"type": "tool_result", "tool_use_id": "t1", "content": [text("No")], "is_error": true});
    let messages = [user("Go"), assistant([call]), user([result])];
    let body = request(json!({"tools": [tool("a")], "messages": messages}));
    for _ in 0..2 {
        assert_eq!(
            outcome(post(&model, "/gateway/v1/messages", &body)).await.1["content"][1],
            text("Go")
        );
    }
    let seen = &model.requests()[1];
    assert_eq!(
        (seen.body(), seen.raw()),
        (&body, body.to_string().as_str())
    );
    assert_eq!(seen.path(), "/gateway/v1/messages");
    assert_eq!(seen.header("Authorization"), Some("Bearer secret-key"));
    assert!(!format!("{seen:?}").contains("secret-key"));
    assert_eq!(seen.tool_names(), ["a"]);
    let expected = SentResult {
        id: "t1".into(),
        name: "a".into(),
        text: "No".into(),
        is_error: true,
    };
    assert_eq!(seen.tool_results(), [expected]);
}

#[tokio::test]
async fn counting_and_rejected_requests_take_no_step() {
    let model = ScriptedModel::start([Reply::text("Hi")]).await.unwrap();
    let count = |body: Value| outcome(post(&model, "/v1/messages/count_tokens", &body));
    let (_, counted) =
        count(json!({"model": "any", "messages": [user("word ".repeat(400))]})).await;
    assert!((500..520).contains(&counted["input_tokens"].as_u64().unwrap()));
    assert_eq!(
        count(request(json!({}))).await.0,
        400,
        "max_tokens is no field of this endpoint"
    );

    let valid = request(json!({}));
    let forced = request(json!({"tools": [tool("a")], "tool_choice": {"type": "any"}}));
    let bare = || {
        http()
            .post(format!("{}/v1/messages", model.url()))
            .body(valid.to_string())
    };
    for (sent, status, words) in [
        (
            post(&model, "/v1/messages", &forced),
            400,
            "not supported for this model",
        ),
        (
            post(&model, "/v1/messages", &valid).body("{"),
            400,
            "not valid JSON",
        ),
        (post(&model, "/v1/other", &valid), 404, "/v1/other"),
        (
            post(&model, "/v1/messages", &valid).header("x-api-key", "k"),
            401,
            "either",
        ),
        (bare(), 401, "either"),
        (bare().header("x-api-key", "k"), 400, "anthropic-version"),
    ] {
        assert_eq!(outcome(sent).await.0, status);
        assert!(
            model.rejections().last().unwrap().contains(words),
            "{words}"
        );
    }
    assert_eq!(create(&model).await.0, 200);
}
