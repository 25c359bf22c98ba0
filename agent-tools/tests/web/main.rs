//! The web tools, against loopback servers.
#![cfg(feature = "web")]

mod fetch;
mod guard;
mod httpbin;
mod https;
mod markdown;
mod scrape;
mod search;
#[path = "../support/mod.rs"]
mod support;
mod transport;

use agent_core::ToolSet;
use agent_tools::http::Guard;
use agent_tools::web::{self, Web};
use serde_json::{Value, json};
use support::{Answer, Server, outcome};

fn allowing(server: &Server) -> Guard {
    Guard::new().allow_host(server.host()).unwrap()
}

/// A server that gives one answer, and the tools, allowed to reach it.
async fn site(answer: Answer) -> (Server, ToolSet) {
    let server = Server::script([answer]).await;
    let tools = web::tools(Web::new().guard(allowing(&server)));
    (server, tools)
}

async fn fetch(tools: &ToolSet, url: &str) -> Result<String, String> {
    outcome(tools, "fetch_url", json!({ "url": url })).await
}

/// Calls `tool` on a page that is served once. The server's address reads `SITE` in the result.
async fn on_page(tool: &str, answer: Answer, mut arguments: Value) -> Result<String, String> {
    let (server, tools) = site(answer).await;
    arguments["url"] = server.url("/dir/page").into();
    Ok(outcome(&tools, tool, arguments)
        .await?
        .replace(&server.url(""), "SITE"))
}

async fn fetched(answer: Answer) -> Result<String, String> {
    on_page("fetch_url", answer, json!({})).await
}
