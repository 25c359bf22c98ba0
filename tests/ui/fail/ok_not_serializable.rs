#![allow(unused)]
use agent_core::{tool, tool_set};

struct Order;

/// Find an order.
#[tool]
async fn find() -> Result<Vec<Order>, String> { // error
    Ok(vec![])
}

fn main() {
    tool_set![find];
}
