//! Tavily's `POST /search`.

use std::time::Duration;

use agent_core::ToolError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Hit, Results, Search, failed, unexpected};
use crate::http::{Reply, Request, Secret};

pub(super) const BASE_URL: &str = "https://api.tavily.com";
const NAME: &str = "Tavily";

#[derive(Deserialize)]
struct Answer {
    results: Vec<Hit>,
}

pub(super) async fn search(
    search: &Search,
    key: Option<&Secret>,
    query: &str,
    count: u8,
) -> Result<Results, ToolError> {
    let request = Request::post(search.base.join(&["search"]))
        .repeatable()
        .json(&json!({ "query": query, "max_results": count }));
    let request = match key {
        Some(key) => request.bearer(key),
        None => request.header("x-tavily-access-mode", "keyless"),
    };
    let reply = search.service.send(request).await?;
    match reply.json() {
        Some(Answer { results }) if reply.status == 200 => Ok(Results {
            hits: results,
            note: None,
        }),
        _ => Err(error(&reply, key.is_some())),
    }
}

fn error(reply: &Reply, has_key: bool) -> ToolError {
    let body: Value = reply.json().unwrap_or_default();
    let fail = |reason| failed(NAME, reply, reason);
    // Tavily's own words here tell the reader how to pay, which is not for the model to act on.
    if !has_key && body["error"]["code"].is_string() {
        let message = fail(
            "its allowance for searches without a key is used up; the user can configure a key or another provider",
        );
        return match body["error"]["retry_after_seconds"].as_u64() {
            Some(wait) => reply.transient_error(message, Some(Duration::from_secs(wait))),
            None => ToolError::new(message),
        };
    }
    match reply.status.as_u16() {
        401 => ToolError::new(fail("the user must configure a valid API key")),
        432 | 433 => ToolError::new(fail("the limit of the user's plan is reached")),
        429 => reply.error(fail("too many requests")),
        400 | 422 => reply.error(fail(&reply.excerpt())),
        _ => unexpected(NAME, reply),
    }
}
