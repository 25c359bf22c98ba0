//! The history check. Every verdict comes from another model than the one that signed.

use super::*;

const BOUND: &str = "The block is bound to a different conversation";
const COMPACT: &str = "compact-2026-01-12";

/// Appends the reply to the request's messages.
async fn extend(body: &mut Value, reply: Reply) {
    let model = ScriptedModel::start([reply]).await.unwrap();
    let (status, message) =
        outcome(post(&model, "/v1/messages", body).header("anthropic-beta", COMPACT)).await;
    assert_eq!(status, 200, "{message}");
    messages(body).push(assistant(message["content"].clone()));
}

async fn exchange(body: &mut Value, reply: Reply) {
    extend(body, reply).await;
    messages(body).push(user("More"));
}

fn messages(body: &mut Value) -> &mut Vec<Value> {
    body["messages"].as_array_mut().unwrap()
}

/// Three exchanges: messages 1, 3 and 5 start with thinking.
async fn history() -> Value {
    let mut body = request(json!({"system": "Be kind", "tools": [tool("a")]}));
    for _ in 0..3 {
        exchange(&mut body, Reply::text("Yes")).await;
    }
    body
}

fn edited(body: &Value, pointer: &str, value: impl Into<Value>) -> Value {
    let mut body = body.clone();
    *body.pointer_mut(pointer).unwrap() = value.into();
    body
}

fn without_thinking(body: &Value, indices: &[usize]) -> Value {
    let mut body = body.clone();
    for &index in indices {
        body["messages"][index]["content"]
            .as_array_mut()
            .unwrap()
            .remove(0);
    }
    body
}

#[tokio::test]
async fn what_comes_before_thinking_cannot_change() {
    let body = history().await;
    accepts(body.clone()).await;
    rejects(edited(&body, "/system", "Be rude"), BOUND).await;
    rejects(edited(&body, "/tools", [tool("a"), tool("b")]), BOUND).await;
    rejects(
        edited(&body, "/messages/2/content", "Less"),
        "messages.3.content.0: Invalid `signature`",
    )
    .await;
    rejects(edited(&body, "/messages/1/content/1/text", "No"), BOUND).await;
    rejects(
        edited(
            &body,
            "/messages",
            &body["messages"].as_array().unwrap()[2..],
        ),
        BOUND,
    )
    .await;
    rejects(
        edited(&body, "/messages/5/content/0/thinking", "Hm"),
        "cannot be modified",
    )
    .await;
    rejects(
        edited(&body, "/messages/5/content/0/signature", ""),
        "Invalid `signature`",
    )
    .await;

    let binding =
        json!({"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}});
    let lenient = with(edited(&body, "/system", "Be rude"), "thinking", binding);
    needs_beta("thinking-binding-controls-2026-08-01", lenient).await;
}

#[tokio::test]
async fn markers_and_settings_may_change() {
    let body = history().await;
    let marked = |words: &str| {
        [with(
            text(words),
            "cache_control",
            json!({"type": "ephemeral"}),
        )]
    };
    accepts(edited(&body, "/system", marked("Be kind"))).await;
    accepts(edited(&body, "/messages/0/content", marked("Hello"))).await;
    accepts(with(
        edited(&body, "/model", "other"),
        "tool_choice",
        json!({"type": "none"}),
    ))
    .await;
}

#[tokio::test]
async fn a_deferred_tool_is_bound_once_loaded() {
    let deferred = with(tool("d"), "defer_loading", true);
    let mut body = edited(&history().await, "/tools", [tool("a"), deferred.clone()]);
    extend(&mut body, Reply::call("a", json!({}))).await;
    let id = body["messages"][7]["content"][1]["id"].clone();
    let load = json!({"type": "tool_result", "tool_use_id": id, "content": [{"type": "tool_reference", "tool_name": "d"}]});
    messages(&mut body).push(user([load]));
    exchange(&mut body, Reply::text("Yes")).await;
    accepts(body.clone()).await;
    rejects(
        edited(&body, "/tools/1", with(deferred, "description", "New")),
        BOUND,
    )
    .await;
}

#[tokio::test]
async fn thinking_may_be_dropped_from_either_end() {
    let body = history().await;
    for dropped in [&[1][..], &[1, 3], &[5], &[3, 5], &[1, 5]] {
        accepts(without_thinking(&body, dropped)).await;
    }
    accepts(edited(
        &without_thinking(&body, &[1, 3, 5]),
        "/system",
        "Be rude",
    ))
    .await;
    rejects(without_thinking(&body, &[3]), BOUND).await;
}

#[tokio::test]
async fn dropped_thinking_cannot_come_back() {
    let body = history().await;
    for index in [1, 5] {
        let mut later = without_thinking(&body, &[index]);
        exchange(&mut later, Reply::text("Yes")).await;
        accepts(later.clone()).await;
        rejects(
            edited(
                &later,
                &format!("/messages/{index}"),
                body["messages"][index].clone(),
            ),
            BOUND,
        )
        .await;
    }
}

#[tokio::test]
async fn a_paused_turn_and_its_continuation_are_one_turn() {
    let mut body = history().await;
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": []});
    extend(
        &mut body,
        Reply::new().and_block(search).stop_reason("pause_turn"),
    )
    .await;
    exchange(&mut body, Reply::new().and_block(found).and_text("Yes")).await;
    accepts(body.clone()).await;
    let continuation = messages(&mut body).remove(8)["content"]
        .as_array()
        .unwrap()
        .clone();
    body["messages"][7]["content"]
        .as_array_mut()
        .unwrap()
        .extend(continuation);
    accepts(body).await;
}

#[tokio::test]
async fn a_summary_stands_in_for_what_came_before() {
    let mut body = history().await;
    exchange(
        &mut body,
        Reply::new()
            .and_block(json!({"type": "compaction", "content": "So far"}))
            .and_text("Yes"),
    )
    .await;
    exchange(&mut body, Reply::text("Yes")).await;
    let shortened = edited(
        &body,
        "/messages",
        &body["messages"].as_array().unwrap()[7..],
    );
    assert_eq!(rejection(COMPACT, shortened).await, None);
    rejects_under(
        COMPACT,
        edited(&body, "/messages/7/content/0/content", "Other"),
        BOUND,
    )
    .await;
}
