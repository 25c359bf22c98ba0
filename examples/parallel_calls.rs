//! `cargo run --example parallel_calls`
//!
//! The calls of one reply run at once, so a turn takes as long as its slowest call.
//! A tool that must not overlap with others says `exclusive`.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use agent_core::testing::{Reply, Step};
use agent_core::{Agent, tool, tool_set};
use examples::{Model, from_results, show};
use serde_json::json;

type Stock = BTreeMap<&'static str, u32>;

/// Ask one warehouse how many bicycles it has.
#[tool(read_only)]
async fn count_stock(#[state] stock: &Stock, warehouse: &str) -> Result<u32, String> {
    tokio::time::sleep(Duration::from_millis(500)).await; // A slow service.
    let count = stock.get(warehouse).copied();
    count.ok_or_else(|| format!("no such warehouse; there are {:?}", stock.keys()))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let stock = Stock::from([("Busan", 12), ("Lyon", 30), ("Ohio", 7)]);
    let model = Model::claude_or(script()).await?;
    let agent = Agent::new(model.client()).tools(tool_set![count_stock(stock)]);

    let start = Instant::now();
    show(agent.run("How many bicycles do Busan, Lyon and Ohio have in all?")).await?;
    println!(
        "Each call takes 500 ms; the run took {:.0?}.",
        start.elapsed()
    );
    Ok(())
}

/// Stands in for Claude when there is no key.
fn script() -> [Step; 2] {
    [
        Reply::call("count_stock", json!({"warehouse": "Busan"}))
            .and_call("count_stock", json!({"warehouse": "Lyon"}))
            .and_call("count_stock", json!({"warehouse": "Ohio"}))
            .into(),
        from_results(|counts| {
            let total: u32 = counts.iter().flat_map(|count| count.parse::<u32>()).sum();
            Reply::text(format!("They have {total} bicycles."))
        }),
    ]
}
