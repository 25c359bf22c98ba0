//! The scripted model, driven with plain HTTP so that the crate's own client plays no part.
#![cfg(feature = "testing")]

mod conversation;
mod definitions;
mod replies;
mod signatures;

use agent_core::testing::{Reply, ScriptedModel};
use serde_json::{Value, json};

fn http() -> reqwest::Client {
    static CLIENT: std::sync::LazyLock<reqwest::Client> = std::sync::LazyLock::new(|| {
        // No pool: each test has its own runtime, and a connection must not outlive it.
        reqwest::Client::builder()
            .no_proxy()
            .pool_max_idle_per_host(0)
            .build()
            .unwrap()
    });
    CLIENT.clone()
}

fn post(model: &ScriptedModel, path: &str, body: &Value) -> reqwest::RequestBuilder {
    http()
        .post(format!("{}{path}", model.url()))
        .header("anthropic-version", "2026-10-21")
        .bearer_auth("secret-key")
        .body(body.to_string())
}

async fn outcome(request: reqwest::RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (
        response.status().as_u16(),
        serde_json::from_str(&response.text().await.unwrap()).unwrap(),
    )
}

/// A valid request, with these fields added or replaced.
fn request(fields: Value) -> Value {
    let mut body = json!({"model": "any", "max_tokens": 2000, "messages": [user("Hello")]});
    body.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    body
}

fn user(content: impl Into<Value>) -> Value {
    json!({"role": "user", "content": content.into()})
}

fn assistant(content: impl Into<Value>) -> Value {
    json!({"role": "assistant", "content": content.into()})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn tool(name: &str) -> Value {
    json!({"name": name, "input_schema": {"type": "object", "properties": {}}})
}

fn with(mut object: Value, key: &str, value: impl Into<Value>) -> Value {
    object[key] = value.into();
    object
}

/// The message with which a fresh model rejects a request with these fields, if it does.
async fn rejection(betas: &str, fields: Value) -> Option<String> {
    let model = ScriptedModel::start([Reply::text("Hi")])
        .await
        .unwrap()
        .accept_forced_choice();
    let sent = post(&model, "/v1/messages", &request(fields)).header("anthropic-beta", betas);
    let (status, body) = outcome(sent).await;
    let message = body["error"]["message"].as_str().map(str::to_owned);
    assert_eq!(status, if message.is_some() { 400 } else { 200 });
    assert_eq!(model.rejections(), Vec::from_iter(message.clone()));
    message
}

async fn accepts(fields: Value) {
    assert_eq!(rejection("", fields.clone()).await, None, "{fields}");
}

async fn rejects(fields: Value, words: &str) {
    rejects_under("", fields, words).await;
}

async fn rejects_under(betas: &str, fields: Value, words: &str) {
    let message = rejection(betas, fields.clone()).await;
    assert!(
        message
            .as_ref()
            .is_some_and(|message| message.contains(words)),
        "expected {words:?}, got {message:?} for {:.500}",
        fields.to_string()
    );
}

async fn needs_beta(beta: &str, fields: Value) {
    rejects_under("other", fields.clone(), "Extra inputs are not permitted").await;
    assert_eq!(rejection(&format!("other,{beta}"), fields).await, None);
}
