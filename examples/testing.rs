//! `cargo run --example testing`
//!
//! Test your own agent with no key: turn on the `testing` feature of `agent-core` in your
//! dev-dependencies, and make each check below a `#[tokio::test]`. This example never uses Claude.

use agent_core::testing::{Reply, Request, ScriptedModel, Step};
use agent_core::{Agent, Client, RunErrorKind, tool, tool_set};
use anyhow::Result;
use serde_json::json;

/// Split a bill evenly, rounding each share up to a cent.
#[tool(read_only)]
async fn split_bill(cents: u32, #[arg(min = 1)] people: u32) -> u32 {
    cents.div_ceil(people)
}

/// The agent under test takes its client as an argument.
fn waiter(client: Client) -> Agent {
    Agent::new(client).tools(tool_set![split_bill]).max_turns(3)
}

async fn a_tool_needs_no_model() {
    assert_eq!(split_bill(1000, 3).await, 334);
    let tools = tool_set![split_bill];
    let result = tools
        .call("split_bill", r#"{"cents": 1000, "people": 0}"#)
        .await;
    assert!(result.is_error() && result.text().contains("people"));
}

async fn the_result_reaches_the_model() -> Result<()> {
    let model = ScriptedModel::start([
        Reply::call("split_bill", json!({"cents": 1000, "people": 4})).into(),
        Step::with(|request: &Request| Reply::text(&request.tool_results()[0].text)),
    ])
    .await?;
    let reply = waiter(model.client()).run("Split $10 four ways.").await?;

    assert_eq!(reply.text(), "250");
    assert_eq!(model.requests()[0].tool_names(), ["split_bill"]);
    // The scripted model rejects a request that breaks a rule of the API.
    assert!(model.rejections().is_empty());
    Ok(())
}

async fn a_model_that_never_stops_is_stopped() -> Result<()> {
    let again = |_: &Request| Reply::call("split_bill", json!({"cents": 1, "people": 1}));
    let model = ScriptedModel::answering(again).await?;
    let error = waiter(model.client()).run("Split it.").await.unwrap_err();

    assert!(matches!(error.kind(), RunErrorKind::TurnLimit));
    assert_eq!(model.requests().len(), 3);
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    a_tool_needs_no_model().await;
    the_result_reaches_the_model().await?;
    a_model_that_never_stops_is_stopped().await?;
    println!("All three checks passed.");
    Ok(())
}
