#![allow(unused)]
use agent_core::{tool, tool_set};

struct Order;

/// Find an order.
#[tool]
async fn find() -> Order { // error
    Order
}

fn main() {
    tool_set![find];
}
