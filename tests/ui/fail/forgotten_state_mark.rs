#![allow(unused)]
use agent_core::{tool, tool_set};

struct Orders;

/// Find an order.
#[tool]
async fn find(
    db: &Orders, // error
) {}

fn main() {
    tool_set![find];
}
