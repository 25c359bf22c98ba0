//! `cargo run --example forced_choice`
//!
//! Make the model call a tool before it answers. Current models reject a forced `tool_choice`, so
//! the loop asks in words, checks, and reminds: you get that tool first, or a typed error.
//! A stream also shows what the model said before the reminder; the final `Reply` does not.

use agent_core::testing::{Reply, Step};
use agent_core::{Agent, ToolChoice, tool, tool_set};
use examples::{Model, from_results, show};
use serde_json::json;

/// Read the shop's current policy on returns.
#[tool(read_only)]
async fn return_policy() -> &'static str {
    "Unworn goods can be returned for 45 days."
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::claude_or(script()).await?;
    let agent = Agent::new(model.client()).tools(tool_set![return_policy]);

    // `ToolChoice::Any` forces some tool, and `ToolChoice::None` forbids them all.
    let run = agent.run("How long do I have to return shoes?");
    show(run.tool_choice(ToolChoice::tool("return_policy"))).await?;
    Ok(())
}

/// Stands in for Claude when there is no key. It guesses at first, and has to be reminded.
fn script() -> [Step; 3] {
    [
        Reply::text("Most shops allow 30 days.").into(),
        Reply::call("return_policy", json!({})).into(),
        from_results(|policy| Reply::text(format!("I checked. {}", policy[0]))),
    ]
}
