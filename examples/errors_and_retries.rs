//! `cargo run --example errors_and_retries`
//!
//! An overloaded API and a transient tool error are tried again. Any other tool error, and
//! arguments that do not fit, go to the model, which can correct itself. A limit is a typed error,
//! after which the conversation can go on.

use std::sync::atomic::{AtomicBool, Ordering};

use agent_core::testing::{Reply, Step};
use agent_core::{Agent, Conversation, RunError, RunErrorKind, ToolError, tool, tool_set};
use examples::{Model, from_results, show};
use serde_json::json;

/// A service that fails the first time it is asked.
#[derive(Default)]
struct Carrier {
    is_awake: AtomicBool,
}

/// Say where a parcel is.
#[tool(read_only, timeout = "5s")]
async fn track_parcel(
    #[state] carrier: &Carrier,
    /// The tracking code, such as AB-123.
    #[arg(pattern = "^[A-Z]{2}-[0-9]{3}$")]
    code: &str,
) -> Result<String, ToolError> {
    if !carrier.is_awake.swap(true, Ordering::Relaxed) {
        // Only an error that is marked transient is tried again.
        return Err(ToolError::new("the carrier is busy").transient());
    }
    match code {
        "KR-204" => Ok("at the depot in Incheon".into()),
        _ => Err(ToolError::new("no parcel has this code")),
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::claude_or(script()).await?;
    let agent = Agent::new(model.client()).tools(tool_set![track_parcel(Carrier::default())]);
    let hasty = agent.clone().max_turns(1);

    let mut chat = Conversation::new();
    if let Err(error) = show(hasty.send(&mut chat, "Where is parcel kr204?")).await {
        match error.downcast_ref().map(RunError::kind) {
            Some(RunErrorKind::TurnLimit) => println!("Stopped: {error}. Resuming."),
            _ => return Err(error),
        }
        show(agent.resume(&mut chat)).await?;
    }
    Ok(())
}

/// Stands in for Claude when there is no key.
fn script() -> [Step; 4] {
    [
        Step::error(529, "Overloaded"),
        Reply::call("track_parcel", json!({"code": "kr204"})).into(),
        Reply::call("track_parcel", json!({"code": "KR-204"})).into(),
        from_results(|place| Reply::text(format!("Your parcel is {}.", place[0]))),
    ]
}
