#![allow(unused)]
use agent_core::{tool, tool_set};

/// Search the orders.
#[tool(name = "find")]
async fn search() {}

/// Find an order.
#[tool]
async fn find() {}

fn main() {
    tool_set![find, search]; // error
}
