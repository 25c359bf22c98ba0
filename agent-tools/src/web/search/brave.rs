//! Brave's `GET /res/v1/web/search`.

use std::time::Duration;

use agent_core::ToolError;
use serde::Deserialize;
use serde_json::Value;

use super::{Hit, MAX_SNIPPET_BYTES, Results, Search, failed, unexpected};
use crate::http::{Reply, Request, Secret};
use crate::web::html::snippet_text;

pub(super) const BASE_URL: &str = "https://api.search.brave.com";
const NAME: &str = "Brave";
const MAX_WORDS: usize = 50;

#[derive(Deserialize)]
struct Answer {
    #[serde(rename = "type")]
    kind: String,
    query: Option<Query>,
    /// Absent when nothing matches.
    web: Option<Hits>,
}

#[derive(Deserialize)]
struct Query {
    altered: Option<String>,
}

#[derive(Deserialize)]
struct Hits {
    results: Vec<Hit>,
}

pub(super) async fn search(
    search: &Search,
    key: &Secret,
    query: &str,
    count: u8,
) -> Result<Results, ToolError> {
    if query.split_whitespace().count() > MAX_WORDS {
        return Err(format!("the query has more than {MAX_WORDS} words; shorten it").into());
    }
    let request = Request::get(search.base.join(&["res", "v1", "web", "search"]))
        .query("q", query)
        .query("count", &count.to_string())
        .query("result_filter", "web")
        .query("text_decorations", "false")
        .header("accept", "application/json")
        .secret_header("x-subscription-token", key);
    let reply = search.service.send(request).await?;
    let answer = reply
        .json::<Answer>()
        .filter(|answer| reply.status == 200 && answer.kind == "search");
    let answer = answer.ok_or_else(|| error(&reply))?;
    let mut hits = answer.web.map(|web| web.results).unwrap_or_default();
    hits.truncate(count.into());
    for text in hits
        .iter_mut()
        .flat_map(|hit| [&mut hit.title, &mut hit.content])
        .flatten()
    {
        // Entities are decoded, but `Vec<T>` in a snippet is text and not a tag.
        let html = text
            .replace("<strong>", "")
            .replace("</strong>", "")
            .replace('<', "&lt;");
        *text = snippet_text(&html, MAX_SNIPPET_BYTES);
    }
    let altered = answer.query.and_then(|query| query.altered);
    Ok(Results {
        hits,
        note: altered.map(|query| format!("The query was corrected to: {query}")),
    })
}

fn error(reply: &Reply) -> ToolError {
    let body: Value = reply.json().unwrap_or_default();
    let fail = |reason| failed(NAME, reply, reason);
    match body["error"]["code"].as_str() {
        Some("SUBSCRIPTION_TOKEN_INVALID") => {
            ToolError::new(fail("the user must configure a valid API key"))
        }
        Some("QUOTA_LIMITED") => ToolError::new(fail("the limit of the user's plan is reached")),
        _ if reply.status == 429 => reply.transient_error(fail("too many requests"), wait(reply)),
        Some(_) => reply.error(fail(&reply.excerpt())),
        None => unexpected(NAME, reply),
    }
}

/// Until every window that is used up has been reset. The headers hold one value for each window.
fn wait(reply: &Reply) -> Option<Duration> {
    let values = |name| {
        Some(
            reply
                .header(name)?
                .split(',')
                .map(|value| value.trim().parse::<u64>().ok()),
        )
    };
    // A limit of 0 means that the window has none.
    let mut limits = values("x-ratelimit-limit").into_iter().flatten();
    let windows = values("x-ratelimit-remaining")?.zip(values("x-ratelimit-reset")?);
    let used_up =
        windows.filter(|(remaining, _)| limits.next() != Some(Some(0)) && *remaining == Some(0));
    used_up
        .filter_map(|(_, reset)| reset)
        .max()
        .map(Duration::from_secs)
}
