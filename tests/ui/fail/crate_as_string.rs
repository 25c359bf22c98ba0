#![allow(unused)]
use agent_core::{tool, tool_set};

/// Find an order.
#[tool(crate = "agent_core")] // error
async fn find() {}

fn main() {
    tool_set![find];
}
