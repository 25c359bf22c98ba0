#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool(timeout = "2 fortnights")] // error
async fn find() {}

fn main() {
    tool_set![find];
}
